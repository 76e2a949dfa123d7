// Reads decimal numbers as correctly rounded doubles. The rare number that lies too near a tie to settle with 100 bits,
// or near the ends of the range, is left for the caller's slower means.
import { DASH, digitAt, digitsValue, isAt, POINT, pastDigits, pastSign } from '../shared/digits';
import { WORKSPACE } from '../shared/workspace';

/** What `readNumber` found. The digits before the point run from `first` to `point`, and all of them to `last`. */
export let first: usize = 0;
export let point: usize = 0;
export let last: usize = 0;
export let exponent = 0;

/** Digits with an optional sign, point and exponent. @inline */
export function readNumber(at: usize, end: usize): bool {
  const start = pastSign(at, end);
  const wholeEnd = pastDigits(start, end);
  const hasPoint = isAt(wholeEnd, end, POINT);
  const digitsEnd = hasPoint ? pastDigits(wholeEnd + 1, end) : wholeEnd;
  first = start;
  point = wholeEnd;
  last = digitsEnd;
  exponent = 0;
  return digitsEnd - start > usize(hasPoint) && (digitsEnd === end || readExponent(end));
}

function readExponent(end: usize): bool {
  const digits = pastSign(last + 1, end);
  if ((load<u8>(last) | 0x20) !== 0x65 || digits === end || pastDigits(digits, end) !== end) return false;
  for (let at = digits; at < end; at++) exponent = min(exponent * 10 + <i32>digitAt(at), 200000000);
  if (isAt(last + 1, end, DASH)) exponent = -exponent;
  return true;
}

/** @inline */
export function placesWritten(): i32 {
  return last > point ? <i32>(last - point - 1) : 0;
}

/** The number is significand × 10^power, and has `significant` digits, of which the significand holds up to 19. */
export let significand: u64 = 0;
export let power = 0;
export let significant = 0;

/** Leaves out zeros at both ends. */
export function readSignificand(): void {
  let start = first;
  let end = last;
  while (start < end && (start === point || digitAt(start) === 0)) start++;
  while (start < end && (end - 1 === point || digitAt(end - 1) === 0)) end--;
  const isSplit = start < point && point < end;
  significant = <i32>(end - start) - i32(isSplit);
  power = exponent + <i32>(point - end) + i32(end > point);
  if (significant > 19) return;
  if (!isSplit) significand = digitsValue(start, end);
  else significand = digitsValue(start, point) * <u64>powerOfTen(end - point - 1) + digitsValue(point + 1, end);
}

/** Beyond this the low half of a pair of doubles would lose bits. */
const MAX_POWER = 280;

/** Where 10^0 lies among the powers of ten, each the sum of two doubles. @inline */
function powers(): usize {
  return WORKSPACE + (MAX_POWER << 4);
}

/** Exact up to 10^22. @inline */
export function powerOfTen(n: i32): f64 {
  return load<f64>(powers() + (n << 4));
}

/** @inline */
function highHalf(x: f64): f64 {
  const scaled = x * 134217729.0;
  return scaled - (scaled - x);
}

/** What rounding took from a × b, by Dekker's method. @inline */
function productError(a: f64, b: f64): f64 {
  const aHigh = highHalf(a);
  const bHigh = highHalf(b);
  return aHigh * bHigh - a * b + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh);
}

function storePower(n: i32, high: f64, low: f64): void {
  store<f64>(powers() + (n << 4), high + low);
  store<f64>(powers() + (n << 4), low - (high + low - high), 8);
}

export function preparePowers(): void {
  if (powerOfTen(0) === 1) return;
  storePower(0, 1, 0);
  for (let n = 0; n < MAX_POWER; n++) {
    const large = powerOfTen(n);
    storePower(n + 1, large * 10, productError(large, 10) + load<f64>(powers() + (n << 4), 8) * 10);
    const small = powerOfTen(-n);
    const tenth = small / 10;
    const rest = small - tenth * 10 - productError(tenth, 10) + load<f64>(powers() - (n << 4), 8);
    storePower(-n - 1, tenth, rest / 10);
  }
}

/** How far the number lies above the nearest double, in gaps between doubles. */
let excess: f64 = 0;
const MARGIN = 1e-9;

/** @inline */
function gapAbove(x: f64): f64 {
  return reinterpret<f64>(reinterpret<u64>(x) + 1) - x;
}

/** The nearest double after `readSignificand`, or NaN if it is not sure. */
export function nearest(): f64 {
  excess = 0;
  if (significant === 0) return 0;
  if (significant > 19 || abs(power) > MAX_POWER) return NaN;
  return nearestOf(significand, power);
}

/** The double nearest to significand × 10^power, which is above 0, or NaN if it is not sure. @inline */
export function nearestOf(significand: u64, power: i32): f64 {
  // Each part has at most 53 bits, and so converts exactly.
  const upper = <f64>(<i64>(significand >> 11)) * 2048;
  const lower = <f64>(<i32>significand & 2047);
  const high = upper + lower;
  const low = lower - (high - upper);
  const scale = powerOfTen(power);
  const rest = productError(high, scale) + (high * load<f64>(powers() + (power << 4), 8) + low * scale);
  const value = high * scale + rest;
  excess = (rest - (value - high * scale)) / gapAbove(value);
  // Below a power of two the gaps are half as wide.
  const reach = reinterpret<u64>(value) << 12 === 0 && excess < 0 ? 0.25 : 0.5;
  return abs(excess) < reach - MARGIN ? value : NaN;
}

/** The magnitude after `readNumber`, or NaN if it is not sure. @inline */
export function magnitude(): f64 {
  if (last - first > 15 || exponent !== 0) {
    readSignificand();
    return nearest();
  }
  // Both parts are exact, so the one division rounds rightly.
  const scale = powerOfTen(placesWritten());
  return (<f64>(<i64>digitsValue(first, point)) * scale + <f64>(<i64>digitsValue(min(point + 1, last), last))) / scale;
}

/** A double that a narrower float can be rounded from, with no error from rounding twice: an inexact one is odd. */
export function magnitudeToNarrow(): f64 {
  readSignificand();
  const bits = reinterpret<u64>(nearest());
  return reinterpret<f64>(
    abs(excess) < MARGIN || (bits & 1) !== 0 || isNaN(reinterpret<f64>(bits)) ? bits : excess > 0 ? bits + 1 : bits - 1,
  );
}

export const KEPT: u32 = 0;
export const LOST: u32 = 1;
export const UNSURE: u32 = 2;

/** Whether the `value` that `nearest` has just given prints as this very number. */
export function roundTripOf(value: f64): u32 {
  if (significant > 17) return LOST;
  if (significant === 0) return KEPT;
  if (significant <= 15) return abs(power) <= MAX_POWER ? KEPT : UNSURE;
  return isNaN(value) ? UNSURE : roundTripOfDigits(value, <u32>(significand % 10), power);
}

/** The same for a number of 16 or 17 digits, whose last is `lastDigit` × 10^power. @inline */
export function roundTripOfDigits(value: f64, lastDigit: u32, power: i32): u32 {
  if (reinterpret<u64>(value) << 12 === 0) return UNSURE;
  // A double prints as the nearest of its shortest numbers. `step` is one in the last digit.
  const step = powerOfTen(power) / gapAbove(value);
  const digit = <f64>(<i32>lastDigit);
  const room = step / 2 - abs(excess);
  const below = abs(excess - digit * step) - 0.5;
  const above = abs(excess + (10 - digit) * step) - 0.5;
  if (room > MARGIN && below > MARGIN && above > MARGIN) return KEPT;
  return min(room, min(below, above)) < -MARGIN ? LOST : UNSURE;
}
