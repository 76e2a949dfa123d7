// What it takes to decode some rows of one column chunk, and what that gives.

import type { Place } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import type { ModuleKey } from '../../metadata/crypto.js';
import type { Leaf } from '../../schema/columns.js';
import type { Vector } from '../../vector/vector.js';
import type { Decompress } from '../codec/codec.js';
import type { KernelValues } from './kernel-values.js';
import type { Expected } from './output.js';
import type { CopyBytes, PageSource } from './page-bytes.js';
import type { Range } from './segments.js';
import type { Selection } from './selection.js';

/** The start of a page, and what comes before it in its chunk. */
export interface Cursor {
  offset: number;
  /** The data pages before it. */
  page: number;
  /** The rows that start before it. */
  row: number;
  /** The entries before it. Absent for a page found through the offset index, which always starts a row. */
  entries?: number;
}

/** Pages that follow each other. */
export interface PageRun {
  start: Cursor;
  end: number;
  /** The rows that have started by `end`. */
  endRow: number;
}

export interface EncryptedChunk {
  key: ModuleKey;
  /** Where its dictionary page starts, if it has one. Decrypting a header needs to know which kind of page it is. */
  dictionaryAt?: number;
}

export interface ChunkTask {
  leaf: Leaf;
  /** For messages. */
  place: Place;
  copy: CopyBytes;
  /** Absent for a chunk that is not compressed. */
  decompress: Decompress | undefined;
  /** How the stored pages become plain ones, where they are encrypted. */
  pageSource: PageSource | undefined;
  /** The chunk's bytes, its entries and its group's rows, as the footer gives them. */
  range: Range;
  entries: number;
  rows: number;
  /** Where the file's pages end. */
  fileEnd: number;
  runs: PageRun[];
  selection: Selection;
  /** The nodes above this step come from another leaf. */
  firstStep: number;
  expected: Expected;
  /** Takes the values that can stay in kernel memory. */
  inKernel?: KernelValues;
  /** False if some pages are known not to use the dictionary. */
  mayKeepDictionary: boolean;
  checksums: boolean;
  /** Every page header is known to hold a checksum of itself. */
  hasHeaderChecksums?: boolean;
  limits: Limits;
}

/** How far a read got, so that the next one can go on from there. */
export interface ChunkProgress {
  /** The page in which later rows start. */
  cursor: Cursor;
  dictionaryEnd?: number;
}

export interface DecodedLeaf extends ChunkProgress {
  /** A vector for each step from `firstStep` on. */
  parts: Vector[];
}
