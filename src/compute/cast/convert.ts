// The casts that a user asks for by naming a type, which need not hold every value. Each keeps a value or fails,
// but for two whose purpose is to drop something: to a narrower float, and from a timestamp to its date.

import { InlayError } from '../../base/errors.js';
import { floatPrinter } from '../../kernel/float-printer.js';
import { cellsKernel } from '../../kernel/generated/cells.js';
import { textKernel } from '../../kernel/generated/text.js';
import { alloc, copyIn, copyOut, heapView, type Pointer, viewAt, withScratch } from '../../kernel/memory.js';
import { VIEW_BYTES } from '../../schema/columns.js';
import { printRequired } from '../../schema/print.js';
import { isLeaf, isText, type LeafType, type Type } from '../../schema/types.js';
import { narrowFloats } from '../../values/builders/numbers.js';
import { loadCodeFor } from '../../values/extensions.js';
import { MILLIS_PER_DAY } from '../../values/timestamp.js';
import { fromFloat16 } from '../../vector/float16.js';
import { misfit } from '../../vector/parse-text.js';
import { sliceVector } from '../../vector/reshape.js';
import { binaryOfViews, bitsOfFlags, viewsOf } from '../../vector/scratch.js';
import { copyValuesIn, textFormOf } from '../../vector/text-form.js';
import { int32sOf, isBitSet, isValid, makeVector, type Vector, valuesOf, widthOf } from '../../vector/vector.js';
import { type Cast, planCast } from './plan.js';
import { rebuilding } from './rebuild.js';
import { parseForm, printForm, type Texts, throughText } from './through-text.js';

type IntType = Extract<LeafType, { kind: 'int' }>;

const isNumber = ({ kind }: Type): boolean =>
  kind === 'int' || kind === 'float' || kind === 'decimal' || kind === 'bool';
const isInstant = ({ kind }: Type): boolean => kind === 'timestamp' || kind === 'int96';
const isString = ({ kind }: Type): boolean => kind === 'string' || kind === 'enum';
export const hasTextForm = (type: Type): boolean => isNumber(type) || textFormOf(type) !== undefined;

/** Its errors name the column, and the slot as the row. */
export async function planConversion(from: Type, to: Type): Promise<Cast> {
  for (const type of [from, to]) await loadCodeFor(type);
  return planCast(from, to, { convert: conversion, refusesNulls: true });
}

export function conversion(from: Type, to: Type): Cast {
  if (!isLeaf(from) || !isLeaf(to)) return rebuilding(from, to);
  if (to.kind === 'int' && (from.kind === 'int' || from.kind === 'float'))
    return (vector) => toIntegers(from, to, vector);
  if (to.kind === 'float' && from.kind === 'float') return (vector) => toNarrowerFloats(from, to, vector);
  if (to.kind === 'date' && isInstant(from)) return (vector) => toDates(from, to, vector);
  const goesAsText =
    (isText(from) && hasTextForm(to)) ||
    (hasTextForm(from) && isString(to)) ||
    (isNumber(from) && isNumber(to)) ||
    ((from.kind === 'date' || isInstant(from)) && isInstant(to)) ||
    (from.kind === 'time' && to.kind === 'time');
  if (!goesAsText) return rebuilding(from, to);
  return throughText(from, to, (_, vector) => print(from, vector, isNumber(to)), parse);
}

/** A boolean that becomes a number is 1 or 0. */
function print(type: LeafType, vector: Vector, asNumber = false): Pointer {
  const { length, values } = vector;
  if (isText(type)) return viewsOf(vector);
  if (type.kind === 'bool') {
    const dictionary = asNumber ? wordsOf('0', '1') : wordsOf('false', 'true');
    const indices = new Int32Array(length).map((_, slot) => Number(isBitSet(values as Uint8Array, slot)));
    return viewsOf(makeVector(length, { values: indices, dictionary }));
  }
  if (type.kind !== 'float') return printForm(type, vector);
  const [width, views] = [widthOf(type), alloc(length * VIEW_BYTES)];
  floatPrinter().formatFloats(copyValuesIn(vector, width, 0, length), width, length, alloc(length * 24 + 32), views);
  return views;
}

function wordsOf(no: string, yes: string): Vector {
  const values = new TextEncoder().encode(no + yes);
  return makeVector(2, { values, offsets: Int32Array.of(0, no.length, values.length) });
}

function textAt(views: Pointer, slot: number): string {
  const [start, size] = [0, 4].map((at) => heapView.getUint32(views + slot * VIEW_BYTES + at, true));
  return new TextDecoder().decode(viewAt(start, size));
}

function parse(type: LeafType, texts: Texts): Partial<Vector> {
  const { views, flags, count } = texts;
  if (isString(type)) return binaryOfViews(views, count);
  if (type.kind === 'float') return parseFloats(type, texts);
  if (type.kind === 'int' || type.kind === 'bool') cellsKernel().dropZeroFractions(views, count);
  if (type.kind !== 'bool') return parseForm(type, texts);
  const truths = alloc(count);
  const failed = cellsKernel().parseBooleans(views, flags, count, truths);
  if (failed >= 0) throw misfit(type, textAt(views, failed), 'malformed', failed);
  return { values: bitsOfFlags(truths, count).bits };
}

/** A float holds a number exactly if it prints with the same digits again. */
function parseFloats(type: LeafType & { kind: 'float' }, { views, flags, count }: Texts): Partial<Vector> {
  const [parsed, doubts] = [alloc(count * 8), alloc(count * 4 + 4)];
  const failed = cellsKernel().parseDoubles(views, flags, count, type.bits < 64, parsed, doubts);
  if (failed >= 0) throw misfit(type, textAt(views, failed), 'malformed', failed);
  const doubles = new Float64Array(copyOut(parsed, count * 8).buffer);
  for (const slot of int32sOf(copyOut(doubts + 4, heapView.getUint32(doubts, true) * 4)))
    doubles[slot] = Number(textAt(views, slot));
  const outOfRange = (slot: number): Error => misfit(type, textAt(views, slot), 'out-of-range', slot);
  const values = type.bits === 64 ? doubles : narrowFloats(doubles, type.bits, outOfRange);
  const printed = print(type, makeVector(count, { values }));
  const slot = cellsKernel().firstOtherNumber(views, printed, flags, count);
  if (slot < 0) return { values };
  const reason = `${textAt(views, slot).slice(0, 80)} would become ${textAt(printed, slot)} (${printRequired(type)})`;
  throw new InlayError('invalid-value', reason, { row: slot + 1 });
}

function numbersOf(type: LeafType, { values, length }: Vector): ArrayLike<number> {
  if (type.kind === 'float' && type.bits === 16) return Float64Array.from(values as Uint16Array, fromFloat16);
  if (type.kind !== 'int' || type.bits < 64) return values as Float64Array;
  const halves = int32sOf(values);
  const numbers = new Float64Array(length);
  for (let i = 0; i < length; i++)
    numbers[i] = (type.signed ? halves[2 * i + 1] : halves[2 * i + 1] >>> 0) * 2 ** 32 + (halves[2 * i] >>> 0);
  return numbers;
}

/** This rounds, as `write` does, since nearly no double is also a narrower float. */
function toNarrowerFloats(from: LeafType, to: LeafType & { kind: 'float' }, vector: Vector): Vector {
  const doubles = Float64Array.from(numbersOf(from, vector));
  for (let slot = 0; vector.nullCount > 0 && slot < vector.length; slot++)
    if (!isValid(vector, slot)) doubles[slot] = 0;
  const values = narrowFloats(doubles, to.bits as 32, (slot) => misfit(to, doubles[slot], 'out-of-range', slot));
  return makeVector(vector.length, { ...vector, values });
}

function toIntegers(from: LeafType, to: IntType, vector: Vector): Vector {
  const numbers = numbersOf(from, vector);
  const values = valuesOf(to, new Uint8Array(vector.length * widthOf(to)));
  const words = (to.bits === 64 ? int32sOf(values) : values) as Int32Array;
  const least = to.signed ? -(2 ** (to.bits - 1)) : 0;
  const end = least + 2 ** to.bits;
  for (let slot = 0; slot < vector.length; slot++) {
    const number = numbers[slot];
    if (Number.isSafeInteger(number) && number >= least && number < end) {
      if (to.bits < 64) words[slot] = number;
      else {
        words[2 * slot] = number;
        words[2 * slot + 1] = Math.floor(number / 2 ** 32);
      }
    } else if (isValid(vector, slot)) {
      if (!Number.isInteger(number)) throw misfit(to, number, 'malformed', slot);
      const exact = BigInt(from.kind === 'int' ? vector.values[slot] : number);
      if (exact < least || exact >= end)
        throw misfit(to, from.kind === 'int' ? vector.values[slot] : number, 'out-of-range', slot);
      (values as BigInt64Array)[slot] = exact;
    }
  }
  return makeVector(vector.length, { ...vector, values });
}

/** The day of each instant in UTC, which for a local timestamp is the day on its own clock. */
function toDates(from: LeafType, to: LeafType, vector: Vector): Vector {
  const { length } = vector;
  const { width, places } = textFormOf(from)!;
  const millis = withScratch(() => {
    const [whole, rest] = [alloc(length * 8), alloc(length * 4)];
    textKernel().splitInstants(copyIn(vector.values), width, places, length, whole, rest);
    return new Float64Array(copyOut(whole, length * 8).buffer);
  });
  const values = new Int32Array(length);
  for (let slot = 0; slot < length; slot++) {
    values[slot] = Math.floor(millis[slot] / MILLIS_PER_DAY);
    if (Number.isSafeInteger(millis[slot]) || !isValid(vector, slot)) continue;
    const text = withScratch(() => textAt(printForm(from, sliceVector(from, vector, slot, slot + 1)), 0));
    throw misfit(to, text, 'out-of-range', slot);
  }
  return makeVector(length, { ...vector, values });
}
