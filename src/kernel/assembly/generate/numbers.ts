// Loops over a batch's numbers, which are doubles. In a short run, JavaScript would be done before it was optimized.

/** `(first + step * (start + row)) / divisor` for each of `rows`. */
export function countRows(
  rows: usize,
  count: u32,
  start: f64,
  first: f64,
  step: f64,
  divisor: f64,
  values: usize,
): void {
  for (let slot: u32 = 0; slot < count; slot++) {
    const value = first + step * (start + <f64>load<i32>(rows + (slot << 2)));
    store<f64>(values + (slot << 3), divisor === 1 ? value : value / divisor);
  }
}

/** Holds the values within `min` and `max`. Returns the first slot that is still not finite, or -1. */
export function clampAll(values: usize, count: u32, min: f64, max: f64): i32 {
  for (let slot: u32 = 0; slot < count; slot++) {
    let value = load<f64>(values + (slot << 3));
    if (value < min) value = min;
    else if (value > max) value = max;
    if (!isFinite(value)) return slot;
    store<f64>(values + (slot << 3), value);
  }
  return -1;
}

/** Rounds a number as it would print, so that 1.005 at a scale of 100 is 101. Right only below 10^14. @inline */
export function roundQuickly(value: f64, scale: f64): f64 {
  const magnitude = abs(value);
  const below = floor(magnitude * scale);
  // Adding 0 turns -0 into 0.
  return copysign(below + <f64>i32(magnitude >= (below + 0.5) / scale), value) + 0;
}

/** The same for all values. Returns whether all results are below `limit` in size. */
export function roundAll(values: usize, count: u32, scale: f64, limit: f64, results: usize): bool {
  let isBeyond = 0;
  for (let at: usize = 0; at < count << 3; at += 8) {
    const units = roundQuickly(load<f64>(values + at), scale);
    store<f64>(results + at, units);
    isBeyond |= i32(abs(units) >= limit);
  }
  return isBeyond === 0;
}

/** Whether each value is NaN, or an integer that is exact. */
export function areIntegers(values: usize, count: u32): bool {
  for (let at = values; at < values + (count << 3); at += 8) {
    const value = load<f64>(at);
    if (abs(value - floor(value)) > 0 || abs(value) > f64.MAX_SAFE_INTEGER) return false;
  }
  return true;
}

/** Writes the least and the greatest value, of those that are not NaN. */
export function findRange(values: usize, count: u32, range: usize): void {
  let low = f64x2.splat(Infinity);
  let high = f64x2.splat(-Infinity);
  for (let slot: u32 = 0; slot < count; slot++) {
    const value = v128.load64_splat(values + (slot << 3));
    low = f64x2.pmin(low, value);
    high = f64x2.pmax(high, value);
  }
  store<f64>(range, f64x2.extract_lane(low, 0));
  store<f64>(range, f64x2.extract_lane(high, 0), 8);
}

/** Each integer less `low` as a word, or `empty` for NaN. */
export function toIndices(values: usize, count: u32, low: f64, empty: u32, indices: usize): void {
  for (let slot: u32 = 0; slot < count; slot++) {
    const value = load<f64>(values + (slot << 3));
    // Beside 2^52, the low bits of a double are those of the integer.
    const index = <u32>reinterpret<u64>(value - low + 4503599627370496.0);
    store<u32>(indices + (slot << 2), select<u32>(empty, index, isNaN(value)));
  }
}

/** A byte of 1 for each value that is not NaN. */
export function markNumbers(values: usize, count: u32, flags: usize): void {
  for (let slot: u32 = 0; slot < count; slot++) store<u8>(flags + slot, u8(!isNaN(load<f64>(values + (slot << 3)))));
}

/** A byte of 1 for each value that is 1. */
export function markOnes(values: usize, count: u32, flags: usize): void {
  for (let slot: u32 = 0; slot < count; slot++) store<u8>(flags + slot, u8(load<f64>(values + (slot << 3)) === 1));
}

/** NaN and -0 become 0. */
export function divideAll(values: usize, count: u32, divisor: f64, results: usize): void {
  const divisors = f64x2.splat(divisor);
  const zeros = f64x2.splat(0);
  for (let at: usize = 0; at < count << 3; at += 16) {
    const pair = v128.load(values + at);
    v128.store(results + at, v128.and(f64x2.div(pair, divisors), f64x2.gt(f64x2.abs(pair), zeros)));
  }
}

/** For each value, the first of the ascending `ends` that lies above it, or the last. */
export function findBuckets(values: usize, count: u32, ends: usize, buckets: u32, found: usize): void {
  for (let slot: u32 = 0; slot < count; slot++) {
    const value = load<f64>(values + (slot << 3));
    let low: u32 = 0;
    for (let size = buckets; size > 1; size -= size >> 1) {
      low += (size >> 1) & -u32(load<f64>(ends + ((low + (size >> 1) - 1) << 3)) <= value);
    }
    store<u32>(found + (slot << 2), low);
  }
}
