// Adds doubles without rounding, so that a sum does not depend on the order of its terms.
//
// A finite double is an integer of 53 bits times a power of two. Its place is that power's exponent plus 1074, so the
// least is 0. Sums are integers that count from the least place among their terms, and for most data they take 16 bytes.
import { BLOCK_ROWS } from '../shared/blocks';
import { isOneRun } from './runs';

const NOT_FINITE: u32 = 0x7ff;

/** @inline */
function exponentOf(word: i64): u32 {
  return <u32>(word >> 52) & 0x7ff;
}

/** It is 0 for a value that is not finite. @inline */
function significandOf(word: i64): i64 {
  const bits = (word & 0xfffffffffffff) | (i64(exponentOf(word) !== 0) << 52);
  return select<i64>(0, bits, exponentOf(word) === NOT_FINITE);
}

/** How far a term lies above the place `least`. A term of 0 may lie anywhere. @inline */
function shiftOf(word: i64, least: u32): u32 {
  return select<u32>(0, max<u32>(exponentOf(word), 1) - 1 - least, significandOf(word) === 0);
}

/** What 1 in the exponent adds to a result of `magnitudesOf`. */
const EXPONENT_STEP: u32 = 1 << 21;

/** For four doubles: 32 bits that start with the exponent, and are 0 only for a zero. @inline */
function magnitudesOf(first: v128, second: v128): v128 {
  const lowWords = i32x4.min_u(v128.shuffle<i32>(first, second, 0, 2, 4, 6), i32x4.splat(1));
  return v128.or(i32x4.shl(v128.shuffle<i32>(first, second, 1, 3, 5, 7), 1), lowWords);
}

/** @inline */
function greatestLane(lanes: v128): u32 {
  const halves = i32x4.max_u(lanes, v128.shuffle<i32>(lanes, lanes, 2, 3, 0, 1));
  return max<u32>(i32x4.extract_lane(halves, 0), i32x4.extract_lane(halves, 1));
}

/** Stores the least and the greatest place among the finite values but 0. Returns whether every value is finite. */
export function findPlaces(values: usize, count: u32, places: usize): bool {
  // Each keeps a maximum. Zeros stay 0 when negated, and a step up wraps what is not finite around to the least.
  let negated = i32x4.splat(0);
  let steppedUp = i32x4.splat(EXPONENT_STEP);
  let all = i32x4.splat(0);
  for (const end = values + (count << 3); values < end; ) {
    const hasFour = values + 32 <= end;
    const magnitudes = hasFour
      ? magnitudesOf(v128.load(values), v128.load(values, 16))
      : magnitudesOf(v128.load64_splat(values), v128.load64_splat(values));
    values += hasFour ? 32 : 8;
    negated = i32x4.max_u(negated, i32x4.neg(magnitudes));
    steppedUp = i32x4.max_u(steppedUp, i32x4.add(magnitudes, i32x4.splat(EXPONENT_STEP)));
    all = i32x4.max_u(all, magnitudes);
  }
  const least = greatestLane(negated) === 0 ? NOT_FINITE : (0 - greatestLane(negated)) / EXPONENT_STEP;
  store<u32>(places, max<u32>(least, 1) - 1);
  store<u32>(places, max<u32>(greatestLane(steppedUp) / EXPONENT_STEP, 2) - 2, 4);
  return greatestLane(all) / EXPONENT_STEP !== NOT_FINITE;
}

/** Adds `term` times 2 to the `shift` to the integer from `sum` to `end`, which has room for the result. @inline */
function addShifted(sum: usize, end: usize, term: i64, shift: u32): void {
  let at = sum + ((shift >> 6) << 3);
  const low = <u64>(term << shift);
  const total = load<u64>(at) + low;
  store<u64>(at, total);
  let carry = ((term >> 1) >> (63 - (shift & 63))) + i64(total < low);
  for (at += 8; at < end; at += 8) {
    const next = load<u64>(at) + <u64>carry;
    store<u64>(at, next);
    carry = (carry >> 63) + i64(next < <u64>carry);
  }
}

/** Adding this rounds a double to a multiple of the place's unit, and leaves their number in its low bits. @inline */
function rounderOf(place: u32): v128 {
  return i64x2.splat(((<i64>place + 1) << 52) | ((<i64>1) << 51));
}

/** @inline */
function highPartsOf(terms: v128, rounder: v128): v128 {
  return i64x2.sub(f64x2.add(terms, rounder), rounder);
}

/** What the high parts leave over. @inline */
function lowPartsOf(terms: v128, highRounder: v128, rounder: v128): v128 {
  return highPartsOf(f64x2.sub(terms, f64x2.sub(f64x2.add(terms, highRounder), highRounder)), rounder);
}

/** @inline */
function addParts(sums: usize, group: u32, parts: v128): void {
  v128.store(sums + (group << 4), i64x2.add(v128.load(sums + (group << 4)), parts));
}

/**
 * For finite terms whose bits all lie within twice `bits` of the place `least`. Each is split exactly into two integers,
 * which have room for `count` additions without a carry. `sums` has 16 bytes of zeros for each of `size` groups.
 */
export function sumInTwoParts(
  values: usize,
  groups: usize,
  count: u32,
  least: u32,
  bits: u32,
  sums: usize,
  size: u32,
): void {
  const lowRounder = rounderOf(least);
  const highRounder = rounderOf(least + bits);
  for (const end = groups + (count << 2); groups < end; ) {
    const isBlock = groups + BLOCK_ROWS * 4 <= end;
    const past = groups + (isBlock ? BLOCK_ROWS * 4 : 4);
    if (isBlock && !isOneRun(groups)) {
      for (; groups < past; groups += 8) {
        const highs = highPartsOf(v128.load(values), highRounder);
        const lows = lowPartsOf(v128.load(values), highRounder, lowRounder);
        addParts(sums, load<u32>(groups), v128.shuffle<i64>(lows, highs, 0, 2));
        addParts(sums, load<u32>(groups, 4), v128.shuffle<i64>(lows, highs, 1, 3));
        values += 16;
      }
      continue;
    }
    // These rows, a block or a single one, are all in one group.
    let highs = i64x2.splat(0);
    let lows = i64x2.splat(0);
    for (const stop = values + 2 * (past - groups); values < stop; values += isBlock ? 16 : 8) {
      const terms = isBlock ? v128.load(values) : v128.load64_zero(values);
      highs = i64x2.add(highs, highPartsOf(terms, highRounder));
      lows = i64x2.add(lows, lowPartsOf(terms, highRounder, lowRounder));
    }
    addParts(
      sums,
      load<u32>(groups),
      i64x2.add(v128.shuffle<i64>(lows, highs, 0, 2), v128.shuffle<i64>(lows, highs, 1, 3)),
    );
    groups = past;
  }
  for (const end = sums + (size << 4); sums < end; sums += 16) {
    const low = load<i64>(sums);
    const high = load<i64>(sums, 8);
    const total = <u64>(low + (high << bits));
    store<u64>(sums, total);
    store<i64>(sums, (high >> (64 - bits)) + (low >> 63) + i64(total < <u64>low), 8);
  }
}

export function sumDoubles(values: usize, groups: usize, count: u32, least: u32, sums: usize, width: u32): void {
  for (const end = groups + (count << 2); groups < end; groups += 4) {
    const word = load<i64>(values);
    const term = (significandOf(word) ^ (word >> 63)) - (word >> 63);
    const shift = shiftOf(word, least);
    const sum = sums + load<u32>(groups) * width;
    if (width === 16 && shift < 64) {
      const low = <u64>(term << shift);
      const total = load<u64>(sum) + low;
      store<u64>(sum, total);
      store<i64>(sum, load<i64>(sum, 8) + ((term >> 1) >> (63 - shift)) + i64(total < low), 8);
    } else addShifted(sum, sum + width, term, shift);
    values += 8;
  }
}

/** The sums count from twice the place `least`. */
export function sumSquares(values: usize, groups: usize, count: u32, least: u32, sums: usize, width: u32): void {
  for (const end = groups + (count << 2); groups < end; groups += 4) {
    const word = load<i64>(values);
    const upper = significandOf(word) >> 27;
    const lower = significandOf(word) & 0x7ffffff;
    const cross = upper * lower;
    const shift = 2 * shiftOf(word, least);
    const sum = sums + load<u32>(groups) * width;
    addShifted(sum, sum + width, lower * lower + ((cross & 0x3ffffff) << 28), shift);
    addShifted(sum, sum + width, upper * upper + (cross >> 26), shift + 54);
    values += 8;
  }
}

const LIMB_BITS: u32 = 36;
const LIMB: u64 = 0xfffffffff;

/**
 * As `sumSquares`, for up to 2^24 terms with few groups and places. The squares of each group and place are first added
 * as three limbs, which have room for every carry. `limbs` has 24 bytes of zeros for each of `size` groups times `places`.
 */
export function sumSquaresByPlace(
  values: usize,
  groups: usize,
  count: u32,
  least: u32,
  places: u32,
  limbs: usize,
  sums: usize,
  width: u32,
  size: u32,
): void {
  for (const end = groups + (count << 2); groups < end; groups += 4) {
    const word = load<i64>(values);
    const upper = <u64>significandOf(word) >> 27;
    const lower = <u64>significandOf(word) & 0x7ffffff;
    const cross = upper * lower;
    const low = lower * lower + ((cross & 0xff) << 28);
    const high = upper * upper;
    const total = limbs + (load<u32>(groups) * places + shiftOf(word, least)) * 24;
    store<u64>(total, load<u64>(total) + (low & LIMB));
    store<u64>(total, load<u64>(total, 8) + (low >> LIMB_BITS) + ((cross >> 8) & LIMB) + ((high << 18) & LIMB), 8);
    store<u64>(total, load<u64>(total, 16) + (cross >> 44) + (high >> 18), 16);
    values += 8;
  }
  for (const end = sums + size * width; sums < end; sums += width) {
    for (let limb: u32 = 0; limb < 3 * places; limb++) {
      const term = load<i64>(limbs);
      if (term !== 0) addShifted(sums, sums + width, term, 2 * (limb / 3) + LIMB_BITS * (limb % 3));
      limbs += 8;
    }
  }
}

/** Adds up the infinities and NaNs alone, as doubles. */
export function sumNotFinite(values: usize, groups: usize, count: u32, sums: usize): void {
  for (let i: u32 = 0; i < count; i++) {
    const sum = sums + (load<u32>(groups + (i << 2)) << 3);
    if (exponentOf(load<i64>(values + (i << 3))) === NOT_FINITE)
      store<f64>(sum, load<f64>(sum) + load<f64>(values + (i << 3)));
  }
}
