// Reads cells as the values of a type that holds no others. Call these inside `withScratch`.
import type { InlayError } from '../../../base/errors.js';
import { cellsKernel } from '../../../kernel/generated/cells.js';
import { columnsKernel } from '../../../kernel/generated/columns.js';
import { alloc, allocZeroed, copyIn, copyOut, heap, heapView, type Pointer } from '../../../kernel/memory.js';
import { VIEW_BYTES } from '../../../schema/columns.js';
import type { LeafType, Type } from '../../../schema/types.js';
import { narrowFloats } from '../../../values/builders/numbers.js';
import { type Misfit, misfitReason, tryParseViews } from '../../../vector/parse-text.js';
import { binaryOfViews, bitsOfFlags } from '../../../vector/scratch.js';
import { layoutOf, type Vector, valuesOf, widthOf } from '../../../vector/vector.js';
import { currencyAdvice, dateAdvice, numberAdvice, typeHint } from './advice.js';
import { type CellFormat, type Formatted, formatKindOf, withoutCurrency } from './cell-format.js';
import { type Cells, cellError, firstOfKind, sampleOf, textOf, wordAt } from './cells.js';
import { parseOutOfRange } from './out-of-range.js';

export const sizeOfCells = ({ views, count }: Cells): number => columnsKernel().viewsSize(views, count);

/** The types whose cells are taken as they are: spaces count, and an empty one in quotes is not null. */
export const isTextOrBytes = (type: Type): boolean => type.kind === 'bytes' || layoutOf(type) === 'binary';

/** Cells whose views may have been pointed at a standard spelling. `written` then has the views of the file's own text. */
type Respelled = Cells & { written?: Pointer };

function keepingWritten(cells: Respelled): Respelled {
  if (cells.written !== undefined) return cells;
  const size = cells.count * VIEW_BYTES;
  const written = alloc(size);
  heap.copyWithin(written, cells.views, cells.views + size);
  return { ...cells, written };
}

/** What a cell has to be, where that differs from what a JavaScript value has to be. */
const CELL_NOUNS: Partial<Record<Type['kind'], string>> = {
  bytes: 'base64',
  bson: 'base64',
  timestamp: 'ISO 8601 text',
  int96: 'ISO 8601 text',
};

function formatAdvice(type: LeafType, cells: Cells, text: string): string | undefined {
  const of = formatKindOf(type);
  // 1.005 with too many places for a decimal is still not a thousand and five.
  const mayHaveMarks = of === 'number' && !cells.tokens && !(type.kind === 'decimal' && /^-?\d+\.\d+$/.test(text));
  return of === 'date' ? dateAdvice(text) : mayHaveMarks ? numberAdvice(text) : undefined;
}

function misfitError(
  type: Formatted<LeafType>,
  cells: Respelled,
  slot: number,
  problem: Misfit = 'malformed',
): InlayError {
  const text = sampleOf({ ...cells, views: cells.written ?? cells.views }, slot);
  const currency = type.cellFormat?.currency;
  const unsigned = withoutCurrency(text, currency);
  const mayBeAmount = formatKindOf(type) === 'number' && !cells.tokens;
  // A cell whose marks were respelled has the right format already.
  const keepsMarks = sampleOf(cells, slot).includes(unsigned);
  const advice = (mayBeAmount && currencyAdvice(text, currency)) || (keepsMarks && formatAdvice(type, cells, unsigned));
  return cellError(
    cells,
    slot,
    misfitReason(type, text, problem, CELL_NOUNS[type.kind]) + (advice ? `; ${advice}` : ''),
  );
}

/** A date that does not fit the format may still be ISO 8601. A number has no such second try: its point would be misread. */
function reformat(type: LeafType, cells: Cells, { of, program }: CellFormat): void {
  const target = alloc(sizeOfCells(cells) + cells.count * 16);
  const source = copyIn(program);
  const failed = cellsKernel().reformatCells(cells.views, cells.kinds, cells.count, source, target);
  if (failed >= 0 && of === 'number') throw misfitError(type, cells, failed);
}

function parseFloats(type: LeafType & { kind: 'float' }, cells: Cells): Partial<Vector> {
  const { views, kinds, count } = cells;
  const values = alloc(count * 8);
  const doubts = alloc(count * 4 + 4);
  const failed = cellsKernel().parseDoubles(views, kinds, count, type.bits < 64, values, doubts);
  if (failed >= 0) throw misfitError(type, cells, failed);
  const outOfRange = (slot: number): InlayError => misfitError(type, cells, slot, 'out-of-range');
  for (let i = 1; i <= wordAt(doubts, 0); i++) {
    const slot = wordAt(doubts, i);
    const value = Number(textOf(cells, slot));
    if (!Number.isFinite(value)) throw outOfRange(slot);
    heapView.setFloat64(values + slot * 8, value, true);
  }
  const doubles = new Float64Array(copyOut(values, count * 8).buffer);
  return { values: type.bits === 64 ? doubles : narrowFloats(doubles, type.bits, outOfRange) };
}

function parseBytes(type: LeafType, cells: Cells): Partial<Vector> {
  const { views, kinds, count } = cells;
  const width = widthOf(type);
  const target = alloc(sizeOfCells(cells) + count * width);
  const decoded = alloc(count * VIEW_BYTES);
  const failed = cellsKernel().decodeBase64(views, kinds, count, width, target, decoded);
  if (failed >= 0) throw misfitError(type, cells, failed);
  return width > 0 ? { values: copyOut(target, count * width) } : binaryOfViews(decoded, count);
}

/** Rare spellings, such as 7.0 for an integer, are looked for only after a failure. The cells are then read again. */
function parseForm(type: LeafType, given: Cells, values: Pointer): void {
  const { views, kinds, count } = given;
  if (!tryParseViews(type, views, kinds, count, values)) return;
  const cells = keepingWritten(given);
  if (type.kind === 'int') cellsKernel().dropZeroFractions(views, count);
  const failure = tryParseViews(type, views, parseOutOfRange(type, cells, values), count, values);
  if (failure) throw misfitError(type, cells, failure.slot, failure.problem);
}

function refuseLoneSurrogates(cells: Cells): void {
  for (let slot = 0; slot < cells.count; slot++) {
    if (cellsKernel().isText(wordAt(cells.views, slot * 2), wordAt(cells.views, slot * 2 + 1))) continue;
    const advice = `the type json keeps its escape, as in ${typeHint(cells.name!, 'json')}`;
    throw cellError(cells, slot, `a string has half of a surrogate pair, which UTF-8 cannot hold; ${advice}`);
  }
}

export function buildScalars(type: Formatted<LeafType>, given: Cells): Partial<Vector> {
  const { views, kinds, count } = given;
  const cells = type.cellFormat ? keepingWritten(given) : given;
  if (type.cellFormat) reformat(type, cells, type.cellFormat);
  switch (type.kind) {
    case 'string':
    case 'enum':
    case 'json':
      if (cells.buffer.hasLoneSurrogates) refuseLoneSurrogates(cells);
      return binaryOfViews(views, count);
    case 'bytes':
    case 'bson':
      return parseBytes(type, cells);
    case 'float':
      return parseFloats(type, cells);
    case 'null': {
      const slot = firstOfKind(cells, ~1);
      if (slot >= 0) throw misfitError(type, cells, slot);
      return {};
    }
    case 'bool': {
      const flags = alloc(count);
      const failed = cellsKernel().parseBooleans(views, kinds, count, flags);
      if (failed >= 0) throw misfitError(type, cells, failed);
      return { values: bitsOfFlags(flags, count).bits };
    }
    default: {
      const size = count * widthOf(type);
      const values = allocZeroed(size);
      parseForm(type, cells, values);
      return { values: valuesOf(type, copyOut(values, size)) };
    }
  }
}
