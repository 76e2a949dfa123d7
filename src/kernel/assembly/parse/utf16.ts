// Turns UTF-16 into UTF-8, many strings at a time.
import { WORKSPACE } from '../shared/workspace';

/**
 * Each unit is spread over 4 bytes, of which it keeps the last one, the last two, or also the first. Row n picks those
 * of 4 units, where the low 4 bits of n mark the units of several bytes, and the high 4 those of three.
 */
const PICKS: usize = WORKSPACE;
/** Eight units of ones, then eight of zeros. */
const KEPT = memory.data<i16>([-1, -1, -1, -1, -1, -1, -1, -1, 0, 0, 0, 0, 0, 0, 0, 0]);

let hasPicks = false;

function buildPicks(): void {
  for (let row: u32 = 0; row < 256; row++) {
    let at = PICKS + (row << 4);
    for (let unit: u32 = 0; unit < 4; unit++) {
      if (row & (16 << unit)) store<u8>(at++, unit * 4);
      if (row & (1 << unit)) store<u8>(at++, unit * 4 + 2);
      store<u8>(at++, unit * 4 + 3);
    }
  }
  hasPicks = true;
}

/** @inline */
function putFour(spread: v128, row: u32, text: usize): usize {
  v128.store(text, i8x16.swizzle(spread, v128.load(row << 4, PICKS)));
  return text + 4 + popcnt(row);
}

/** The low `bits` of each unit. @inline */
function lowBits(units: v128, bits: i32): v128 {
  return i16x8.shr_u(i16x8.shl(units, 16 - bits), 16 - bits);
}

/** Returns where the bytes end, or 0 at a lone surrogate. Each half of a pair gives two of its four bytes. @inline */
function narrow(at: usize, end: usize, text: usize): usize {
  const zero = i16x8.splat(0);
  let before = zero;
  let unpaired = zero;
  // It takes one unit or more past the end, as zeros, so that a pair that is cut short shows.
  for (; at <= end; at += 16) {
    const units = v128.and(v128.load(at), v128.load(16 - min<usize>(end - at, 16), KEPT));
    const previous = v128.shuffle<u16>(before, units, 7, 8, 9, 10, 11, 12, 13, 14);
    before = units;
    const isHigh = i16x8.eq(i16x8.shr_u(units, 10), i16x8.splat(0x36));
    const isLow = i16x8.eq(i16x8.shr_u(units, 10), i16x8.splat(0x37));
    unpaired = v128.or(unpaired, v128.xor(isLow, i16x8.eq(i16x8.shr_u(previous, 10), i16x8.splat(0x36))));
    const isAscii = i16x8.eq(i16x8.shr_u(units, 7), zero);
    if (i16x8.all_true(isAscii)) {
      v128.store64_lane(text, i8x16.narrow_i16x8_u(units, units), 0);
      text += 8;
      continue;
    }
    const isShort = i16x8.eq(i16x8.shr_u(units, 11), zero);
    const ofHigh = i16x8.shr_u(i16x8.sub(units, i16x8.splat(<i16>0xd7c0)), 2);
    const ofLow = v128.or(i16x8.shl(previous, 10), lowBits(units, 10));
    const bits = v128.bitselect(ofHigh, v128.bitselect(ofLow, units, isLow), isHigh);
    const marks = v128.or(v128.and(isShort, i16x8.splat(0x40)), v128.and(isHigh, i16x8.splat(0x70)));
    const sixes = v128.or(i16x8.shr_u(i16x8.shl(bits, 4), 10), i16x8.shr_u(i16x8.shl(bits, 10), 2));
    const lastTwo = v128.bitselect(
      i16x8.shl(units, 8),
      v128.or(v128.or(sixes, marks), i16x8.splat(<i16>0x8080)),
      isAscii,
    );
    const first = v128.or(i16x8.shr_u(units, 12), i16x8.splat(0xe0));
    const fewer = i8x16.narrow_i16x8_s(isAscii, v128.or(isShort, v128.or(isHigh, isLow)));
    const rows = i8x16.bitmask(v128.shuffle<u32>(fewer, fewer, 0, 2, 1, 3)) ^ 0xffff;
    text = putFour(v128.shuffle<u16>(first, lastTwo, 0, 8, 1, 9, 2, 10, 3, 11), rows & 255, text);
    text = putFour(v128.shuffle<u16>(first, lastTwo, 4, 12, 5, 13, 6, 14, 7, 15), rows >> 8, text);
  }
  return v128.any_true(unpaired) ? 0 : text - ((at - end) >> 1);
}

/** Copies `size` units as bytes for as long as they are ASCII, and says whether all are. */
function narrowAscii(units: usize, size: u32, text: usize): bool {
  const beyond = i16x8.splat(<i16>0xff80);
  // Zeros after the last unit let the loop run past it.
  v128.store(units + (size << 1), i16x8.splat(0));
  v128.store(units + (size << 1), i16x8.splat(0), 16);
  for (let i: u32 = 0; i < size; i += 16) {
    const first = v128.load(units + (i << 1));
    const second = v128.load(units + (i << 1), 16);
    if (v128.any_true(v128.and(v128.or(first, second), beyond))) return false;
    v128.store(text + i, i8x16.narrow_i16x8_u(first, second));
  }
  return true;
}

/** Rewrites the offsets, which count units from 0, to count bytes. Returns the first ill-formed string, or -1. */
export function utf16ToUtf8(units: usize, offsets: usize, count: u32, text: usize): i32 {
  if (narrowAscii(units, load<u32>(offsets + (count << 2)), text)) return -1;
  if (!hasPicks) buildPicks();
  let start = units;
  let at = text;
  for (let i: u32 = 0; i < count; i++) {
    const end = units + (load<u32>(offsets + (i << 2), 4) << 1);
    at = narrow(start, end, at);
    if (at === 0) return i;
    store<u32>(offsets + (i << 2), at - text, 4);
    start = end;
  }
  return -1;
}
