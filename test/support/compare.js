// Compares rows by their exact values.
import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';

/** Stands for a Date or a Timestamp. */
export const instant = (nanoseconds) => `instant ${nanoseconds}`;

/** The same value with `instant` for each Date, since Dates past their range never compare equal, and Maps in order. */
export function comparable(value) {
  if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return value;
  if (value instanceof Date) return instant(value.epochNanoseconds ?? BigInt(value.getTime()) * 1_000_000n);
  if (Array.isArray(value)) return value.map(comparable);
  if (value instanceof Map) return { 'map entries': [...value].map(comparable) };
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, comparable(inner)]));
}

/** Fails with the first row that differs, as a diff of all of them could take minutes. */
export function assertSameRows(actual, expected, context = 'rows') {
  assert.equal(actual.length, expected.length, `${context}: ${actual.length} rows, not ${expected.length}`);
  for (let i = 0; i < actual.length; i++) {
    const [left, right] = [comparable(actual[i]), comparable(expected[i])];
    if (isDeepStrictEqual(left, right)) continue;
    const { message } = new assert.AssertionError({ actual: left, expected: right, operator: 'deepStrictEqual' });
    assert.fail(`${context}: the row at ${i} differs\n${message}`);
  }
}

/** `Array.fromAsync`, which Node 20 lacks. */
export async function collect(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

export function assertBytes(actual, expected, message) {
  assert.equal(actual.length, expected.length, message);
  assert.equal(Buffer.compare(actual, expected), 0, message ?? 'the bytes differ');
}

export const range = (length, make) => Array.from({ length }, (_, i) => make(i));
