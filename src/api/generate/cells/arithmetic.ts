// Operators on whole columns of numbers, for expressions and <compute>. Where a result might not be exact, or is an
// error, they give undefined, and leave it to be worked out one value at a time.
import { generateKernel } from '../../../kernel/generated/generate.js';
import { batchArray, filledBy, onArrays } from './arena.js';

/** A number for each slot, or one for all. */
export type Numbers = Float64Array | number;

/** `//` rounds down. It and `%` take only integers. Those from `abs` on use only their left operand. */
const OPERATORS = [
  ...(['+', '-', '*', '/', '//', '%', '==', '<', '<=', 'min', 'max'] as const),
  ...(['abs', 'floor', 'ceil', 'trunc', 'sqrt', 'round'] as const),
];
export type Operator = (typeof OPERATORS)[number] | '>' | '>=';

const stepOf = (numbers: Numbers): number => (typeof numbers === 'number' ? 0 : 8);

export const spread = (numbers: Numbers, length: number): Float64Array =>
  typeof numbers === 'number' ? batchArray(Float64Array, length).fill(numbers) : numbers;

/** A comparison gives 1 where it holds, and 0 elsewhere. */
export function calculateAll(operator: Operator, left?: Numbers, right?: Numbers): Numbers | undefined {
  if (left === undefined || right === undefined) return undefined;
  if (operator === '>' || operator === '>=') return calculateAll(operator === '>' ? '<' : '<=', right, left);
  const column = typeof left === 'number' ? right : left;
  const results = batchArray(Float64Array, typeof column === 'number' ? 1 : column.length);
  const code = OPERATORS.indexOf(operator);
  const [a, b] = [spread(left, 4), spread(right, 4)];
  if (!onArrays(generateKernel().calculateAll, code, a, stepOf(left), b, stepOf(right), results.length, results))
    return undefined;
  return typeof column === 'number' ? results[0] : results;
}

/** NaN counts as one. */
export const areIntegers = (values: Float64Array): boolean =>
  onArrays(generateKernel().areIntegers, values, values.length);

/** Of the values that are not NaN. */
export function rangeOf(values: Float64Array): [low: number, high: number] {
  const range = filledBy(Float64Array, 2, generateKernel().findRange, values, values.length);
  return [range[0], range[1]];
}

/** Whole numbers from `low` as indices. NaN becomes `empty`. */
export const asIndices = (values: Float64Array, low = 0, empty = 0): Int32Array =>
  filledBy(Int32Array, values.length, generateKernel().toIndices, values, values.length, low, empty);

/** Unlike `calculateAll`, it takes empty cells. */
export function divided(values: Float64Array, divisor: number): Float64Array {
  const divide = generateKernel().calculateAll;
  const { length } = values;
  return filledBy(Float64Array, length, divide, OPERATORS.indexOf('/'), values, 8, spread(divisor, 4), 0, length);
}

/** The total after each integer, from `opening` on, and the last total. An empty cell stays so, and adds nothing. */
export function runningSums(values: Float64Array, opening = 0): { sums: Float64Array; total: number } | undefined {
  const sums = batchArray(Float64Array, values.length);
  const total = onArrays(generateKernel().sumAll, values, values.length, opening, sums);
  return Number.isNaN(total) ? undefined : { sums, total };
}

/** One digit of whole numbers below 2^52 in a mixed radix: that whose place is worth `unit`, and has `size` values. */
export function digitsAt(numbers: Float64Array, unit: number, size: number): Float64Array {
  return calculateAll('%', unit === 1 ? numbers : calculateAll('//', numbers, unit), size) as Float64Array;
}
