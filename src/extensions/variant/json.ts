// Variants as JSON text, with every digit.

import { fromBase64 } from '#host/bytes';
import { toBase64 } from '../../base/base64.js';
import { InlayError } from '../../base/errors.js';
import { shreddingOf } from '../../schema/shredding.js';
import { isLeaf, type LeafType, type StructType, type Type } from '../../schema/types.js';
import { buildVector } from '../../values/builders/index.js';
import { JSON_TOKENS } from '../../values/json-text.js';
import { mapped, type ValueReader } from '../../values/reader.js';
import { valueReader } from '../../values/readers/index.js';
import { isInt32, isInt64 } from './encode.js';
import { byUtf8, EXACT_NULL, Exact, Id, idOf, isDecimal, MAX_DEPTH, MAX_DIGITS, tooDeep } from './primitives.js';
import { variantReader } from './read.js';

function printFloat({ id, number }: Exact): string {
  if (!Number.isFinite(number)) return `"${number}"`;
  let shortest = number;
  for (let digits = 9; id === Id.float && digits > 0; digits--) {
    const rounded = Number(number.toPrecision(digits));
    if (Math.fround(rounded) === number) shortest = rounded;
  }
  if (Object.is(number, -0)) return '-0.0';
  // Without a point, a large whole number would come back as an int64.
  return /^-?\d+$/.test(String(shortest)) && !isInt32(shortest) ? `${shortest}.0` : String(shortest);
}

/** With `isTyped`, a value that JSON would take for one of another type comes after the id of its own. */
function print(value: unknown, isTyped = false): string {
  const mark = (id: number): string => (isTyped ? `${id}:` : '');
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (value instanceof Exact) {
    const { id } = value;
    if (id === Id.null) return 'null';
    if (id === Id.double || id === Id.float) return mark(id) + printFloat(value);
    return id <= Id.int64 || isDecimal(id) ? value.text : `${mark(id)}"${value.text}"`;
  }
  if (value instanceof Uint8Array) return `${mark(Id.binary)}"${toBase64(value)}"`;
  if (Array.isArray(value)) return `[${value.map((element) => print(element, isTyped))}]`;
  const entries = Object.entries(value).sort((a, b) => byUtf8(a[0], b[0]));
  return `{${entries.map(([key, member]) => `${JSON.stringify(key)}:${print(member, isTyped)}`)}}`;
}

export function variantJsonReader(type: StructType): ValueReader {
  return mapped(variantReader(type, 'exact'), (value) => print(value));
}

/** Gives equal texts for just those variants that hold the same values, however they are stored. */
export function variantTypedTextReader(type: StructType): ValueReader {
  return mapped(variantReader(type, 'exact'), (value) => print(value, true));
}

/** The value that a column of the type makes of `given`, if it takes it. */
function asType(type: LeafType, given: unknown): Exact | undefined {
  try {
    const { values } = buildVector(type, [given]);
    const bytes = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
    return new Exact(idOf(type), bytes, type.kind === 'decimal' ? type.scale : 0);
  } catch (error) {
    if (error instanceof InlayError) return undefined;
    throw error;
  }
}

/** A number is an integer or a double where that keeps all its digits, and else a decimal. */
function numberOf(text: string, type: Type | undefined): unknown {
  const number = Number(text);
  const [, sign, whole, fraction = '', exponent] = /^(-?)(\d+)(?:\.(\d+))?(?:e(.+))?$/i.exec(text)!;
  const isWhole = !fraction && !exponent && text !== '-0';
  if (type?.kind === 'int' && type.bits === 64 && isWhole && isInt64(BigInt(text))) return BigInt(text);
  if (type?.kind === 'decimal') return asType(type, text) ?? numberOf(text, undefined);
  if (type?.kind === 'float' && type.bits === 32) {
    const float = Exact.ofFloat(Id.float, number);
    if (Number(printFloat(float)) === number) return float;
  }
  if (isWhole && (isInt32(number) || (type?.kind === 'float' && Number.isSafeInteger(number)))) return number;
  if (isWhole && isInt64(BigInt(text))) return BigInt(text);
  if (!Number.isFinite(number)) throw new InlayError('invalid-value', `${text.slice(0, 60)} is out of range (variant)`);
  const digits = (whole + fraction).replace(/^0+/, '');
  // `toExponential` prints at most 101 digits.
  const significant = digits.slice(0, 101).replace(/0+$/, '');
  const mantissa = (places?: number): string =>
    Math.abs(number)
      .toExponential(places)
      .replace(/\.|e.*/g, '');
  const isDouble = !significant || [mantissa(), mantissa(significant.length - 1)].includes(significant);
  if (isDouble && (!isWhole || digits.length > MAX_DIGITS)) return Exact.ofFloat(Id.double, number);
  let [unscaled, scale] = [digits, fraction.length - Number(exponent ?? 0)];
  if (scale < 0) [unscaled, scale] = [digits + '0'.repeat(-scale), 0];
  // Zeros at the end of the fraction give way where there is no room for them.
  const excess = Math.max(unscaled.length, scale) - MAX_DIGITS;
  if (excess > 0) {
    if (excess > scale || /[^0]/.test(unscaled.slice(-excess)))
      throw new InlayError(
        'invalid-value',
        `${text.slice(0, 60)} has more digits than a variant can hold; use the type json`,
      );
    [unscaled, scale] = [unscaled.slice(0, -excess), scale - excess];
  }
  return Exact.ofInteger(
    unscaled.length > 18 || scale > 18 ? Id.decimal16 : Id.decimal8,
    BigInt(sign + unscaled),
    scale,
  );
}

/** JSON has no other way to spell these, so the type that the variant is shredded by tells them from text. */
function stringOf(text: string, type: Type | undefined): unknown {
  if (!type || !isLeaf(type)) return text;
  if (type.kind === 'float' && /^(NaN|-?Infinity)$/.test(text)) return Number(text);
  if (type.kind === 'bytes' && text.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(text)) return fromBase64(text);
  if (type.kind === 'timestamp') return asType(type, text) ?? text;
  return text;
}

function restore(marked: unknown, type: Type | undefined, depth: number): unknown {
  if (typeof marked === 'string') return (marked[0] === '#' ? numberOf : stringOf)(marked.slice(1), type);
  if (typeof marked !== 'object' || marked === null) return marked;
  if (depth >= MAX_DEPTH) throw tooDeep();
  if (Array.isArray(marked)) {
    return marked.map((element) => restore(element, type?.kind === 'list' ? type.element : undefined, depth + 1));
  }
  const fields = type?.kind === 'struct' ? type.fields : [];
  return new Map(
    Object.entries(marked).map(([markedKey, member]) => {
      const key = markedKey.slice(1);
      return [key, restore(member, fields.find(({ name }) => name === key)?.type, depth + 1)];
    }),
  );
}

/** Makes of text that is known to be JSON a value for the variant's builder. */
export function variantOfJson(type: StructType): (text: string) => unknown {
  const shredding = shreddingOf(type);
  // JSON.parse would round numbers, so they pass through it as strings, and a first character tells which is which.
  const mark = (token: string): string => (token[0] === '"' ? `"$${token.slice(1)}` : `"#${token}"`);
  return (text) => restore(JSON.parse(text.replace(JSON_TOKENS, mark)), shredding, 0) ?? EXACT_NULL;
}

/** Reads a column of JSON as values for the variant's builder. */
export function jsonVariantReader(json: Type, variant: StructType): ValueReader {
  const check = valueReader(json, { json: 'parse' });
  const read = mapped(valueReader(json), variantOfJson(variant));
  return (vector, start, end) => check(vector, start, end) && read(vector, start, end);
}
