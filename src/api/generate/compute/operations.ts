// The tags of <compute> that turn the values of their children into another value.
import { expectBadInput } from '../../../base/errors.js';
import { show } from '../../../base/show.js';
import { calculateAll, type Operator, rangeOf } from '../cells/arithmetic.js';
import { countedRows, fixed, memoized } from '../cells/cells.js';
import { concatenate } from '../cells/combine.js';
import { filledOf } from '../cells/convert.js';
import { type Filter, maskFilter, parseFilter, replaceFilter } from '../cells/filters.js';
import { takeFloats } from '../cells/slots.js';
import type { Element } from '../config/element.js';
import type { Num } from '../decimal.js';
import { calculate, failure, in64Bits } from '../expression/values.js';
import {
  type Column,
  charactersOf,
  columnOf,
  integersOf,
  isCells,
  isDigit,
  Uniform,
  type Value,
  valuesOf,
} from './column.js';
import { asInteger, asList, asText, type Evaluate, elementsOf, isWholeNumber, parseInteger } from './frame.js';

/** A predicate gives 1 where it holds, and 0 elsewhere. */
export interface Operation {
  attributes?: string[];
  /** The least and the most children. */
  takes: [number, number];
  compile(element: Element, operands: Evaluate[]): Evaluate;
}

const MAX_WIDTH = 10_000;
const MAX_INDEX = 2 ** 30;

/** `quickly` serves the columns that it can, and leaves the others to be worked out lane by lane. */
function unary(
  attributes: string[],
  make: (element: Element) => (value: Value) => Value,
  quickly?: (column: Column, element: Element) => Column | undefined,
): Operation {
  const compile: Operation['compile'] = (element, [operand]) => {
    const change = make(element);
    return (frame) => {
      const column = operand(frame);
      const quick = quickly?.(column, element);
      if (quick) return quick;
      const values = valuesOf(column);
      return frame.map(element, (lane) => change(values[lane]));
    };
  };
  return { attributes, takes: [1, 1], compile };
}

function onIntegers(operator: Operator, a: Num, b: Num): Num {
  if (operator === '==' || operator === '<' || operator === '>')
    return +(operator === '==' ? a === b : operator === '<' ? a < b : a > b);
  return operator === '//' ? divideDown(a, b) : calculate(operator, a, b, false);
}

/** Applies the operator from left to right. `ofNone` is the result for no children. */
function arithmetic(operator: Operator, takes: Operation['takes'], ofNone = 0): Operation {
  // A comparison reads digits of any length as their number.
  const read = '==<>'.includes(operator) ? parseInteger : asInteger;
  const compile: Operation['compile'] = (element, operands) => (frame) => {
    const [first = new Uniform(ofNone, frame.length), ...others] = operands.map((operand) => operand(frame));
    let quick = integersOf(first);
    for (const other of others) if (quick !== undefined) quick = calculateAll(operator, quick, integersOf(other));
    if (quick !== undefined) return columnOf(quick, frame.length);
    const columns = [first, ...others].map(valuesOf);
    return frame.map(element, (lane) => {
      let result = read(columns[0][lane]);
      for (let i = 1; i < columns.length; i++) result = onIntegers(operator, result, read(columns[i][lane]));
      return result;
    });
  };
  return { takes, compile };
}

/** The integers that these cells print, if that is what all of them do. */
function printedIntegers(column: Column): Float64Array | undefined {
  if (column instanceof Float64Array) return column;
  const isWhole = isCells(column) && column.kind === 'fixed' && column.places === 0;
  return isWhole && !filledOf(column).includes(0) ? column.values : undefined;
}

function paddedWithZeros(column: Column, element: Element): Column | undefined {
  const integers = (element.text('fill') ?? '0') === '0' ? printedIntegers(column) : undefined;
  if (!integers || rangeOf(integers)[0] < 0) return undefined;
  const before = isCells(column) && column.kind === 'fixed' ? column.pad : 0;
  return fixed(integers, 0, Math.max(before, Number(element.text('width') ?? 0)));
}

function divideDown(a: Num, b: Num): Num {
  if (b === 0) throw failure('division by zero');
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a) < 2 ** 52) return Math.floor(a / b);
  const [dividend, divisor] = [BigInt(a), BigInt(b)];
  const isRoundedUp = dividend % divisor !== 0n && dividend < 0n !== divisor < 0n;
  return in64Bits(dividend / divisor - BigInt(isRoundedUp));
}

/** A tag that does what a filter of `${{...}}` does. */
function filtering(attributes: string[], make: (element: Element) => Filter | string): Operation {
  const compile: Operation['compile'] = (element, [operand]) => {
    const made = make(element);
    const filter = typeof made === 'string' ? parseFilter(made, element.config, element.at) : made;
    return (frame) => filter(frame.text(element, operand(frame)));
  };
  return { attributes, takes: [1, 1], compile };
}

const RADIXES = { base36: 10, ascii: 10, unicode: 10, hex: 16, octal: 8, binary: 2 };

function encoder(element: Element): (value: Value) => string {
  element.need('as');
  const table = element.choice('as', Object.keys(RADIXES) as (keyof typeof RADIXES)[])!;
  return (value) => {
    if (typeof value !== 'string' || elementsOf(value).length !== 1) {
      throw failure(`expected one character but found ${show(value)}`);
    }
    const code = table === 'base36' ? Number.parseInt(value, 36) : value.codePointAt(0)!;
    if (Number.isNaN(code) || (table === 'ascii' && code > 127)) throw failure(`${table} has no ${show(value)}`);
    return code.toString(RADIXES[table]);
  };
}

/** The code of each option, or nothing for one that has none. */
const codesOf = memoized((element: Element) => {
  const encode = encoder(element);
  const attempt = (option: string): string => {
    try {
      return encode(option);
    } catch (error) {
      expectBadInput(error);
      return '';
    }
  };
  return memoized((options: readonly string[]) => options.map(attempt));
});

/** Encodes each character once, and not once for each lane. It leaves a failure to be found with its row. */
function encodedPicks(column: Column, element: Element): Column | undefined {
  if (!isCells(column) || column.kind !== 'choice') return undefined;
  const codes = { ...column, options: codesOf(element)(column.options) };
  return filledOf(codes).includes(0) ? undefined : codes;
}

/** Reads each option once. It leaves a failure, and an integer that needs a bigint, to be found with its lane. */
const integersOfOptions = memoized((options: readonly string[]) =>
  Float64Array.from(options, (option) => (isWholeNumber(option) && option.length <= 15 ? Number(option) : Infinity)),
);

function parsedIntegers(column: Column): Column | undefined {
  if (column instanceof Uniform) return column;
  if (!isCells(column) || column.kind !== 'choice') return printedIntegers(column);
  const integers = takeFloats(integersOfOptions(column.options), column.indices);
  return rangeOf(integers)[1] < Infinity ? integers : undefined;
}

function lengthsOfText(column: Column): Column | undefined {
  const characters = isCells(column) && charactersOf(column, false);
  return characters ? countedRows(characters.lengths, 0, 0, 1) : undefined;
}

const plainFilter = filtering([], ({ tag }) => tag);

export const OPERATIONS: Record<string, Operation> = {
  add: arithmetic('+', [0, Infinity]),
  subtract: arithmetic('-', [1, Infinity]),
  multiply: arithmetic('*', [0, Infinity], 1),
  divide: arithmetic('//', [2, 2]),
  mod: arithmetic('%', [2, 2]),
  to_number: unary([], () => parseInteger, parsedIntegers),
  encode: unary(['as'], encoder, encodedPicks),
  length: unary([], () => (value) => elementsOf(value).length, lengthsOfText),
  join: unary(['sep'], (element) => {
    const separator = element.text('sep') ?? '';
    return (value) => asList(value).map(asText).join(separator);
  }),
  split: unary(['sep'], (element) => {
    const separator = element.required('sep');
    if (separator === '') throw element.expected('sep', 'some text; <over> walks characters without a <split>');
    return (value) => asText(value).split(separator);
  }),
  concat: {
    takes: [0, Infinity],
    compile: (element, operands) => (frame) =>
      concatenate(
        frame.length,
        operands.map((operand) => frame.text(element, operand(frame))),
      ),
  },
  pad: unary(
    ['width', 'fill'],
    (element) => {
      const [width, fill] = [element.integer('width', 0, MAX_WIDTH) ?? 0, element.text('fill') ?? '0'];
      return (value) => asText(value).padStart(width, fill).toWellFormed();
    },
    paddedWithZeros,
  ),
  replace: filtering(['from', 'to'], (element) => {
    const from = element.text('from');
    return from ? replaceFilter(from, element.text('to') ?? '') : (cells) => cells;
  }),
  upper: plainFilter,
  lower: plainFilter,
  capitalize: plainFilter,
  title: plainFilter,
  trim: plainFilter,
  mask: filtering(['pattern'], (mask) =>
    maskFilter(mask.required('pattern'), mask.config, mask.offsetOf('pattern', 0)),
  ),
  slice: filtering(['from', 'to'], (element) => {
    const [from = 0, to = ''] = ['from', 'to'].map((name) => element.integer(name, -MAX_INDEX, MAX_INDEX));
    return `slice:${from},${to}`;
  }),
  group: filtering(['size', 'sep'], (element) => {
    const [size, separator] = [element.integer('size', 1, MAX_WIDTH) ?? 3, element.text('sep') ?? ' '];
    return separator === '' ? (cells) => cells : `group:${size},${separator}`;
  }),
};

export const PREDICATES: Record<string, Operation> = {
  equals: arithmetic('==', [2, 2]),
  greater_than: arithmetic('>', [2, 2]),
  less_than: arithmetic('<', [2, 2]),
  is_digit: unary([], () => (value) => +isDigit(value)),
};
