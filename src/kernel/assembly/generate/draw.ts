// The draws that need one hash for each cell, in bulk. `key` points at 16 bytes, and `ids` at a number for each cell.

/** SplitMix64's finisher, which is one-to-one. @inline */
function mix(word: u64): u64 {
  word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
  word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
  return word ^ (word >> 31);
}

/** @inline */
function hashOf(key: u64, ids: usize, slot: u32): u64 {
  return mix(<u64>(<i64>load<f64>(ids + (slot << 3))) * 0x9e3779b97f4a7c15 + key);
}

/** From 0 up to, but not including, 1. @inline */
function fractionOf(hash: u64): f64 {
  return <f64>(<i64>(hash >> 11)) * 1.1102230246251565e-16;
}

/** Whole numbers from `low`, of `size` kinds, times `unit`. */
export function drawWholeNumbers(
  key: usize,
  ids: usize,
  count: u32,
  low: f64,
  size: f64,
  unit: f64,
  values: usize,
): void {
  const word = load<u64>(key);
  for (let slot: u32 = 0; slot < count; slot++) {
    store<f64>(values + (slot << 3), (low + floor(fractionOf(hashOf(word, ids, slot)) * size)) * unit);
  }
}

/** Lists the slots that a draw with this probability hits, and returns how many they are. */
export function drawHits(key: usize, ids: usize, count: u32, probability: f64, slots: usize): u32 {
  const word = load<u64>(key);
  let hits: u32 = 0;
  for (let slot: u32 = 0; slot < count; slot++) {
    store<u32>(slots + (hits << 2), slot);
    hits += u32(fractionOf(hashOf(word, ids, slot)) < probability);
  }
  return hits;
}

/** Of version 4, and the variant of RFC 9562. */
export function drawUuids(key: usize, ids: usize, count: u32, values: usize): void {
  for (let slot: u32 = 0; slot < count; slot++) {
    const first = hashOf(load<u64>(key), ids, slot);
    store<u64>(values + (slot << 4), (first & ~0xf0000000000000) | 0x40000000000000);
    store<u64>(values + (slot << 4), (mix(first ^ load<u64>(key, 8)) & ~0xc0) | 0x80, 8);
  }
}
