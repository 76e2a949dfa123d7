// Checks UTF-8 16 bytes at a time, by Keiser and Lemire's method: three tables, looked up by the nibbles of each pair
// of bytes, give the faults that the pair could be, and a fault is real where all three agree.

const SHORT: i8 = 1;
const LONG: i8 = 2;
const OVERLONG_3: i8 = 4;
const LARGE: i8 = 8;
const SURROGATE: i8 = 16;
const OVERLONG_2: i8 = 32;
/** F0 80, or F5 80 and above. */
const EDGE_4: i8 = 64;
/** No fault in the third or fourth byte of a character. */
const TWO_TAILS: i8 = -128;
const ANY: i8 = SHORT | LONG | TWO_TAILS;
const PAST: i8 = ANY | LARGE | EDGE_4;
const TAIL: i8 = LONG | OVERLONG_2 | TWO_TAILS;

// These lie in memory, since V8 would build a constant anew in every round of a loop with branches.
// biome-ignore format: a table
const BY_FIRST_HIGH = memory.data<i8>([LONG, LONG, LONG, LONG, LONG, LONG, LONG, LONG, TWO_TAILS, TWO_TAILS, TWO_TAILS,
  TWO_TAILS, SHORT | OVERLONG_2, SHORT, SHORT | OVERLONG_3 | SURROGATE, SHORT | LARGE | EDGE_4], 16);
// biome-ignore format: a table
const BY_FIRST_LOW = memory.data<i8>([ANY | OVERLONG_2 | OVERLONG_3 | EDGE_4, ANY | OVERLONG_2, ANY, ANY, ANY | LARGE,
  PAST, PAST, PAST, PAST, PAST, PAST, PAST, PAST, PAST | SURROGATE, PAST, PAST], 16);
// biome-ignore format: a table
const BY_SECOND_HIGH = memory.data<i8>([SHORT, SHORT, SHORT, SHORT, SHORT, SHORT, SHORT, SHORT, TAIL | OVERLONG_3 | EDGE_4,
  TAIL | OVERLONG_3 | LARGE, TAIL | SURROGATE | LARGE, TAIL | SURROGATE | LARGE, SHORT, SHORT, SHORT, SHORT], 16);
const BYTES = memory.data<u32>([0x0f0f0f0f, 0x60606060, 0x70707070, 0x80808080]);

/** Not zero where a byte cannot follow the three before it. @inline */
export function faultsIn(bytes: v128, back1: v128, back2: v128, back3: v128): v128 {
  const nibble = v128.load32_splat(BYTES);
  const ofFirst = v128.and(
    i8x16.swizzle(v128.load(BY_FIRST_HIGH), v128.and(i16x8.shr_u(back1, 4), nibble)),
    i8x16.swizzle(v128.load(BY_FIRST_LOW), v128.and(back1, nibble)),
  );
  const ofPair = v128.and(ofFirst, i8x16.swizzle(v128.load(BY_SECOND_HIGH), v128.and(i16x8.shr_u(bytes, 4), nibble)));
  const mustBeTail = v128.or(
    i8x16.sub_sat_u(back2, v128.load32_splat(BYTES, 4)),
    i8x16.sub_sat_u(back3, v128.load32_splat(BYTES, 8)),
  );
  return v128.xor(ofPair, v128.and(mustBeTail, v128.load32_splat(BYTES, 12)));
}

/** Reads up to 16 bytes past the end. */
export function isUtf8(start: usize, size: u32): bool {
  const lanes = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  let previous = i8x16.splat(0);
  let faults = previous;
  // The last step sees at least one zero past the end, which shows a character that is cut short.
  for (let at: u32 = 0; at <= size; at += 16) {
    const bytes = v128.and(v128.load(start + at), i8x16.lt_s(lanes, i8x16.splat(<i8>min<u32>(size - at, 16))));
    const back1 = i8x16.shuffle(previous, bytes, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30);
    const back2 = i8x16.shuffle(previous, bytes, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29);
    const back3 = i8x16.shuffle(previous, bytes, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28);
    faults = v128.or(faults, faultsIn(bytes, back1, back2, back3));
    previous = bytes;
  }
  return !v128.any_true(faults);
}
