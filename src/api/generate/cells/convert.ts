// Cells in another form than the one that they were made in.

import { columnsKernel } from '../../../kernel/generated/columns.js';
import { generateKernel } from '../../../kernel/generated/generate.js';
import { alloc, copyIn, heap, heapView, type Pointer } from '../../../kernel/memory.js';
import { Strings } from '../../../values/builders/strings.js';
import { readStrings } from '../../../values/readers/text.js';
import { binaryOfViews, gather } from '../../../vector/scratch.js';
import { makeVector } from '../../../vector/vector.js';
import { type Num, parseNumber, powerOfTen, printDecimal, printNumber } from '../decimal.js';
import { batchBytes, batchFloats, batchInts, filledByKernel } from './arena.js';
import {
  type Cells,
  type Choice,
  choiceOf,
  type Dates,
  type Fixed,
  type Lists,
  listed,
  newText,
  pick,
  type Text,
  wordsOf,
} from './cells.js';

function once<Result>(convert: (cells: Cells) => Result): (cells: Cells) => Result {
  const known = new WeakMap<Cells, Result>();
  return (cells) => known.get(cells) ?? known.set(cells, convert(cells)).get(cells)!;
}

export function encode(strings: readonly string[]): Text {
  const collected = new Strings();
  for (const string of strings) collected.add(string);
  const { text, offsets } = collected.encode();
  const cells = newText(strings.length);
  columnsKernel().viewsOfOffsets(text, offsets, cells.length, cells.views);
  return cells;
}

export const sizeOf = ({ views, length }: Text): number => columnsKernel().viewsSize(views, length);

/** Lets a kernel write at most `size` bytes, and a view for each cell. */
export function written(length: number, size: number, write: (text: Pointer, views: Pointer) => void): Text {
  const cells = newText(length);
  write(alloc(size), cells.views);
  return cells;
}

function printDates({ length, values, format: { tokens, width } }: Dates): Text {
  const table = alloc(tokens.length * 12);
  for (const [index, { field, digits, names }] of tokens.entries()) {
    const words = [field, digits, names ? encode(names).views : 0];
    for (const [at, word] of words.entries()) heapView.setUint32(table + index * 12 + at * 4, word, true);
  }
  return written(length, length * width, (text, views) =>
    generateKernel().printDates(copyIn(values), length, table, tokens.length, text, views),
  );
}

function joinLists({ length, lengths, elements, separator }: Lists): Text {
  const [items, between] = [asText(elements), encode([separator])];
  return written(length, sizeOf(items) + sizeOf(between) * items.length, (text, views) =>
    generateKernel().joinLists(items.views, copyIn(lengths), length, between.views, text, views),
  );
}

export const asText: (cells: Cells) => Text = once((cells): Text => {
  const { length } = cells;
  switch (cells.kind) {
    case 'text':
      return cells;
    case 'choice':
      return { kind: 'text', length, views: gather(encode(cells.options).views, 8, copyIn(cells.indices), length) };
    case 'real':
      return encode(stringsOf(cells));
    case 'lists':
      return joinLists(cells);
    case 'dates':
      return printDates(cells);
    case 'uuids':
      return written(length, length * 36, (text, views) =>
        generateKernel().printUuids(copyIn(cells.bytes), length, text, views),
      );
    case 'fixed':
      return written(length, length * (18 + cells.pad + cells.places), (text, views) =>
        generateKernel().printNumbers(copyIn(cells.values), length, cells.places, cells.pad, text, views),
      );
  }
});

function printAll(values: Float64Array): string[] {
  const strings = new Array<string>(values.length);
  for (let i = 0; i < values.length; i++) strings[i] = printNumber(values[i]);
  return strings;
}

/** Numbers that lie close together are picks from a few options, each of which is printed once. */
function asFewNumbers({ length, values, places, pad }: Fixed): Choice | undefined {
  let low = Infinity;
  let high = -Infinity;
  for (let i = 0; i < length; i++) {
    if (values[i] < low) low = values[i];
    if (values[i] > high) high = values[i];
  }
  if (!(low <= high && high - low < length / 8)) return undefined;
  const options = Array.from({ length: high - low + 1 }, (_, step) => printDecimal({ units: low + step, places }, pad));
  const empty = options.push('') - 1;
  const indices = batchInts(length);
  for (let i = 0; i < length; i++) indices[i] = Number.isNaN(values[i]) ? empty : values[i] - low;
  return choiceOf(options, indices);
}

export const asChoice: (cells: Cells) => Choice = once((cells) => {
  const { length } = cells;
  if (cells.kind === 'choice') return cells;
  if (cells.kind === 'real') return listed(printAll(cells.values));
  const few = cells.kind === 'fixed' && asFewNumbers(cells);
  return (
    few || listed(readStrings(makeVector(length, binaryOfViews(asText(cells).views, length)), 0, length) as string[])
  );
});

export const stringsOf: (cells: Cells) => readonly string[] = once((cells) => {
  const { options, indices } = asChoice(cells);
  return pick(options, indices);
});

export function mapText(cells: Cells, change: (text: string) => string): Choice {
  const choice = asChoice(cells);
  return { ...choice, options: choice.options.map((option) => change(option)) };
}

/** A 1 for each cell whose text passes. */
export function flagsWhere(cells: Cells, test: (text: string) => boolean): Uint8Array {
  const { options, indices, length } = asChoice(cells);
  const passes = batchBytes(options.length);
  for (let option = 0; option < passes.length; option++) passes[option] = +test(options[option]);
  return filledByKernel(batchBytes(length), (target) =>
    columnsKernel().gather(copyIn(passes), 1, copyIn(indices), length, target),
  );
}

function filledText(cells: Text): Uint8Array {
  const words = wordsOf(cells);
  const flags = batchBytes(cells.length);
  for (let i = 0; i < flags.length; i++) flags[i] = +(words[i * 2 + 1] > 0);
  return flags;
}

function filledNumbers(values: Float64Array): Uint8Array {
  return filledByKernel(batchBytes(values.length), (target) =>
    generateKernel().markNumbers(copyIn(values), values.length, target),
  );
}

/** A 1 for each cell that is not empty. */
export const filledOf = once((cells): Uint8Array => {
  if (cells.kind === 'choice' && cells.options.includes('')) return flagsWhere(cells, (text) => text !== '');
  if (cells.kind === 'choice' || cells.kind === 'uuids') return batchBytes(cells.length).fill(1);
  return 'values' in cells ? filledNumbers(cells.values) : filledText(asText(cells));
});

/** NaN for a word or an empty cell. */
export const numbersOf = once((cells): ArrayLike<Num> => {
  if (cells.kind === 'real' || (cells.kind === 'fixed' && cells.places === 0)) return cells.values;
  const numbers = batchFloats(cells.length);
  if (cells.kind === 'fixed' && cells.places <= 22) {
    const scale = powerOfTen(cells.places);
    const { values } = cells;
    for (let i = 0; i < numbers.length; i++) numbers[i] = values[i] / scale;
    return numbers;
  }
  const { options, indices } = asChoice(cells);
  const parsed = options.map(parseNumber);
  if (parsed.some((value) => typeof value === 'bigint')) return Array.from(indices, (option) => parsed[option]);
  for (let i = 0; i < numbers.length; i++) numbers[i] = parsed[indices[i]] as number;
  return numbers;
});

/** Numbers that are equal where the cells' text is, and 0 for an empty cell. Other text shares one about once in 2^52. */
export const hashesOf: (cells: Cells) => Float64Array = once((cells): Float64Array => {
  const hashes = batchFloats(cells.length);
  const { views, length } = cells.kind === 'choice' ? encode(cells.options) : asText(cells);
  const target = alloc(length * 8);
  generateKernel().hashCells(views, length, target);
  const found = new Float64Array(heap.buffer, target, length);
  if (cells.kind !== 'choice') hashes.set(found);
  else for (let i = 0; i < hashes.length; i++) hashes[i] = found[cells.indices[i]];
  return hashes;
});
