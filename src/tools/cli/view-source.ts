// Turns the arguments and flags of `inlay view` into the source that its pages show.
import { resolve } from 'node:path';
import { counted } from '../../base/wording.js';
import type { Split } from '../../index.js';
import { Reader } from '../viewer/reader/reader.js';
import { titleOf } from '../viewer/reader/title.js';
import type { Flags } from './command.js';
import { seekableSourceOf } from './conversion.js';
import { FORMATS, INPUT, optionsFrom, STORAGE, TEXT, THREADS } from './flags.js';
import { withProgress } from './progress.js';
import { PageReaders } from './view-readers.js';

/** `convert` unpacks these as it goes, and needs their names to tell the format. */
const PACKED_TEXT = new RegExp(`\\.(?!parquet)(${FORMATS.join('|')})\\.(gz|gzip)$`, 'i');

function nameOf(argument: string, input: string | Split | Uint8Array): string {
  if (typeof input === 'object' && 'file' in input) return input.file;
  if (argument === '-') return 'Standard input';
  return /^\.\.?[/\\]?$/.test(argument) ? resolve(argument) : argument;
}

export async function startReaders(sources: string[], flags: Flags, signal: AbortSignal): Promise<PageReaders> {
  const inputs = await Promise.all(
    sources.map((source) => (PACKED_TEXT.test(source) ? source : seekableSourceOf(source, signal))),
  );
  const title = titleOf(sources.map((source, i) => nameOf(source, inputs[i])));
  const { from, types, ...reading } = optionsFrom(flags, INPUT, STORAGE, THREADS);
  const converting = {
    ...optionsFrom(flags, TEXT),
    ...(from && from !== 'parquet' && { from }),
    ...(types && { types }),
  };
  const openReader = (): Promise<Reader> =>
    withProgress(true, (report) =>
      Reader.open({
        title,
        inputs,
        reading: { ...reading, signal },
        converting,
        onCopying: ({ fraction, rows }) => report(fraction, rows > 0 ? counted(rows, 'row') : 'reading'),
      }),
    );
  return PageReaders.start(
    openReader,
    inputs.filter((input) => typeof input === 'string'),
  );
}
