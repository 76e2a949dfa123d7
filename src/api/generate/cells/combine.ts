// Makes cells from other cells.

import { generateKernel } from '../../../kernel/generated/generate.js';
import { alloc, allocZeroed, copyIn, copyOut } from '../../../kernel/memory.js';
import { gather } from '../../../vector/scratch.js';
import { int32sOf } from '../../../vector/vector.js';
import { batchFloats, batchInts } from './arena.js';
import {
  type Cells,
  type Choice,
  choiceOf,
  constant,
  counting,
  type Dates,
  type Fixed,
  type Lists,
  newText,
  type Part,
  type Real,
  type Text,
  wordsOf,
} from './cells.js';
import { asText, encode, sizeOf, written } from './convert.js';

type Numeric = Fixed | Real | Dates;

const isBlank = (cells: Cells): boolean => cells.kind === 'choice' && cells.options.every((option) => option === '');

function printAlike(a: Cells, b: Cells): boolean {
  if (a.kind === 'fixed' && b.kind === 'fixed') return a.places === b.places && a.pad === b.pad;
  if (a.kind === 'dates' && b.kind === 'dates')
    return a.format === b.format || JSON.stringify(a.format) === JSON.stringify(b.format);
  return a.kind === 'real' && b.kind === 'real';
}

function mergeNumbers(length: number, parts: Part[], model: Numeric): Numeric {
  const merged = batchFloats(length).fill(Number.NaN);
  for (const { cells, slots } of parts) {
    const values = 'values' in cells ? cells.values : batchFloats(slots.length).fill(Number.NaN);
    if (slots.length === length) merged.set(values);
    else for (let i = 0; i < slots.length; i++) merged[slots[i]] = values[i];
  }
  return { ...model, length, values: merged };
}

function mergeChoices(length: number, parts: Part[]): Choice {
  const options = [''];
  const merged = batchInts(length);
  for (const { cells, slots } of parts) {
    const { options: own, indices } = cells as Choice;
    for (let i = 0; i < slots.length; i++) merged[slots[i]] = options.length + indices[i];
    for (const option of own) options.push(option);
  }
  return choiceOf(options, merged);
}

function mergeText(length: number, parts: Part[]): Text {
  const merged: Text = { kind: 'text', length, views: allocZeroed(length * 8) };
  for (const { cells, slots } of parts) {
    const source = wordsOf(asText(cells));
    const target = wordsOf(merged);
    for (let i = 0; i < slots.length; i++) {
      target[slots[i] * 2] = source[i * 2];
      target[slots[i] * 2 + 1] = source[i * 2 + 1];
    }
  }
  const hasDates = parts.some(({ cells }) => cells.kind === 'dates' || 'datedParts' in cells);
  return hasDates ? { ...merged, datedParts: parts } : merged;
}

/** Changes the cells that are dates, even where they were merged with others. */
export function mapDates(cells: Cells, change: (dates: Dates) => Cells): Cells {
  if (cells.kind === 'dates') return change(cells);
  if (cells.kind !== 'text' || !cells.datedParts) return cells;
  return merge(
    cells.length,
    cells.datedParts.map((part) => ({ ...part, cells: mapDates(part.cells, change) })),
  );
}

/** The parts share no slot. */
function mergeLists(length: number, parts: Part[]): Lists {
  const lengths = batchInts(length);
  for (const { cells, slots } of parts)
    for (let i = 0; i < slots.length; i++) lengths[slots[i]] = (cells as Lists).lengths[i];
  const starts = startsOf(lengths);
  const elementParts = parts.map(({ cells, slots }): Part => {
    const { elements } = cells as Lists;
    const places = batchInts(elements.length);
    for (let i = 0, at = 0; i < slots.length; i++) {
      for (let place = starts[slots[i]]; place < starts[slots[i] + 1]; place++) places[at++] = place;
    }
    return { cells: elements, slots: places };
  });
  return { ...(parts[0].cells as Lists), length, lengths, elements: merge(starts[length], elementParts) };
}

/** Where each list's elements start, and then where the last ones end. */
export function startsOf(lengths: Int32Array): Int32Array {
  const starts = batchInts(lengths.length + 1);
  for (let i = 0; i < lengths.length; i++) starts[i + 1] = starts[i] + lengths[i];
  return starts;
}

/**
 * A later part overwrites an earlier one, and a slot that no part fills is empty. Slots ascend within a part.
 * Only a part that fills all slots may share any with another.
 */
export function merge(length: number, given: Part[]): Cells {
  const parts = given.filter(({ slots }) => slots.length > 0);
  if (parts.at(-1)?.slots.length === length) return parts.at(-1)!.cells;
  const filled = parts.map(({ cells }) => cells).filter((cells) => !isBlank(cells));
  if (filled.every((cells) => cells.kind === 'choice')) return mergeChoices(length, parts);
  const [first] = filled;
  const joinsAlike = (cells: Cells) => cells.kind === 'lists' && cells.separator === (first as Lists).separator;
  if (first.length < length && filled.every(joinsAlike)) {
    return mergeLists(
      length,
      parts.filter(({ cells }) => !isBlank(cells)),
    );
  }
  if (filled.every((cells) => printAlike(cells, filled[0]))) return mergeNumbers(length, parts, filled[0] as Numeric);
  return mergeText(length, parts);
}

export function overwrite(cells: Cells, slots: Int32Array, others: Cells): Cells {
  return merge(cells.length, [
    { cells, slots: counting(cells.length) },
    { cells: others, slots },
  ]);
}

export function takeInts(values: Int32Array, slots: Int32Array): Int32Array {
  const taken = batchInts(slots.length);
  for (let i = 0; i < slots.length; i++) taken[i] = values[slots[i]];
  return taken;
}

export function takeFloats(values: Float64Array, slots: Int32Array): Float64Array {
  const taken = batchFloats(slots.length);
  for (let i = 0; i < slots.length; i++) taken[i] = values[slots[i]];
  return taken;
}

/** The cells of these slots, which may repeat. */
export function take(cells: Cells, slots: Int32Array): Cells {
  const { length } = slots;
  if ('values' in cells) return { ...cells, length, values: takeFloats(cells.values, slots) };
  if (cells.kind === 'choice') return choiceOf(cells.options, takeInts(cells.indices, slots));
  return { kind: 'text', length, views: gather(asText(cells).views, 8, copyIn(slots), length) };
}

/** Cells, or the same text for all. */
export type Piece = Cells | string;

/** The cells' text lies in one run, in their order. */
export function joinPieces(length: number, given: readonly Piece[]): Text {
  const pieces: Piece[] = [];
  for (const piece of given) {
    if (typeof piece === 'string' && typeof pieces.at(-1) === 'string') pieces[pieces.length - 1] += piece;
    else if (piece !== '') pieces.push(piece);
  }
  const table = new Uint32Array(pieces.length * 2);
  let size = 0;
  for (const [index, piece] of pieces.entries()) {
    const isConstant = typeof piece === 'string';
    const text = isConstant ? encode([piece]) : asText(piece);
    table.set([text.views, isConstant ? 0 : 8], index * 2);
    size += sizeOf(text) * (isConstant ? length : 1);
  }
  return written(length, size, (text, views) =>
    generateKernel().joinPieces(copyIn(table), pieces.length, length, text, views),
  );
}

export function concatenate(length: number, pieces: readonly Piece[]): Cells {
  if (pieces.every((piece) => typeof piece === 'string')) return constant(pieces.join(''), length);
  return pieces.length === 1 ? (pieces[0] as Cells) : joinPieces(length, pieces);
}

/** Empties the cells whose flag is 0. */
export function keepWhere(piece: Piece, flags: Uint8Array): Piece {
  if (piece === '' || !flags.includes(1)) return '';
  if (!flags.includes(0)) return piece;
  const { length } = flags;
  const source = asText(typeof piece === 'string' ? constant(piece, length) : piece);
  const kept: Text = { kind: 'text', length, views: allocZeroed(length * 8) };
  const [from, to] = [wordsOf(source), wordsOf(kept)];
  for (let i = 0; i < length; i++) {
    to[i * 2] = from[i * 2];
    to[i * 2 + 1] = from[i * 2 + 1] * flags[i];
  }
  return kept;
}

export interface Elements {
  elements: Cells;
  offsets: Int32Array;
}

/** An empty cell has no elements. */
export function split(cells: Cells, separator: string): Elements {
  const { length, views } = asText(cells);
  const [mark, starts] = [encode([separator]).views, alloc((length + 1) * 4)];
  const elements = newText(generateKernel().splitLists(views, length, mark, starts, 0));
  generateKernel().splitLists(views, length, mark, starts, elements.views);
  return { elements, offsets: int32sOf(copyOut(starts, (length + 1) * 4)) };
}

export function splitIntoLists(cells: Cells, separator: string): Lists {
  const { elements, offsets } = split(cells, separator);
  const lengths = offsets.slice(1);
  for (let slot = 0; slot < lengths.length; slot++) lengths[slot] -= offsets[slot];
  return { kind: 'lists', length: cells.length, lengths, elements, separator };
}
