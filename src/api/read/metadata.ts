// A footer in the terms that users see.

import { expectBadInput, located } from '../../base/errors.js';
import { aBoolean, optionsOf } from '../../base/options.js';
import { mapConcurrently } from '../../exec/concurrent.js';
import { keyValuesOf, type ParquetFile } from '../../file/read/file.js';
import { GroupReader } from '../../file/read/group-reader.js';
import { plausibleCount, type StoredBounds, trustedStatistics } from '../../file/read/trust.js';
import { encodingName, PHYSICAL_NAMES } from '../../metadata/constants.js';
import { type ColumnChunk, type ColumnMetaData, chunkRange } from '../../metadata/footer.js';
import { CODEC_NAMES } from '../../parquet/codec/codec.js';
import type { EncryptionMetadata } from '../../parquet/crypto/decryptor.js';
import { storedValues } from '../../parquet/decode/stored-values.js';
import type { Catalog, DataFile } from '../../scan/catalog.js';
import { limitsOf, READ_CHECKS, type ReadOptions } from '../../scan/options.js';
import { FILES_AT_ONCE } from '../../scan/planner.js';
import { readPageStatistics } from '../../scan/prune/pages.js';
import type { Leaf } from '../../schema/columns.js';
import { sharedKeyValues } from '../../schema/key-values.js';
import { printType } from '../../schema/print.js';
import { Schema } from '../../schema/schema.js';
import type { ValueOptions } from '../../values/reader.js';
import { valueReader } from '../../values/readers/index.js';

export interface ColumnStatistics {
  /** As the column's values read. Both are absent where they cannot be trusted. */
  min?: unknown;
  max?: unknown;
  /** False for a bound that was shortened, and so is no value of the column. */
  isMinExact?: boolean;
  isMaxExact?: boolean;
  nullCount?: number;
  nanCount?: number;
  distinctCount?: number;
}

export interface PageMetadata extends Pick<ColumnStatistics, 'min' | 'max' | 'nullCount' | 'nanCount'> {
  /** In the file, header included. */
  offset: number;
  size: number;
  /** In its row group. */
  firstRow: number;
  numRows: number;
}

export interface ColumnMetadata {
  /** Field names joined by dots. */
  name: string;
  /** In the file's own schema, inner levels of lists included. */
  path: string[];
  type: string;
  physicalType: string;
  /** The order of the bounds: the type's own, the IEEE 754 total order, or INT96's by time. */
  order?: 'type' | 'total' | 'int96';
  /** For an encrypted column. Without `keyMetadata`, its key is the footer's or has none. */
  encryption?: { hasOwnKey: boolean; keyMetadata?: Uint8Array };
  /** The rest is absent for a column whose key is not at hand. */
  codec?: string;
  encodings?: string[];
  numValues?: number;
  offset?: number;
  compressedSize?: number;
  uncompressedSize?: number;
  statistics?: ColumnStatistics;
  /** For geometries and geographies. `types` are WKB's codes; where `xmin` is above `xmax`, the box wraps. */
  geospatial?: {
    bbox?: Record<'xmin' | 'ymin' | 'xmax' | 'ymax', number> &
      Partial<Record<'zmin' | 'zmax' | 'mmin' | 'mmax', number>>;
    types?: number[];
  };
  /** The bytes of text or binary values before encoding, and how many entries have each level. */
  sizeStatistics?: { unencodedBytes?: number; repetitionHistogram?: number[]; definitionHistogram?: number[] };
  keyValues?: Record<string, string>;
  hasPageIndex: boolean;
  hasBloomFilter: boolean;
  /** The page index, with the `pageIndex` option. */
  pages?: PageMetadata[];
}

export interface RowGroupMetadata {
  /** For a source of several files, the one that holds it. */
  file?: string;
  numRows: number;
  compressedSize: number;
  uncompressedSize: number;
  sortedBy?: { column: string; descending: boolean; nullsFirst: boolean }[];
  columns: ColumnMetadata[];
}

export interface Metadata {
  /** For any source but one file. The rest then covers them all, and `keyValues` are those that they share. */
  files?: string[];
  /** Bytes in the file, and in its footer. */
  size: number;
  footerSize: number;
  /** Without the rows that a Delta Lake or Iceberg table has deleted, which the row groups still count. */
  numRows: number;
  createdBy?: string;
  /** For one encrypted file. */
  encryption?: EncryptionMetadata;
  keyValues: Record<string, string>;
  schema: Schema;
  rowGroups: RowGroupMetadata[];
}

export interface MetadataOptions extends ReadOptions {
  /** Also fetches the page index of every chunk. */
  pageIndex?: boolean;
}

export function checkedForMetadata(options: MetadataOptions): ReadOptions {
  optionsOf({ ...READ_CHECKS, pageIndex: aBoolean })(options, 'options');
  return options;
}

function typedBounds(
  leaf: Leaf,
  bounds: StoredBounds | undefined,
  options: ValueOptions,
): { min?: unknown; max?: unknown } {
  const [min, max] = (bounds ?? []).map((stored) => {
    const vector = storedValues(leaf, [stored]);
    try {
      return vector && valueReader(leaf.type, options)(vector, 0, 1)[0];
    } catch (error) {
      // A shortened bound can end inside a character.
      return void expectBadInput(error);
    }
  });
  return { min, max };
}

function statisticsOf(file: ParquetFile, leaf: Leaf, meta: ColumnMetaData, options: ValueOptions): ColumnStatistics {
  const { stored, nullCount, nanCount } = trustedStatistics(file, leaf, meta);
  const distinctCount = plausibleCount(Infinity, meta.statistics?.distinctCount);
  const { isMinExact, isMaxExact } = (stored && meta.statistics) ?? {};
  return { ...typedBounds(leaf, stored, options), isMinExact, isMaxExact, nullCount, nanCount, distinctCount };
}

async function readPages(group: GroupReader, leaf: Leaf, options: ValueOptions): Promise<PageMetadata[] | undefined> {
  return (await readPageStatistics(group, leaf))?.map(({ location, rows, stored, nulls, nans }) => ({
    ...location,
    numRows: rows,
    ...typedBounds(leaf, stored, options),
    nullCount: nulls,
    nanCount: nans,
  }));
}

/** All are asked for in one turn, so that they share requests. */
async function addPages(file: ParquetFile, rowGroups: RowGroupMetadata[], options: ReadOptions): Promise<void> {
  const scan = {
    file,
    fetcher: file.fetcher(options.signal),
    checksums: true,
    limits: limitsOf(options),
  };
  const loads = rowGroups.flatMap(({ numRows, columns }, index) => {
    const group = new GroupReader(scan, index);
    return columns.map(async (column, i) => {
      const isLocked = column.encryption && !file.decryptor?.chunkAt(index, file.schema.leaves[i]);
      if (numRows > 0 && column.hasPageIndex && column.codec && !isLocked)
        column.pages = await readPages(group, file.schema.leaves[i], options);
    });
  });
  await Promise.all(loads);
}

function columnOf(
  file: ParquetFile,
  leaf: Leaf,
  { meta, offsetIndexOffset, crypto }: ColumnChunk,
  options: ValueOptions,
): ColumnMetadata {
  const order = file.meta.columnOrders?.at(leaf.index);
  return {
    name: leaf.name,
    path: leaf.path,
    type: printType(leaf.type),
    physicalType: PHYSICAL_NAMES[leaf.physical],
    order: order?.byType ? 'type' : order?.ieee754 ? 'total' : order?.int96 && 'int96',
    ...(crypto && {
      encryption: {
        hasOwnKey: !crypto.footerKey,
        keyMetadata: crypto.columnKey?.keyMetadata && new Uint8Array(crypto.columnKey.keyMetadata),
      },
    }),
    ...(meta && {
      codec: CODEC_NAMES[meta.codec] ?? `number ${meta.codec}`,
      encodings: meta.encodings.map(encodingName),
      numValues: meta.numValues,
      offset: chunkRange(meta)[0],
      compressedSize: meta.compressedSize,
      uncompressedSize: meta.uncompressedSize,
      statistics: meta.statistics && statisticsOf(file, leaf, meta, options),
      ...(meta.geospatialStatistics && { geospatial: meta.geospatialStatistics }),
      sizeStatistics: meta.sizeStatistics,
      keyValues: meta.keyValues && keyValuesOf(meta.keyValues),
    }),
    hasPageIndex: offsetIndexOffset !== undefined,
    hasBloomFilter: meta?.bloomFilterOffset !== undefined,
  };
}

export async function describeFile(file: ParquetFile, options: MetadataOptions): Promise<Metadata> {
  const { leaves, type } = file.schema;
  try {
    await file.decryptor?.unlock(file.meta, file.meta.rowGroups.keys(), leaves, true);
    const rowGroups = file.meta.rowGroups.map((group, index) => {
      const stored = leaves.slice(0, group.columns.length);
      const columns = stored.map((leaf) => columnOf(file, leaf, file.chunkOf(index, leaf), options));
      const sum = (size: 'compressedSize' | 'uncompressedSize'): number =>
        columns.reduce((total, column) => total + (column[size] ?? 0), 0);
      const sortedBy = group.sortingColumns?.map((order) => ({ ...order, column: leaves[order.column]?.name }));
      return {
        numRows: group.numRows,
        compressedSize: sum('compressedSize'),
        uncompressedSize: sum('uncompressedSize'),
        sortedBy,
        columns,
      };
    });
    if (options.pageIndex) await addPages(file, rowGroups, options);
    const { size, footerSize } = file.trailer;
    const { numRows, keyValues } = file;
    return {
      size,
      footerSize,
      numRows,
      createdBy: file.meta.createdBy,
      ...(file.decryptor && { encryption: file.decryptor.describe() }),
      keyValues,
      schema: new Schema(type),
      rowGroups,
    };
  } catch (error) {
    throw located(error, { file: file.name }, 'corrupt-data');
  }
}

/** The rows that count, in a file or in its split. */
async function liveRowsOf(
  { deletedRows, groups }: DataFile,
  { rowGroups }: Metadata,
  signal?: AbortSignal,
): Promise<number> {
  const live = await deletedRows?.load(signal);
  let [start, total] = [0, 0];
  for (const [index, { numRows }] of rowGroups.entries()) {
    if (!groups || groups.includes(index))
      total += live ? live.liveBefore(start + numRows) - live.liveBefore(start) : numRows;
    start += numRows;
  }
  return total;
}

/** The row groups of all the files, each with its file's name. */
export async function describeFiles(catalog: Catalog, options: MetadataOptions): Promise<Metadata> {
  const all = await mapConcurrently(catalog.files, FILES_AT_ONCE, async (entry) => {
    const file = await entry.open(options.signal);
    const metadata = await entry.use(() => describeFile(file, options));
    const own = entry.groups?.map((group) => metadata.rowGroups[group]) ?? metadata.rowGroups;
    const numRows = await liveRowsOf(entry, metadata, options.signal);
    return { ...metadata, numRows, rowGroups: own.map((group) => ({ file: entry.name, ...group })) };
  });
  const rowGroups = all.flatMap((file) => file.rowGroups);
  const writers = new Set(all.map((file) => file.createdBy));
  return {
    files: catalog.files.map(({ name }) => name),
    size: all.reduce((total, { size }) => total + size, 0),
    footerSize: all.reduce((total, { footerSize }) => total + footerSize, 0),
    numRows: all.reduce((total, { numRows }) => total + numRows, 0),
    createdBy: writers.size === 1 ? all[0].createdBy : undefined,
    keyValues: sharedKeyValues(all.map((file) => file.keyValues)),
    schema: new Schema(catalog.type),
    rowGroups,
  };
}
