// Operators on two columns of doubles, a pair of values at a time.

/** The order of OPERATORS in generate/cells/arithmetic.ts. */
const ADD = 0;
const SUBTRACT = 1;
const MULTIPLY = 2;
const DIVIDE = 3;
const DIVIDE_DOWN = 4;
const REMAINDER = 5;
const EQUAL = 6;
const LESS = 7;

/** @inline */
function applied(operator: i32, left: v128, right: v128, ones: v128): v128 {
  if (operator === ADD) return f64x2.add(left, right);
  if (operator === SUBTRACT) return f64x2.sub(left, right);
  if (operator === MULTIPLY) return f64x2.mul(left, right);
  if (operator === DIVIDE) return f64x2.div(left, right);
  if (operator === DIVIDE_DOWN) return f64x2.floor(f64x2.div(left, right));
  if (operator === EQUAL) return v128.and(f64x2.eq(left, right), ones);
  if (operator === LESS) return v128.and(f64x2.lt(left, right), ones);
  if (operator !== REMAINDER) return v128.and(f64x2.le(left, right), ones);
  return f64x2.sub(left, f64x2.mul(f64x2.floor(f64x2.div(left, f64x2.abs(right))), f64x2.abs(right)));
}

/** Has a loop for each operator, since it is inlined with a constant one. @inline */
function applyAll(
  operator: i32,
  lefts: usize,
  leftStep: u32,
  rights: usize,
  rightStep: u32,
  count: u32,
  at: usize,
): bool {
  const limit = f64x2.splat(f64.MAX_SAFE_INTEGER);
  const ones = f64x2.splat(1);
  let areExact = f64x2.eq(ones, ones);
  const end = at + (count << 3);
  // The last value of an odd count is paired with itself.
  for (let isPair = true; at < end; at += 16, lefts += leftStep, rights += rightStep) {
    isPair = at + 8 < end;
    const left = isPair ? v128.load(lefts) : v128.load64_splat(lefts);
    const right = isPair ? v128.load(rights) : v128.load64_splat(rights);
    const result = applied(operator, left, right, ones);
    v128.store(at, result);
    if (operator < EQUAL) areExact = v128.and(areExact, f64x2.le(f64x2.abs(result), limit));
    if (operator === DIVIDE_DOWN || operator === REMAINDER) {
      areExact = v128.and(areExact, f64x2.le(f64x2.add(f64x2.abs(left), f64x2.abs(right)), limit));
    }
  }
  return i64x2.all_true(areExact);
}

/**
 * A step is the bytes from one pair of operands to the next: 16, or 0 for a constant. A comparison gives 0 or 1. The
 * rounded quotient and the remainder take integers. Returns whether all results are numbers, and exact if whole.
 */
export function calculateAll(operator: i32, a: usize, aStep: u32, b: usize, bStep: u32, count: u32, at: usize): bool {
  if (operator === ADD) return applyAll(ADD, a, aStep, b, bStep, count, at);
  if (operator === SUBTRACT) return applyAll(SUBTRACT, a, aStep, b, bStep, count, at);
  if (operator === MULTIPLY) return applyAll(MULTIPLY, a, aStep, b, bStep, count, at);
  if (operator === DIVIDE_DOWN) return applyAll(DIVIDE_DOWN, a, aStep, b, bStep, count, at);
  if (operator === REMAINDER) return applyAll(REMAINDER, a, aStep, b, bStep, count, at);
  return applyAll(operator, a, aStep, b, bStep, count, at);
}

/** The entry of `table` at each index. Gives up, with false, at an index outside it. */
export function lookUpAll(table: usize, size: f64, indices: usize, count: u32, results: usize): bool {
  for (let at: usize = 0; at < count << 3; at += 8) {
    const index = load<f64>(indices + at);
    if (!(index >= 0 && index < size)) return false;
    // Beside 2^52, the low bits of a double are those of the integer.
    store<u64>(results + at, load<u64>(table + ((<u32>reinterpret<u64>(index + 4503599627370496.0)) << 3)));
  }
  return true;
}
