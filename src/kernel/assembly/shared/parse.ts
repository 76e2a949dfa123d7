// Reads the text form of each type. Every function takes the text from `at` to `end`, stores `width` bytes
// at `target`, and returns one of the outcomes below. Nothing is rounded.
import {
  daysInMonth,
  daysOfCivil,
  floorDivide,
  JULIAN_EPOCH,
  NANOS_PER_SECOND,
  nanosPerUnit,
  SECONDS_PER_DAY,
} from './calendar';
import { COLON, DASH, digitAt, digitsValue, isAt, POINT, pastDigits, pastSign, twoDigitsAt } from './digits';
import { negateWide } from './wide';

export const PARSED: u32 = 0;
export const MALFORMED: u32 = 1;
export const TOO_PRECISE: u32 = 2;
export const OUT_OF_RANGE: u32 = 3;

/** @inline */
export function storeInteger(target: usize, width: u32, value: i64): void {
  if (width === 8) store<i64>(target, value);
  else if (width === 4) store<i32>(target, <i32>value);
  else if (width === 2) store<i16>(target, <i16>value);
  else store<i8>(target, <i8>value);
}

export function parseInteger(at: usize, end: usize, isSigned: bool, width: u32, target: usize): u32 {
  const isNegative = isAt(at, end, DASH);
  at = pastSign(at, end);
  if (at === end || pastDigits(at, end) !== end) return MALFORMED;
  const safeEnd = min(at + 19, end);
  let magnitude = digitsValue(at, safeEnd);
  let overflows = false;
  for (at = safeEnd; at < end; at++) {
    const digit = digitAt(at);
    if (magnitude >= 1844674407370955161 && (magnitude > 1844674407370955161 || digit > 5)) overflows = true;
    magnitude = magnitude * 10 + digit;
  }
  const all = <u64>-1 >> (64 - width * 8);
  if (overflows || magnitude > (isSigned ? (all >> 1) + u64(isNegative) : isNegative ? 0 : all)) return OUT_OF_RANGE;
  storeInteger(target, width, isNegative ? -(<i64>magnitude) : <i64>magnitude);
  return PARSED;
}

/** Multiplies a wide magnitude by `factor` and adds `addend`, both under 2^32. */
function multiplyAdd(target: usize, width: u32, factor: u64, addend: u64): void {
  for (let at: u32 = 0; at < width; at += 4) {
    addend += <u64>load<u32>(target + at) * factor;
    store<u32>(target + at, <u32>addend);
    addend >>= 32;
  }
}

/** Digits with an optional sign, point and exponent. */
export function parseDecimal(at: usize, end: usize, precision: i32, scale: i32, width: u32, target: usize): u32 {
  const isNegative = isAt(at, end, DASH);
  at = pastSign(at, end);
  const point = pastDigits(at, end);
  const hasPoint = isAt(point, end, POINT);
  const last = hasPoint ? pastDigits(point + 1, end) : point;
  if (last - at === usize(hasPoint)) return MALFORMED;
  let exponent: i64 = 0;
  if (last < end) {
    if ((load<u8>(last) | 0x20) !== 0x65) return MALFORMED;
    const outcome = parseInteger(last + 1, end, true, 4, target);
    if (outcome !== PARSED) return outcome;
    exponent = load<i32>(target);
  }
  while (at < last && (at === point || digitAt(at) === 0)) at++;
  // The number of digits in the stored integer, from the first that is not 0.
  let left = at === last ? 0 : <i64>point - <i64>at + i64(at > point) + exponent + scale;
  if (left > precision) return OUT_OF_RANGE;
  const isWide = left > 18;
  if (isWide) memory.fill(target, 0, width);
  let value: u64 = 0;
  let factor: u64 = 1;
  for (; left > 0; left--) {
    at += usize(at === point);
    value = value * 10 + (at < last ? digitAt(at) : 0);
    factor *= 10;
    at++;
    if (isWide && (factor === 1000000000 || left === 1)) {
      multiplyAdd(target, width, factor, value);
      value = 0;
      factor = 1;
    }
  }
  for (; at < last; at++) if (at !== point && digitAt(at) !== 0) return TOO_PRECISE;
  if (!isWide) {
    const signed = isNegative ? -(<i64>value) : <i64>value;
    storeInteger(target, min<u32>(width, 8), signed);
    for (let high: u32 = 8; high < width; high += 8) store<i64>(target + high, signed >> 63);
  } else if (isNegative) negateWide(target, width);
  return PARSED;
}

const NANOS_PER_PLACE = memory.data<u32>([0, 100000000, 10000000, 1000000, 100000, 10000, 1000, 100, 10, 1]);

/** What `readDay` and `readClock` found. They return where they stopped, or 0 if the text is malformed. */
let days: i64 = 0;
let seconds: i64 = 0;
export let nanos: i64 = 0;
let isFinerThanNanos = false;
/** Whether the last timestamp named its zone. */
export let hasZone = false;

/** One bit for each of 16 bytes that is what `shape` has there, where a 0 stands for any digit. @inline */
function fitsShape(at: usize, shape: v128): u32 {
  const leeway = v128.and(i8x16.eq(shape, i8x16.splat(0x30)), i8x16.splat(9));
  return i8x16.bitmask(i8x16.le_u(i8x16.sub(v128.load(at), shape), leeway));
}

/** Of two bytes that are known to be digits. @inline */
function pairAt(at: usize): u32 {
  return <u32>load<u8>(at) * 10 + <u32>load<u8>(at, 1) - 0x30 * 11;
}

/** @inline */
function setDay(year: i64, month: u32, day: u32): bool {
  if (month - 1 > 11 || (day - 1 >= 28 && day - 1 >= daysInMonth(year, month))) return false;
  days = daysOfCivil(year, month, day);
  return true;
}

/** YYYY-MM-DD, or a year with a sign and up to nine digits. @inline */
function readDay(at: usize, end: usize): usize {
  // 0000-00-00
  if ((fitsShape(at, i64x2(0x2d30302d30303030, 0x3030)) & 0x3ff) !== 0x3ff) return readSignedDay(at, end);
  const isDay = at + 10 <= end && setDay(pairAt(at) * 100 + pairAt(at + 2), pairAt(at + 5), pairAt(at + 8));
  return isDay ? at + 10 : 0;
}

function readSignedDay(at: usize, end: usize): usize {
  const first = pastSign(at, end);
  const yearEnd = pastDigits(first, end);
  const digits = yearEnd - first;
  if (first === at || digits < 4 || digits > 9 || yearEnd + 6 > end) return 0;
  let year = <i64>digitsValue(first, yearEnd);
  if (isAt(at, end, DASH)) year = -year;
  if (!isAt(yearEnd, end, DASH) || !isAt(yearEnd + 3, end, DASH)) return 0;
  return setDay(year, twoDigitsAt(yearEnd + 1), twoDigitsAt(yearEnd + 4)) ? yearEnd + 6 : 0;
}

/** HH:MM, then optional seconds with any number of places; 24:00 at the latest. */
function readClock(at: usize, end: usize): usize {
  // 00:00:00
  const fits = fitsShape(at, i64x2(0x30303a30303a3030, 0));
  if (at + 5 > end || (fits & 0x1f) !== 0x1f || pairAt(at + 3) > 59) return 0;
  seconds = pairAt(at) * 3600 + pairAt(at + 3) * 60;
  nanos = 0;
  isFinerThanNanos = false;
  at += 5;
  if (isAt(at, end, COLON)) {
    if (at + 3 > end || (fits & 0xc0) !== 0xc0 || pairAt(at + 1) > 59) return 0;
    seconds += pairAt(at + 1);
    at += 3;
    if (isAt(at, end, POINT) || isAt(at, end, 0x2c)) {
      const first = at + 1;
      at = pastDigits(first, end);
      if (at === first) return 0;
      const places = min<usize>(at - first, 9);
      nanos = <i64>digitsValue(first, first + places) * <i64>load<u32>(NANOS_PER_PLACE + (places << 2));
      for (let finer = first + 9; finer < at; finer++) if (digitAt(finer) !== 0) isFinerThanNanos = true;
    }
  }
  return seconds + i64(nanos > 0) > SECONDS_PER_DAY ? 0 : at;
}

export function parseDate(at: usize, end: usize, target: usize): u32 {
  if (readDay(at, end) !== end) return MALFORMED;
  store<i32>(target, <i32>days);
  return <i64>(<i32>days) === days ? PARSED : OUT_OF_RANGE;
}

/** Stores `seconds` and `nanos` in a unit. */
function storeInUnit(places: u32, width: u32, target: usize): u32 {
  const fraction = places === 3 ? nanos / 1000000 : places === 6 ? nanos / 1000 : nanos;
  if (isFinerThanNanos || fraction * nanosPerUnit(places) !== nanos) return TOO_PRECISE;
  const perSecond: i64 = places === 3 ? 1000 : places === 6 ? 1000000 : NANOS_PER_SECOND;
  const value = seconds * perSecond + fraction;
  // A product that wrapped around no longer divides back.
  if (abs(seconds) > 9000000000 && floorDivide(value, perSecond) !== seconds) return OUT_OF_RANGE;
  storeInteger(target, width, value);
  return PARSED;
}

export function parseTime(at: usize, end: usize, places: u32, width: u32, target: usize): u32 {
  return readClock(at, end) === end ? storeInUnit(places, width, target) : MALFORMED;
}

export const NO_ZONE: i32 = 1 << 30;

/** The seconds by which a zone is ahead of UTC. It is Z, UTC, or a sign with HH, HHMM or HH:MM; warehouses put a space first. */
export function zoneOffset(at: usize, end: usize): i32 {
  if (end - at > 3 && isAt(at, end, 0x20)) at++;
  const size = end - at;
  if (size === 3 && load<u32>(at) << 8 === 0x43545500) return 0;
  if (size === 1) return (load<u8>(at) | 0x20) === 0x7a ? 0 : NO_ZONE;
  if (pastSign(at, end) === at || !(size === 3 || size === 5 || (size === 6 && isAt(at + 3, end, COLON))))
    return NO_ZONE;
  const hours = twoDigitsAt(at + 1);
  const minutes = size === 3 ? 0 : twoDigitsAt(end - 2);
  const offset = <i32>(hours * 3600 + minutes * 60);
  return hours > 23 || minutes > 59 ? NO_ZONE : isAt(at, end, DASH) ? -offset : offset;
}

/** A day, then optionally T or a space, a clock and a zone. Without a zone it is UTC. A width of 12 is an int96. */
export function parseTimestamp(at: usize, end: usize, places: u32, width: u32, target: usize): u32 {
  at = readDay(at, end);
  if (at === 0) return MALFORMED;
  seconds = nanos = 0;
  isFinerThanNanos = hasZone = false;
  if (at < end) {
    if ((load<u8>(at) | 0x20) !== 0x74 && load<u8>(at) !== 0x20) return MALFORMED;
    at = readClock(at + 1, end);
    if (at === 0) return MALFORMED;
    hasZone = at < end;
    const offset = hasZone ? zoneOffset(at, end) : 0;
    if (offset === NO_ZONE) return MALFORMED;
    seconds -= offset;
  }
  seconds += days * SECONDS_PER_DAY;
  if (width === 8) return storeInUnit(places, width, target);
  const day = floorDivide(seconds, SECONDS_PER_DAY);
  seconds -= day * SECONDS_PER_DAY;
  store<i32>(target, <i32>(day + JULIAN_EPOCH), 8);
  return <i64>load<i32>(target, 8) === day + JULIAN_EPOCH ? storeInUnit(9, 8, target) : OUT_OF_RANGE;
}

/** Above 15 for any other character. @inline */
export function hexAt(at: usize): u32 {
  const letter = (<u32>load<u8>(at) | 0x20) - 0x61;
  return digitAt(at) <= 9 ? digitAt(at) : letter <= 5 ? letter + 10 : 16;
}

export function parseUuid(at: usize, end: usize, target: usize): u32 {
  if (end - at !== 36) return MALFORMED;
  for (let i: u32 = 0; i < 16; i++) {
    if (i >= 4 && i <= 10 && (i & 1) === 0 && !isAt(at++, end, DASH)) return MALFORMED;
    const high = hexAt(at);
    const low = hexAt(at + 1);
    if ((high | low) > 15) return MALFORMED;
    store<u8>(target + i, (high << 4) | low);
    at += 2;
  }
  return PARSED;
}
