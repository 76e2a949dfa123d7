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
const AT_MOST = 8;
const MIN = 9;
const MAX = 10;
const ABS = 11;
const FLOOR = 12;
const CEIL = 13;
const TRUNC = 14;
const SQRT = 15;

/** In memory, since V8 would build each constant anew for every value. */
const CONSTANTS = memory.data<f64>([1, 1, 0.5, 0.5, 9007199254740991, 9007199254740991]);

/** @inline */
function applied(operator: i32, left: v128, right: v128): v128 {
  if (operator === ADD) return f64x2.add(left, right);
  if (operator === SUBTRACT) return f64x2.sub(left, right);
  if (operator === MULTIPLY) return f64x2.mul(left, right);
  if (operator === DIVIDE) return f64x2.div(left, right);
  if (operator === DIVIDE_DOWN) return f64x2.floor(f64x2.div(left, right));
  if (operator === REMAINDER) {
    return f64x2.sub(left, f64x2.mul(f64x2.floor(f64x2.div(left, f64x2.abs(right))), f64x2.abs(right)));
  }
  const ones = v128.load(CONSTANTS);
  if (operator === EQUAL) return v128.and(f64x2.eq(left, right), ones);
  if (operator === LESS) return v128.and(f64x2.lt(left, right), ones);
  if (operator === AT_MOST) return v128.and(f64x2.le(left, right), ones);
  // NaN on the right must give NaN too, which all bits set are.
  if (operator === MIN) return v128.or(f64x2.pmin(left, right), f64x2.ne(right, right));
  if (operator === MAX) return v128.or(f64x2.pmax(left, right), f64x2.ne(right, right));
  if (operator === ABS) return f64x2.abs(left);
  if (operator === FLOOR) return f64x2.floor(left);
  if (operator === CEIL) return f64x2.ceil(left);
  if (operator === SQRT) return f64x2.sqrt(left);
  const whole = f64x2.trunc(left);
  if (operator === TRUNC) return whole;
  const isAway = f64x2.ge(f64x2.abs(f64x2.sub(left, whole)), v128.load(CONSTANTS, 16));
  const sign = v128.xor(left, f64x2.abs(left));
  return f64x2.add(whole, v128.or(v128.and(isAway, ones), sign));
}

/** Stores a pair of results, and gives a mask of those that are exact. @inline */
function storePair(operator: i32, left: v128, right: v128, at: usize): v128 {
  const result = applied(operator, left, right);
  v128.store(at, result);
  const limit = v128.load(CONSTANTS, 32);
  if (operator !== DIVIDE_DOWN && operator !== REMAINDER) return f64x2.le(f64x2.abs(result), limit);
  // Division by zero leaves an infinity or NaN, which is then below nothing.
  return f64x2.le(f64x2.add(f64x2.add(f64x2.abs(left), f64x2.abs(right)), f64x2.sub(result, result)), limit);
}

/** Takes four values at a time. It has a loop for each operator, since it is inlined with a constant one. @inline */
function applyAll(operator: i32, a: usize, aStep: u32, b: usize, bStep: u32, count: u32, at: usize): bool {
  let areExact = i32x4.splat(-1);
  for (const end = at + (count << 3); at < end; at += 32, a += aStep << 2, b += bStep << 2) {
    const first = storePair(operator, v128.load(a), v128.load(b), at);
    areExact = v128.and(areExact, v128.and(first, storePair(operator, v128.load(a, 16), v128.load(b, 16), at + 16)));
  }
  return i64x2.all_true(areExact);
}

/**
 * A step is the bytes from one operand to the next: 8, or 0 for a constant that stands four times over. A comparison
 * gives 0 or 1. Returns whether all results are numbers, and exact if whole.
 */
export function calculateAll(operator: i32, a: usize, aStep: u32, b: usize, bStep: u32, count: u32, at: usize): bool {
  const bulk = count & ~3;
  let areExact: bool;
  if (operator === ADD) areExact = applyAll(ADD, a, aStep, b, bStep, bulk, at);
  else if (operator === SUBTRACT) areExact = applyAll(SUBTRACT, a, aStep, b, bStep, bulk, at);
  else if (operator === MULTIPLY) areExact = applyAll(MULTIPLY, a, aStep, b, bStep, bulk, at);
  else if (operator === REMAINDER) areExact = applyAll(REMAINDER, a, aStep, b, bStep, bulk, at);
  else if (operator === LESS) areExact = applyAll(LESS, a, aStep, b, bStep, bulk, at);
  else areExact = applyAll(operator, a, aStep, b, bStep, bulk, at);
  for (let slot = bulk; slot < count; slot++) {
    const left = v128.load64_splat(a + slot * aStep);
    const right = v128.load64_splat(b + slot * bStep);
    if (!i64x2.all_true(storePair(operator, left, right, at + (slot << 3)))) areExact = false;
  }
  return areExact;
}

/** The total after each integer, from `total` on. NaN stays so, and adds nothing. Returns the last, or NaN if inexact. */
export function sumAll(values: usize, count: u32, total: f64, totals: usize): f64 {
  for (let at: usize = 0; at < count << 3; at += 8) {
    const value = load<f64>(values + at);
    store<f64>(totals + at, total + value);
    if (!isNaN(value)) total += value;
    if (abs(total) > f64.MAX_SAFE_INTEGER) return NaN;
  }
  return total;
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
