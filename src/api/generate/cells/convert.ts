// Cells in another form than the one that they were made in.

import { columnsKernel } from '../../../kernel/generated/columns.js';
import { generateKernel } from '../../../kernel/generated/generate.js';
import { addressOf, alloc, copyIn, copyOut, heapView, type Pointer } from '../../../kernel/memory.js';
import { Strings } from '../../../values/builders/strings.js';
import { readStrings } from '../../../values/readers/text.js';
import { binaryOfViews, gather } from '../../../vector/scratch.js';
import { makeVector } from '../../../vector/vector.js';
import { type Num, parseNumber, powerOfTen, printDecimal, printNumber } from '../decimal.js';
import { batchBytes, filledBy } from './arena.js';
import { asIndices, divided, rangeOf } from './arithmetic.js';
import {
  type Cells,
  type Choice,
  choiceOf,
  type Dates,
  type Fixed,
  fromStrings,
  type Lists,
  memoized,
  newText,
  pick,
  type Text,
} from './cells.js';
import { takeBytes, takeFloats } from './slots.js';

function utf8Of(strings: readonly string[]): { text: Pointer; size: number; offsets: Pointer } {
  const collected = new Strings();
  for (const string of strings) collected.add(string);
  return collected.encode();
}

function textAt(text: Pointer, offsets: Pointer, length: number): Text {
  const cells = newText(length);
  columnsKernel().viewsOfOffsets(text, offsets, length, cells.views);
  return cells;
}

export function encode(strings: readonly string[]): Text {
  const { text, offsets } = utf8Of(strings);
  return textAt(text, offsets, strings.length);
}

const storedOptions = memoized((options: readonly string[]) => {
  const { text, size, offsets } = utf8Of(options);
  return { text: copyOut(text, size), offsets: copyOut(offsets, (options.length + 1) * 4) };
});

/** A list of options that is shorter than its cells mostly lasts for the whole run, so it is encoded only once. */
export function encodeOptions({ options, length }: Choice): Text {
  if (options.length === length) return encode(options);
  const { text, offsets } = storedOptions(options);
  return textAt(copyIn(text), copyIn(offsets), options.length);
}

export const sizeOf = ({ views, length }: Text): number => columnsKernel().viewsSize(views, length);

/** Lets a kernel write at most `size` bytes, and a view for each cell. */
export function kernelText(length: number, size: number, write: (text: Pointer, views: Pointer) => void): Text {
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
  return kernelText(length, length * width, (text, views) =>
    generateKernel().printDates(addressOf(values), length, table, tokens.length, text, views),
  );
}

function joinLists({ length, lengths, elements, separator }: Lists): Text {
  const [items, between] = [asText(elements), encode([separator])];
  return kernelText(length, sizeOf(items) + sizeOf(between) * items.length, (text, views) =>
    generateKernel().joinLists(items.views, addressOf(lengths), length, between.views, text, views),
  );
}

export const asText: (cells: Cells) => Text = memoized((cells: Cells): Text => {
  const { length } = cells;
  switch (cells.kind) {
    case 'text':
      return cells;
    case 'choice':
      return { kind: 'text', length, views: gather(encodeOptions(cells).views, 8, addressOf(cells.indices), length) };
    case 'real':
      return encode(stringsOf(cells));
    case 'lists':
      return joinLists(cells);
    case 'dates':
      return printDates(cells);
    case 'uuids':
      return kernelText(length, length * 36, (text, views) =>
        generateKernel().printUuids(addressOf(cells.bytes), length, text, views),
      );
    case 'fixed':
      return kernelText(length, length * (18 + cells.pad + cells.places), (text, views) =>
        generateKernel().printNumbers(addressOf(cells.values), length, cells.places, cells.pad, text, views),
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
  const [low, high] = rangeOf(values);
  if (!(low <= high && high - low < length / 8)) return undefined;
  const options = Array.from({ length: high - low + 1 }, (_, step) => printDecimal({ units: low + step, places }, pad));
  return choiceOf(options, asIndices(values, low, options.push('') - 1));
}

export const asChoice: (cells: Cells) => Choice = memoized((cells: Cells) => {
  const { length } = cells;
  if (cells.kind === 'choice') return cells;
  if (cells.kind === 'real') return fromStrings(printAll(cells.values));
  const few = cells.kind === 'fixed' && asFewNumbers(cells);
  return (
    few ||
    fromStrings(readStrings(makeVector(length, binaryOfViews(asText(cells).views, length)), 0, length) as string[])
  );
});

export const stringsOf: (cells: Cells) => readonly string[] = memoized((cells: Cells) => {
  const { options, indices } = asChoice(cells);
  return pick(options, indices);
});

export function mapText(cells: Cells, change: (text: string) => string): Choice {
  const choice = asChoice(cells);
  return { ...choice, options: choice.options.map((option) => change(option)) };
}

/** A 1 for each cell whose text passes. */
export function flagsWhere(cells: Cells, test: (text: string) => boolean): Uint8Array {
  const { options, indices } = asChoice(cells);
  const passes = batchBytes(options.length);
  for (let option = 0; option < passes.length; option++) passes[option] = +test(options[option]);
  return takeBytes(passes, indices);
}

const filledOptions = memoized((options: readonly string[]) => Uint8Array.from(options, (option) => +(option !== '')));

/** A 1 for each cell that is not empty. */
export const filledOf = memoized((cells: Cells): Uint8Array => {
  if (cells.kind === 'choice' && cells.options.includes(''))
    return takeBytes(filledOptions(cells.options), cells.indices);
  if (cells.kind === 'choice' || cells.kind === 'uuids') return batchBytes(cells.length).fill(1);
  const { length } = cells;
  if ('values' in cells) return filledBy(Uint8Array, length, generateKernel().markNumbers, cells.values, length);
  return filledBy(Uint8Array, length, generateKernel().markText, asText(cells).views, length);
});

/** NaN for a word or an empty cell. */
export const numbersOf = memoized((cells: Cells): ArrayLike<Num> => {
  if (cells.kind === 'real' || (cells.kind === 'fixed' && cells.places === 0)) return cells.values;
  if (cells.kind === 'fixed' && cells.places <= 22) return divided(cells.values, powerOfTen(cells.places));
  const { options, indices } = asChoice(cells);
  const parsed = options.map(parseNumber);
  if (parsed.some((value) => typeof value === 'bigint')) return Array.from(indices, (option) => parsed[option]);
  return takeFloats(new Float64Array(parsed as number[]), indices);
});

/** Numbers that are equal where the cells' text is, and 0 for an empty cell. Other text shares one about once in 2^52. */
export const hashesOf: (cells: Cells) => Float64Array = memoized((cells: Cells): Float64Array => {
  const { views, length } = cells.kind === 'choice' ? encodeOptions(cells) : asText(cells);
  const hashes = filledBy(Float64Array, length, generateKernel().hashCells, views, length);
  return cells.kind === 'choice' ? takeFloats(hashes, cells.indices) : hashes;
});
