// What the survey of one column has found so far.
import { digitAt } from '../shared/digits';

/** The words of ParseStats in formats/text/read/survey.ts, in the order that `readAs` takes them. */
export const TALLY = memory.data(36);
export const SEEN: usize = 0;
export const WHOLE: usize = 4;
export const SCALE: usize = 8;
export const FITS: usize = 12;
export const TEXTS: usize = 16;
export const FIRST_TEXT: usize = 20;
export const DOUBTED: usize = 24;
/** Sets of the numbers written as 3.1, and of those written as 3.10. The digits beside the point choose the bit. */
const TENTHS: usize = 28;
const PADDED_TENTHS: usize = 32;

/** @inline */
export function tallied(word: usize): i32 {
  return load<i32>(TALLY + word);
}

/** @inline */
export function setTally(word: usize, value: i32): void {
  store<i32>(TALLY + word, value);
}

/** @inline */
export function raiseTally(word: usize, value: i32): void {
  if (value > tallied(word)) setTally(word, value);
}

/** @inline */
export function addSeen(bits: u32): void {
  setTally(SEEN, tallied(SEEN) | bits);
}

/** Returns the count before. @inline */
export function countOne(word: usize): i32 {
  const count = tallied(word);
  setTally(word, count + 1);
  return count;
}

/** For a number with digits on both sides of its point. Only a column of one or two places is taken for versions. @inline */
export function tallyTenths(point: usize, places: u32): void {
  if (tallied(SCALE) > 2) return;
  const bit = 1 << (digitAt(point - 1) * 10 + digitAt(point + 1));
  const isPadded = u32(places === 2) & u32(digitAt(point + 2) === 0);
  setTally(TENTHS, tallied(TENTHS) | (bit & -i32(places === 1)));
  setTally(PADDED_TENTHS, tallied(PADDED_TENTHS) | (bit & -(<i32>isPadded)));
}
