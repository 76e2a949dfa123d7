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

/** The same in place. Returns whether all results are below `limit` in size. */
export function roundAll(values: usize, count: u32, scale: f64, limit: f64): bool {
  let isBeyond = 0;
  for (let at = values; at < values + (count << 3); at += 8) {
    const units = roundQuickly(load<f64>(at), scale);
    store<f64>(at, units);
    isBeyond |= i32(abs(units) >= limit);
  }
  return isBeyond === 0;
}

/** A byte of 1 for each value that is not NaN. */
export function markNumbers(values: usize, count: u32, flags: usize): void {
  for (let slot: u32 = 0; slot < count; slot++) store<u8>(flags + slot, u8(!isNaN(load<f64>(values + (slot << 3)))));
}

/** Divides in place. NaN and -0 become 0. */
export function divideAll(values: usize, count: u32, divisor: f64): void {
  for (let at = values; at < values + (count << 3); at += 8) {
    const value = load<f64>(at);
    store<f64>(at, select<f64>(value / divisor, 0, abs(value) > 0));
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

/**
 * Applies an operator, given as its character, to integers in place. `step` is the bytes from one right operand to
 * the next. Division rounds down, and a comparison gives 0 or 1. Returns whether all results are defined and exact.
 */
export function calculateAll(operator: u32, values: usize, others: usize, step: u32, count: u32): bool {
  for (let at = values; at < values + (count << 3); at += 8, others += step) {
    const left = load<f64>(at);
    const right = load<f64>(others);
    let result: f64;
    if (operator === 0x2b /* + */) result = left + right;
    else if (operator === 0x2a /* * */) result = left * right;
    else if (operator === 0x25 /* % */ || operator === 0x2f /* / */) {
      if (abs(left) + abs(right) > f64.MAX_SAFE_INTEGER) return false;
      result = operator === 0x2f ? floor(left / right) : left - floor(left / abs(right)) * abs(right);
    } else if (operator === 0x2d /* - */) result = left - right;
    else if (operator === 0x3d /* = */) result = <f64>i32(left === right);
    else result = <f64>i32(operator === 0x3c /* < */ ? left < right : left > right);
    if (!(abs(result) <= f64.MAX_SAFE_INTEGER)) return false;
    // Adding 0 turns -0 into 0.
    store<f64>(at, result + 0);
  }
  return true;
}
