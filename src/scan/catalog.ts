// What a scan reads: a list of files, with all that is known of each before it is opened. One file is a catalog of one.
// The folders under catalog/ make longer ones, from a listing, a summary, splits or a table's log.

import type { Predicate } from '../compute/predicate/predicate.js';
import type { Where } from '../compute/predicate/where.js';
import { carriedKeyValues, type ParquetFile } from '../file/read/file.js';
import type { Address, Source } from '../io/store.js';
import type { FileSchema } from '../schema/columns.js';
import type { StructType } from '../schema/types.js';
import type { Vector } from '../vector/vector.js';
import type { LiveRows } from './deleted-rows.js';
import type { ReadOptions } from './options.js';

/** Single values, by column, that stand for every row of a file which does not store that column. */
export type Constants = ReadonlyMap<string, Vector>;

/** The part of a footer that is worth keeping for every file of a large dataset. */
export interface FooterOutline {
  type: StructType;
  groupRows: number[];
  createdBy?: string;
}

export interface DataFile {
  readonly name: string;
  readonly source: Source;
  readonly address?: Address;
  /** In bytes, where a listing or the footer has told it. */
  readonly size?: number;
  /** Absent until the footer, or a summary of it, has been read. */
  readonly outline?: FooterOutline;
  /** Its number of rows, deleted ones included, where a table's log tells that without the footer. */
  readonly rows?: number;
  /** The only row groups that count, for a split. */
  readonly groups?: readonly number[];
  readonly constants?: Constants;
  /** Its partition values as its folders spell them. */
  readonly partition?: ReadonlyMap<string, string | null>;
  /** Its row groups as a summary file describes them. */
  readonly summarized?: ParquetFile;
  /** Rows that no longer count, by their position. */
  readonly deletedRows?: { count?: number; load(signal: AbortSignal | undefined): Promise<LiveRows> };
  /** Whether all of its rows match, or none, going by statistics that are kept outside it. Undefined if they do not tell. */
  readonly judge?: (predicate: Predicate) => boolean | undefined;
  /** Gives its fields the catalog's names, where they are matched by field id. `open` applies it. */
  readonly fieldMapping?: (stored: FileSchema) => FileSchema;
  open(signal: AbortSignal | undefined): Promise<ParquetFile>;
  /** A file is read only between `hold` and `release`. */
  hold(): void;
  release(): Promise<void>;
  /** Holds the file open during `work`. Descriptors are limited, so `work` must not wait for another file. */
  use<T>(work: () => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

/** The manifests of an Iceberg table. Those that the filter of `open` rules out are skipped, and their files unlisted. */
export interface ManifestCounts {
  total: number;
  skipped: number;
  unlistedFiles: number;
  unlistedRows: number;
}

export interface Catalog {
  /** For messages. */
  readonly name: string;
  /** Set for a table with a log: where it is, and which of its states this is, if it has any. */
  readonly table?: { location: string; snapshot?: string };
  readonly files: readonly DataFile[];
  readonly manifests?: ManifestCounts;
  /** Set where some files are unlisted. It gives a catalog of them all, if a read with these options may need them. */
  readonly widenedFor?: (options: ReadOptions) => Promise<Catalog> | undefined;
  readonly type: StructType;
  /** The columns that some files take from their constants. */
  readonly keys: readonly string[];
  /** The key-value metadata that still holds for the rows once they are read. */
  readonly keyValues: Readonly<Record<string, string>>;
  /** Filters that apply to every read, such as those of a split. */
  readonly filters: readonly Where[];
  /**
   * Set where `type` comes from the `schema` option and not from footers. It throws unless some file has each column of
   * `wanted`.
   */
  confirmColumns?(wanted: StructType, opened: ParquetFile, signal: AbortSignal | undefined): Promise<void>;
}

export function outlineOf({ schema, meta }: ParquetFile): FooterOutline {
  return { type: schema.type, groupRows: meta.rowGroups.map(({ numRows }) => numRows), createdBy: meta.createdBy };
}

/** The file stays open until the catalog is closed. */
export function catalogOfFile(file: ParquetFile): Catalog {
  const { name, source, address } = file;
  const entry: DataFile = {
    name,
    source,
    address,
    size: file.trailer.size,
    outline: outlineOf(file),
    open: async () => file,
    hold() {},
    async release() {},
    use: (work) => work(),
    close: () => source.close(),
  };
  return {
    name,
    files: [entry],
    type: file.schema.type,
    keys: [],
    get keyValues() {
      return carriedKeyValues(file.sharableKeyValues);
    },
    filters: [],
  };
}

export async function closeCatalog({ files }: Catalog): Promise<void> {
  await Promise.all(files.map((file) => file.close()));
}
