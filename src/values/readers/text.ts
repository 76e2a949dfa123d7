// Text and bytes as JavaScript values. Many strings are decoded in one call, then cut apart.

import { readAscii, readUtf16 } from '#host/bytes';
import { expectBadInput, InlayError } from '../../base/errors.js';
import { textKernel } from '../../kernel/generated/text.js';
import { alloc, copyIn, heap, heapBuffer, type Pointer, withScratch } from '../../kernel/memory.js';
import type { Type } from '../../schema/types.js';
import { withoutDictionary } from '../../vector/flatten.js';
import { formatValues, textFormOf } from '../../vector/text-form.js';
import { countUpTo, isValid, makeVector, slotAt, type Vector, widthOf } from '../../vector/vector.js';
import { reservedBytes, reserveText } from '../memory-guard.js';
import { perSlot, type ValueReader, withNulls } from '../reader.js';

/** Text is checked and transcoded in pieces that fit the processor's cache. */
const PIECE_BYTES = 48 * 1024;
/**
 * A substring keeps the whole string that it was cut from alive, so that parent is at most this many times as long.
 * Decoding each value on its own would keep nothing else alive, but takes several times as long for short ones.
 */
const PARENT_RATIO = 32;
/** Values that are shorter than this count as this long, so that no parent needs to be under 1,024 characters. */
const SHORT_UNITS = 32;
/** Longer parents would leave large gaps in the pages of the heap. */
const LONGEST_PARENT = 8192;
/** Small parents cost the collector a fifth more time, so a read that holds this much goes on with the longest. */
const BULK_BYTES = 8 * 2 ** 20;

/** The end of the run of values from `first` on that may share a parent. */
function endOfParent(offsets: Int32Array, first: number): number {
  const base = offsets[first];
  let shortest = Math.min(offsets[first + 1] - base, LONGEST_PARENT / PARENT_RATIO);
  let end = first + 1;
  for (; end < offsets.length - 1; end++) {
    const length = offsets[end + 1] - offsets[end];
    // A null, or an empty string, holds on to nothing.
    if (length < shortest && length > 0) shortest = length;
    if (offsets[end + 1] - base > Math.max(shortest, SHORT_UNITS) * PARENT_RATIO) break;
  }
  return end;
}
/** The longest string of V8, which is the shortest among the runtimes. */
export const MAX_STRING = 2 ** 29 - 24;

/** Makes a string of each value of the text at `text`, whose units are ASCII (1 byte wide) or UTF-16 (2). */
function cut(text: Pointer, width: 1 | 2, offsets: Int32Array, strings: unknown[], at: number): void {
  const count = offsets.length - 1;
  for (let i = 0; i < count; ) {
    const base = offsets[i];
    const last =
      reservedBytes() < BULK_BYTES
        ? endOfParent(offsets, i)
        : Math.max(countUpTo(offsets, base + LONGEST_PARENT) - 1, i + 1);
    reserveText(offsets[last] - base, width, last - i);
    const from = text + (base - offsets[0]) * width;
    const parent = width === 1 ? readAscii(from, offsets[last] - base) : readUtf16(from, offsets[last] - base);
    for (let start = 0; i < last; i++) {
      const end = offsets[i + 1] - base;
      strings[at + i] = parent.substring(start, end);
      start = end;
    }
  }
}

const offsetsAt = (start: Pointer, count: number): Int32Array => new Int32Array(heapBuffer, start, count + 1);

function decodePiece(vector: Vector, start: number, end: number, strings: unknown[], at: number): void {
  const offsets = vector.offsets!;
  const count = end - start;
  const size = offsets[end] - offsets[start];
  const checkLength = (units: number): void => {
    if (units <= MAX_STRING) return;
    const reason = `${size} bytes of text are too long for a JavaScript string; read the column as a Table`;
    throw new InlayError('limit', reason, { row: start + 1 });
  };
  checkLength(size / 3);
  const text = alloc(size + 16) + 16;
  heap.set(vector.values.subarray(offsets[start], offsets[end]) as Uint8Array, text);
  if (textKernel().isAscii(text, size)) {
    checkLength(size);
    cut(text, 1, offsets.subarray(start, end + 1), strings, at);
    return;
  }
  const unitOffsets = copyIn(offsets.subarray(start, end + 1));
  const units = alloc(size * 2);
  if (!textKernel().utf8ToUtf16(text, unitOffsets, count, alloc(Math.ceil(size / 2)), units)) {
    if (count === 1 && isValid(vector, start)) {
      throw new InlayError('corrupt-data', 'the text is not valid UTF-8', { row: start + 1 });
    }
    // One at a time finds the row, and passes over whatever lies in a null slot.
    for (let i = 0; count > 1 && i < count; i++) {
      withScratch(() => decodePiece(vector, start + i, start + i + 1, strings, at + i));
    }
    return;
  }
  const ends = offsetsAt(unitOffsets, count);
  checkLength(ends[count]);
  cut(units, 2, ends, strings, at);
}

function readFlat(vector: Vector, start: number, end: number): unknown[] {
  const offsets = vector.offsets!;
  const strings = new Array(end - start);
  for (let from = start, to = start; from < end; from = to) {
    const limit = offsets[from] + PIECE_BYTES;
    to = offsets[end] <= limit ? end : Math.max(slotAt(offsets, limit), from + 1);
    withScratch(() => decodePiece(vector, from, to, strings, from - start));
  }
  return withNulls(strings, vector, start);
}

/** Each dictionary's strings are made once. Null stands for one with an entry that is no string. */
const dictionaries = new WeakMap<Vector, unknown[] | null>();
/**
 * The vectors whose dictionary is not turned into strings all at once, keyed by their indices. `flat` is the vector
 * without its dictionary, once that has been needed.
 */
const flattened = new WeakMap<object, [dictionary: Vector, flat?: Vector]>();

/**
 * Whether a dictionary is large, and most of its entries serve one row. Made all at once, their strings would outlive
 * the rows that stream past, and the garbage collector would copy each twice.
 */
function isMostlyDistinct({ length, offsets }: Vector, uses: number): boolean {
  if (length < 4096 || length * 2 < uses || length > uses * 2) return false;
  let longest = 0;
  for (let i = 0; i < length; i++) longest = Math.max(longest, offsets![i + 1] - offsets![i]);
  return longest * uses < 2 ** 26;
}

/** The strings of a vector's dictionary, if it has one that is worth using for this many of its slots. */
export function entriesOf({ dictionary, values, length }: Vector, slots: number): unknown[] | null {
  if (!dictionary) return null;
  if (dictionaries.has(dictionary)) return dictionaries.get(dictionary)!;
  if (!flattened.has(values) && isMostlyDistinct(dictionary, length)) flattened.set(values, [dictionary]);
  if (flattened.has(values)) return null;
  let entries = null;
  try {
    entries = readFlat(dictionary, 0, dictionary.length);
  } catch (error) {
    // A bad entry is an error only for a row that uses it.
    expectBadInput(error);
  }
  // What a weak map holds outlives the next collections, so strings that cost less to make again stay out of it.
  if (!entries || slots < Math.max(length, dictionary.length)) dictionaries.set(dictionary, entries);
  return entries;
}

function flatten(vector: Vector): Vector {
  const { dictionary, values, length, nullCount, validity } = vector;
  if (!dictionary) return vector;
  const [known, flat] = flattened.get(values) ?? [];
  if (known !== dictionary || !flat) flattened.set(values, [dictionary, withoutDictionary(vector)]);
  return makeVector(length, { ...flattened.get(values)![1], nullCount, validity });
}

/**
 * Writers number entries as they first appear, so nearby rows of distinct values use a short range of the dictionary.
 * This decodes that range, or gives undefined if too many indices lie outside it.
 */
function readNeighbours(dictionary: Vector, indices: Int32Array): unknown[] | undefined {
  const { length } = indices;
  let end = 0;
  for (let i = 0; i < length; i++) end = Math.max(end, indices[i] + 1);
  const start = Math.max(0, end - length);
  let strays = 0;
  for (let i = 0; i < length; i++) if (indices[i] < start) strays++;
  if (strays * 32 > length) return undefined;
  const near = readFlat(dictionary, start, end);
  const strings = new Array(length);
  for (let i = 0; i < length; i++) {
    strings[i] = indices[i] < start ? readFlat(dictionary, indices[i], indices[i] + 1)[0] : near[indices[i] - start];
  }
  return strings;
}

function readWithoutEntries(vector: Vector, start: number, end: number): unknown[] {
  const { dictionary, values, nullCount } = vector;
  try {
    const strings =
      dictionary && nullCount === 0 && readNeighbours(dictionary, values.subarray(start, end) as Int32Array);
    if (strings) return strings;
  } catch (error) {
    // A bad entry is an error only for a row that uses it, which the other way finds.
    expectBadInput(error);
  }
  return readFlat(flatten(vector), start, end);
}

export const readStrings: ValueReader = (vector, start, end) => {
  const entries = entriesOf(vector, end - start);
  if (!entries) return readWithoutEntries(vector, start, end);
  const indices = vector.values as Int32Array;
  const strings = new Array(end - start);
  for (let slot = start; slot < end; slot++) strings[slot - start] = entries[indices[slot]];
  return withNulls(strings, vector, start);
};

/** Reads bytes of a fixed size as UTF-8. */
export function fixedStringReader(size: number): ValueReader {
  let offsets = new Int32Array(0);
  return (vector, start, end) => {
    if (offsets.length <= end) offsets = new Int32Array(vector.length + 1).map((_, slot) => slot * size);
    const own = offsets.subarray(0, vector.length + 1);
    return readFlat(makeVector(vector.length, { ...vector, offsets: own }), start, end);
  };
}

export function bytesReader(type: Type): ValueReader {
  const width = widthOf(type);
  return perSlot((vector) => {
    const { values, offsets } = vector.dictionary ?? vector;
    // A plain view, because the slice of a Node Buffer is no copy.
    const bytes = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
    if (!offsets) return (slot) => bytes.slice(slot * width, (slot + 1) * width);
    const indices = vector.dictionary && (vector.values as Int32Array);
    return (slot) => {
      const entry = indices ? indices[slot] : slot;
      return bytes.slice(offsets[entry], offsets[entry + 1]);
    };
  });
}

/** Reads any type that has a text form as that text. */
export function textFormReader(type: Type): ValueReader {
  const form = textFormOf(type)!;
  const slotsInPiece = 2048;
  return (vector, start, end) => {
    const strings = new Array(end - start);
    for (let from = start; from < end; from += slotsInPiece) {
      const count = Math.min(slotsInPiece, end - from);
      withScratch(() => {
        const { text, offsets } = formatValues(form, vector, from, from + count);
        cut(text, 1, offsetsAt(offsets, count), strings, from - start);
      });
    }
    return withNulls(strings, vector, start);
  };
}
