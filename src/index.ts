export * from './convert/index.js';
export type { Dataset } from './dataset/dataset.js';
export type { SummarizeOptions, SummarizeResult } from './dataset/files/summarize.js';
export type { Split } from './dataset/input.js';
export type {
  ColumnMetadata,
  ColumnStatistics,
  Metadata,
  MetadataOptions,
  PageMetadata,
  RowGroupMetadata,
} from './dataset/metadata.js';
export { open, readMetadata, readRows, readSchema, readTable, type SourceInput, summarize } from './dataset/open.js';
export type { ReadOptions, ReadProgress, SplitOptions } from './dataset/options.js';
export type {
  ColumnExplanation,
  Explanation,
  FileExplanation,
  PageExplanation,
  RowGroupExplanation,
  Tally,
} from './dataset/read/filtered/explain.js';
export type { WriteData } from './dataset/write/feed.js';
export { createWriter, toBytes, write } from './dataset/write/index.js';
export type { WriteOptions, WriteProgress, WriteResult } from './dataset/write/options.js';
export type { Target } from './dataset/write/output.js';
export type { Writer } from './dataset/write/writer.js';
export type { EncryptionMetadata } from './encryption/decryptor.js';
export type { EncryptionKey, EncryptionOptions, KeyUse } from './encryption/options.js';
export { type ErrorCode, InlayError } from './errors.js';
export type { Where, WhereObject } from './filter/where.js';
export type { CustomSource } from './io/sources.js';
export type { Credentials, StorageOptions } from './io/store.js';
export type { Limits } from './limits.js';
export * from './repair/index.js';
export type { InputRow, Row } from './schema/row-type.js';
export { Schema, type SchemaField, type SchemaInput, type SchemaObject, type TypeInput } from './schema/schema.js';
export { Column } from './table/column.js';
export { loadTypes } from './table/load-types.js';
export { Table } from './table/table.js';
export { Timestamp } from './table/timestamp.js';
export type { ValueOptions } from './table/values/reader.js';
export type { TypedArray, Vector } from './table/vector.js';
export type { SortKey } from './write/plan.js';
export type { ColumnOptions, Compression, EncodingName } from './write/settings.js';
