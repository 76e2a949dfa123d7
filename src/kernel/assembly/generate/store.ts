// Stores generated numbers as a column's integers.

/**
 * Rounds each value down to `unit`s, multiplies it by `factor`, and stores it in `width` bytes; a slot that is not
 * `filled` gets 0. Gives up, with false, at a result outside `least` to `most`.
 */
export function storeIntegers(
  values: usize,
  filled: usize,
  count: u32,
  unit: f64,
  factor: f64,
  least: f64,
  most: f64,
  width: u32,
  at: usize,
): bool {
  for (let slot: u32 = 0; slot < count; slot++, at += width) {
    let value = select<f64>(load<f64>(values + (slot << 3)), 0, load<u8>(filled + slot));
    if (unit !== 1) value = floor(value / unit);
    value *= factor;
    if (!(value >= least && value <= most)) return false;
    // What spills past a narrow value is overwritten by the next.
    store<i64>(at, <i64>value);
    for (let byte: u32 = 8; byte < width; byte += 8) store<i64>(at + byte, <i64>value >> 63);
  }
  return true;
}
