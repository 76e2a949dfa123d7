// Cuts row groups into pieces that are worth decoding in one go, and joins small pieces into one window.

import type { Predicate } from '../compute/predicate/predicate.js';
import { LONG_JOB } from '../exec/executor.js';
import { type GroupColumns, type GroupReader, LEAST_BYTES_PER_COLUMN } from '../file/read/group-reader.js';
import * as Chunk from '../parquet/decode/chunk-table.js';
import type { Range } from '../parquet/decode/segments.js';
import type { Selection } from '../parquet/decode/selection.js';
import type { Vector } from '../vector/vector.js';
import type { DataFile } from './catalog.js';
import type { LiveRows } from './deleted-rows.js';
import type { LimitCounter } from './limit-counter.js';
import type { Stages } from './stages.js';

/** Some rows of one row group. A window is one piece, or several small ones with the same stages. */
export interface Piece {
  file: DataFile;
  group: GroupReader;
  stages: Stages;
  columns: GroupColumns;
  selection: Selection;
  /** What its rows must still pass. It is true where statistics, or an earlier job, have shown that they match. */
  residual: Predicate;
  /** The returned columns that the earlier job decoded in order to test them. */
  testedColumns?: Vector;
  /** About the bytes that it holds once it is decoded. */
  cost: number;
  /** The rows that it looks at, for progress. */
  rows: number;
  /** Verifies the checksums of parts of the file that the rows do not need, so that both are fetched together. */
  check?: () => Promise<unknown>;
}

/**
 * Rows that need no decoding. `rows` is for progress. `count` of them are results of a read of no columns, and the rest
 * are skipped.
 */
export interface CountedRows {
  rows: number;
  count: number;
}

/** What the pieces of one file have in common. */
export interface PieceContext {
  file: DataFile;
  /** The stages of a window that needs no filter. */
  stages: Stages;
  counter: LimitCounter;
  deleted: LiveRows | undefined;
  /** About how much a window may decode. */
  windowBytes: number;
}

const MOST_ROWS = 2 ** 20;
/** The fixed cost of decoding a chunk, in the same unit as its bytes. */
export const CHUNK_COST = 256;

/** The length of equal windows that cover `rows`. They cost about `bytes`, unless that is below `leastCost`. */
export function windowLength(rows: number, costPerRow: number, leastCost: number, bytes: number): number {
  const most = Math.max(1, Math.min(MOST_ROWS, bytes / costPerRow), leastCost / costPerRow || 0);
  return Math.ceil(rows / Math.ceil(rows / Math.floor(most)));
}

/**
 * The cost of a window: `wanted`, or less in a browser if one of its columns would block the main thread for too long.
 */
export function windowCost({ cost, largestCost }: GroupColumns, wanted: number): number {
  return largestCost > LONG_JOB ? Math.min(wanted, (cost * LONG_JOB) / largestCost) : wanted;
}

/** The part of a range of matching rows that the offset and the limit leave. */
function claimRows({ counter, deleted }: PieceContext, { firstRow }: GroupReader, [from, to]: Range): number[] {
  if (!deleted) return counter.claim(to - from).map((row) => from + row);
  const before = deleted.liveBefore(firstRow + from);
  const wanted = counter.claim(deleted.liveBefore(firstRow + to) - before);
  return wanted.map((row) => Math.max(from, deleted.positionAfter(before + row) - firstRow));
}

/** Cuts rows that are known to match into pieces, and counts them against the offset and the limit. */
export function* cutRows(context: PieceContext, group: GroupReader, range: Range): Generator<Piece> {
  const { file, stages, deleted, windowBytes } = context;
  const [start, end] = claimRows(context, group, range);
  if (start >= end) return;
  const columns = group.columns(stages.parts);
  const costPerRow = columns.cost / group.rows;
  const length = windowLength(end - start, costPerRow, columns.leastCost, windowCost(columns, windowBytes));
  group.skipsRows ||= end - start < group.rows;
  for (let from = start; from < end; from += length) {
    const rows = Math.min(length, end - from);
    const all = { from, to: from + rows, kept: undefined, count: rows };
    const selection = deleted?.without(all, group.firstRow) ?? all;
    group.skipsRows ||= selection.count * 2 < rows;
    const cost = rows * costPerRow + stages.parts.length * CHUNK_COST;
    yield { file, group, stages, columns, selection, residual: true, cost, rows, check: undefined };
  }
}

/** A row group of at most this many rows costs more in bookkeeping than in values, unless it is joined with others. */
export const SMALL_GROUP_ROWS = 2048;
const LEAST_JOINED_BYTES = 2 ** 20;
/** Joined text loses its dictionaries if one piece has none, so pieces whose text could then grow past this stay apart. */
const MOST_JOINED_TEXT = 2 ** 28;

export const isSmallGroup = ({ rows }: GroupReader): boolean => rows <= SMALL_GROUP_ROWS;

/** The most bytes that any one column could take without its dictionary. */
function worstText({ columns: { chunks } }: Piece): number {
  let worst = 0;
  for (let at = 0; at < chunks.length; at += Chunk.FIELDS) {
    if (chunks[at + Chunk.DICTIONARY_PAGES] > 0)
      worst = Math.max(worst, chunks[at + Chunk.ENTRIES] * chunks[at + Chunk.TEXT_BYTES]);
  }
  return worst;
}

/** Gathers the pieces of one window. */
export class WindowBuilder {
  private pieces: Piece[] = [];
  private cost = 0;
  private text = 0;

  constructor(private readonly windowBytes: number) {}

  /** Gives the windows that are complete once the piece is added. */
  *add(piece: Piece): Generator<Piece[]> {
    const isJoinable = isSmallGroup(piece.group) && (piece.residual !== true) === piece.stages.tested.length > 0;
    const text = isJoinable ? worstText(piece) : Infinity;
    if (!this.takes(piece, text)) yield* this.end();
    this.pieces.push(piece);
    this.cost += piece.cost;
    this.text += text;
    if (!isJoinable) yield* this.end();
  }

  private takes({ stages, file, group, cost }: Piece, text: number): boolean {
    const last = this.pieces.at(-1);
    if (last?.stages !== stages || this.text + text > MOST_JOINED_TEXT) return false;
    // Each piece holds its file's descriptor, and a scan has few. A window that waited for more files could use them
    // all up.
    if (last.file !== file && (last.group.needsDescriptor || group.needsDescriptor)) return false;
    const most = Math.min(this.windowBytes, stages.parts.length * LEAST_BYTES_PER_COLUMN);
    return this.cost + cost <= Math.max(LEAST_JOINED_BYTES, most);
  }

  *end(): Generator<Piece[]> {
    const { pieces } = this;
    [this.pieces, this.cost, this.text] = [[], 0, 0];
    if (pieces.length > 0) yield pieces;
  }
}
