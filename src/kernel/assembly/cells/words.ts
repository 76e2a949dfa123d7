// Words that stand for values, in any letter case.
import { DASH, isAt, pastSign } from '../shared/digits';

/** Up to 8 letters in lower case, the first in the lowest byte; 0 for more. @inline */
export function wordAt(at: usize, end: usize): u64 {
  const size = <u64>(end - at);
  return size - 1 > 7 ? 0 : (load<u64>(at) | 0x2020202020202020) & (<u64>-1 >> (64 - size * 8));
}

export const TRUE: u64 = 0x65757274;
export const FALSE: u64 = 0x65736c6166;

/** NaN, Inf or Infinity, with an optional sign; otherwise 0. */
export function namedFloat(at: usize, end: usize): f64 {
  const word = wordAt(pastSign(at, end), end);
  if (word === 0x6e616e) return NaN;
  if (word !== 0x666e69 && word !== 0x7974696e69666e69) return 0;
  return isAt(at, end, DASH) ? -Infinity : Infinity;
}

/** Exactly NaN, Infinity or -Infinity, the strings that stand for numbers in JSON. */
export function isJsonFloat(at: usize, end: usize): bool {
  if (end - at === 3) return load<u32>(at) << 8 === 0x4e614e00;
  if (isAt(at, end, DASH)) at++;
  return end - at === 8 && load<u64>(at) === 0x7974696e69666e49;
}
