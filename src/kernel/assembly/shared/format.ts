// The text form of each type. Every function writes ASCII at `at` and returns where it ends.
// It may overwrite up to 17 bytes past that end.
import {
  civilOfDays,
  floorDivide,
  JULIAN_EPOCH,
  NANOS_PER_SECOND,
  nanosPerUnit,
  SECONDS_PER_DAY,
  secondsOf,
} from './calendar';
import { DATE, DECIMAL, INT96, LOCAL_TIMESTAMP, SIGNED, TIME, TIMESTAMP, UNSIGNED } from './text-form';
import { fitsIn64, loadSigned, negateWide } from './wide';

const WIDE = memory.data(32);
/** Room for the digits of any decimal, written backwards from the end. */
const DIGITS = memory.data(128);
const DIGITS_END = DIGITS + 96;
const POWERS_OF_TEN = memory.data<u64>([
  1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000, 10000000000, 100000000000, 1000000000000,
  10000000000000, 100000000000000, 1000000000000000, 10000000000000000, 100000000000000000, 1000000000000000000,
]);

/** @inline */
export function writeByte(at: usize, byte: u32): usize {
  store<u8>(at, byte);
  return at + 1;
}

/** @inline */
function writeTwoDigits(at: usize, value: u32): usize {
  const tens = (value * 103) >> 10;
  store<u16>(at, 0x3030 | tens | ((value - tens * 10) << 8));
  return at + 2;
}

/** The lowest `count` digits. */
export function writeDigits(at: usize, value: u64, count: u32): usize {
  let left = count;
  for (; left >= 2; left -= 2) {
    const rest = value / 100;
    writeTwoDigits(at + left - 2, <u32>(value - rest * 100));
    value = rest;
  }
  if (left > 0) store<u8>(at, 0x30 + <u32>(value % 10));
  return at + count;
}

/** @inline */
function digitCount(value: u64): u32 {
  let count: u32 = 1;
  for (; value >= 10000; value /= 10000) count += 4;
  return count + u32(value >= 10) + u32(value >= 100) + u32(value >= 1000);
}

const ZEROS: u64 = 0x3030303030303030;

/** The digits of four numbers below 100, which take 16 bits each. @inline */
function digitsOfPairs(twos: u64): u64 {
  const tens = ((twos * 103) >> 10) & 0x000f000f000f000f;
  return tens | ((twos - tens * 10) << 8);
}

/** The eight digits of a value below 10^8, one in each byte, all found at once. @inline */
function eightDigits(value: u64): u64 {
  const high = (value * 109951163) >> 40;
  const fours = high | ((value - high * 10000) << 32);
  const hundreds = ((fours * 10486) >> 20) & 0x7f0000007f;
  return digitsOfPairs(hundreds | ((fours - hundreds * 100) << 16));
}

/** A value below 10^8. @inline */
function writeSmall(at: usize, value: u64): usize {
  const digits = eightDigits(value);
  const unused = ctz(digits | ((<u64>1) << 56)) & 56;
  store<u64>(at, (digits | ZEROS) >> unused);
  return at + 8 - <usize>(unused >> 3);
}

function writeLarge(at: usize, value: u64): usize {
  const high = value / 100000000;
  at = high < 100000000 ? writeSmall(at, high) : writeLarge(at, high);
  store<u64>(at, eightDigits(value - high * 100000000) | ZEROS);
  return at + 8;
}

/** @inline */
export function writeUnsigned(at: usize, value: u64): usize {
  return value < 100000000 ? writeSmall(at, value) : writeLarge(at, value);
}

/** @inline */
export function writeSigned(at: usize, value: i64): usize {
  store<u8>(at, 0x2d);
  return writeUnsigned(at + usize(value < 0), <u64>abs(value));
}

/** Puts at least `least` digits of a wide decimal's magnitude before DIGITS_END, and returns their number. */
function wideDigits(value: usize, width: u32, isNegative: bool, least: u32): u32 {
  memory.copy(WIDE, value, width);
  if (isNegative) negateWide(WIDE, width);
  let count: u32 = 0;
  for (let left: u32 = 1; left !== 0 || count < least; count += 9) {
    let remainder: u64 = 0;
    left = 0;
    for (let limb = WIDE + width; limb > WIDE; ) {
      limb -= 4;
      const part = (remainder << 32) | <u64>load<u32>(limb);
      store<u32>(limb, <u32>(part / 1000000000));
      left |= load<u32>(limb);
      remainder = part % 1000000000;
    }
    writeDigits(DIGITS_END - count - 9, remainder, 9);
  }
  while (count > least && load<u8>(DIGITS_END - count) === 0x30) count--;
  return count;
}

/** Any decimal, a digit at a time. */
function writeLongDecimal(at: usize, value: usize, width: u32, isNegative: bool, scale: u32): usize {
  const count = wideDigits(value, width, isNegative, scale + 1);
  memory.copy(at, DIGITS_END - count, count - scale);
  if (scale === 0) return at + count;
  at = writeByte(at + count - scale, 0x2e);
  memory.copy(at, DIGITS_END - scale, scale);
  return at + scale;
}

const PLACES = memory.data<u8>([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);

/** The bytes from the one at `first` on. @inline */
function bytesFrom(bytes: v128, first: u32): v128 {
  return i8x16.swizzle(bytes, i8x16.add(v128.load(PLACES), i8x16.splat(<i8>first)));
}

/** In memory, since V8 would build each constant anew for every value. */
const FACTORS = memory.data<u32>([109951163, 10000, 10486, 100, 0x670067, 0xa000a, 0x30303030]);

/** @inline */
function factor(index: usize): v128 {
  return v128.load32_splat(FACTORS + index * 4);
}

/** The 16 digits of a value below 10^16, by the steps of `eightDigits` on both halves. @inline */
function sixteenDigits(value: u64): v128 {
  const high = value / 100000000;
  const eights = i64x2.splat(high | ((value - high * 100000000) << 32));
  const upper = i64x2.shr_u(i64x2.extmul_low_i32x4_u(eights, factor(0)), 40);
  const lower = i32x4.sub(i64x2.extend_low_i32x4_u(eights), i32x4.dot_i16x8_s(upper, factor(1)));
  const fours = v128.or(upper, i64x2.shl(lower, 32));
  const hundreds = i32x4.shr_u(i32x4.dot_i16x8_s(fours, factor(2)), 20);
  const twos = v128.or(hundreds, i32x4.shl(i32x4.sub(fours, i16x8.mul(hundreds, factor(3))), 16));
  const tens = i16x8.shr_u(i16x8.mul(twos, factor(4)), 10);
  return v128.or(v128.or(tens, i16x8.shl(i16x8.sub(twos, i16x8.mul(tens, factor(5))), 8)), factor(6));
}

/** A magnitude of up to 16 digits, with no branch and no division by the scale. @inline */
function writeShortDecimal(at: usize, magnitude: u64, scale: u32): usize {
  const digits = sixteenDigits(magnitude);
  const unused = ctz(i8x16.bitmask(i8x16.gt_s(digits, factor(6))) | (0x8000 >> scale));
  const point = at + 16 - scale - unused;
  v128.store(at, bytesFrom(digits, unused));
  v128.store(writeByte(point, 0x2e), bytesFrom(digits, 16 - scale));
  return point + scale + usize(scale > 0);
}

function writeAnyDecimal(at: usize, value: usize, width: u32, scale: u32): usize {
  const isNegative = load<i8>(value + width - 1) < 0;
  store<u8>(at, 0x2d);
  at += usize(isNegative);
  if (scale > 18 || !fitsIn64(value, width)) return writeLongDecimal(at, value, width, isNegative, scale);
  const magnitude = <u64>abs(loadSigned(value, width));
  const unit = load<u64>(POWERS_OF_TEN + (scale << 3));
  const whole = magnitude / unit;
  // A leading 1 keeps the fraction's zeros, and the point then takes its place.
  const point = writeUnsigned(at, whole);
  if (scale === 0) return point;
  const end = writeUnsigned(point, unit + magnitude - whole * unit);
  store<u8>(point, 0x2e);
  return end;
}

/** @inline */
export function writeDecimal(at: usize, value: usize, width: u32, scale: u32): usize {
  const low = loadSigned(value, width);
  const magnitude = <u64>abs(low);
  const high = select<i64>(load<i64>(value, 8) ^ (low >> 63), width >> 5, width === 16);
  if (high !== 0 || scale > 15 || magnitude >= 10000000000000000) return writeAnyDecimal(at, value, width, scale);
  store<u8>(at, 0x2d);
  return writeShortDecimal(at + usize(low < 0), magnitude, scale);
}

/** A year outside 0 to 9999 gets a sign and at least six digits, as in JavaScript's ISO form. */
function writeLongYear(at: usize, year: i64): usize {
  return writeDigits(writeByte(at, year < 0 ? 0x2d : 0x2b), abs(year), max<u32>(6, digitCount(abs(year))));
}

export function writeDate(at: usize, days: i64): usize {
  const civil = civilOfDays(days);
  const year = civil >> 16;
  const isUsual = <u64>year <= 9999;
  const shortYear = select<u64>(year, 0, isUsual);
  const century = (shortYear * 10486) >> 20;
  const ofYear = century | ((shortYear - century * 100) << 16);
  const digits = digitsOfPairs(ofYear | ((civil & 0xff00) << 24) | ((civil & 255) << 48)) | ZEROS;
  store<u32>(at, <u32>digits);
  at = isUsual ? at + 4 : writeLongYear(at, year);
  // The month and the day, each after a hyphen.
  store<u64>(at, 0x2d00002d | ((digits >> 24) & 0xffff00) | ((digits >> 48) << 32));
  return at + 6;
}

/** Up to and including the point after the seconds. */
function writeClock(at: usize, seconds: u64): usize {
  const hours = seconds / 3600;
  const rest = <u32>(seconds - hours * 3600);
  at = hours < 100 ? writeTwoDigits(at, <u32>hours) : writeUnsigned(at, hours);
  at = writeTwoDigits(writeByte(at, 0x3a), rest / 60);
  return writeByte(writeTwoDigits(writeByte(at, 0x3a), rest % 60), 0x2e);
}

/** A value outside the day is no time, but is still shown as it is. */
export function writeTime(at: usize, value: i64, places: u32): usize {
  const magnitude = <u64>abs(value);
  const seconds = places === 3 ? magnitude / 1000 : places === 6 ? magnitude / 1000000 : magnitude / 1000000000;
  return writeDigits(writeClock(value < 0 ? writeByte(at, 0x2d) : at, seconds), magnitude, places);
}

/** ISO 8601 without a zone, with 3, 6 or 9 places as the value needs. */
function writeInstant(at: usize, seconds: i64, nanos: u32): usize {
  const days = floorDivide(seconds, SECONDS_PER_DAY);
  at = writeClock(writeByte(writeDate(at, days), 0x54), seconds - days * SECONDS_PER_DAY);
  if (nanos % 1000000 === 0) return writeDigits(at, nanos / 1000000, 3);
  return nanos % 1000 === 0 ? writeDigits(at, nanos / 1000, 6) : writeDigits(at, nanos, 9);
}

export function writeTimestamp(at: usize, value: i64, places: u32): usize {
  const seconds = secondsOf(value, places);
  return writeInstant(at, seconds, <u32>(value * nanosPerUnit(places) - seconds * NANOS_PER_SECOND));
}

export function writeInt96(at: usize, value: usize): usize {
  const nanos = load<i64>(value);
  const seconds = secondsOf(nanos, 9);
  const days = <i64>load<i32>(value, 8) - JULIAN_EPOCH;
  return writeInstant(at, days * SECONDS_PER_DAY + seconds, <u32>(nanos - seconds * NANOS_PER_SECOND));
}

export function writeUuid(at: usize, value: usize): usize {
  const hex = i64x2(0x3736353433323130, 0x6665646362613938);
  const bytes = v128.load(value);
  const high = i8x16.swizzle(hex, i8x16.shr_u(bytes, 4));
  const low = i8x16.swizzle(hex, v128.and(bytes, i8x16.splat(15)));
  v128.store(DIGITS, i8x16.shuffle(high, low, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23));
  v128.store(DIGITS, i8x16.shuffle(high, low, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31), 16);
  store<u64>(at, load<u64>(DIGITS));
  for (let group: u32 = 0; group < 4; group++) {
    store<u32>(writeByte(at + 8 + group * 5, 0x2d), load<u32>(DIGITS + group * 4, 8));
  }
  store<u64>(at, load<u64>(DIGITS, 24), 28);
  return at + 36;
}

/** Any type of text-form.ts. `places` is a decimal's scale, or a unit's places. @inline */
export function writeForm(at: usize, form: u32, width: u32, places: u32, value: usize): usize {
  const unused = <u64>(64 - width * 8);
  if (form === SIGNED) return writeSigned(at, (load<i64>(value) << unused) >> unused);
  if (form === DECIMAL) return writeDecimal(at, value, width, places);
  if (form === TIMESTAMP) return writeByte(writeTimestamp(at, load<i64>(value), places), 0x5a);
  if (form === LOCAL_TIMESTAMP) return writeTimestamp(at, load<i64>(value), places);
  if (form === DATE) return writeDate(at, load<i32>(value));
  if (form === UNSIGNED) return writeUnsigned(at, (load<u64>(value) << unused) >> unused);
  if (form === TIME) return writeTime(at, loadSigned(value, width), places);
  return form === INT96 ? writeByte(writeInt96(at, value), 0x5a) : writeUuid(at, value);
}
