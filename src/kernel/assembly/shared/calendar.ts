// The proleptic Gregorian calendar. Its eras are 400 years long, and its years start here on 1 March.

export const SECONDS_PER_DAY: i64 = 86400;
export const NANOS_PER_SECOND: i64 = 1000000000;
/** The Julian day of 1970-01-01. */
export const JULIAN_EPOCH: i64 = 2440588;

const DAYS_PER_ERA: i64 = 146097;
/** From 0000-03-01 to 1970-01-01. */
const DAYS_TO_EPOCH: i64 = 719468;

/** @inline */
export function floorDivide(value: i64, divisor: i64): i64 {
  const quotient = value / divisor;
  return quotient - i64(quotient * divisor > value);
}

/** Adding this many eras makes any day that a timestamp can name positive. */
const ADDED_ERAS: i64 = 1 << 30;

/**
 * The year times 65536, plus the month times 256, plus the day. It follows Neri and Schneider, "Euclidean affine
 * functions and their application to calendar algorithms", where one product gives both a quotient and its remainder.
 * @inline
 */
export function civilOfDays(days: i64): i64 {
  const quarterDays = <u64>(days + DAYS_TO_EPOCH + ADDED_ERAS * DAYS_PER_ERA) * 4 + 3;
  const century = quarterDays / <u64>DAYS_PER_ERA;
  const years = ((quarterDays - century * <u64>DAYS_PER_ERA) | 3) * 2939745;
  const dayOfYear = <u32>years / (2939745 * 4);
  const isNextYear = u32(dayOfYear >= 306);
  const months = 2141 * dayOfYear + 197913;
  const year = <i64>(century * 100 + (years >> 32) + isNextYear) - ADDED_ERAS * 400;
  return (year << 16) | <i64>((((months >> 16) - 12 * isNextYear) << 8) | ((months & 0xffff) / 2141 + 1));
}

/** For years of up to nine digits, which a shift by whole eras makes positive in 32 bits. @inline */
export function daysOfCivil(year: i64, month: u32, day: u32): i64 {
  const shifted = <u32>(year + 1000000000) - u32(month <= 2);
  const era = <i64>(shifted / 400) - 2500000;
  const yearOfEra = shifted % 400;
  const dayOfYear = (153 * (month - 3 + u32(month <= 2) * 12) + 2) / 5 + day - 1;
  return era * DAYS_PER_ERA + <i64>(yearOfEra * 365 + yearOfEra / 4 - yearOfEra / 100 + dayOfYear) - DAYS_TO_EPOCH;
}

export function daysInMonth(year: i64, month: u32): u32 {
  if (month !== 2) return 30 + ((month + (month >> 3)) & 1);
  return 28 + u32((year & 3) === 0 && (year % 100 !== 0 || year % 400 === 0));
}

/** The nanoseconds in a unit that has 3, 6 or 9 decimal places of a second. @inline */
export function nanosPerUnit(places: u32): i64 {
  return places === 3 ? 1000000 : places === 6 ? 1000 : 1;
}

/** Whole seconds, rounded down. Each divisor is a constant, which compiles to a multiplication. @inline */
export function secondsOf(value: i64, places: u32): i64 {
  if (places === 3) return floorDivide(value, 1000);
  return places === 6 ? floorDivide(value, 1000000) : floorDivide(value, NANOS_PER_SECOND);
}
