// A footer in the terms that users see.
import { CODEC_NAMES } from '../codec/codec.js';
import { located } from '../errors.js';
import { encodingName, PHYSICAL_NAMES, Physical } from '../format/constants.js';
import { type ColumnChunk, chunkRange, type Statistics } from '../format/footer.js';
import { storedValues } from '../read/stored-values.js';
import type { Leaf } from '../schema/columns.js';
import { printType } from '../schema/print.js';
import { Schema } from '../schema/schema.js';
import { valueReader } from '../table/values/index.js';
import type { ValueOptions } from '../table/values/reader.js';
import { keyValuesOf, type ParquetFile } from './read/file.js';

export interface ColumnStatistics {
  /** As the column's values read. */
  min?: unknown;
  max?: unknown;
  /** False for a bound that was shortened, and so is no value of the column. */
  isMinExact?: boolean;
  isMaxExact?: boolean;
  nullCount?: number;
  nanCount?: number;
  distinctCount?: number;
}

export interface ColumnMetadata {
  /** Field names joined by dots. */
  name: string;
  /** In the file's own schema, inner levels of lists included. */
  path: string[];
  type: string;
  physicalType: string;
  /** The rest is absent for a column whose key is not at hand. */
  codec?: string;
  encodings?: string[];
  numValues?: number;
  offset?: number;
  compressedSize?: number;
  uncompressedSize?: number;
  statistics?: ColumnStatistics;
  keyValues?: Record<string, string>;
  hasPageIndex: boolean;
  hasBloomFilter: boolean;
}

export interface RowGroupMetadata {
  numRows: number;
  compressedSize: number;
  uncompressedSize: number;
  sortedBy?: { column: string; descending: boolean; nullsFirst: boolean }[];
  columns: ColumnMetadata[];
}

export interface Metadata {
  /** Bytes in the file, and in its footer. */
  size: number;
  footerSize: number;
  numRows: number;
  createdBy?: string;
  keyValues: Record<string, string>;
  schema: Schema;
  rowGroups: RowGroupMetadata[];
}

function statisticsOf(leaf: Leaf, statistics: Statistics, options: ValueOptions): ColumnStatistics {
  const boundOf = (stored: Uint8Array | undefined): unknown => {
    const vector = stored && storedValues(leaf, [stored]);
    try {
      return vector && valueReader(leaf.type, options)(vector, 0, 1)[0];
    } catch {
      // A shortened bound can end inside a character.
      return undefined;
    }
  };
  // The deprecated bounds order every value as a signed number.
  const isSigned =
    leaf.physical < Physical.bytes &&
    leaf.physical !== Physical.int96 &&
    (leaf.type.kind !== 'int' || leaf.type.signed);
  const { signedMin, signedMax } = isSigned ? statistics : ({} as Statistics);
  const { min = signedMin, max = signedMax, isMinExact, isMaxExact, nullCount, nanCount, distinctCount } = statistics;
  return { min: boundOf(min), max: boundOf(max), isMinExact, isMaxExact, nullCount, nanCount, distinctCount };
}

function columnOf(leaf: Leaf, { meta, offsetIndexOffset }: ColumnChunk, options: ValueOptions): ColumnMetadata {
  return {
    name: leaf.name,
    path: leaf.path,
    type: printType(leaf.type),
    physicalType: PHYSICAL_NAMES[leaf.physical],
    ...(meta && {
      codec: CODEC_NAMES[meta.codec] ?? `number ${meta.codec}`,
      encodings: meta.encodings.map(encodingName),
      numValues: meta.numValues,
      offset: chunkRange(meta)[0],
      compressedSize: meta.compressedSize,
      uncompressedSize: meta.uncompressedSize,
      statistics: meta.statistics && statisticsOf(leaf, meta.statistics, options),
      keyValues: meta.keyValues && keyValuesOf(meta.keyValues),
    }),
    hasPageIndex: offsetIndexOffset !== undefined,
    hasBloomFilter: meta?.bloomFilterOffset !== undefined,
  };
}

export function metadataOf(file: ParquetFile, options: ValueOptions): Metadata {
  const { leaves, type } = file.schema;
  try {
    const rowGroups = file.meta.rowGroups.map((group) => {
      const columns = [...group.columns].slice(0, leaves.length).map((chunk, i) => columnOf(leaves[i], chunk, options));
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
    const { size, footerSize } = file.trailer;
    const { numRows, keyValues } = file;
    return {
      size,
      footerSize,
      numRows,
      createdBy: file.meta.createdBy,
      keyValues,
      schema: new Schema(type),
      rowGroups,
    };
  } catch (error) {
    throw located(error, { file: file.name }, 'corrupt-data');
  }
}
