// Finds the format of a conversion's sources, and makes its streams answer to an abort.

import { bytesOf } from '../../base/bytes.js';
import { InlayError } from '../../base/errors.js';
import { isArrayBuffer, isBlob } from '../../base/js-kinds.js';
import { Pipe } from '../../io/pipe.js';
import { holdStreamErrors, isByteStream } from '../../io/sources.js';
import { isLocation } from '../../io/stores.js';
import { expectsEncryption } from '../../parquet/crypto/read-options.js';
import { Table } from '../../table/table.js';
import type { SourceInput } from '../read/open.js';
import { extensionOfSource, type Format, formatNamed, formatOfBytes, MAGIC_SIZE } from './formats.js';
import type { ConvertOptions } from './options.js';

export type ConvertSource = SourceInput | Table<unknown>;

export { Pipe };

export type Source = SourceInput | Pipe | Table<unknown>;

/** Rows and an open Dataset are easily taken for sources, so the error says what to give in their place. */
function refuseRows(source: unknown): void {
  if (typeof Object(source).splits === 'function') {
    throw new InlayError('invalid-option', 'an open Dataset is not a source; give its path or URL, or its `table()`');
  }
  const isPlain = source?.constructor === Object;
  if (isPlain && !isByteStream(source) && !['size', 'read', 'rowGroups'].some((key) => key in (source as object))) {
    throw new InlayError('invalid-option', 'a plain object is not a source; for rows, give `Table.fromRows(rows)`');
  }
}

export function openSources(
  given: ConvertSource | readonly ConvertSource[],
  signal: AbortSignal | undefined,
): Source[] {
  const sources = [given].flat() as ConvertSource[];
  if (sources.length === 0) throw new InlayError('invalid-option', 'there are no sources to convert');
  holdStreamErrors(sources);
  for (const source of sources) refuseRows(source);
  return sources.map((source) => (isByteStream(source) ? new Pipe(source, signal) : source));
}

async function detectFormat(source: Source, options: ConvertOptions): Promise<Format> {
  const named = formatNamed(extensionOfSource(source).extension);
  if (named || isLocation(source)) return named ?? 'parquet';
  if (source instanceof Table) return 'arrow';
  // Bytes in another format must not pass for the encrypted file.
  if (expectsEncryption(options)) return 'parquet';
  if (source instanceof Pipe) return formatOfBytes(await source.start(MAGIC_SIZE));
  if (isBlob(source)) return formatOfBytes(new Uint8Array(await source.slice(0, MAGIC_SIZE).arrayBuffer()));
  if (isArrayBuffer(source)) return formatOfBytes(new Uint8Array(source));
  return ArrayBuffer.isView(source) ? formatOfBytes(bytesOf(source)) : 'parquet';
}

export async function sourceFormat(sources: Source[], options: ConvertOptions): Promise<Format> {
  if (options.from !== undefined) return formatNamed(options.from)!;
  const formats = new Set(await Promise.all(sources.map((source) => detectFormat(source, options))));
  if (formats.size === 1) return [...formats][0];
  throw new InlayError(
    'invalid-option',
    `the sources must have one format, but they are ${[...formats].join(' and ')}`,
  );
}
