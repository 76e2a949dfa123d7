export { type ErrorCode, InlayError } from './errors.js';
export type { Limits } from './limits.js';
export type { InputRow, Row } from './schema/row-type.js';
export { Schema, type SchemaField, type SchemaInput, type SchemaObject, type TypeInput } from './schema/schema.js';
export { Column } from './table/column.js';
export { Table } from './table/table.js';
export { Timestamp } from './table/timestamp.js';
export type { ValueOptions } from './table/values/reader.js';
export type { TypedArray, Vector } from './table/vector.js';
