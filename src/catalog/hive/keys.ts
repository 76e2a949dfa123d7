// The types of partition keys, and their values as text.

import { expectBadInput } from '../../base/errors.js';
import { objectsIn, parseJson, parseJsonObject } from '../../base/json.js';
import { KEYS_ENTRY } from '../../file/read/file.js';
import { parseType } from '../../schema/parse.js';
import { printType } from '../../schema/print.js';
import { type Field, isText, STRING, type StructType, type Type } from '../../schema/types.js';
import { buildVector } from '../../values/builders/index.js';
import { valueReader } from '../../values/readers/index.js';
import { misfit } from '../../vector/parse-text.js';
import type { Vector } from '../../vector/vector.js';
import { TIMESTAMP_KEY } from './folders.js';

/** A key, and its place among the columns that were written. */
export interface KeyField extends Field {
  place?: number;
}

export function canBeKey(type: Type): boolean {
  return isText(type) || /^(null|bool|int|float|decimal|uuid|date|time|timestamp|int96)$/.test(type.kind);
}

/** As Spark spells a timestamp. With a T, a zone or a fraction of zeros, it would take the key for text. */
const timestampText = (value: Date): string =>
  value
    .toISOString()
    .replace('T', ' ')
    .replace(/\.?0*Z$/, '');

/** Values that differ have texts that differ. */
export function keyText(value: unknown): string | null {
  if (value === null) return null;
  if (value instanceof Date) return timestampText(value);
  // A plus sign would be escaped, and Spark looks for numbers before it undoes escapes.
  return typeof value !== 'number' ? String(value) : Object.is(value, -0) ? '-0' : String(value).replace('+', '');
}

function keyValue(type: Type, text: string): unknown {
  if (type.kind === 'bool' && /^(true|false)$/i.test(text)) return text.length === 4;
  if (type.kind === 'int' && /^[+-]?\d+$/.test(text)) return BigInt(text);
  if (type.kind !== 'float') return text;
  if (/^[+-]?inf(inity)?$/i.test(text)) return text[0] === '-' ? -Infinity : Infinity;
  if (/^([+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?|nan)$/i.test(text)) return Number(text);
  throw misfit(type, text);
}

/** Throws for a text that is no value of the type. */
export function keyVector(type: Type, texts: readonly (string | null)[]): Vector {
  const values = texts.map((text) => (text === null ? null : keyValue(type, text)));
  return buildVector({ ...type, nullable: true }, values);
}

export function readBack(type: Type, texts: readonly string[]): unknown[] | undefined {
  try {
    return Array.from(valueReader(type, {})(keyVector(type, texts), 0, texts.length));
  } catch (error) {
    return void expectBadInput(error);
  }
}

export const fits = (type: Type, texts: readonly string[]): boolean =>
  canBeKey(type) && readBack(type, texts) !== undefined;

/** Whether the text is how JavaScript, or else Java and so Spark, prints the double that it stands for. */
function printsAsDouble(text: string): boolean {
  const value = Number(text);
  if (keyText(value) === text) return true;
  const isPlain = value === 0 || (Math.abs(value) >= 1e-3 && Math.abs(value) < 1e7);
  const [digits, power] = (isPlain ? keyText(value)! : value.toExponential()).split('e');
  return text === (digits.includes('.') ? digits : `${digits}.0`) + (isPlain ? '' : `E${Number(power)}`);
}

/** Version numbers such as 1.10 stay text, and so does 2 beside 2.0. */
const areDoubles = (texts: readonly string[]): boolean =>
  texts.some((text) => text.includes('.')) &&
  texts.every(printsAsDouble) &&
  new Set(texts.map(Number)).size === texts.length;

/** A number or a date only where every value prints back as it was written, so that 007 stays text. */
export function guessedType(texts: readonly string[]): Type {
  if (areDoubles(texts)) return parseType('double');
  if (texts.length > 0 && texts.every((text) => TIMESTAMP_KEY.test(text))) {
    // The folder's name does not say in which zone its writer was.
    const types = ['us', 'ns'].map((unit) => parseType(`timestamp(${unit},local)`));
    return types.find((type) => fits(type, texts)) ?? STRING;
  }
  if (texts.length === 0 || !texts.every((text) => /^[-\d]+$/.test(text))) return STRING;
  const types = ['int32', 'int64', 'date'].map((name) => parseType(name));
  return types.find((type) => readBack(type, texts)?.every((value, i) => keyText(value) === texts[i])) ?? STRING;
}

/** The key-value entry by which the keys' types and places survive in files that do not store the keys. */
export function keysEntry({ fields }: StructType, keys: readonly string[]): Record<string, string> {
  const described = fields.flatMap(({ name, type }, place) =>
    keys.includes(name) ? [{ name, type: printType(type), place }] : [],
  );
  return described.length > 0 ? { [KEYS_ENTRY]: JSON.stringify(described) } : {};
}

const PANDAS_TYPES = new Map([
  ['unicode', 'string'],
  ['float32', 'float'],
  ['float64', 'double'],
]);

/** What a file's writer, Inlay or pandas, recorded of the keys. An entry that makes no sense says nothing. */
export function recordedKeys(keyValues: Readonly<Record<string, string>>): KeyField[] {
  try {
    if (Object.hasOwn(keyValues, KEYS_ENTRY)) {
      return objectsIn(parseJson(keyValues[KEYS_ENTRY])).flatMap(({ name, type, place }) =>
        typeof name === 'string' && typeof type === 'string' && typeof place === 'number'
          ? [{ name, type: parseType(type), place }]
          : [],
      );
    }
    const columns = objectsIn(parseJsonObject(keyValues.pandas)?.columns);
    return columns.flatMap(({ field_name: name, pandas_type: type, numpy_type: storage }) => {
      if (typeof name !== 'string' || typeof type !== 'string') return [];
      const notation = storage === 'str' ? 'string' : PANDAS_TYPES.get(type);
      const known = notation ?? /^(bool|date|u?int\d+)$/.exec(type)?.[0];
      return known ? [{ name, type: parseType(known) }] : [];
    });
  } catch (error) {
    expectBadInput(error);
    return [];
  }
}
