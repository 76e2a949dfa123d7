// Picks out the bytes that the kernel needs to print some rows, as plain data that can cross to a worker.

import { bytesOf } from '../../../base/bytes.js';
import {
  childName,
  entryTypes,
  isGeo,
  isLeaf,
  isList,
  isStruct,
  isText,
  STRING,
  type Type,
} from '../../../schema/types.js';
import { buildVector } from '../../../values/builders/index.js';
import type { ValueOptions, ValueReader } from '../../../values/reader.js';
import { valueReader } from '../../../values/readers/index.js';
import { atOuterSlot, underField } from '../../../vector/relocate.js';
import { textFormOf } from '../../../vector/text-form.js';
import { isValid, makeVector, slotAt, type Vector, widthOf } from '../../../vector/vector.js';
import { jsonReader } from './json-values.js';

/** The numbers of kernel/assembly/print/column.ts. */
const Kind = { float: 9, bool: 10, text: 11, bytes: 12, json: 13, nulls: 14, list: 15, map: 16, struct: 17 };
/**
 * A weight is a rough size of printed text. This is that of a value without its name and its bytes of text. Nothing
 * prints as more than six times its weight.
 */
const VALUE_WEIGHT = 16;
const SHORT_ENTRY = 32;

/** How a column, or a field inside one, is printed. */
export interface PrintPlan {
  kind: number;
  /** The bytes from one value to the next, or 0 where offsets say. */
  width: number;
  places: number;
  /** The dotted path, for messages. */
  name: string | undefined;
  /** A field's name as JSON, with its colon. */
  key: Uint8Array;
  children: PrintPlan[];
}

/** A part of a buffer, and how many bytes come before it. */
export interface ByteSlice {
  bytes: Uint8Array;
  before: number;
}

export interface RowSlice {
  hasNulls: boolean;
  validity?: ByteSlice;
  values?: ByteSlice;
  offsets?: ByteSlice;
  indices?: ByteSlice;
  children: RowSlice[];
  weight: number;
}

type Cut = (vector: Vector, start: number, end: number) => RowSlice;

export interface Slicer {
  plan: PrintPlan;
  cut: Cut;
}

function sliceOf(view: ArrayBufferView, start: number, end: number): ByteSlice {
  return { bytes: bytesOf(view).subarray(start, end), before: start };
}

const bitsOf = (bits: ArrayBufferView, start: number, end: number): ByteSlice =>
  sliceOf(bits, start >> 3, (end + 7) >>> 3);
const offsetsOf = (vector: Vector, start: number, end: number): ByteSlice =>
  sliceOf(vector.offsets!, start * 4, end * 4 + 4);

type Parts = Partial<RowSlice>;

/** A vector that was made for the slots from `start` on. */
function startingAt({ values, offsets }: Pick<Vector, 'values' | 'offsets'>, start: number): Parts {
  return {
    values: { bytes: bytesOf(values), before: 0 },
    offsets: { bytes: bytesOf(offsets!), before: start * 4 },
    weight: values.length,
  };
}

function cutBinary(vector: Vector, start: number, end: number): Parts {
  if (vector.dictionary) return cutDictionary(vector, vector.dictionary, start, end);
  const values = sliceOf(vector.values, vector.offsets![start], vector.offsets![end]);
  return { values, offsets: offsetsOf(vector, start, end), weight: values.bytes.length };
}

const longestEntries = new WeakMap<Vector, number>();

function longestEntry(dictionary: Vector): number {
  let longest = longestEntries.get(dictionary);
  if (longest !== undefined) return longest;
  const entries = dictionary.offsets!;
  longest = 0;
  for (let i = 0; i < dictionary.length; i++) longest = Math.max(longest, entries[i + 1] - entries[i]);
  longestEntries.set(dictionary, longest);
  return longest;
}

function cutDictionary(vector: Vector, dictionary: Vector, start: number, end: number): Parts {
  const indices = vector.values as Int32Array;
  const entries = dictionary.offsets!;
  const whole = cutBinary(dictionary, 0, dictionary.length);
  const isWorthSending = (weight: number): boolean => whole.weight! + entries.byteLength <= weight + 64 * (end - start);
  const withIndices = (weight: number): Parts => ({ ...whole, indices: sliceOf(indices, start * 4, end * 4), weight });
  // Where all entries are short, the longest stands for each, and no slot is looked at.
  if (isWorthSending(0) && longestEntry(dictionary) <= SHORT_ENTRY)
    return withIndices(longestEntry(dictionary) * (end - start));
  const sizeAt = (slot: number): number =>
    isValid(vector, slot) ? entries[indices[slot] + 1] - entries[indices[slot]] : 0;
  let weight = 0;
  for (let slot = start; slot < end; slot++) weight += sizeAt(slot);
  if (isWorthSending(weight)) return withIndices(weight);
  // Copying a large dictionary for every slice would cost more than picking out what this one uses.
  const source = dictionary.values as Uint8Array;
  const values = new Uint8Array(weight);
  const offsets = new Int32Array(end - start + 1);
  for (let slot = start, at = 0; slot < end; offsets[++slot - start] = at) {
    for (let from = entries[indices[slot]], stop = at + sizeAt(slot); at < stop; ) values[at++] = source[from++];
  }
  return startingAt({ values, offsets }, start);
}

function cutThroughValues(read: ValueReader, vector: Vector, start: number, end: number): Parts {
  const texts = Array.from(read(vector, start, end), (text) => text ?? 'null');
  return startingAt(buildVector(STRING, texts), start);
}

function cutList({ cut }: Slicer, vector: Vector, start: number, end: number): Parts {
  const offsets = vector.offsets!;
  try {
    const elements = cut(vector.children[0], offsets[start], offsets[end]);
    return { offsets: offsetsOf(vector, start, end), children: [elements], weight: elements.weight };
  } catch (error) {
    throw atOuterSlot(error, (element) => slotAt(offsets, element));
  }
}

function cutStruct(names: string[], fields: Slicer[], struct: Vector, start: number, end: number): Parts {
  const { nullCount, validity } = struct;
  const children = fields.map(({ cut }, i) => {
    const child = struct.children[i];
    try {
      // A required field has only placeholders below a null struct, and they may be no value of its type.
      return cut(
        child.nullCount === 0 ? makeVector(child.length, { ...child, nullCount, validity }) : child,
        start,
        end,
      );
    } catch (error) {
      throw underField(error, names[i]);
    }
  });
  return { children, weight: children.reduce((total, child) => total + child.weight, 0) };
}

export interface SliceOptions {
  values: ValueOptions;
  /** The depth of the values that are cells of their own: 1 in CSV, where those at other depths are JSON. */
  cellDepth: number;
}

const encoder = new TextEncoder();

export function slicerOf(type: Type, options: SliceOptions, name?: string, field?: string, depth = 0): Slicer {
  const key = encoder.encode(field === undefined ? '' : `${JSON.stringify(field)}:`);
  const inner = (child: Type, part?: string): Slicer =>
    slicerOf(child, options, part === undefined ? name : childName(name, part), part, depth + 1);
  const of = (kind: number, parts: (...slots: Parameters<Cut>) => Parts, more: Partial<PrintPlan> = {}): Slicer => ({
    plan: { kind, width: 0, places: 0, name, key, children: [], ...more },
    cut(vector, start, end) {
      const own = parts(vector, start, end);
      return {
        hasNulls: vector.nullCount > 0 || kind === Kind.nulls,
        validity: vector.validity ? bitsOf(vector.validity, start, end) : undefined,
        children: [],
        ...own,
        weight: (own.weight ?? 0) + (end - start) * (VALUE_WEIGHT + key.length),
      };
    },
  });

  if (isGeo(type) && options.values.geo === 'wkt') {
    const readWkt = valueReader(type, options.values);
    return of(Kind.text, (...slots) => cutThroughValues(readWkt, ...slots));
  }
  const read = isText(type) && depth === options.cellDepth ? undefined : jsonReader(type, options.values);
  if (read) return of(Kind.json, (...slots) => cutThroughValues(read, ...slots));
  if (isStruct(type)) {
    const names = type.fields.map((child) => child.name);
    const fields = type.fields.map((child) => inner(child.type, child.name));
    return of(Kind.struct, (...slots) => cutStruct(names, fields, ...slots), {
      children: fields.map(({ plan }) => plan),
    });
  }
  if (isList(type)) {
    const element = inner(type.element);
    const kind = type.kind === 'map' && canNameProperties(entryTypes(type)[0]) ? Kind.map : Kind.list;
    return of(kind, (...slots) => cutList(element, ...slots), { children: [element.plan] });
  }
  if (type.kind === 'null') return of(Kind.nulls, () => ({}));
  if (type.kind === 'bool') return of(Kind.bool, ({ values }, start, end) => ({ values: bitsOf(values, start, end) }));

  const width = widthOf(type);
  const cutFixed = ({ values }: Vector, start: number, end: number): Parts => ({
    values: sliceOf(values, start * width, end * width),
    weight: type.kind === 'bytes' ? (end - start) * width : 0,
  });
  if (type.kind === 'float') return of(Kind.float, cutFixed, { width });
  const form = textFormOf(type);
  if (form) return of(form.form, cutFixed, { width, places: form.places });
  const isString = isText(type) || (type.kind === 'bytes' && options.values.binary === 'string');
  return of(isString ? Kind.text : Kind.bytes, width > 0 ? cutFixed : cutBinary, { width });
}

/** Other maps are written as arrays of their entries. */
function canNameProperties(key: Type): boolean {
  return isLeaf(key) && !key.nullable && !isGeo(key) && !jsonReader(key);
}
