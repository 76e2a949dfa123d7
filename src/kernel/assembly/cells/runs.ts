// Surveys runs of cells in the spellings that programs write, with few branches that depend on the digits. A run ends at
// any other cell, which survey.ts judges. Both must come to the same result for every cell that a run takes.
import { daysInMonth, daysOfCivil, NANOS_PER_SECOND, SECONDS_PER_DAY } from '../shared/calendar';
import { STRING } from '../shared/cell';
import { COLON, DASH, digitAt, POINT } from '../shared/digits';
import { NO_ZONE, zoneOffset } from '../shared/parse';
import { KEPT, nearestOf, powerOfTen, roundTripOfDigits } from './number';
import { BOOL, DATE, FRACTION, INTEGER, LOCAL, LOSSY, MICROS, NANOS, ZONED } from './seen';
import { addSeen, FITS, raiseTally, SCALE, SEEN, setTally, tallied, tallyTenths, WHOLE } from './tally';
import { FALSE, TRUE, wordAt } from './words';

// These lie in memory, since V8 would build a constant anew in every round of a loop with branches.
const ZEROS = memory.data<u32>([0x30303030, 0x30303030, 0x30303030, 0x30303030], 16);
/** Added with saturation, it sets the top bit of each byte above 9. */
const PAST_NINE = memory.data<u32>([0x76767676, 0x76767676, 0x76767676, 0x76767676], 16);
const JOIN_TWO = memory.data<u16>([2561, 2561, 2561, 2561, 2561, 2561, 2561, 2561], 16);
const JOIN_FOUR = memory.data<u16>([100, 1, 100, 1, 100, 1, 100, 1], 16);
const JOIN_EIGHT = memory.data<u16>([10000, 1, 10000, 1, 10000, 1, 10000, 1], 16);
/** The 16 bytes from n on have their last n set, and those from 32 - n on their first n. */
const MASKS = memory.data<i64>([0, 0, -1, -1, 0, 0], 16);

/** 0000-00-00 00:00, how far above that each byte may be, and the places of its digits. */
const INSTANT = memory.data<u64>([0x2d30302d30303030, 0x30303a3030203030], 16);
const INSTANT_LEEWAY = memory.data<u8>([9, 9, 9, 9, 0, 1, 9, 0, 3, 9, 255, 2, 9, 0, 5, 9], 16);
const INSTANT_DIGITS = memory.data<i8>([0, 1, 2, 3, 5, 6, 8, 9, 11, 12, 14, 15, -1, -1, -1, -1], 16);

/** @inline */
function digitsAt(at: usize): v128 {
  return i8x16.sub(v128.load(at), v128.load(ZEROS));
}

/** One bit for each of 16 bytes that is no digit. @inline */
function othersAt(at: usize): u32 {
  return i8x16.bitmask(i8x16.add_sat_u(digitsAt(at), v128.load(PAST_NINE)));
}

/** @inline */
function pairsOf(digits: v128): v128 {
  return i16x8.shr_u(i16x8.mul(digits, v128.load(JOIN_TWO)), 8);
}

/** The value of the last `count` of 16 digits. @inline */
function valueOfLast(digits: v128, count: u32): i64 {
  const fours = i32x4.dot_i16x8_s(pairsOf(v128.and(digits, v128.load(MASKS + count))), v128.load(JOIN_FOUR));
  const eights = i64x2.extract_lane(i32x4.dot_i16x8_s(i16x8.narrow_i32x4_u(fours, fours), v128.load(JOIN_EIGHT)), 0);
  return (eights & 0xffffffff) * 100000000 + (eights >> 32);
}

/** @inline */
function signedBits(size: f64, sign: u32): i64 {
  return reinterpret<i64>(size) | ((<i64>sign) << 63);
}

// Each of these stores the value and returns what the cell was seen to be, or returns 0 to end the run.

/** Up to 15 digits. @inline */
function takeInteger(at: usize, size: u32, value: usize): u32 {
  const sign = u32(<u32>load<u8>(at) === DASH);
  const digits = size - sign;
  if (digits - 1 >= 15 || ctz(othersAt(at + sign)) < digits) return 0;
  const isZeroLed = u32(digitAt(at + sign) === 0);
  if ((isZeroLed & u32(size > 1)) !== 0) return 0;
  raiseTally(WHOLE, digits - isZeroLed);
  store<i64>(value, (valueOfLast(digitsAt(at + size - 16), digits) ^ -(<i64>sign)) + <i64>sign);
  return INTEGER;
}

/** Up to 15 characters after the sign, with or without a point. @inline */
function takeShortNumber(at: usize, size: u32, value: usize): u32 {
  const sign = u32(<u32>load<u8>(at) === DASH);
  const first = at + sign;
  const length = size - sign;
  if (length - 1 >= 15) return 0;
  const others = othersAt(first) & ((1 << length) - 1);
  const digits = ctz(others | (1 << length));
  const hasPoint = u32(others !== 0);
  const places = length - digits - hasPoint;
  const isZeroLed = u32(digitAt(first) === 0);
  const isOddPoint = u32(<u32>load<u8>(first + digits) !== POINT) | u32(digits === 0) | u32(places === 0);
  const isOddZero = u32(digits > 1) | (sign & ~hasPoint);
  if (((others & (others - 1)) | (hasPoint & isOddPoint) | (isZeroLed & isOddZero)) !== 0) return 0;
  raiseTally(WHOLE, digits - isZeroLed);
  raiseTally(SCALE, places);
  tallyTenths(first + digits, places);
  // The digits before the point move one place up, over it.
  const end = first + length;
  const joined = v128.bitselect(digitsAt(end - 16), digitsAt(end - 16 - hasPoint), v128.load(MASKS + places));
  const whole = valueOfLast(joined, length - hasPoint);
  // Both numbers are exact, so the one division rounds rightly.
  const fraction = signedBits(<f64>whole / powerOfTen(places), sign);
  const integer = (whole ^ -(<i64>sign)) + <i64>sign;
  store<i64>(value, integer ^ ((integer ^ fraction) & -(<i64>hasPoint)));
  return INTEGER + hasPoint * (FRACTION - INTEGER);
}

/** Up to 19 digits around a point, as a double is printed. Only for a column that has more than two places. @inline */
function takeLongNumber(at: usize, size: u32, value: usize): u32 {
  const sign = u32(<u32>load<u8>(at) === DASH);
  const first = at + sign;
  const length = size - sign;
  if (length > 21) return 0;
  const others = (othersAt(first) | (othersAt(first + 16) << 16)) & ((1 << length) - 1);
  const digits = ctz(others);
  const places = length - digits - 1;
  const isZeroLed = u32(digitAt(first) === 0);
  if (popcnt(others) !== 1 || <u32>load<u8>(first + digits) !== POINT || digits === 0 || places === 0) return 0;
  if ((isZeroLed & u32(digits > 1)) !== 0 || digits - isZeroLed + places > 19) return 0;
  const end = first + length;
  const low = valueOfLast(
    v128.bitselect(digitsAt(end - 16), digitsAt(end - 17), v128.load(MASKS + min(places, 16))),
    min(length - 1, 16),
  );
  const highMask = v128.load(MASKS + max<u32>(places, 16) - 16);
  const high = valueOfLast(
    v128.bitselect(digitsAt(end - 32), digitsAt(end - 33), highMask),
    max<u32>(length - 1, 16) - 16,
  );
  const significand = <u64>high * 10000000000000000 + <u64>low;
  if (significand === 0) return 0;
  const nearest = nearestOf(significand, -(<i32>places));
  if (isNaN(nearest)) return 0;
  if ((tallied(SEEN) & LOSSY) === 0 && significand >= 1000000000000000) {
    if (significand >= 100000000000000000 || digitAt(end - 1) === 0) return 0;
    if (roundTripOfDigits(nearest, digitAt(end - 1), -(<i32>places)) !== KEPT) return 0;
  }
  raiseTally(WHOLE, digits - isZeroLed);
  raiseTally(SCALE, places);
  store<i64>(value, signedBits(nearest, sign));
  return FRACTION;
}

/** @inline */
function takeBoolean(at: usize, size: u32, value: usize): u32 {
  const word = wordAt(at, at + size);
  store<u64>(value, u64(word === TRUE));
  return (u32(word === TRUE) | u32(word === FALSE)) * BOOL;
}

/** The text of the last zone, and its seconds. */
let zoneText: u64 = 0;
let zoneSeconds = 0;

/** A day, or one with a clock to the second or finer, in the years that nanoseconds reach. @inline */
function takeInstant(at: usize, size: u32, value: usize, hasClock: bool): u32 {
  const above = i8x16.sub(v128.load(at), v128.load(INSTANT));
  const fits = i8x16.bitmask(i8x16.le_u(above, v128.load(INSTANT_LEEWAY)));
  if (hasClock ? size < 19 || fits !== 0xffff : size !== 10 || (fits & 0x3ff) !== 0x3ff) return 0;
  const pairs = pairsOf(i8x16.swizzle(above, v128.load(INSTANT_DIGITS)));
  const year = <u32>i16x8.extract_lane_u(pairs, 0) * 100 + <u32>i16x8.extract_lane_u(pairs, 1);
  const month = <u32>i16x8.extract_lane_u(pairs, 2);
  const day = <u32>i16x8.extract_lane_u(pairs, 3);
  if (year - 1678 > 2261 - 1678 || month - 1 > 11 || day === 0) return 0;
  // Two bits for each month give its days past 28, so only a leap day needs more.
  if (day > 28 + ((0x3bbeecc >> (month << 1)) & 3) && day > daysInMonth(year, month)) return 0;
  const days = daysOfCivil(year, month, day);
  if (!hasClock) {
    store<u64>(value, <u64>(<u32>days));
    return DATE;
  }
  const hour = <u32>i16x8.extract_lane_u(pairs, 4);
  const separator = <u32>load<u8>(at, 10);
  if (hour > 23 || (separator !== 0x20 && separator !== 0x54)) return 0;
  if (<u32>load<u8>(at, 16) !== COLON || digitAt(at + 17) > 5 || digitAt(at + 18) > 9) return 0;
  const hasPoint = u32(size > 19) & u32(<u32>load<u8>(at, 19) === POINT);
  const places = min<u32>(ctz(othersAt(at + 20) | 0x10000), size - 20) & -hasPoint;
  if (places - hasPoint > 8) return 0;
  const zone = at + 19 + hasPoint + places;
  const zoneSize = <u32>(at + size - zone);
  if (zoneSize > 7) return 0;
  const text = (load<u64>(zone) & (((<u64>1) << (zoneSize << 3)) - 1)) | ((<u64>zoneSize) << 56);
  if (text !== zoneText) {
    const offset = zoneSize === 0 ? 0 : zoneOffset(zone, zone + zoneSize);
    if (offset === NO_ZONE) return 0;
    zoneText = text;
    zoneSeconds = offset;
  }
  const nanos = <u32>valueOfLast(v128.and(digitsAt(at + 13), v128.load(MASKS + 25 - places)), 9);
  const minutes = hour * 60 + <u32>i16x8.extract_lane_u(pairs, 5);
  const clock = <i32>(minutes * 60 + digitAt(at + 17) * 10 + digitAt(at + 18)) - zoneSeconds;
  store<i64>(value, (days * SECONDS_PER_DAY + <i64>clock) * NANOS_PER_SECOND + <i64>nanos);
  const unit = places <= 3 ? 0 : nanos % 1000 !== 0 ? NANOS : nanos % 1000000 !== 0 ? MICROS : 0;
  return (zoneSize > 0 ? ZONED : LOCAL) | unit;
}

/** `spelling` is a constant, so each copy of this has one of the functions above. Returns the slot that ends the run. @inline */
function takeRun(spelling: u32, views: usize, kinds: usize, slot: u32, count: u32, parsed: usize): u32 {
  let seen: u32 = 0;
  let fits = 0;
  for (; slot < count; slot++) {
    const kind = <u32>load<u8>(kinds + slot);
    const value = parsed + (slot << 3);
    if (kind === 0) {
      store<u64>(value, 0);
      continue;
    }
    const at = <usize>load<u32>(views + (slot << 3));
    const size = load<u32>(views + (slot << 3), 4);
    let found: u32 = 0;
    if (spelling === DATE || spelling === LOCAL) found = takeInstant(at, size, value, spelling === LOCAL);
    else if (kind === STRING) break;
    else if (spelling === BOOL) found = takeBoolean(at, size, value);
    else if (spelling === INTEGER) found = takeInteger(at, size, value);
    else found = spelling === FRACTION ? takeShortNumber(at, size, value) : takeLongNumber(at, size, value);
    if (found === 0) break;
    store<u8>(parsed + (count << 3) + slot, found);
    seen |= found;
    fits++;
  }
  addSeen(seen);
  setTally(FITS, tallied(FITS) + fits);
  return slot;
}

// They are exported so that each stays a small function of its own.

export function integerRun(views: usize, kinds: usize, slot: u32, count: u32, parsed: usize): u32 {
  return takeRun(INTEGER, views, kinds, slot, count, parsed);
}

export function shortNumberRun(views: usize, kinds: usize, slot: u32, count: u32, parsed: usize): u32 {
  return takeRun(FRACTION, views, kinds, slot, count, parsed);
}

export function longNumberRun(views: usize, kinds: usize, slot: u32, count: u32, parsed: usize): u32 {
  return takeRun(LOSSY, views, kinds, slot, count, parsed);
}

export function booleanRun(views: usize, kinds: usize, slot: u32, count: u32, parsed: usize): u32 {
  return takeRun(BOOL, views, kinds, slot, count, parsed);
}

export function dateRun(views: usize, kinds: usize, slot: u32, count: u32, parsed: usize): u32 {
  return takeRun(DATE, views, kinds, slot, count, parsed);
}

export function timestampRun(views: usize, kinds: usize, slot: u32, count: u32, parsed: usize): u32 {
  return takeRun(LOCAL, views, kinds, slot, count, parsed);
}
