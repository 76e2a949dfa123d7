// What the page asks about a source, and the answers. All of it is plain JSON, since the reader that answers runs
// elsewhere: in `inlay view`, or in a Web Worker.

export interface OrderKey {
  column: string;
  descending: boolean;
}

/** The rows that are shown. An empty `where` keeps them all. */
export interface Query {
  where: string;
  order: OrderKey[];
}

export interface Field {
  name: string;
  type: string;
  /** Its bytes in storage, if they are too many to read for a profile unless the user asks. */
  costlyBytes?: number;
}

/** A stored column, as the footers describe it over all the row groups. */
export interface ColumnSummary {
  name: string;
  /** The top-level column that it is, or is part of. */
  field: string;
  codecs: string[];
  encodings: string[];
  size: number;
  uncompressedSize: number;
  /** These two are absent unless every row group tells. */
  nulls?: number;
  range?: { min: string; max: string; isExact: boolean };
}

/** A row group in the picture, or several where there are too many to draw. */
export interface Band {
  groups: [first: number, last: number];
  /** In a source of several files, the paths of its first and last below their common folder. */
  files?: [first: string, last: string];
  rows: number;
  /** Bytes of each stored column. */
  sizes: number[];
}

export interface Storage {
  files: number;
  size: number;
  rowGroups: number;
  createdBy?: string;
  isEncrypted: boolean;
  columns: ColumnSummary[];
  bands: Band[];
}

export interface Overview {
  title: string;
  rows: number;
  fields: Field[];
  /** A source has one of these two: it is read in place, or through a Parquet copy. */
  storage?: Storage;
  copy?: { from: string; notes: string[] };
}

export interface Plan {
  /** For each band, the bytes of each stored column that the filter leaves to read. */
  read: number[][];
  skippedGroups: number;
  /** The bytes are the share of the rows that is read, and were not counted page by page. */
  isEstimated: boolean;
}

/** A long value comes as its `start`. */
export type Cell = string | null | { start: string } | { error: string };

export interface Bar {
  label: string;
  count: number;
  /** The condition that keeps just the rows that it counts. */
  where?: string;
}

export interface Profile {
  rows: number;
  /** The bins of a histogram, or else the most frequent values. */
  bars: Bar[];
  isHistogram: boolean;
  /** Null, and floats that are not finite. */
  apart: Bar[];
  figures: { min?: string; max?: string; mean?: string; distinct?: string };
}

/** Fields go by their places in `Overview.fields`, and rows count from 0. */
export interface Questions {
  overview(): Overview;
  /** Fails if the engine refuses the filter or the order. */
  check(query: Query): null;
  /** Counts on for a moment. */
  count(where: string): { rows: number; isFinal: boolean };
  /** The cells of each field. */
  tile(query: Query, offset: number, limit: number, fields: number[]): Cell[][];
  value(query: Query, row: number, field: number): string | null;
  /** Tab-separated text, to paste into a spreadsheet. */
  excerpt(query: Query, offset: number, limit: number, fields: number[]): string;
  profile(where: string, field: number): Profile;
  plan(where: string): Plan;
  /** The rows that match in the row groups before this one. */
  rowsBefore(where: string, group: number): number;
}

export type Question = keyof Questions;

export const DOWNLOAD_FORMATS = ['csv', 'parquet'] as const;

export interface Download {
  query: Query;
  fields: number[];
  format: (typeof DOWNLOAD_FORMATS)[number];
}

export interface Downloaded {
  rows: number;
  /** Cells of CSV that got an apostrophe, so that no spreadsheet runs them. */
  guardedCells: number;
}

export const MOST_TILE_ROWS = 1000;
export const MOST_TILE_FIELDS = 64;
export const MOST_EXCERPT_CELLS = 1_000_000;
