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

/** Stores the least and the greatest place among the finite values but 0. Returns whether every value is finite. */
export function findPlaces(values: usize, count: u32, places: usize): bool {
  const infinity = f64x2.splat(Infinity);
  let lows = infinity;
  let highs = f64x2.splat(0);
  let allFinite = i64x2.splat(-1);
  for (const end = values + (count << 3); values < end; values += 16) {
    const magnitudes = f64x2.abs(values + 8 < end ? v128.load(values) : v128.load64_splat(values));
    const finites = f64x2.lt(magnitudes, infinity);
    allFinite = v128.and(allFinite, finites);
    highs = f64x2.pmax(highs, v128.and(magnitudes, finites));
    // All ones is a NaN, which `pmin` passes over.
    lows = f64x2.pmin(lows, v128.or(magnitudes, f64x2.eq(magnitudes, f64x2.splat(0))));
  }
  store<u32>(places, max<u32>(exponentOf(min(i64x2.extract_lane(lows, 0), i64x2.extract_lane(lows, 1))), 1) - 1);
  store<u32>(places, max<u32>(exponentOf(max(i64x2.extract_lane(highs, 0), i64x2.extract_lane(highs, 1))), 1) - 1, 4);
  return i64x2.all_true(allFinite);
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
    const past = min(groups + BLOCK_ROWS * 4, end);
    const isRun = past === groups + BLOCK_ROWS * 4 && isOneRun(groups);
    let run = i64x2.splat(0);
    for (; groups < past; groups += 8) {
      const terms = v128.load(values);
      const rounded = f64x2.add(terms, highRounder);
      const rest = f64x2.sub(terms, f64x2.sub(rounded, highRounder));
      const highs = i64x2.sub(rounded, highRounder);
      const lows = i64x2.sub(f64x2.add(rest, lowRounder), lowRounder);
      const first = v128.shuffle<i64>(lows, highs, 0, 2);
      const second = v128.shuffle<i64>(lows, highs, 1, 3);
      if (isRun) run = i64x2.add(run, i64x2.add(first, second));
      else {
        addParts(sums, load<u32>(groups), first);
        if (groups + 4 < past) addParts(sums, load<u32>(groups, 4), second);
      }
      values += 16;
    }
    if (isRun) addParts(sums, load<u32>(groups - 4), run);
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
