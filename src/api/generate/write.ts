// Sends generated data to a target, as typed columns or as the block's text.

import { invalidOption } from '../../base/errors.js';
import { oneOf } from '../../base/options.js';
import { Executor } from '../../exec/executor.js';
import type { WriteOptions, WriteResult } from '../../file/write/options.js';
import { resolveSchema, type Schema } from '../../schema/schema.js';
import { Table } from '../../table/table.js';
import type { Format } from '../convert/formats.js';
import { save } from '../convert/save.js';
import type { Target } from '../write/output.js';
import { typedFormat } from './output/format.js';
import type { Layout } from './output/text.js';

const ROW_GROUP_ROWS = 50_000;
const CELL_BYTES = 4;
const FOR_TEXT_TOO = ['jobs', 'signal', 'onProgress', 'storage'];

export interface OutputOptions extends Omit<WriteOptions, 'schema' | 'types'> {
  /** Overrules the target's name. */
  format?: 'parquet' | 'text';
}

/** The forms of one run, of which only that for the target is made. */
interface Output {
  data: AsyncIterable<Table> & { schema: Schema; numRows: number };
  /** The batches of `data`, which their taker owns. */
  tables: AsyncIterable<Table>;
  text: AsyncIterable<[rows: number, bytes: Uint8Array]>;
  layout: Layout;
  /** False for a later shard, whose text goes on from that of the one before. */
  isFirstPart: boolean;
}

function refuseParquetOptions(options: WriteOptions): void {
  const stray = Object.entries(options).find(([name, value]) => value !== undefined && !FOR_TEXT_TOO.includes(name));
  if (stray) throw invalidOption(stray[0], 'is only for Parquet output, whose name ends in .parquet');
}

/** Writes the columns as `convert` would. */
async function writeConverted(
  target: Target,
  { data, isFirstPart }: Output,
  format: Exclude<Format, 'parquet'>,
  { jobs, signal, storage, onProgress }: WriteOptions,
): Promise<WriteResult> {
  const { writeArrow, writeText } = await import('../convert/to-bytes.js');
  const written = { rows: 0, bytes: 0 };
  const empty = new Table(resolveSchema(data.schema), []);
  async function* tables(): AsyncGenerator<Table> {
    yield empty;
    for await (const table of data) {
      written.rows += table.numRows;
      yield table;
      onProgress?.({ ...written });
    }
  }
  const input = { empty, tables, count: async () => data.numRows, close: async () => {} };
  const options = { jobs, signal, storage, onBytes: (count: number) => void (written.bytes += count) };
  await (format === 'arrow'
    ? writeArrow(input, target, options, true)
    : writeText(input, target, format, { ...options, header: isFirstPart }));
  return written;
}

async function writeBlocks(
  target: Target,
  text: AsyncIterable<[number, Uint8Array]>,
  { signal, storage, onProgress }: WriteOptions,
): Promise<WriteResult> {
  const written = { rows: 0, bytes: 0 };
  async function* parts(): AsyncGenerator<Uint8Array> {
    for await (const [rows, bytes] of text) {
      yield bytes;
      written.rows += rows;
      written.bytes += bytes.length;
      onProgress?.({ ...written });
    }
  }
  await save(parts(), target, { signal, storage });
  return written;
}

export async function writeOutput(
  target: Target,
  output: Output,
  { format, ...options }: OutputOptions,
): Promise<WriteResult> {
  const { data, tables, text, layout } = output;
  if (format !== undefined) oneOf('parquet', 'text')(format, 'format');
  const isDataset = options.partitionBy !== undefined;
  const isParquet = format ? format === 'parquet' : isDataset || /\.parquet$/i.test(String(target));
  if (!isParquet) {
    refuseParquetOptions(options);
    const typed = format ? undefined : typedFormat(target, layout);
    return typed ? writeConverted(target, output, typed, options) : writeBlocks(target, text, options);
  }
  // The writer cannot tell from a stream how much is coming, and a worker is slow to start.
  new Executor(options).expect(data.numRows * data.schema.fields.length * CELL_BYTES);
  const { write } = await import('../write/index.js');
  return write(target, tables, { rowGroupSize: ROW_GROUP_ROWS, ...options, schema: data.schema });
}
