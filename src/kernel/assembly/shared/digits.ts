// Reads signs and runs of digits. It may look up to 16 bytes past `end`.

export const DASH: u32 = 0x2d;
export const PLUS: u32 = 0x2b;
export const COLON: u32 = 0x3a;
export const POINT: u32 = 0x2e;

/** Above 9 for any other character. @inline */
export function digitAt(at: usize): u32 {
  return <u32>load<u8>(at) - 0x30;
}

/** Above 99 unless both are digits. @inline */
export function twoDigitsAt(at: usize): u32 {
  const tens = digitAt(at);
  const ones = digitAt(at + 1);
  return tens > 9 || ones > 9 ? 255 : tens * 10 + ones;
}

/** @inline */
export function isAt(at: usize, end: usize, character: u32): bool {
  return at < end && <u32>load<u8>(at) === character;
}

/** @inline */
export function pastSign(at: usize, end: usize): usize {
  return at + usize(isAt(at, end, DASH) || isAt(at, end, PLUS));
}

/** @inline */
export function pastDigits(at: usize, end: usize): usize {
  let run: u32 = 0;
  do {
    const others = i8x16.gt_u(i8x16.sub(v128.load(at), i8x16.splat(0x30)), i8x16.splat(9));
    run = ctz(i8x16.bitmask(others) | 0x10000);
    at += run;
  } while (run === 16 && at < end);
  return min(at, end);
}

/** The value of 1 to 8 digits, which are joined in pairs, then fours, then eights. @inline */
function fewDigitsAt(at: usize, count: u32): u64 {
  let word = (load<u64>(at) & 0x0f0f0f0f0f0f0f0f) << (<u64>(64 - (count << 3)));
  word = ((word * 2561) >> 8) & 0x00ff00ff00ff00ff;
  word = ((word * 6553601) >> 16) & 0x0000ffff0000ffff;
  return (word * 42949672960001) >> 32;
}

/** The value of up to 19 digits. @inline */
export function digitsValue(at: usize, end: usize): u64 {
  const first = ((end - at - 1) & 7) + 1;
  let value: u64 = at === end ? 0 : fewDigitsAt(at, first);
  for (at += first; at < end; at += 8) value = value * 100000000 + fewDigitsAt(at, 8);
  return value;
}
