// Decodes the selected rows of one column chunk. It is a pure function of the chunk's bytes.

import { corrupt, located } from '../../base/errors.js';
import { threshold } from '../../base/test-mode.js';
import { keepSpecimen } from '../../base/v8-tuning.js';
import { columnsKernel } from '../../kernel/generated/columns.js';
import { heap, type Pointer, withScratch } from '../../kernel/memory.js';
import { Encoding, PageType, usesDictionary } from '../../metadata/constants.js';
import { physicalWidth } from '../../schema/columns.js';
import { gather, VectorOverflow } from '../../vector/scratch.js';
import { layoutOf, widthOf } from '../../vector/vector.js';
import { decodeIndices } from '../encoding/decode/hybrid.js';
import { decoderOf } from '../encoding/decode/index.js';
import type { ChunkProgress, ChunkTask, Cursor, DecodedLeaf, PageRun } from './chunk-task.js';
import { convertedWidth, convertValues } from './convert.js';
import { ColumnOutput } from './output.js';
import { contentsOf, type DataPage, openDataPage, type PageSettings, wholePage } from './page.js';
import {
  copierOf,
  headerChecksumRule,
  type LocatedPage,
  MAX_OVERRUN,
  MissingBytes,
  type PageBytes,
  plainPages,
} from './page-bytes.js';
import { type Picked, pickRange } from './picked-range.js';
import { pickIndices, pickRows, pickValues } from './picked-rows.js';
import { selectsAny } from './selection.js';

/** Values of a fixed width stay indices only where there are this many for each entry of their dictionary. */
const USES_OF_AN_ENTRY = threshold(4);

/** Thrown to start again, when the values turn out not to suit a dictionary. */
const NEEDS_FLAT_VALUES = Symbol();

/**
 * Decodes chunks of one leaf, one after another, into the same vectors.
 * It throws `MissingBytes` where a task lacks bytes that it needs, and `VectorOverflow` where one vector cannot hold the rows.
 */
export function decodeChunks(tasks: readonly ChunkTask[]): DecodedLeaf {
  const [first] = tasks;
  keepSpecimen(ChunkDecoder, () => emptyDecoder(first));
  const layout = layoutOf(first.leaf.type);
  const isFlatChunk = tasks.length === 1 && first.leaf.maxRep === 0;
  const takesIndices = layout === 'binary' || (layout === 'fixed' && isFlatChunk && first.inKernel?.keepsDictionaries);
  if (takesIndices && tasks.every((task) => task.mayKeepDictionary)) {
    try {
      return decodeAll(tasks, true);
    } catch (error) {
      if (error !== NEEDS_FLAT_VALUES) throw error;
    }
  }
  return decodeAll(tasks, false);
}

function decodeAll(tasks: readonly ChunkTask[], asIndices: boolean): DecodedLeaf {
  const expected = { rows: 0, entries: 0, text: 0 };
  for (const task of tasks) {
    expected.rows += task.expected.rows;
    expected.entries += task.expected.entries;
    expected.text += task.expected.text;
  }
  const [{ leaf, firstStep, inKernel }] = tasks;
  const output = new ColumnOutput(leaf, firstStep, expected, asIndices, inKernel);
  let progress!: ChunkProgress;
  for (const task of tasks) progress = withScratch(() => new ChunkDecoder(task, output, asIndices).decode());
  return { parts: output.finish(), cursor: progress.cursor, dictionaryEnd: progress.dictionaryEnd };
}

function emptyDecoder(like: ChunkTask): ChunkDecoder {
  const task = {
    ...like,
    selection: { from: 0, to: 0, count: 0 },
    copy: copierOf([]),
    pageSource: undefined,
    inKernel: undefined,
  };
  // Real estimates are fractions, and V8 gives a field that holds one another hidden class.
  return new ChunkDecoder(task, new ColumnOutput(task.leaf, 0, { rows: 0.5, entries: 0.5, text: 0.5 }, false), false);
}

class ChunkDecoder {
  private readonly pages: PageBytes;
  private readonly settings: PageSettings;
  private dictionary: { values: Pointer; count: number } | undefined;
  private first: LocatedPage | undefined;
  private at: Cursor;

  constructor(
    private readonly task: ChunkTask,
    private readonly output: ColumnOutput,
    private readonly asIndices: boolean,
  ) {
    const { leaf, copy, decompress, pageSource = plainPages, checksums, limits } = task;
    const headerChecksums = headerChecksumRule(checksums, task.hasHeaderChecksums);
    this.pages = pageSource(copy, Math.min(task.range[1] + MAX_OVERRUN, task.fileEnd), headerChecksums);
    this.settings = { leaf, decompress, checksums, limits };
    this.at = task.runs[0].start;
  }

  private decodeRuns(): void {
    try {
      for (const run of this.task.runs) this.decodeRun(run);
    } catch (error) {
      if (error instanceof MissingBytes) error.place = this.task.place;
      const isOutcome = error === NEEDS_FLAT_VALUES || error instanceof MissingBytes || error instanceof VectorOverflow;
      const { place, leaf } = this.task;
      throw isOutcome ? error : located(error, { ...place, column: leaf.name, page: this.at.page }, 'corrupt-data');
    }
  }

  decode(): ChunkProgress {
    this.decodeRuns();
    if (this.asIndices) this.output.endChunk(this.dictionary?.values ?? 0, this.dictionary?.count ?? 0);
    return {
      cursor: this.at,
      dictionaryEnd: this.first?.header.type === PageType.dictionary ? this.first.end : undefined,
    };
  }

  /** Leaves `at` on the page in which the first row after the selection starts. */
  private decodeRun({ start, end, endRow }: PageRun): void {
    const { leaf, selection, limits } = this.task;
    const isFlat = leaf.maxRep === 0;
    for (this.at = start; ; ) {
      const { offset, page, row, entries } = this.at;
      if (isFlat && row >= Math.min(selection.to, endRow)) return;
      // Only the count of entries shows whether the last row is whole.
      if (row === endRow && (entries === undefined ? offset >= end : entries >= this.task.entries)) return;
      if (offset >= end && (end < this.task.range[1] || offset >= end + this.overrun())) {
        const [found, claimed] = row < endRow ? [`${row} rows`, endRow] : [`${entries} values`, this.task.entries];
        throw corrupt(`the column ends after ${found}, where there should be ${claimed}`);
      }
      const found = offset === this.task.range[0] ? this.firstPage(page) : this.pages.pageAt(offset, page);
      const { type } = found.header;
      if (found.end > this.task.range[1] && found.end > this.task.range[1] + this.overrun()) {
        throw corrupt('a page runs past the end of its column');
      }
      if (type !== PageType.data && type !== PageType.dataV2) {
        if (type === PageType.dictionary && offset !== this.task.range[0])
          throw corrupt('a dictionary follows another page');
        this.at = { offset: found.end, page, row, entries };
        continue;
      }
      const { numValues, encoding } = contentsOf(found.header, limits);
      const isWanted = isFlat ? selectsAny(selection, row, row + numValues) : numValues > 0;
      if (isFlat && row + numValues > endRow) throw tooManyRows(endRow);
      // Its levels would be decoded before anything else showed the claim to be false.
      if (!isFlat && numValues > this.task.entries) throw corrupt('the page has more values than its column');
      const startsRow = entries === 0 || (entries === undefined && offset === start.offset);
      const nextRow = row + (isWanted ? this.decodePage(found, encoding, end, startsRow) : numValues);
      if (nextRow > endRow) throw tooManyRows(endRow);
      if (nextRow > selection.to) return;
      this.at = {
        offset: found.end,
        page: page + 1,
        row: nextRow,
        entries: entries === undefined ? entries : entries + numValues,
      };
    }
  }

  private firstPage(page = 0): LocatedPage {
    return (this.first ??= this.pages.pageAt(this.task.range[0], page));
  }

  private overrun(): number {
    const { header, offset, body } = this.firstPage();
    return header.type === PageType.dictionary ? body - offset : 0;
  }

  /** Returns how many rows start in the page. */
  private decodePage(found: LocatedPage, encoding: number, runEnd: number, startsRow: boolean): number {
    if (usesDictionary(encoding) && !this.dictionary) this.loadDictionary();
    const body = this.pages.loadBody(found, runEnd);
    return withScratch(() => this.decodeBody(found, body, encoding, startsRow));
  }

  private decodeBody({ header }: LocatedPage, body: Pointer, encoding: number, startsRow: boolean): number {
    const { leaf, selection } = this.task;
    const page = openDataPage(header, body, this.settings);
    if (page.reps !== 0 && startsRow && heap[page.reps] !== 0) throw corrupt('the page starts in the middle of a row');
    const range = pickRange(page, this.at.row, selection, leaf.maxDef);
    const picked = selection.kept ? pickRows(range, this.at.row, selection, leaf.maxDef) : range;
    const hasValues = picked.present > 0 && leaf.type.kind !== 'null';
    if (picked.count > 0)
      this.output.append(picked, hasValues ? this.decodeValues(page, encoding, picked) : 0, picked.present);
    return page.reps === 0 ? page.count : page.count - columnsKernel().countFlags(page.reps, page.count, 1);
  }

  private decodeValues(page: DataPage, encoding: number, picked: Picked): Pointer {
    const { leaf, limits } = this.task;
    const { decoded, skipped, present, positions } = picked;
    if (usesDictionary(encoding)) {
      if (!this.dictionary) throw corrupt('the page needs a dictionary, and its column has none');
      const { count } = this.dictionary;
      const room = this.output.roomFor(picked, present);
      const target = this.asIndices && (positions || !skipped) ? room : undefined;
      const indices = positions
        ? pickIndices(page.values, picked, count, target)
        : decodeIndices(page.values, decoded, count, target) + skipped * 4;
      return this.asIndices ? indices : gather(this.dictionary.values, convertedWidth(leaf), indices, present, room);
    }
    if (this.asIndices) throw NEEDS_FLAT_VALUES;
    const values = decoderOf(encoding, leaf.physical)(page.values, decoded, leaf, limits);
    const width = physicalWidth(leaf);
    return convertValues(leaf, positions ? pickValues(values, width, picked) : values + skipped * width, present);
  }

  /** Pages of nulls alone may name a dictionary that is not there. */
  private loadDictionary(): void {
    const { leaf, limits, expected } = this.task;
    const found = this.firstPage();
    if (found.header.type !== PageType.dictionary) return;
    const { numValues: count, encoding } = contentsOf(found.header, limits);
    // Copying a large dictionary out for a few rows would cost more than it saves.
    const most = widthOf(leaf.type) > 0 ? expected.entries / USES_OF_AN_ENTRY : 64 + expected.entries * 2;
    if (this.asIndices && count > most) throw NEEDS_FLAT_VALUES;
    const body = this.pages.loadBody(found, 0);
    if (!this.settings.decompress) this.pages.keepBlock();
    const decode = decoderOf(usesDictionary(encoding) ? Encoding.plain : encoding, leaf.physical);
    const values = decode(wholePage(found.header, body, this.settings), count, leaf, limits);
    this.dictionary = { values: convertValues(leaf, values, count), count };
  }
}

const tooManyRows = (rows: number): Error => corrupt(`the column has more than the ${rows} rows that it should have`);
