// Picks the wanted entries and values out of a page.
import { afterVarint, readVarint } from '../shared/varint';

/** Gives each entry its row's flag. `rowFlags` is that of the row before the first to start here. */
export function flagEntries(reps: usize, count: u32, rowFlags: usize, target: usize): void {
  for (let i: u32 = 0; i < count; i++) {
    rowFlags += usize(load<u8>(reps + i) === 0);
    store<u8>(target + i, load<u8>(rowFlags));
  }
}

/** Lists where the values of some entries, which are in order, lie among those that are not null. Returns their number. */
export function valuePositions(entries: usize, count: u32, defs: usize, maxDef: u32, positions: usize): u32 {
  const limit = i8x16.splat(<i8>maxDef);
  let at = positions;
  let block: u32 = 0;
  let before: u32 = 0;
  let present = <u32>i8x16.bitmask(i8x16.eq(v128.load(defs), limit));
  for (let i: u32 = 0; i < count; i++) {
    const entry = load<u32>(entries + (i << 2));
    while (entry - block >= 16) {
      before += popcnt(present);
      block += 16;
      present = i8x16.bitmask(i8x16.eq(v128.load(defs + block), limit));
    }
    store<u32>(at, before + popcnt(present & ((1 << (entry & 15)) - 1)));
    at += ((present >> (entry & 15)) & 1) << 2;
  }
  return <u32>(at - positions) >> 2;
}

/**
 * Steps from run to run of the hybrid encoding, and unpacks only the values at `count` positions, which are in order and
 * count from `first`. It needs at least one bit for each.
 */
export function pickWords(
  at: usize,
  size: u32,
  bits: u32,
  first: u32,
  positions: usize,
  count: u32,
  target: usize,
): bool {
  const end = at + size;
  let passed: u64 = 0;
  for (let i: u32 = 0; i < count; ) {
    const header = readVarint(at, end);
    at = afterVarint;
    if (at > end || header > 0xffffffff) return false;
    const isPacked = (header & 1) !== 0;
    const length = isPacked ? (header >> 1) << 3 : header >> 1;
    for (; i < count; i++) {
      const place = <u64>(first + load<u32>(positions + (i << 2))) - passed;
      if (place >= length) break;
      const bit = isPacked ? place * bits : 0;
      if (bit + bits > (<u64>(end - at)) << 3) return false;
      const word = load<u64>(at + <usize>(bit >> 3)) >> (bit & 7);
      // A repeated value has whole bytes, whose spare bits must be clear.
      const value = word & (((<u64>1) << (isPacked ? bits : (bits + 7) & ~7)) - 1);
      if (value >> bits !== 0) return false;
      store<u32>(target + (i << 2), <u32>value);
    }
    at += <usize>min<u64>(isPacked ? (header >> 1) * bits : (bits + 7) >> 3, end - at);
    passed += length;
  }
  return true;
}

/** @inline */
function gatherDenseAs<T>(values: usize, positions: usize, count: u32, target: usize): void {
  for (const end = positions + (count << 2); positions < end; positions += 32) {
    const first = load<u32>(positions);
    if (positions + 32 <= end && load<u32>(positions, 28) - first === 7) {
      const source = values + first * sizeof<T>();
      v128.store(target, v128.load(source));
      v128.store(target, v128.load(source, 16), 16);
      if (sizeof<T>() === 8) {
        v128.store(target, v128.load(source, 32), 32);
        v128.store(target, v128.load(source, 48), 48);
      }
    } else {
      for (let i: u32 = 0; i < min<u32>(8, (end - positions) >> 2); i++)
        store<T>(target + i * sizeof<T>(), load<T>(values + load<u32>(positions + (i << 2)) * sizeof<T>()));
    }
    target += 8 * sizeof<T>();
  }
}

/** Gathers values of 4 or 8 bytes from rising positions that leave out few, so that most blocks of eight are copied whole. */
export function gatherDense(values: usize, width: u32, positions: usize, count: u32, target: usize): void {
  if (width === 4) gatherDenseAs<u32>(values, positions, count, target);
  else gatherDenseAs<u64>(values, positions, count, target);
}
