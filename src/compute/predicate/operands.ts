// Places an operand among the values of a column's type, exactly, whether or not it is one of them.

import { expectBadInput } from '../../base/errors.js';
import { isBytes } from '../../base/js-kinds.js';
import { parseJson } from '../../base/json.js';
import { isGeo, isText, type LeafType } from '../../schema/types.js';
import { buildVector } from '../../values/builders/index.js';
import { isDecimalObject } from '../../values/foreign-values.js';
import { fromFloat16, toFloat16 } from '../../vector/float16.js';
import { misfit } from '../../vector/parse-text.js';
import { layoutOf } from '../../vector/vector.js';
import { countsAround, HUGE, keyAt, keyOfBytes, type Ratio, ratioOfNumber, successor, unitOf } from './keys.js';
import type { Key } from './sets.js';

/** A number or a quoted string in a `where` text. It takes its type from the column that it is compared with. */
export class Literal {
  constructor(
    readonly text: string,
    readonly isQuoted: boolean,
  ) {}
}

/** The keys that equal an operand: none if it lies between two. Undefined for NaN, which has no place. */
export type KeyRange = readonly [from: Key, to: Key | undefined] | undefined;

const DECIMAL = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;
const NOT_FINITE = /^[+-]?(nan|inf|infinity)$/i;

const notFinite = (text: string): number => (/nan/i.test(text) ? Number.NaN : text[0] === '-' ? -Infinity : Infinity);

function ratioOfText(text: string, type: LeafType): Ratio | undefined {
  if (NOT_FINITE.test(text)) return /nan/i.test(text) ? undefined : ratioOfNumber(notFinite(text));
  const [, sign, whole, fraction = '', power = '0'] = DECIMAL.exec(text) ?? [];
  if (sign === undefined) throw misfit(type, text);
  const digits = BigInt(sign + whole + fraction);
  const exponent = Number(power) - fraction.length;
  // Beyond these exponents, every type's values compare the same way, so the exact number need not be computed.
  if (exponent > 200) return [digits * HUGE, 1n];
  const places = Math.min(-exponent, text.length + 200);
  return places > 0 ? [digits, 10n ** BigInt(places)] : [digits * 10n ** BigInt(exponent), 1n];
}

function ratioOf(type: LeafType, value: unknown): Ratio | undefined {
  if (typeof value === 'bigint') return [value, 1n];
  if (value instanceof Literal) return ratioOfText(value.text, type);
  if (isDecimalObject(value)) return ratioOfText(String(value), type);
  if (type.kind === 'decimal' && typeof value === 'number') return ratioOfText(String(value), type);
  if (typeof value !== 'number') throw misfit(type, value);
  return Number.isNaN(value) ? undefined : ratioOfNumber(value);
}

function floatOf(type: LeafType & { bits: number }, value: unknown): number {
  let number: number;
  if (value instanceof Literal) {
    const { text } = value;
    if (!DECIMAL.test(text) && !NOT_FINITE.test(text)) throw misfit(type, text);
    number = NOT_FINITE.test(text) ? notFinite(text) : Number(text);
  } else if (typeof value === 'number' || typeof value === 'bigint') number = Number(value);
  else throw misfit(type, value);
  const rounded = type.bits === 64 ? number : type.bits === 32 ? Math.fround(number) : fromFloat16(toFloat16(number));
  // One that overflows the width lies between its greatest value and infinity.
  return Number.isFinite(rounded) ? rounded : number;
}

/** What a literal stands for in a column that does not hold numbers. */
function plainValue(type: LeafType, value: unknown): unknown {
  if (!(value instanceof Literal)) return value;
  const { text, isQuoted } = value;
  if (!isQuoted) return Number(text);
  if (type.kind === 'bool' && /^(true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  return type.kind === 'interval' ? (parseJson(text) ?? text) : text;
}

/** The type of a column's kind that has the most digits. */
function finestOf(type: LeafType): LeafType {
  if (type.kind === 'timestamp') return { kind: 'int96', nullable: false };
  return type.kind === 'time' ? { ...type, unit: 'ns' } : type;
}

/** For operands that a writer would refuse: part of a text, bytes of another size, a count past every range. */
function directKey(type: LeafType, value: unknown): Key | undefined {
  if (finestOf(type).kind === 'int96') return typeof value === 'bigint' ? value * unitOf(type)[0] : undefined;
  const isBinary = type.kind === 'bytes' || (layoutOf(type) === 'binary' && !isText(type));
  if (isBinary && isBytes(value)) return keyOfBytes(value);
  // Text for a geometry is WKT, which has to be parsed.
  if (isGeo(type)) return undefined;
  if (typeof value !== 'string' || !(isBinary || isText(type)) || !value.isWellFormed()) return undefined;
  return keyOfBytes(new TextEncoder().encode(value));
}

/** For a time or a timestamp. One in milliseconds reaches further than the finest type does. */
function nanosOf(type: LeafType, value: unknown): bigint {
  for (const form of [finestOf(type), type]) {
    try {
      return (keyAt(form, buildVector(form, [value]), 0) as bigint) * unitOf(form)[0];
    } catch (error) {
      // The other unit may be able to hold the value.
      expectBadInput(error);
    }
  }
  throw misfit(type, value);
}

/** Keys of the finest type, for a column that does not hold numbers. */
export function keysOf(type: LeafType, operands: readonly unknown[]): Key[] {
  const values = operands.map((operand) => plainValue(type, operand));
  const keys = values.map((value) => directKey(type, value));
  const rest = values.filter((_, i) => keys[i] === undefined);
  const finest = finestOf(type);
  try {
    const built = buildVector(finest, rest);
    let slot = 0;
    return keys.map((key) => key ?? keyAt(finest, built, slot++));
  } catch (error) {
    if (finest === type) throw error;
    expectBadInput(error);
    return keys.map((key, i) => key ?? nanosOf(type, values[i]));
  }
}

/** No operand is null or undefined. */
export function keyRangesOf(type: LeafType, given: readonly unknown[]): KeyRange[] {
  // A string means what it does in a text filter, so that a query string's values need no parsing.
  const parsesText = ['int', 'decimal', 'float', 'bool'].includes(type.kind);
  const operands = parsesText
    ? given.map((value) => (typeof value === 'string' ? new Literal(value, true) : value))
    : given;
  const single = (key: Key): KeyRange => (Number.isNaN(key) ? undefined : [key, successor(key)]);
  if (type.kind === 'float') return operands.map((operand) => single(floatOf(type, operand)));
  const unit = unitOf(type);
  if (type.kind === 'int' || type.kind === 'decimal') {
    return operands.map((operand) => ratioOf(type, operand)).map((ratio) => ratio && countsAround(ratio, unit));
  }
  const [finest] = unitOf(finestOf(type));
  return keysOf(type, operands).map((key) =>
    typeof key === 'bigint' ? countsAround([key * finest, 1n], unit) : single(key),
  );
}
