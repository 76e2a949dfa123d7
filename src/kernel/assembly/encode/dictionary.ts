// Numbers distinct values in the order that they first appear. The high bits of a value's hash choose its slot in a hash
// table. The slot's low bits hold the entry's number plus one, and the others hold the rest of the hash, which tells
// most other values apart without a look at the entry.

import { commonPrefix, FLOAT, SIGNED } from '../shared/order';
import { findBounds } from './bounds';

const MIX: u64 = 0x9e3779b97f4a7c15;
const FIRST_BITS: u32 = 12;
/** A table of more slots than this many bits can number does not stay in the processor's cache. */
const CACHED_BITS: u32 = 16;
/** Values that are hashed in one go, before any is looked up. */
const BLOCK: u32 = 256;
/** It takes the result of loads whose only use is to fill the cache, so that the compiler keeps them. */
const UNUSED = memory.data(4);

/** @inline */
function mix(word: u64): u64 {
  return (word ^ (word >> 32)) * MIX;
}

/** @inline */
function hashOfView(view: u64): u64 {
  let at = <usize>(<u32>view);
  let size = <u32>(view >> 32);
  let hash = <u64>size * MIX;
  for (; size > 16; size -= 16) {
    hash = mix(hash ^ load<u64>(at)) + rotl<u64>(load<u64>(at, 8) * MIX, 29);
    at += 16;
  }
  const kept = i8x16.gt_s(i8x16.splat(<i8>size), i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
  const last = v128.and(v128.load(at), kept);
  return mix(mix(hash ^ <u64>i64x2.extract_lane(last, 0)) + <u64>i64x2.extract_lane(last, 1));
}

/** T is u32 or u64 for numbers, and i64 for views. @inline */
function hashOf<T>(value: T): u32 {
  return <u32>((isSigned<T>() ? hashOfView(<u64>value) : mix(<u64>value)) >> 32);
}

/** @inline */
function areEqual<T>(a: T, b: T): bool {
  if (!isSigned<T>()) return a === b;
  const size = <u32>(<u64>a >> 32);
  return size === <u32>(<u64>b >> 32) && commonPrefix(<u32>a, <u32>b, size) === size;
}

/** Loads the slots of some hashes. No load waits for another, so their cache misses overlap. */
function fetchSlots(table: usize, bits: u32, hashes: usize, count: u32): void {
  let all: u32 = 0;
  for (const end = hashes + (count << 2); hashes < end; hashes += 4)
    all |= load<u32>(table + ((load<u32>(hashes) >> (32 - bits)) << 2));
  store<u32>(UNUSED, all);
}

const LIKELY = memory.data(BLOCK * 4);

/**
 * The same for the entries that the values are likely to equal, and then for the text of those. Each step has a loop of
 * its own, so that its cache misses overlap too. A value that is new takes the first entry.
 */
function fetchEntries<T>(table: usize, bits: u32, hashes: usize, count: u32, entries: usize, size: u32): void {
  const end = count << 2;
  for (let at: usize = 0; at < end; at += 4) {
    const hash = load<u32>(hashes + at);
    let slot = hash >> (32 - bits);
    let held = load<u32>(table + (slot << 2));
    while (held !== 0 && (held ^ (hash << bits)) > size) held = load<u32>(table + ((++slot & ((1 << bits) - 1)) << 2));
    store<u32>(at, select<u32>((held ^ (hash << bits)) - 1, 0, (held ^ (hash << bits)) - 1 < size), LIKELY);
  }
  for (let at: usize = 0; at < end; at += 4)
    store<u32>(at, load<u32>(entries + load<u32>(at, LIKELY) * sizeof<T>()), LIKELY);
  if (!isSigned<T>()) return;
  let all = i32x4.splat(0);
  for (let at: usize = 0; at < end; at += 4) all = v128.or(all, v128.load(load<u32>(at, LIKELY)));
  v128.store32_lane(UNUSED, all, 0);
}

function hashBlock<T>(values: usize, count: u32, table: usize, bits: u32, hashes: usize): void {
  for (let i: u32 = 0; i < count; i++) store<u32>(hashes + (i << 2), hashOf<T>(load<T>(values + i * sizeof<T>())));
  if (bits > CACHED_BITS) fetchSlots(table, bits, hashes, count);
}

const HASHES = memory.data(BLOCK * 4);

function fillTable<T>(table: usize, bits: u32, entries: usize, size: u32): void {
  memory.fill(table, 0, 4 << bits);
  for (let id: u32 = 0; id < size; id++) {
    if (id % BLOCK === 0) hashBlock<T>(entries + id * sizeof<T>(), min(BLOCK, size - id), table, bits, HASHES);
    const hash = load<u32>(HASHES + ((id % BLOCK) << 2));
    let slot = hash >> (32 - bits);
    while (load<u32>(table + (slot << 2)) !== 0) slot = (slot + 1) & ((1 << bits) - 1);
    store<u32>(table + (slot << 2), (hash << bits) | (id + 1));
  }
}

/** Looks up values whose `ids` hold their hashes. Returns the new number of entries, which is at most `room` plus one. */
function internBlock<T>(
  values: usize,
  count: u32,
  table: usize,
  bits: u32,
  entries: usize,
  size: u32,
  room: u32,
  ids: usize,
): u32 {
  const mask: u32 = (1 << bits) - 1;
  for (const end = ids + (count << 2); ids < end; ids += 4) {
    const value = load<T>(values);
    const hash = load<u32>(ids);
    const tag = hash << bits;
    let slot = hash >> (32 - bits);
    let id: u32;
    while (true) {
      const held = load<u32>(table + (slot << 2));
      id = (held ^ tag) - 1;
      if (id < mask && areEqual<T>(load<T>(entries + id * sizeof<T>()), value)) break;
      if (held === 0) {
        store<T>(entries + size * sizeof<T>(), value);
        id = size++;
        if (size > room) return size;
        store<u32>(table + (slot << 2), tag | size);
        break;
      }
      slot = (slot + 1) & mask;
    }
    store<u32>(ids, id);
    values += sizeof<T>();
  }
  return size;
}

function intern<T>(values: usize, count: u32, table: usize, maxBits: u32, entries: usize, room: u32, ids: usize): i32 {
  let bits = min(FIRST_BITS, maxBits);
  let size: u32 = 0;
  let i: u32 = 0;
  let hasRepeats = false;
  while (i < count) {
    fillTable<T>(table, bits, entries, size);
    // A small table is kept sparse, since a collision costs more than its size does.
    const full = bits === maxBits ? room : min(room, (1 << bits) >> (bits < CACHED_BITS ? 3 : bits < 20 ? 2 : 1));
    for (; i < count && size <= full; i += BLOCK) {
      const first = values + i * sizeof<T>();
      const length = min(BLOCK, count - i);
      hashBlock<T>(first, length, table, bits, ids + (i << 2));
      if (bits > CACHED_BITS && hasRepeats) fetchEntries<T>(table, bits, ids + (i << 2), length, entries, size);
      const before = size;
      size = internBlock<T>(first, length, table, bits, entries, size, room, ids + (i << 2));
      hasRepeats = size - before < BLOCK - (BLOCK >> 3);
    }
    if (size > room) return -1;
    // If thousands of values have mostly been new, the rest likely are too, so the table grows in larger steps.
    const next = bits + (bits >= 16 && size > i - (i >> 3) ? 4 : 2);
    bits = next + 1 >= maxBits ? maxBits : next;
  }
  return size;
}

/** The greatest less the least, as signed integers. It leaves the least at `bounds`. */
function spread(values: usize, width: u32, count: u32, bounds: usize): u64 {
  findBounds(SIGNED, width, values, count, bounds, bounds + 8);
  return width === 4 ? <u64>(load<u32>(bounds, 8) - load<u32>(bounds)) : load<u64>(bounds, 8) - load<u64>(bounds);
}

const MOST_SCALE: f64 = 1e6;
const SAMPLED: u32 = 64;
/** Slots after the others, for doubles that their digits do not tell, such as -0 and NaN. */
const SPARE_SLOTS: u32 = 4;
const SPARE_VALUES = memory.data(SPARE_SLOTS * 8);
let spareCount: u32 = 0;
/** Doubles that go through each step together. Their slots stay in the processor's cache until the next. */
const DECIMALS_AT_ONCE: u32 = 1024;
/** The doubles were not all of the kind that a sample of them was. */
const MISJUDGED: i32 = -2;

/** The least power of ten that makes whole numbers of a sample of doubles, or 0. */
function decimalScale(values: usize, count: u32): f64 {
  let scale: f64 = 1;
  for (let i: u32 = 0; i < count; i += count / SAMPLED + 1) {
    const value = load<f64>(values + (i << 3));
    while (!isNaN(value) && nearest(value * scale) / scale !== value) if ((scale *= 10) > MOST_SCALE) return 0;
  }
  return scale;
}

/** The number of a spare slot that stands for these bits, or SPARE_SLOTS if all are taken. */
function spareSlotOf(bits: u64): u32 {
  let slot: u32 = 0;
  while (slot < spareCount && load<u64>(slot << 3, SPARE_VALUES) !== bits) slot++;
  if (slot === spareCount && slot < SPARE_SLOTS) store<u64>(spareCount++ << 3, bits, SPARE_VALUES);
  return slot;
}

/**
 * Gives each double a slot: its digits less `least`, or else a spare one after the `places` others. Only the double that
 * is nearest to its digits takes their slot, so equal slots mean equal bits. False if the spare slots run out.
 */
function placeDecimals(values: usize, count: u32, scale: f64, least: f64, places: u32, slots: usize): bool {
  const scales = f64x2.splat(scale);
  // Adding 2 to the power of 52 leaves a whole number in the low bits of a double.
  const shifts = f64x2.splat(4503599627370496.0 - least);
  for (const end = slots + (count << 2); slots < end; slots += 8) {
    const hasTwo = slots + 4 < end;
    const doubles = hasTwo ? v128.load(values) : v128.load64_splat(values);
    const shifted = f64x2.add(f64x2.mul(doubles, scales), shifts);
    const restored = f64x2.div(f64x2.sub(shifted, shifts), scales);
    const found = v128.shuffle<i32>(shifted, shifted, 0, 2, 0, 2);
    const isInside = i32x4.lt_u(v128.shuffle<i32>(shifted, shifted, 0, 0, 2, 2), i32x4.splat(places));
    const placed = i64x2.bitmask(v128.and(v128.and(i64x2.eq(restored, doubles), f64x2.eq(doubles, doubles)), isInside));
    if (hasTwo) v128.store64_lane(slots, found, 0);
    else v128.store32_lane(slots, found, 0);
    for (let lane: u32 = 0; placed !== 3 && lane <= u32(hasTwo); lane++) {
      if (((placed >> lane) & 1) !== 0) continue;
      const spare = spareSlotOf(load<u64>(values + (lane << 3)));
      if (spare === SPARE_SLOTS) return false;
      store<u32>(slots + (lane << 2), places + spare);
    }
    values += 16;
  }
  return true;
}

/** Replaces slots by their ids, and returns the new number of entries. A branch for new ones would often be mispredicted. */
function numberSlots(slots: usize, count: u32, known: usize, size: u32): u32 {
  for (const end = slots + (count << 2); slots < end; slots += 4) {
    const slot = known + (load<u32>(slots) << 2);
    const id = min<u32>(load<u32>(slot), size);
    size += u32(id === size);
    store<u32>(slot, id);
    store<u32>(slots, id);
  }
  return size;
}

/** Doubles of few decimal places, such as prices and measurements, index the table by their digits. */
function internDecimals(
  values: usize,
  count: u32,
  known: usize,
  slots: u32,
  entries: usize,
  room: u32,
  ids: usize,
): i32 {
  const scale = decimalScale(values, count);
  if (scale === 0) return MISJUDGED;
  findBounds(FLOAT, 8, values, count, entries, entries + 8);
  const least = nearest(load<f64>(entries) * scale);
  const range = nearest(load<f64>(entries, 8) * scale) - least;
  if (!(range >= 0 && range + 1 + SPARE_SLOTS < slots && abs(least) < 1e15)) return MISJUDGED;
  const places = <u32>range + 1;
  memory.fill(known, 255, (places + SPARE_SLOTS) << 2);
  spareCount = 0;
  let size: u32 = 0;
  for (let done: u32 = 0; done < count; done += DECIMALS_AT_ONCE) {
    const length = min(DECIMALS_AT_ONCE, count - done);
    if (!placeDecimals(values + (done << 3), length, scale, least, places, ids + (done << 2))) return MISJUDGED;
    const grown = numberSlots(ids + (done << 2), length, known, size);
    if (grown > room) return -1;
    for (let row = done; size < grown; row++) {
      store<u64>(entries + (size << 3), load<u64>(values + (row << 3)));
      size += u32(load<u32>(ids + (row << 2)) === size);
    }
  }
  return size;
}

/** Returns the number of entries, or -1 once it passes `room`. A width of 0 stands for views. */
export function findDistinct(
  values: usize,
  width: u32,
  count: u32,
  table: usize,
  maxBits: u32,
  entries: usize,
  room: u32,
  ids: usize,
): i32 {
  if (width !== 0 && count > 0) {
    // Numbers that lie close together index the table directly. The first few values are tested alone, which rules out
    // most other columns cheaply.
    const slots: u64 = (<u64>1) << maxBits;
    if (spread(values, width, min<u32>(count, 64), entries) < slots) {
      const range = spread(values, width, count, entries);
      const least = load<u32>(entries);
      if (range < slots) {
        memory.fill(table, 255, (<u32>range + 1) << 2);
        if (width === 4) return internNarrow<u32>(values, count, least, table, entries, room, ids);
        return internNarrow<u64>(values, count, least, table, entries, room, ids);
      }
    }
  }
  // A table this small is in the cache however it is indexed.
  if (width === 8 && maxBits > FIRST_BITS) {
    const size = internDecimals(values, count, table, 1 << maxBits, entries, room, ids);
    if (size !== MISJUDGED) return size;
  }
  if (width === 4) return intern<u32>(values, count, table, maxBits, entries, room, ids);
  if (width === 8) return intern<u64>(values, count, table, maxBits, entries, room, ids);
  return intern<i64>(values, count, table, maxBits, entries, room, ids);
}

/** Numbers codes in the order that they first appear, and lists them in it. `known` starts as -1 for every code. */
export function renumber(codes: usize, count: u32, known: usize, order: usize, ids: usize): u32 {
  let size: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    const code = load<u32>(codes + (i << 2));
    let id = load<i32>(known + (code << 2));
    if (id < 0) {
      store<u32>(order + (size << 2), code);
      id = size++;
      store<i32>(known + (code << 2), id);
    }
    store<i32>(ids + (i << 2), id);
  }
  return size;
}

function internNarrow<T>(
  values: usize,
  count: u32,
  least: u32,
  known: usize,
  entries: usize,
  room: u32,
  ids: usize,
): i32 {
  let size: u32 = 0;
  for (const end = ids + (count << 2); ids < end; ids += 4) {
    const slot = known + ((load<u32>(values) - least) << 2);
    let id = load<i32>(slot);
    if (id < 0) {
      if (size === room) return -1;
      store<T>(entries + size * sizeof<T>(), load<T>(values));
      id = size++;
      store<i32>(slot, id);
    }
    store<i32>(ids, id);
    values += sizeof<T>();
  }
  return size;
}

/** Sets the flag of each entry that the ids name. */
export function flagUsed(ids: usize, count: u32, flags: usize): void {
  for (const end = ids + (count << 2); ids < end; ids += 4) store<u8>(flags + load<u32>(ids), 1);
}

/** Lists `wanted` distinct positions below `count`, scattered so that neither runs nor cycles in the data line up with them. */
export function scatter(count: u32, wanted: u32, positions: usize): void {
  const bits = 32 - clz(count - 1);
  const mask: u32 = (1 << bits) - 1;
  for (let i: u32 = 0; wanted > 0; i++) {
    let position = i;
    // Each step permutes the numbers up to `mask`.
    for (let round = 0; round < 3; round++) {
      position = (position * 0x9e3779b1 + 0x7f4a7c15) & mask;
      position ^= position >> ((bits + 1) >> 1);
    }
    store<u32>(positions, position);
    positions += (<u32>(position < count)) << 2;
    wanted -= <u32>(position < count);
  }
}
