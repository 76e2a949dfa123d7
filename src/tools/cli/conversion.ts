// Runs `convert` for a command, with its standard streams, progress bar and notes.
import { createReadStream, statSync } from 'node:fs';
import { addAbortSignal, type Readable } from 'node:stream';
import { parseJson } from '../../base/json.js';
import {
  type ConvertOptions,
  type ConvertProgress,
  type ConvertResult,
  type ConvertSource,
  type ConvertTarget,
  convert,
  InlayError,
  type Split,
  type Table,
} from '../../index.js';
import { UsageError } from './command.js';
import { withProgress } from './progress.js';
import { counted, say, sizeText } from './terminal.js';

function isPipe(path: string): boolean {
  try {
    return statSync(path).isFIFO();
  } catch {
    // Reading it will say what is wrong.
    return false;
  }
}

function splitOf(json: string): Split {
  const split = parseJson(json);
  if (split) return split as Split;
  throw new UsageError('a split is one whole line that `inlay splits` printed');
}

/** `-` is stdin, JSON is a split, and a name such as a shell's `<(...)` gives is a pipe too. */
function sourceOf(argument: string): string | Split | Readable {
  if (/^\{\s*"/.test(argument)) return splitOf(argument);
  if (argument === '-' || argument === '/dev/stdin') {
    if (process.stdin.isTTY) throw new UsageError('- reads what is piped in, but stdin is a terminal');
    return process.stdin;
  }
  return isPipe(argument) ? createReadStream(argument) : argument;
}

/** Undefined unless it is a local gzip file. */
async function gunzipped(path: string, signal: AbortSignal): Promise<Uint8Array | undefined> {
  // Reading it as Parquet will say what is wrong.
  const [head] = await createReadStream(path, { end: 1 })
    .toArray()
    .catch(() => []);
  if (head?.toString('hex') !== '1f8b') return undefined;
  const packed = Buffer.concat(await createReadStream(path, { signal }).toArray());
  try {
    return process.getBuiltinModule('node:zlib').gunzipSync(packed);
  } catch (cause) {
    throw new InlayError('corrupt-data', `it cannot be gunzipped: ${(cause as Error).message}`, { file: path, cause });
  }
}

/** For a call that reads at any offset: a pipe, or a file that is gzipped as a whole, is taken into memory. */
export async function seekableSourceOf(argument: string, signal: AbortSignal): Promise<string | Split | Uint8Array> {
  const source = sourceOf(argument);
  if (typeof source === 'string') return (/\.(gz|gzip)$/i.test(source) && (await gunzipped(source, signal))) || source;
  return 'pipe' in source ? Buffer.concat(await addAbortSignal(signal, source).toArray()) : source;
}

function progressText({ stage, rows, bytes = 0 }: ConvertProgress): string {
  if (stage === 'scan') return `looking through ${sizeText(bytes)}`;
  // A count learns its number of rows only at the end.
  return rows === 0 ? 'reading' : counted(rows, 'row');
}

export interface Reporting {
  /** False where rows go to a pipe, whose reader may write to the terminal too. */
  showsBar: boolean;
  quiet?: boolean;
}

export function runConversion(
  sources: string[] | Table,
  target: ConvertTarget,
  options: ConvertOptions,
  reporting: Reporting,
): Promise<ConvertResult> {
  return withSources(sources, reporting, (opened, listeners) => convert(opened, target, { ...options, ...listeners }));
}

/** Runs a call that reads the sources, and gives it the options by which it reports its progress and notes. */
export function withSources<T>(
  sources: string[] | Table,
  { showsBar, quiet }: Reporting,
  call: (sources: ConvertSource[], listeners: Pick<ConvertOptions, 'onProgress' | 'onNote'>) => Promise<T>,
): Promise<T> {
  return withProgress(showsBar && !quiet, (report) =>
    call(Array.isArray(sources) ? sources.map(sourceOf) : [sources], {
      onProgress: (progress) => report(progress.fraction, progressText(progress)),
      onNote: quiet ? () => {} : say,
    }),
  );
}
