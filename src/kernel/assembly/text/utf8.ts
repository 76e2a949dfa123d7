// Checks UTF-8 and turns it into UTF-16, many strings at a time.
import { faultsIn } from '../shared/utf8';
import { WORKSPACE } from '../shared/workspace';

export function isAscii(start: usize, size: u32): bool {
  let seen = i8x16.splat(0);
  let at: u32 = 0;
  for (; at + 16 <= size; at += 16) seen = v128.or(seen, v128.load(start + at));
  return (i8x16.bitmask(seen) | (i8x16.bitmask(v128.load(start + at)) & ((1 << (size - at)) - 1))) === 0;
}

/** For each set of 8 lanes, the shuffle that moves those lanes to the front. */
const KEEP_LANES: usize = WORKSPACE + 256 * 16;
let hasTables = false;

function makeTables(): void {
  for (let lanes: u32 = 0; lanes < 256; lanes++) {
    v128.store(WORKSPACE + (lanes << 4), i8x16.splat(<i8>lanes));
    let at = KEEP_LANES + (lanes << 4);
    for (let left = lanes; left !== 0; left &= left - 1) {
      store<u16>(at, ctz(left) * 0x0202 + 0x0100);
      at += 2;
    }
  }
  hasTables = true;
}

/** From a table, since V8 would build each constant anew in every round of the loop. @inline */
function each(byte: u32): v128 {
  return v128.load(WORKSPACE + (byte << 4));
}

/** @inline */
function continues(bytes: v128): v128 {
  return i8x16.lt_s(bytes, each(0xc0));
}

/** @inline */
function storeKept(units: usize, lanes: v128, kept: u32): usize {
  v128.store(units, i8x16.swizzle(lanes, v128.load(KEEP_LANES + (kept << 4))));
  return units + (popcnt(kept) << 1);
}

/**
 * Works out, for 16 bytes at once, the unit that would end at each, and keeps those that do. The first of a
 * surrogate pair ends at a character's third byte. Returns which bytes end a unit. @inline
 */
function widen(at: usize, bytes: v128, back1: v128, back2: v128, back3: v128, mayHavePairs: bool, units: usize): u32 {
  const isTail = continues(bytes);
  let low = v128.bitselect(v128.bitselect(i16x8.shl(back1, 6), bytes, each(0xc0)), bytes, isTail);
  const top = v128.and(v128.and(i16x8.shl(back2, 4), each(0xf0)), continues(back1));
  let high = v128.and(v128.or(v128.and(i16x8.shr_u(back1, 2), each(0x0f)), top), isTail);
  let ends = i8x16.bitmask(continues(v128.load(at, 1))) ^ 0xffff;
  if (mayHavePairs) {
    const isThird = i8x16.ge_u(back2, each(0xf0));
    const plane = v128.bitselect(i16x8.shl(back1, 2), i16x8.shr_u(v128.and(bytes, each(0x30)), 4), each(0xfc));
    // Adds 0xd7c0, byte by byte.
    const carried = i8x16.sub(i8x16.add(v128.and(back2, each(7)), each(0xd7)), i8x16.ge_u(plane, each(0x40)));
    low = v128.bitselect(i8x16.add(plane, each(0xc0)), low, isThird);
    high = v128.bitselect(v128.or(v128.and(high, each(3)), each(0xdc)), high, i8x16.ge_u(back3, each(0xf0)));
    high = v128.bitselect(carried, high, isThird);
    ends |= i8x16.bitmask(isThird);
  }
  const first = i8x16.shuffle(low, high, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
  const second = i8x16.shuffle(low, high, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
  storeKept(storeKept(units, first, ends & 255), second, ends >> 8);
  return ends;
}

/**
 * `text` holds the bytes from the first offset on, with 4 spare bytes before it, and `marks` has room for half as
 * many. Rewrites the offsets to count units from 0. False if any of the strings is not UTF-8.
 */
export function utf8ToUtf16(text: usize, offsets: usize, count: u32, marks: usize, units: usize): bool {
  if (!hasTables) makeTables();
  const first = load<u32>(offsets);
  const size = load<u32>(offsets + (count << 2)) - first;
  store<u32>(text - 4, 0);
  memory.fill(text + size, 0, 17);
  let found = each(0);
  let length: u32 = 0;
  let recentPairs: u32 = 0;
  for (let done: u32 = 0; done <= size; done += 16) {
    const at = text + done;
    const bytes = v128.load(at);
    const back3 = v128.load(at - 3);
    const target = units + (length << 1);
    let ends: u32 = 0xffff;
    if (i8x16.bitmask(v128.or(bytes, back3)) === 0) {
      v128.store(target, i16x8.extend_low_i8x16_u(bytes));
      v128.store(target, i16x8.extend_high_i8x16_u(bytes), 16);
    } else {
      const back1 = v128.load(at - 1);
      const back2 = v128.load(at - 2);
      found = v128.or(found, faultsIn(bytes, back1, back2, back3));
      // Where pairs are frequent, it is faster to expect them than to mispredict.
      recentPairs = (recentPairs << 1) | u32(v128.any_true(i8x16.sub_sat_u(i8x16.max_u(back2, back3), each(0xef))));
      ends = widen(at, bytes, back1, back2, back3, (recentPairs & 255) !== 0, target);
    }
    store<u32>(marks + (done >> 1), length);
    store<u32>(marks + (done >> 1), ends, 4);
    length += popcnt(ends);
  }
  let isSplit = false;
  for (let i: u32 = 0; i <= count; i++) {
    const offset = load<u32>(offsets + (i << 2)) - first;
    const mark = marks + ((offset >> 4) << 3);
    if (load<i8>(text + offset) < -64) isSplit = true;
    store<u32>(offsets + (i << 2), load<u32>(mark) + popcnt(load<u32>(mark, 4) & ((1 << (offset & 15)) - 1)));
  }
  return !isSplit && !v128.any_true(found);
}
