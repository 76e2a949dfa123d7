// What an expression's parts yield, row by row, and the arithmetic on it.
import { InlayError } from '../../../base/errors.js';
import { show } from '../../../base/show.js';
import type { Numbers } from '../cells/arithmetic.js';
import { isExact, isIntegerText, isNone, type Num, narrow, parseNumber, printNumber } from '../decimal.js';

/** A cell is text, whatever it holds. NaN is what arithmetic on an empty cell gives, and prints as empty. */
export type Value = string | boolean | Num;

/** A part of an expression. Each reading is offered on its own, so that a number in a cell need not become text. */
export interface Operand {
  value(row: number): Value;
  /** NaN for anything but a number or its text. */
  number(row: number): Num;
  text(row: number): string;
  test(row: number): boolean;
  /** `number` for all rows of the batch at once, unless some row needs more care. NaN is an empty cell. */
  numbers?(): Numbers | undefined;
  /** The same for `test`, as 1 and 0. */
  tests?(): Numbers | undefined;
  /** The text of a literal that is no number. */
  word?: string;
  /** The parts of `test ? yes : no`. */
  branches?: Operand[];
  /** Whether it is a cell as it stands, whose number need not print as its text does. */
  isCell?: boolean;
  /** Whether every value is a number, literal or computed. */
  isNumber: boolean;
  /** Whether it is floating point even where it happens to be whole, and so cannot overflow as integers do. */
  isFloat: boolean;
}

export const isNum = (value: Value): value is Num => typeof value === 'number' || typeof value === 'bigint';
const toNumber = (value: Value): Num =>
  isNum(value) ? value : typeof value === 'string' ? parseNumber(value) : Number.NaN;
const toText = (value: Value): string => (isNum(value) ? printNumber(value) : String(value));
const isTrue = (value: Value): boolean => (typeof value === 'string' ? value !== '' && value !== 'false' : !!value);

export function operand(value: Operand['value'], shortcuts: Partial<Operand> = {}): Operand {
  return {
    value,
    number: (row) => toNumber(value(row)),
    text: (row) => toText(value(row)),
    test: (row) => isTrue(value(row)),
    isNumber: false,
    isFloat: false,
    ...shortcuts,
  };
}

export const numeric = (number: Operand['number'], isFloat: boolean): Operand =>
  operand(number, { number, isNumber: true, isFloat });
export const logical = (test: Operand['test']): Operand => operand(test, { test });

export const failure = (reason: string): InlayError => new InlayError('invalid-value', reason);

/** Reads an input of arithmetic: a number, or NaN for an empty cell. */
export function strictly({ number, text, isNumber }: Operand): Operand['number'] {
  if (isNumber) return number;
  return (row) => {
    const value = number(row);
    if (isNone(value) && text(row) !== '') throw failure(`${show(text(row))} is not a number`);
    return value;
  };
}

/** Passes the result of an operation on numbers, or stops the run. */
export type Guard = (result: number) => number;

/** For a value that goes into a cell. */
export const finite: Guard = (result) => {
  if (Number.isFinite(result)) return result;
  throw failure('the result is not a finite number');
};

/** For a condition, which can compare an infinity, and finds NaN neither less, equal nor more. */
export const unguarded: Guard = (result) => result;

export function in64Bits(result: bigint): Num {
  if (BigInt.asIntN(64, result) === result) return narrow(result);
  throw failure(`integer overflow: ${result} does not fit in 64 bits`);
}

const isInteger = (value: Num): boolean => typeof value === 'bigint' || Number.isSafeInteger(value);

function onFloats(operator: string, a: number, b: number): number {
  if (operator === '+') return a + b;
  if (operator === '-') return a - b;
  if (operator === '*') return a * b;
  if (operator === '/') return a / b;
  const rest = a % b;
  return rest < 0 ? rest + Math.abs(b) : rest;
}

function onIntegers(operator: string, a: bigint, b: bigint): bigint {
  if (operator !== '%') return operator === '+' ? a + b : operator === '-' ? a - b : a * b;
  const rest = a % b;
  return rest < 0n ? rest + (b < 0n ? -b : b) : rest;
}

export function calculate(operator: string, a: Num, b: Num, isFloat: boolean, guard = finite): Num {
  if (typeof a === 'number' && typeof b === 'number') {
    const result = onFloats(operator, a, b);
    if (isExact(result)) return result;
  }
  if (isNone(a) || isNone(b)) return Number.NaN;
  if (b === 0 && (operator === '%' || (operator === '/' && guard === finite))) throw failure('division by zero');
  if (isFloat || !isInteger(a) || !isInteger(b)) return guard(onFloats(operator, Number(a), Number(b)));
  return in64Bits(onIntegers(operator, BigInt(a), BigInt(b)));
}

/** Below, at or above 0, or NaN if either is no number. Integers are exact, but one float makes both floats. */
export function order(a: Num, b: Num, isFloat: boolean): number {
  if (typeof a === 'number' && typeof b === 'number') return a === b ? 0 : a - b;
  return isFloat || !isInteger(a) || !isInteger(b) ? Number(a) - Number(b) : Number(BigInt(a) - BigInt(b));
}

export function equality(left: Operand, right: Operand): Operand['test'] {
  const isFloat = left.isFloat || right.isFloat;
  const isSameNumber = (a: Num, b: Num): boolean => order(a, b, isFloat) === 0;
  if (left.isNumber || right.isNumber) return (row) => isSameNumber(left.number(row), right.number(row));
  return (row) => {
    const a = left.value(row);
    const b = right.value(row);
    if (a === b) return true;
    if (isNum(a) || isNum(b)) return isSameNumber(toNumber(a), toNumber(b));
    if (typeof a !== 'string' || typeof b !== 'string') return String(a) === String(b);
    // Text that starts above the digits is a word, which spares most comparisons the pattern.
    return (
      b.charCodeAt(0) <= 0x39 && isIntegerText(b) && isIntegerText(a) && isSameNumber(parseNumber(a), parseNumber(b))
    );
  };
}
