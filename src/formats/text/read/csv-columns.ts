// Surveys and builds the columns of a block of CSV. Call these inside `withScratch`.

import { show } from '../../../base/show.js';
import { cellsKernel } from '../../../kernel/generated/cells.js';
import { columnsKernel } from '../../../kernel/generated/columns.js';
import { copyIn, heap, type Pointer } from '../../../kernel/memory.js';
import type { Field, StructType } from '../../../schema/types.js';
import { nullVector, type Vector } from '../../../vector/vector.js';
import type { VectorBuilder } from './build.js';
import { isTextOrBytes } from './build-scalar.js';
import type { CellFormat } from './cell-format.js';
import { type Cells, cellError, firstOfKind, Kind, sampleOf } from './cells.js';
import { unguardViews } from './csv/formula-guard.js';
import type { CsvSettings } from './csv/settings.js';
import { type Rows, splitRows } from './csv/split.js';
import { checkStrayQuotes } from './csv/stray-quotes.js';
import type { Tally } from './notes.js';
import { type ColumnProfile, emptyProfile, Seen } from './profile.js';
import { sampleAt, surveyScalars } from './survey.js';
import type { TextBuffer } from './text-buffer.js';

export interface CsvCells {
  rows: Rows;
  /** With the options `trim` and `null` applied. */
  column(index: number): Cells;
}

/** Splits up to `most` rows. */
export function splitCsv(buffer: TextBuffer, settings: CsvSettings, most: number): CsvCells {
  const { trim, nulls } = settings;
  const rows = splitRows(buffer, settings, most);
  const texts = nulls.map((text) => {
    const quoted = /^"(.*)"$/s.exec(text)?.[1];
    const bytes = new TextEncoder().encode(quoted ?? text);
    return [quoted === undefined ? Kind.bare : Kind.quoted, copyIn(bytes), bytes.length];
  });
  const read = (index: number): Cells => {
    const cells = rows.column(index);
    if (trim) cellsKernel().trimCells(cells.views, cells.kinds, cells.count, Kind.bare);
    for (const [kind, text, size] of texts)
      cellsKernel().nullifyCells(cells.views, cells.kinds, cells.count, kind, text, size);
    return cells;
  };
  const columns: Cells[] = [];
  return { rows, column: (index) => (columns[index] ??= read(index)) };
}

export interface CsvSurvey {
  /** Rows of bare delimiters at the end of the block, which the profile leaves out, and the bytes before them. */
  emptyRows: number;
  filledSize: number;
  /** The line of the last other row, if it looks like a row of totals. */
  totalsLine?: number;
  /** The most fields in a row that had too many. */
  widest: number;
  warning?: string;
}

const TOTALS_LABEL = /^\s*((grand |sub)?totals?|sum):?\s*$/i;

export function surveyCsv(
  buffer: TextBuffer,
  settings: CsvSettings,
  { rows, column }: CsvCells,
  lines: number,
  cellFormats: CellFormat[],
): CsvSurvey & { profile: ColumnProfile } {
  const warning = lines > rows.count ? checkStrayQuotes(buffer, settings, rows, true) : undefined;
  const kinds = settings.names.map((_, index) => rows.column(index).kinds);
  let count = rows.count;
  while (count > 0 && kinds.length > 1 && kinds.every((column) => heap[column + count - 1] === Kind.null)) count--;
  const fields = new Map<string, ColumnProfile>();
  for (const [index, name] of settings.names.entries()) {
    const cells = count === rows.count ? column(index) : { ...column(index), count };
    const profile = { ...emptyProfile(), statsByFormat: surveyScalars(cells, cellFormats), kinds: 1 << Kind.bare };
    profile.count = columnsKernel().countFlags(cells.kinds, count, 1);
    const padded = profile.statsByFormat[0].misfit ? cellsKernel().firstPadded(cells.views, cells.kinds, count) : -1;
    if (padded >= 0) profile.padded = sampleAt(cells, padded);
    // The survey of a column of text stops early.
    if (firstOfKind(cells, ~(1 << Kind.quoted)) >= 0) profile.statsByFormat[0].seen |= Seen.unquoted;
    else if (cellsKernel().hasEmpty(cells.views, count)) profile.statsByFormat[0].seen |= Seen.empty;
    fields.set(name, profile);
  }
  const hasTotals = count > 0 && TOTALS_LABEL.test(sampleOf(rows.column(0), count - 1));
  return {
    profile: { ...emptyProfile(), count, fields },
    widest: rows.widest,
    warning,
    emptyRows: rows.count - count,
    filledSize: rows.startOf(count) - buffer.start,
    totalsLine: hasTotals ? sampleAt(rows.column(0), count - 1).line : undefined,
  };
}

export interface BuiltColumns {
  count: number;
  children: Vector[];
  /** Where the rows end. */
  end: Pointer;
  tally?: Partial<Tally>;
}

/** Builds the `wanted` fields. */
export function buildCsv(
  settings: CsvSettings,
  { rows, column }: CsvCells,
  type: StructType,
  wanted: number[],
  builder: VectorBuilder,
): BuiltColumns {
  const { names } = settings;
  const tally = { comments: rows.comments, raggedRows: rows.raggedRows, unguardedCells: 0 };
  const known = new Set(type.fields.map((field) => field.name));
  for (let index = settings.named; index < names.length; index++) {
    const cells = known.has(names[index]) ? undefined : column(index);
    const slot = cells ? firstOfKind(cells, (1 << Kind.bare) | (1 << Kind.quoted)) : -1;
    if (slot >= 0) throw cellError(cells!, slot, `the schema has no column for ${show(sampleOf(cells!, slot))}`);
  }
  const indices = new Map(names.map((name, index) => [name, index]));
  const build = ({ name, type }: Field, place: number): Vector => {
    // Two fields of a schema may have one name.
    const index = names[place] === name ? place : indices.get(name);
    if (index === undefined) return nullVector(type, rows.count);
    const cells = column(index);
    if (!settings.raw && isTextOrBytes(type)) tally.unguardedCells += unguardViews(cells.views, cells.count);
    return builder.build(type, cells);
  };
  return {
    count: rows.count,
    children: wanted.map((place) => build(type.fields[place], place)),
    end: rows.startOf(rows.count),
    tally,
  };
}
