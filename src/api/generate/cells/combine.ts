// Makes cells from other cells.

import { generateKernel } from '../../../kernel/generated/generate.js';
import { addressOf, alloc, allocZeroed, copyIn, copyOut } from '../../../kernel/memory.js';
import { gather } from '../../../vector/scratch.js';
import { int32sOf } from '../../../vector/vector.js';
import { batchInts, filledBy, onArrays } from './arena.js';
import { spread } from './arithmetic.js';
import {
  ascending,
  type Cells,
  type Choice,
  choiceOf,
  constant,
  type Dates,
  type Fixed,
  type Lists,
  listsOf,
  newText,
  type Part,
  type Real,
  type Text,
} from './cells.js';
import { asText, encode, kernelText, sizeOf } from './convert.js';
import { placeFloats, placeInts, takeFloats, takeInts } from './slots.js';

type Numeric = Fixed | Real | Dates;

const isBlank = (cells: Cells): boolean => cells.kind === 'choice' && cells.options.every((option) => option === '');

function printAlike(a: Cells, b: Cells): boolean {
  if (a.kind === 'fixed' && b.kind === 'fixed') return a.places === b.places && a.pad === b.pad;
  if (a.kind === 'dates' && b.kind === 'dates')
    return a.format === b.format || JSON.stringify(a.format) === JSON.stringify(b.format);
  return a.kind === 'real' && b.kind === 'real';
}

function mergeNumbers(length: number, parts: Part[], model: Numeric): Numeric {
  const merged = spread(Number.NaN, length);
  for (const { cells, slots } of parts)
    placeFloats(merged, slots, 'values' in cells ? cells.values : spread(Number.NaN, slots.length));
  return { ...model, length, values: merged };
}

type Options = readonly string[];

/** By the longest of the lists. */
const latestJoins = new WeakMap<Options, { lists: Options[]; joined: Options }>();

const isSameList = (a: Options, b: Options): boolean =>
  a === b || (a.length === b.length && a.every((option, index) => option === b[index]));

/** An empty option and then all of these. Batches mostly get the same array, and so what is remembered of it. */
function joinOptions(lists: Options[]): Options {
  const longest = lists.reduce((a, b) => (b.length > a.length ? b : a), []);
  const latest = latestJoins.get(longest);
  if (latest?.lists.length === lists.length && lists.every((list, index) => isSameList(list, latest.lists[index])))
    return latest.joined;
  const joined = ['', ...lists.flat()];
  latestJoins.set(longest, { lists, joined });
  return joined;
}

function mergeChoices(length: number, parts: Part[]): Choice {
  const merged = batchInts(length);
  let first = 1;
  const lists = parts.map(({ cells, slots }) => {
    const { options, indices } = cells as Choice;
    placeInts(merged, slots, indices, first);
    first += options.length;
    return options;
  });
  return choiceOf(joinOptions(lists), merged);
}

function mergeText(length: number, parts: Part[]): Text {
  const merged: Text = { kind: 'text', length, views: allocZeroed(length * 8) };
  for (const { cells, slots } of parts)
    onArrays(generateKernel().scatter, asText(cells).views, slots, slots.length, merged.views);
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
  for (const { cells, slots } of parts) placeInts(lengths, slots, (cells as Lists).lengths);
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
  return filledBy(Int32Array, lengths.length + 1, generateKernel().findStarts, lengths, lengths.length);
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
    { cells, slots: ascending(cells.length) },
    { cells: others, slots },
  ]);
}

/** The cells of these slots, which may repeat. */
export function take(cells: Cells, slots: Int32Array): Cells {
  const { length } = slots;
  if ('values' in cells) return { ...cells, length, values: takeFloats(cells.values, slots) };
  if (cells.kind === 'choice') return choiceOf(cells.options, takeInts(cells.indices, slots));
  return { kind: 'text', length, views: gather(asText(cells).views, 8, addressOf(slots), length) };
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
  return kernelText(length, size, (text, views) =>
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
  const kept = newText(length);
  onArrays(generateKernel().keepCells, source.views, flags, length, kept.views);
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

function lengthsOf(offsets: Int32Array): Int32Array {
  const lengths = offsets.slice(1);
  for (let slot = 0; slot < lengths.length; slot++) lengths[slot] -= offsets[slot];
  return lengths;
}

export function splitIntoLists(cells: Cells, separator: string): Lists {
  const { elements, offsets } = split(cells, separator);
  return listsOf(lengthsOf(offsets), elements, separator);
}
