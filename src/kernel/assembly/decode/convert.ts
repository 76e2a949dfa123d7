// From how a file stores a value to how a vector holds it. A function that can fail returns false.
import { floorDivide, JULIAN_EPOCH } from '../shared/calendar';
import { loadSigned } from '../shared/wide';

/** Stores a number in 1 to 32 bytes. @inline */
function storeSigned(target: usize, width: u32, value: i64): void {
  store<i64>(target, value);
  for (let at: u32 = 8; at < width; at += 8) store<i64>(target + at, value >> 63);
}

/** Resizes little-endian integers. With `hasEitherForm`, the spare bits of one may be zeros or copies of its top bit. */
export function resizeIntegers(
  values: usize,
  from: u32,
  count: u32,
  to: u32,
  hasEitherForm: bool,
  target: usize,
): bool {
  const least = (<i64>-1) << (min<u32>(to, 8) * 8 - 1);
  const most = hasEitherForm ? ~(least << 1) : ~least;
  for (let i: u32 = 0; i < count; i++) {
    const value = loadSigned(values + i * from, from);
    if (value < least || value > most) return false;
    storeSigned(target + i * to, to, value);
  }
  return true;
}

/** @inline */
function fromBigEndian(value: usize, size: u32, width: u32, target: usize): bool {
  if (size === 0) return false;
  const sign = load<i8>(value) >> 7;
  if (size <= 8) {
    const number = bswap(load<i64>(value)) >> (64 - size * 8);
    storeSigned(target, width, number);
    return width > 4 || <i64>(<i32>number) === number;
  }
  if (width === 16 && size <= 16) {
    store<i64>(target, bswap(load<i64>(value + size - 8)));
    store<i64>(target, bswap(load<i64>(value)) >> (128 - size * 8), 8);
    return true;
  }
  for (let k: u32 = 0; k < width; k++) store<i8>(target + k, k < size ? load<i8>(value + size - 1 - k) : sign);
  for (let k = width; k < size; k++) if (load<i8>(value + size - 1 - k) !== sign) return false;
  return load<i8>(target + width - 1) >> 7 === sign;
}

/** Big-endian decimals of `size` bytes each; views of them if `size` is 0. */
export function decimalsFromBytes(values: usize, size: u32, count: u32, width: u32, target: usize): bool {
  // Most amounts of money take this loop, in which every value fits.
  if (size - 1 < 8 && width === 8) {
    for (const end = target + (count << 3); target < end; target += 8) {
      store<i64>(target, bswap(load<i64>(values)) >> (64 - size * 8));
      values += size;
    }
    return true;
  }
  for (let i: u32 = 0; i < count; i++) {
    const value = size === 0 ? load<u32>(values + (i << 3)) : values + i * size;
    const length = size === 0 ? load<u32>(values + (i << 3), 4) : size;
    if (!fromBigEndian(value, length, width, target + i * width)) return false;
  }
  return true;
}

const NANOS_PER_DAY: i64 = 86400000000000;
const MICROS_PER_DAY: i64 = 86400000000;
/** The first day that 64 bits of microseconds from 1970 reach. */
const FIRST_MICROS_DAY: i64 = JULIAN_EPOCH - 106751992;

/**
 * Brings the nanoseconds of each int96 within its day, in place. Spark adds the Julian epoch in 64 bits of
 * microseconds, which wraps around for its last few thousand years; that is undone here as Spark undoes it.
 */
export function normalizeInt96(values: usize, count: u32): bool {
  for (const end = values + count * 12; values < end; values += 12) {
    let nanos = load<i64>(values);
    if (<u64>nanos < <u64>NANOS_PER_DAY) continue;
    let day = <i64>load<i32>(values, 8);
    if (nanos < 0 && day < FIRST_MICROS_DAY && day >= FIRST_MICROS_DAY - JULIAN_EPOCH) {
      const micros = (day - JULIAN_EPOCH) * MICROS_PER_DAY + nanos / 1000;
      day = JULIAN_EPOCH + micros / MICROS_PER_DAY;
      nanos = (micros % MICROS_PER_DAY) * 1000 + (nanos % 1000);
    }
    const carry = floorDivide(nanos, NANOS_PER_DAY);
    if (<i64>(<i32>(day + carry)) !== day + carry) return false;
    store<i64>(values, nanos - carry * NANOS_PER_DAY);
    store<i32>(values, <i32>(day + carry), 8);
  }
  return true;
}
