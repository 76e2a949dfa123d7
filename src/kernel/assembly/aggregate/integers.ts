// Exact arithmetic on little-endian integers. Decimals are integers too, in units of their last place.

import { BLOCK_ROWS } from '../shared/blocks';
import { floorDivide } from '../shared/calendar';
import { fitsIn64, negateWide } from '../shared/wide';
import { isOneRun } from './runs';

/** The bytes of a number that may not fit in 64 bits. */
const WIDE: u32 = 32;
/** It has room for any sum of doubles. */
const LEFT = memory.data(288, 16);
const RIGHT = memory.data(40, 16);
const PRODUCT = memory.data(64, 16);
/** Keeps the compiler from dropping loads that only bring memory into the cache. */
export let fetched: u32 = 0;

function widenAs<T>(values: usize, count: u32, target: usize): void {
  for (let i: u32 = 0; i < count; i++) store<i64>(target + (i << 3), <i64>load<T>(values + i * sizeof<T>()));
}

/** From 1, 2 or 4 bytes to 8. */
export function widenIntegers(values: usize, width: u32, isSigned: bool, count: u32, target: usize): void {
  if (width === 4 && isSigned) widenAs<i32>(values, count, target);
  else if (width === 4) widenAs<u32>(values, count, target);
  else if (width === 2 && isSigned) widenAs<i16>(values, count, target);
  else if (width === 2) widenAs<u16>(values, count, target);
  else if (isSigned) widenAs<i8>(values, count, target);
  else widenAs<u8>(values, count, target);
}

/** Extends or cuts short signed integers whose widths are multiples of 8. Returns whether all of them fit. */
export function resize(values: usize, from: u32, count: u32, target: usize, to: u32): bool {
  let lost: i64 = 0;
  const kept = min(from, to);
  for (const end = values + count * from; values < end; values += from) {
    const sign = load<i64>(values + kept - 8) >> 63;
    for (let at: u32 = 0; at < kept; at += 8) store<i64>(target + at, load<i64>(values + at));
    for (let at = kept; at < to; at += 8) store<i64>(target + at, sign);
    for (let at = kept; at < from; at += 8) lost |= load<i64>(values + at) ^ sign;
    target += to;
  }
  return lost === 0;
}

/** A number that no magnitude among the 64-bit values passes. It is less than twice the greatest, plus one. */
export function magnitudeBound(values: usize, count: u32): f64 {
  let lanes = i64x2.splat(0);
  const end = values + (count << 3);
  for (; values + 64 <= end; values += 64) {
    const front = v128.or(i64x2.abs(v128.load(values)), i64x2.abs(v128.load(values, 16)));
    lanes = v128.or(lanes, v128.or(front, v128.or(i64x2.abs(v128.load(values, 32)), i64x2.abs(v128.load(values, 48)))));
  }
  for (; values + 16 <= end; values += 16) lanes = v128.or(lanes, i64x2.abs(v128.load(values)));
  const last = values < end ? abs(load<i64>(values)) : 0;
  return <f64>(<u64>(i64x2.extract_lane(lanes, 0) | i64x2.extract_lane(lanes, 1) | last));
}

/** @inline */
function calculateOne(operator: u32, x: i64, y: i64): i64 {
  return operator === 0x2a ? x * y : operator === 0x2b ? x + y : x - y;
}

/** Processors without AVX-512 multiply 64-bit integers sooner one at a time than side by side. @inline */
function calculateAs(operator: u32, a: usize, aStep: u32, b: usize, bStep: u32, count: u32, target: usize): void {
  for (const end = target + (count << 3); target < end; target += 32) {
    store<i64>(target, calculateOne(operator, load<i64>(a), load<i64>(b)));
    store<i64>(target, calculateOne(operator, load<i64>(a + aStep), load<i64>(b + bStep)), 8);
    a += aStep << 1;
    b += bStep << 1;
    store<i64>(target, calculateOne(operator, load<i64>(a), load<i64>(b)), 16);
    store<i64>(target, calculateOne(operator, load<i64>(a + aStep), load<i64>(b + bStep)), 24);
    a += aStep << 1;
    b += bStep << 1;
  }
}

/** The result must fit in 64 bits. A step is 8, or 0 for a constant; `operator` is the character's code. */
export function calculateNarrow(
  operator: u32,
  a: usize,
  aStep: u32,
  b: usize,
  bStep: u32,
  count: u32,
  target: usize,
): void {
  if (operator === 0x2a) calculateAs(0x2a, a, aStep, b, bStep, count, target);
  else if (operator === 0x2b) calculateAs(0x2b, a, aStep, b, bStep, count, target);
  else calculateAs(0x2d, a, aStep, b, bStep, count, target);
}

/** Adds a signed integer, times 2 to the `shift`, to one that has room for the result. @inline */
function addWide(total: usize, totalWidth: u32, value: usize, width: u32, shift: u32): void {
  const skipped = (shift >> 6) << 3;
  const sign = <u64>(load<i64>(value + width - 8) >> 63);
  let below: u64 = 0;
  let carry: u64 = 0;
  for (let at: u32 = 0; at + skipped < totalWidth; at += 8) {
    const word = at < width ? load<u64>(value + at) : sign;
    const shifted = (word << shift) | ((below >> 1) >> (63 - (shift & 63)));
    const partial = load<u64>(total + skipped + at) + shifted;
    store<u64>(total + skipped + at, partial + carry);
    carry = u64(partial < shifted) | u64(partial + carry < partial);
    below = word;
  }
}

/** Adds each value, times 2 to the `shift`, to its group's total. The widths are multiples of 8. */
export function sumWide(
  values: usize,
  width: u32,
  shift: u32,
  groups: usize,
  count: u32,
  totals: usize,
  totalWidth: u32,
): void {
  const isUsual = width === 16 && totalWidth === 16 && shift < 64;
  for (let ahead = groups, end = groups + (count << 2); groups < end; groups += 4) {
    // A tight loop lets many cache misses overlap, which the long one below would take one by one.
    if (groups === ahead)
      for (const past = min(ahead + 256, end); ahead < past; ahead += 4)
        fetched ^= load<u32>(totals + load<u32>(ahead) * totalWidth + 8);
    const total = totals + load<u32>(groups) * totalWidth;
    if (isUsual) {
      const low = load<u64>(values);
      const sum = load<u64>(total) + (low << shift);
      const high = (load<u64>(values, 8) << shift) | ((low >> 1) >> (63 - shift));
      store<u64>(total, load<u64>(total, 8) + high + u64(sum < low << shift), 8);
      store<u64>(total, sum);
    } else addWide(total, totalWidth, values, width, shift);
    values += width;
  }
}

/** Copies a value without its sign, and returns how many of its 32-bit words count. */
function magnitudeOf(value: usize, width: u32, target: usize): u32 {
  for (let at: u32 = 0; at < width; at += 8) store<u64>(target + at, load<u64>(value + at));
  if (load<i8>(value + width - 1) < 0) negateWide(target, width);
  let words = width >> 2;
  while (words > 0 && load<u32>(target + (words << 2) - 4) === 0) words--;
  return words;
}

function multiplyWide(a: usize, b: usize, target: usize): bool {
  const aWords = magnitudeOf(a, WIDE, LEFT);
  const bWords = magnitudeOf(b, WIDE, RIGHT);
  for (let at: u32 = 0; at < 2 * WIDE; at += 16) v128.store(PRODUCT + at, i64x2.splat(0));
  for (let i: u32 = 0; i < aWords; i++) {
    let carry: u64 = 0;
    for (let j: u32 = 0; j < bWords; j++) {
      const word = PRODUCT + ((i + j) << 2);
      carry += <u64>load<u32>(LEFT + (i << 2)) * load<u32>(RIGHT + (j << 2)) + load<u32>(word);
      store<u32>(word, <u32>carry);
      carry >>= 32;
    }
    store<u32>(PRODUCT + ((i + bWords) << 2), <u32>carry);
  }
  const fits = resize(PRODUCT, 2 * WIDE, 1, target, WIDE);
  if (load<i8>(a, WIDE - 1) < 0 !== load<i8>(b, WIDE - 1) < 0) negateWide(target, WIDE);
  return fits;
}

/** As `calculateNarrow`, in 256 bits. Returns whether every result fits. */
export function calculateWide(
  operator: u32,
  a: usize,
  aStep: u32,
  b: usize,
  bStep: u32,
  count: u32,
  target: usize,
): bool {
  for (const end = target + count * WIDE; target < end; target += WIDE) {
    if (operator === 0x2a) {
      if (!multiplyWide(a, b, target)) return false;
    } else {
      resize(b, WIDE, 1, RIGHT, WIDE + 8);
      if (operator === 0x2d) negateWide(RIGHT, WIDE + 8);
      addWide(RIGHT, WIDE + 8, a, WIDE, 0);
      if (!resize(RIGHT, WIDE + 8, 1, target, WIDE)) return false;
    }
    a += aStep;
    b += bStep;
  }
  return true;
}

/** Whether each magnitude is below `limit`, which has the same width. */
export function allBelow(values: usize, width: u32, count: u32, limit: usize): bool {
  for (const end = values + count * width; values < end; values += width) {
    magnitudeOf(values, width, LEFT);
    let at = width - 8;
    while (at > 0 && load<u64>(LEFT + at) === load<u64>(limit + at)) at -= 8;
    if (load<u64>(LEFT + at) >= load<u64>(limit + at)) return false;
  }
  return true;
}

/** Rounds each 64-bit value down to a multiple of `step`, or to `least` if that is greater. */
export function floorToMultiples(values: usize, count: u32, step: i64, least: i64, target: usize): void {
  for (let at: usize = 0; at < count << 3; at += 8) {
    const value = load<i64>(values + at);
    const rest = <u64>(value - floorDivide(value, step) * step);
    store<i64>(target + at, rest > <u64>(value - least) ? least : value - <i64>rest);
  }
}

/** @inline */
function addTo(totals: usize, group: u32, value: i64): void {
  store<i64>(totals + (group << 4), load<i64>(totals + (group << 4)) + value);
}

/** A T of 32 bits without a sign is an index into 64-bit `entries`. @inline */
function termAt<T>(values: usize, entries: usize): i64 {
  return isSigned<T>() ? <i64>load<T>(values) : load<i64>(entries + (load<u32>(values) << 3));
}

/** @inline */
function sumOfFour<T>(values: usize, entries: usize): i64 {
  const front = termAt<T>(values, entries) + termAt<T>(values + sizeof<T>(), entries);
  return front + termAt<T>(values + 2 * sizeof<T>(), entries) + termAt<T>(values + 3 * sizeof<T>(), entries);
}

/** No total may pass 64 bits. Rows take turns at its two words, so that an addition seldom waits for the one before. */
function sumNarrow<T>(values: usize, entries: usize, groups: usize, count: u32, totals: usize): void {
  const end = groups + (count << 2);
  const step = 4 * sizeof<T>();
  while (groups + BLOCK_ROWS * 4 <= end) {
    const past = groups + BLOCK_ROWS * 4;
    if (isOneRun(groups)) {
      const front = sumOfFour<T>(values, entries) + sumOfFour<T>(values + step, entries);
      const back = sumOfFour<T>(values + 2 * step, entries) + sumOfFour<T>(values + 3 * step, entries);
      addTo(totals, load<u32>(groups), front + back);
      values += 4 * step;
      groups = past;
    }
    for (; groups < past; groups += 16) {
      addTo(totals, load<u32>(groups), termAt<T>(values, entries));
      addTo(totals + 8, load<u32>(groups, 4), termAt<T>(values + sizeof<T>(), entries));
      addTo(totals, load<u32>(groups, 8), termAt<T>(values + 2 * sizeof<T>(), entries));
      addTo(totals + 8, load<u32>(groups, 12), termAt<T>(values + 3 * sizeof<T>(), entries));
      values += step;
    }
  }
  for (; groups < end; groups += 4) {
    addTo(totals, load<u32>(groups), termAt<T>(values, entries));
    values += sizeof<T>();
  }
}

/** Until the end, the low word of a total is signed, so the high one changes only where that overflows. */
function sumWithCarries(values: usize, groups: usize, count: u32, totals: usize): void {
  for (const end = groups + (count << 2); groups < end; groups += 4) {
    const total = totals + (load<u32>(groups) << 4);
    const value = load<i64>(values);
    const before = load<i64>(total);
    const low = before + value;
    store<i64>(total, low);
    if (((before ^ low) & (value ^ low)) < 0) store<i64>(total, load<i64>(total, 8) + ((value >> 63) | 1), 8);
    values += 8;
  }
}

/**
 * Adds each value, of 4 or 8 bytes, to its group's total of 16, which starts as 0. `isNarrow` says that no total can pass 64
 * bits. Only then may values of 8 bytes be a dictionary for the rows' `indices`.
 */
export function sumIntegers(
  values: usize,
  indices: usize,
  width: u32,
  isNarrow: bool,
  groups: usize,
  count: u32,
  totals: usize,
  size: u32,
): void {
  if (!isNarrow) sumWithCarries(values, groups, count, totals);
  else if (indices !== 0) sumNarrow<u32>(indices, values, groups, count, totals);
  else if (width === 4) sumNarrow<i32>(values, 0, groups, count, totals);
  else sumNarrow<i64>(values, 0, groups, count, totals);
  for (const end = totals + (size << 4); totals < end; totals += 16) {
    const second = load<i64>(totals, 8);
    const low = load<i64>(totals) + select<i64>(second, 0, isNarrow);
    store<i64>(totals, low);
    store<i64>(totals, select<i64>(0, second, isNarrow) + (low >> 63), 8);
  }
}

/** Each half of an integer goes into the low bits of a large power of two, so only their sum is rounded. @inline */
function doublesOfIntegers(integers: v128): v128 {
  const lows = v128.or(v128.and(integers, i64x2.splat(0xffffffff)), i64x2.splat(0x4330000000000000));
  const highs = v128.xor(i64x2.shr_u(integers, 32), i64x2.splat(0x4530000080000000));
  return f64x2.add(f64x2.sub(highs, i64x2.splat(0x4530000080100000)), lows);
}

/** The double that is nearest to a signed integer of 8 to 288 bytes, times 2 to the `exponent`. */
function nearestDouble(value: usize, width: u32, exponent: i32): f64 {
  if (fitsIn64(value, width)) return NativeMath.scalbn(<f64>load<i64>(value), exponent);
  let at = max<u32>(((magnitudeOf(value, width, LEFT) - 1) >> 1) << 3, 8);
  const high = load<u64>(LEFT + at);
  const low = load<u64>(LEFT + at - 8);
  const shift = clz(high);
  const top = shift === 64 ? low : shift === 0 ? high : (high << shift) | (low >> (64 - shift));
  exponent += <i32>(at << 3) - <i32>shift;
  // The bits that are dropped still decide a tie.
  let dropped = shift === 64 ? 0 : low << shift;
  for (; at > 8; at -= 8) dropped |= load<u64>(LEFT + at - 16);
  const magnitude = NativeMath.scalbn(<f64>(top | u64(dropped !== 0)), exponent);
  return load<i8>(value + width - 1) < 0 ? -magnitude : magnitude;
}

/** Multiplies each by 2 to the `exponent`, rounds it, and divides it by `unit`. */
export function integersToDoubles(
  values: usize,
  width: u32,
  count: u32,
  exponent: i32,
  unit: f64,
  target: usize,
): void {
  if (width <= 8 && exponent === 0) {
    for (let at: usize = 0; at < count << 2; at += 8) {
      const wholes =
        width === 4
          ? f64x2.convert_low_i32x4_s(v128.load64_zero(values + at))
          : doublesOfIntegers(v128.load(values + 2 * at));
      v128.store(target + 2 * at, unit === 1 ? wholes : f64x2.div(wholes, f64x2.splat(unit)));
    }
    return;
  }
  for (const end = target + (count << 3); target < end; target += 8) {
    const whole = nearestDouble(values, width, exponent);
    store<f64>(target, unit === 1 ? whole : whole / unit);
    values += width;
  }
}
