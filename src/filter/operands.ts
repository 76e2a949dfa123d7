// Places an operand among the values of a column's type, exactly, whether or not it is one of them.
import { InlayError } from '../errors.js';
import { isText, type LeafType } from '../schema/types.js';
import { isBytes, isDate } from '../table/builders/builder.js';
import { buildVector } from '../table/builders/index.js';
import { fromFloat16, toFloat16 } from '../table/float16.js';
import { misfit } from '../table/parse-text.js';
import { countsAround, HUGE, keyAt, keyOfBytes, type Ratio, ratioOfNumber, successor, unitOf } from './keys.js';
import type { Key } from './sets.js';

/** A number, or text in quotes, of the text form. It takes its meaning from the column. */
export class Literal {
  constructor(
    readonly text: string,
    readonly isQuoted: boolean,
  ) {}
}

/** The keys that equal an operand: none if it lies between two. Undefined for NaN, which has no place. */
export type Place = readonly [from: Key, to: Key | undefined] | undefined;

const DECIMAL = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;
const NOT_FINITE = /^[+-]?(nan|inf|infinity)$/i;

const notFinite = (text: string): number => (/nan/i.test(text) ? Number.NaN : text[0] === '-' ? -Infinity : Infinity);

function ratioOfText(text: string, type: LeafType): Ratio | undefined {
  if (NOT_FINITE.test(text)) return /nan/i.test(text) ? undefined : ratioOfNumber(notFinite(text));
  const [, sign, whole, fraction = '', power = '0'] = DECIMAL.exec(text) ?? [];
  if (sign === undefined) throw misfit(type, text);
  const digits = BigInt(sign + whole + fraction);
  const exponent = Number(power) - fraction.length;
  // Past these, only the sign tells against any type.
  if (exponent > 200) return [digits * HUGE, 1n];
  const places = Math.min(-exponent, text.length + 200);
  return places > 0 ? [digits, 10n ** BigInt(places)] : [digits * 10n ** BigInt(exponent), 1n];
}

/** As a writer would store it. */
function builtKey(type: LeafType, value: unknown, shownType = type): Key {
  try {
    return keyAt(type, buildVector(type, [value]), 0);
  } catch (error) {
    const isOwn = error instanceof InlayError && shownType === type;
    throw isOwn ? new InlayError(error.code, error.reason) : misfit(shownType, value);
  }
}

function ratioOf(type: LeafType, value: unknown): Ratio | undefined {
  if (type.kind === 'int' || type.kind === 'decimal') {
    if (typeof value === 'bigint') return [value, 1n];
    if (value instanceof Literal) return ratioOfText(value.text, type);
    if (type.kind === 'decimal' && (typeof value === 'number' || typeof value === 'string')) {
      return ratioOfText(String(value), type);
    }
    if (typeof value !== 'number') throw misfit(type, value);
    return Number.isNaN(value) ? undefined : ratioOfNumber(value);
  }
  const [unit] = unitOf(type);
  if (type.kind === 'bool' || type.kind === 'date') return [(builtKey(type, value) as bigint) * unit, 1n];
  if (type.kind === 'time') return [builtKey({ ...type, unit: 'ns' }, value, type) as bigint, 1n];
  if (typeof value === 'bigint') return [value * unit, 1n];
  if (typeof value !== 'string' && !isDate(value)) throw misfit(type, value);
  // An int96 has every digit, and the widest range.
  return [builtKey({ kind: 'int96', nullable: false }, value, type) as bigint, 1n];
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

/** For text and bytes, of which a part is an operand too. */
export function bytesKeyOf(type: LeafType, given: unknown): string {
  const value = plainValue(type, given);
  const isBinary = !isText(type) && type.kind !== 'uuid' && type.kind !== 'interval';
  if (isBinary && isBytes(value)) return keyOfBytes(value);
  if (typeof value !== 'string' || !(isBinary || isText(type))) return builtKey(type, value) as string;
  return /^[\0-\x7f]*$/.test(value) ? value : (builtKey({ kind: 'string', nullable: false }, value) as string);
}

/** What a literal stands for in a column that does not hold numbers. */
function plainValue(type: LeafType, value: unknown): unknown {
  if (!(value instanceof Literal)) return value;
  const { text, isQuoted } = value;
  if (!isQuoted) return Number(text);
  if (type.kind === 'bool' && /^(true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  try {
    return type.kind === 'interval' ? (JSON.parse(text) ?? text) : text;
  } catch {
    return text;
  }
}

/** `value` is neither null nor undefined. */
export function placeOf(type: LeafType, value: unknown): Place {
  switch (type.kind) {
    case 'float': {
      const key = floatOf(type, value);
      return Number.isNaN(key) ? undefined : [key, successor(key)];
    }
    case 'int':
    case 'decimal':
    case 'bool':
    case 'date':
    case 'time':
    case 'timestamp':
    case 'int96': {
      const ratio = ratioOf(type, type.kind === 'int' || type.kind === 'decimal' ? value : plainValue(type, value));
      return ratio && countsAround(ratio, unitOf(type));
    }
    default: {
      const key = bytesKeyOf(type, value);
      return [key, successor(key)];
    }
  }
}
