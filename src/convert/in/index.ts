// Reads CSV, TSV, JSON Lines and JSON arrays as Tables.
import { InlayError } from '../../errors.js';
import type { StructType } from '../../schema/types.js';
import type { Table } from '../../table/table.js';
import type { OpenTextOptions, TextFormat, TextSource } from './options.js';

export * from './options.js';

export interface TextInput {
  /** The type of a row, which every value of every source fits. */
  readonly type: StructType;
  /** The rows in order, a few megabytes at a time. Call it once. `columns` are top-level names; others are not built. */
  tables(options?: { columns?: readonly string[] }): AsyncIterable<Table>;
  /** Frees files and removes temporary ones. Always call it. */
  close(): Promise<void>;
}

/** Unless `schema` is given, this reads all of the input once, to find its types. */
export async function openText(
  _source: TextSource | readonly TextSource[],
  format: TextFormat,
  _options: OpenTextOptions = {},
): Promise<TextInput> {
  throw new InlayError('unsupported', `reading ${format} is not supported yet`);
}
