// The functions that an expression may call.

import { calculateAll, type Operator } from '../cells/arithmetic.js';
import { isExact, isNone, type Num } from '../decimal.js';
import type { Definition } from './definition.js';
import { isList, LIST_FUNCTIONS, numbersIn } from './lists.js';
import { beta, digamma, erf, erfc, gamma, lgamma, zeta } from './special.js';
import { type Guard, in64Bits, logical, numeric, type Operand, operand, strictly } from './values.js';

function ofNumber(compute: (value: Num, guard: Guard) => Num, isFloat?: boolean): Definition {
  const bind = ([input]: Operand[], guard: Guard): Operand => {
    const read = strictly(input);
    return numeric((row) => {
      const value = read(row);
      return isNone(value) ? value : compute(value, guard);
    }, isFloat ?? input.isFloat);
  };
  return { takes: 1, isArithmetic: true, bind };
}

const ofFloat = (compute: (value: number) => number): Definition =>
  ofNumber((value, guard) => guard(compute(Number(value))), true);
const toWhole = (round: (value: number) => number): Definition =>
  ofNumber((value) => (typeof value === 'bigint' ? value : round(value)), false);

function ofTwoFloats(compute: (a: number, b: number) => number): Definition {
  const bind = (operands: Operand[], guard: Guard): Operand => {
    const [first, second] = operands.map(strictly);
    return numeric((row) => {
      const [a, b] = [first(row), second(row)];
      return isNone(a) || isNone(b) ? Number.NaN : guard(compute(Number(a), Number(b)));
    }, true);
  };
  return { takes: 2, isArithmetic: true, bind };
}

const FROM_MATH = [
  'asin',
  'acos',
  'atan',
  'sinh',
  'cosh',
  'tanh',
  'asinh',
  'acosh',
  'atanh',
  'cbrt',
  'expm1',
  'log1p',
  'log2',
] as const;

function extreme(isBetter: (a: Num, b: Num) => boolean): Definition {
  const bind = (operands: Operand[]): Operand => {
    const better = (found: Num, value: Num): Num => (isNone(found) || isBetter(value, found) ? value : found);
    const [first, ...others] = operands.map((input) =>
      isList(input) ? (row: number) => numbersIn(input, row).reduce(better, Number.NaN) : strictly(input),
    );
    const best = (row: number): Num => {
      let found = first(row);
      for (const read of others) {
        const value = read(row);
        if (isNone(value) || isBetter(value, found)) found = value;
      }
      return found;
    };
    return numeric(
      best,
      operands.some(({ isFloat }) => isFloat),
    );
  };
  return { takes: 'many', isArithmetic: true, bind };
}

/** Exact for whole numbers while the result fits in 64 bits, and floating point otherwise. */
function power(base: Num, exponent: Num, guard: Guard): Num {
  if (isNone(base) || isNone(exponent)) return Number.NaN;
  const result = guard(Number(base) ** Number(exponent));
  const isWhole = Number.isInteger(Number(base)) && Number.isInteger(exponent) && exponent > 0 && exponent < 64;
  if (!isWhole || Math.abs(result) >= 2 ** 63 || (isExact(result * 2 ** 20) && Number.isInteger(result))) return result;
  return in64Bits(BigInt(base) ** BigInt(exponent));
}

/** In characters, not UTF-16 units. */
const lengthOf = (text: string): number => (/[\ud800-\udfff]/.test(text) ? [...text] : text).length;

function ofTexts(test: (text: string, part: string) => boolean): Definition {
  return { takes: 2, bind: ([text, part]) => logical((row) => test(text.text(row), part.text(row))) };
}

/** Adds the operator that does the same for a whole column. Several arguments are taken from left to right. */
function withOperator(operator: Operator, definition: Definition): Definition {
  const bind: Definition['bind'] = (operands, guard) => {
    const numbers = () => {
      const [first, ...others] = operands.map((input) => input.numbers?.());
      if (definition.takes === 1) return calculateAll(operator, first, 0);
      return others.length === 0 ? undefined : others.reduce((a, b) => calculateAll(operator, a, b), first);
    };
    return { ...definition.bind(operands, guard), numbers };
  };
  return { ...definition, bind };
}

export const FUNCTIONS = new Map<string, Definition>(
  Object.entries({
    abs: withOperator(
      'abs',
      ofNumber((value) => (typeof value === 'number' ? Math.abs(value) : in64Bits(value < 0 ? -value : value))),
    ),
    ceil: withOperator('ceil', toWhole(Math.ceil)),
    floor: withOperator('floor', toWhole(Math.floor)),
    trunc: withOperator('trunc', toWhole(Math.trunc)),
    round: withOperator(
      'round',
      toWhole((value) => Math.sign(value) * Math.round(Math.abs(value))),
    ),
    min: withOperator(
      'min',
      extreme((a, b) => a < b),
    ),
    max: withOperator(
      'max',
      extreme((a, b) => a > b),
    ),
    sqrt: withOperator('sqrt', ofFloat(Math.sqrt)),
    pow: {
      takes: 2,
      isArithmetic: true,
      bind(operands, guard) {
        const [base, exponent] = operands.map(strictly);
        return numeric((row) => power(base(row), exponent(row), guard), operands[0].isFloat);
      },
    },
    exp: ofFloat(Math.exp),
    log: ofFloat(Math.log),
    log10: ofFloat(Math.log10),
    sin: ofFloat(Math.sin),
    cos: ofFloat(Math.cos),
    tan: ofFloat(Math.tan),
    ...Object.fromEntries(FROM_MATH.map((name) => [name, ofFloat(Math[name])])),
    atan2: ofTwoFloats(Math.atan2),
    hypot: ofTwoFloats(Math.hypot),
    sign: ofNumber((value) => Math.sign(Number(value)), false),
    degrees: ofFloat((angle) => (angle * 180) / Math.PI),
    radians: ofFloat((angle) => (angle * Math.PI) / 180),
    erf: ofFloat(erf),
    erfc: ofFloat(erfc),
    gamma: ofFloat(gamma),
    lgamma: ofFloat(lgamma),
    digamma: ofFloat(digamma),
    zeta: ofFloat(zeta),
    beta: ofTwoFloats(beta),
    ...LIST_FUNCTIONS,
    len: { takes: 1, bind: ([{ text }]) => numeric((row) => lengthOf(text(row)), false) },
    is_empty: { takes: 1, bind: ([{ text }]) => logical((row) => text(row) === '') },
    contains: ofTexts((text, part) => text.includes(part)),
    starts_with: ofTexts((text, part) => text.startsWith(part)),
    ends_with: ofTexts((text, part) => text.endsWith(part)),
    lower: { takes: 1, bind: ([{ text }]) => operand((row) => text(row).toLowerCase()) },
    upper: { takes: 1, bind: ([{ text }]) => operand((row) => text(row).toUpperCase()) },
  } satisfies Record<string, Definition>),
);
