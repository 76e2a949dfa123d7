// Operators on whole columns of numbers, for expressions and <compute>. Where a result might not be exact, or is an
// error, they give undefined, and leave it to be worked out one value at a time.
import { generateKernel } from '../../../kernel/generated/generate.js';
import { batchArray, filledBy, onArrays } from './arena.js';

/** A number for each slot, or one for all. */
export type Numbers = Float64Array | number;

/** `//` rounds down. It and `%` take only integers. */
const OPERATORS = ['+', '-', '*', '/', '//', '%', '==', '<', '<='] as const;
export type Operator = (typeof OPERATORS)[number] | '>' | '>=';

const stepOf = (numbers: Numbers): number => (typeof numbers === 'number' ? 0 : 16);

export const spread = (numbers: Numbers, length: number): Float64Array =>
  typeof numbers === 'number' ? batchArray(Float64Array, length).fill(numbers) : numbers;

/** A comparison gives 1 where it holds, and 0 elsewhere. */
export function calculateAll(operator: Operator, left?: Numbers, right?: Numbers): Numbers | undefined {
  if (left === undefined || right === undefined) return undefined;
  if (operator === '>' || operator === '>=') return calculateAll(operator === '>' ? '<' : '<=', right, left);
  const column = typeof left === 'number' ? right : left;
  const results = batchArray(Float64Array, typeof column === 'number' ? 1 : column.length);
  const code = OPERATORS.indexOf(operator);
  const [a, b] = [spread(left, 2), spread(right, 2)];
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
  return filledBy(Float64Array, length, divide, OPERATORS.indexOf('/'), values, 16, spread(divisor, 2), 0, length);
}
