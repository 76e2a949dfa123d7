import { floorDivide, JULIAN_EPOCH } from '../shared/calendar';

/** The most milliseconds from 1970 that a Date holds. */
const MAX_DATE: i64 = 8640000000000000;

/**
 * Splits timestamps, or int96 values, into milliseconds (doubles, rounded down) and the nanoseconds past them.
 * Returns whether a Date holds each of them whole.
 */
export function splitInstants(values: usize, width: u32, places: u32, count: u32, millis: usize, nanos: usize): bool {
  let beyond: i64 = 0;
  for (let i: u32 = 0; i < count; i++) {
    const value = load<i64>(values + i * width);
    let whole = value;
    let rest: i64 = 0;
    if (places === 6) {
      whole = floorDivide(value, 1000);
      rest = (value - whole * 1000) * 1000;
    } else if (places === 9) {
      whole = floorDivide(value, 1000000);
      rest = value - whole * 1000000;
    }
    if (width === 12) whole += (<i64>load<i32>(values + i * width, 8) - JULIAN_EPOCH) * 86400000;
    store<f64>(millis + (i << 3), <f64>whole);
    store<i32>(nanos + (i << 2), <i32>rest);
    beyond |= rest | i64(<u64>(whole + MAX_DATE) > <u64>(2 * MAX_DATE));
  }
  return beyond === 0;
}
