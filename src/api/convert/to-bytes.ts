// Text and Arrow as a conversion's output.

import { free } from '#host/memory';
import { gzip } from '#host/streams';
import { workerLimit } from '#host/threads';
import { invalidOption } from '../../base/errors.js';
import { oneOf } from '../../base/options.js';
import type { TextFormat } from '../../formats/text/read/options.js';
import { SPREADSHEET_OPTIONS, withExcelDefaults } from '../../formats/text/write/options.js';
import { isLocation } from '../../io/stores.js';
import { Table } from '../../table/table.js';
import { loadCodeFor } from '../../values/extensions.js';
import { isOwned, own, release } from '../../vector/ownership.js';
import type { Vector } from '../../vector/vector.js';
import type { Target } from '../write/output.js';
import { extensionOf, hasCells } from './formats.js';
import type { Input } from './input.js';
import { type SaveOptions, save } from './save.js';

/** Returns the number of guarded cells. */
export async function writeText(
  input: Input,
  target: Target,
  format: TextFormat,
  options: SaveOptions,
): Promise<number> {
  const { compression = extensionOf(target).isGzip ? 'gzip' : 'none', binary, geo, output = {} } = options;
  oneOf('none', 'gzip')(compression, 'compression');
  await loadCodeFor(input.empty.type);
  const { printTables } = await import('../../formats/text/write/index.js');
  const cells = Object.fromEntries(Object.entries(output).filter(([, value]) => value !== undefined));
  const settings = withExcelDefaults({ ...options, ...cells });
  const misplaced = !hasCells(format) && SPREADSHEET_OPTIONS.find((name) => settings[name]);
  if (misplaced) throw invalidOption(misplaced, 'is only for CSV and TSV output');
  const printed = printTables(input.empty.type, (job) => input.tables(job), format, {
    ...settings,
    values: { binary, geo },
  });
  let guarded = 0;
  async function* textParts(): AsyncGenerator<Uint8Array> {
    if (settings.bom) yield new TextEncoder().encode('\ufeff');
    for await (const part of printed) {
      guarded += part.guarded;
      yield part.text;
    }
  }
  if (compression === 'gzip') await save(gzip(textParts(), workerLimit(options.jobs) + 1), target, options);
  else await save(textParts(), target, options, (pieces) => free(pieces.map(({ buffer }) => buffer)));
  return guarded;
}

export async function writeArrow(
  input: Input,
  target: Target,
  options: SaveOptions,
  wideIndices: boolean,
): Promise<void> {
  oneOf('none', 'lz4', 'zstd')(options.compression ?? 'none', 'compression');
  const { encodeTables, joined } = await import('../../formats/arrow/write.js');
  const names = [options.to, extensionOf(target).extension];
  const isFile = names.includes('feather') || (isLocation(target) && !names.includes('arrows'));
  const { type, context } = input.empty;
  const keyValues = { ...context.keyValues, ...options.keyValues };
  /** For each table that has rows and is not yet written, the vectors that may be freed once it is. */
  const unwritten: Vector[][] = [];
  async function* tables(): AsyncGenerator<Table> {
    for await (const { batches, numRows } of input.tables()) {
      if (numRows > 0) unwritten.push(batches.map(({ vector }) => vector).filter(isOwned));
      yield new Table(type, batches, { keyValues });
    }
  }
  function freeTable(): void {
    for (const vector of unwritten.shift() ?? []) release(own(vector));
  }
  const compression = options.compression as 'none' | 'lz4' | 'zstd' | undefined;
  const format = isFile ? 'file' : 'stream';
  const encoded = encodeTables(tables(), { format, compression, wideIndices }, input.preview);
  // A file takes a scan's buffers as they are. A stream would take each small part in a call of its own.
  await save(input.dataset && isLocation(target) ? encoded : joined(encoded), target, options, freeTable);
}
