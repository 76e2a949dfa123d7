// Joins the reader of one format to the writer of another.

import { localSize } from '#host/files';
import { InlayError, located, throwIfAborted } from '../../base/errors.js';
import { show } from '../../base/show.js';
import { yieldToEventLoop } from '../../exec/event-loop.js';
import { Executor } from '../../exec/executor.js';
import { coversAllColumns, redactError } from '../../file/read/encryption-guards.js';
import { IndexOverflow } from '../../formats/arrow/dictionary-out.js';
import { restarting } from '../../io/restart.js';
import { isLocation, storageFor } from '../../io/stores.js';
import { isStream, streamSink } from '../../io/stream-sink.js';
import type { WindowJob } from '../../scan/scan.js';
import { dottedNames, isWithin, withTypes } from '../../schema/paths.js';
import { project } from '../../schema/projection.js';
import { resolveSchema, Schema } from '../../schema/schema.js';
import { structOf } from '../../schema/types.js';
import type { Target } from '../write/output.js';
import { type Format, targetFormat } from './formats.js';
import type { Input, TableOr } from './input.js';
import { NoteLog } from './notes.js';
import { openInput } from './open-input.js';
import { type ConvertOptions, type ConvertProgress, checkOptions, nameInSource, sidesOf } from './options.js';
import { type ConvertSource, openSources, Pipe, type Source, sourceFormat } from './sources.js';

/** What `write` takes, or null to find the schema and the number of rows only. */
export type ConvertTarget = Target | null;

export interface ConvertResult {
  rows: number;
  /** Of the output. */
  schema: Schema;
  /** Cells of CSV or TSV that got an apostrophe, so that no spreadsheet runs them. */
  guardedCells: number;
  /** Choices made in reading or writing text that an option may overrule, and counts of what was left out. */
  notes: string[];
  from: Format;
  to: Format | null;
}

/** `schema` names the source's columns, like all options about the input, even where it is the writer that takes it. */
function outputSchema({ schema, types = {}, rename = {} }: ConvertOptions): Schema {
  const given = withTypes(resolveSchema(schema!), resolveSchema(types));
  const names = new Set(dottedNames(given));
  const own = Object.fromEntries(Object.entries(rename).filter(([name]) => names.has(name)));
  return new Schema(project(given, { rename: own }).renamed);
}

/** The output's columns whose types the caller named, if there are any. An append does not fit those to its folder. */
function chosenTypes(output: Schema, { schema, types = {}, rename = {} }: ConvertOptions): Schema | undefined {
  const paths = resolveSchema(schema ?? {})
    .fields.concat(resolveSchema(types).fields)
    .map(({ name }) => name);
  const chosen = resolveSchema(output).fields.filter(({ name }) =>
    paths.some((path) => isWithin(path, nameInSource(name, rename))),
  );
  return chosen.length > 0 ? new Schema(structOf(chosen)) : undefined;
}

async function transfer(
  sources: Source[],
  target: ConvertTarget,
  options: ConvertOptions,
  wideIndices: boolean,
  onOpen: (input: Input) => void,
): Promise<ConvertResult> {
  const isDataset = options.partitionBy !== undefined || options.mode !== undefined;
  const to = target === null ? null : targetFormat(target, options.to, isDataset);
  const from = await sourceFormat(sources, options);
  const storage = options.storage && (await storageFor(options.storage, [...sources, target]));
  const sides = sidesOf({ ...options, storage }, from, to);
  let progress: ConvertProgress = { stage: 'convert', rows: 0 };
  const report = (change: Partial<ConvertProgress>): void =>
    options.onProgress?.((progress = { ...progress, ...change }));
  const choice = (options.tail ?? options.sample) === undefined ? undefined : await import('./row-choice.js');
  const log = new NoteLog(options.onNote);
  // Each side loads its code on first use, which takes a while.
  await yieldToEventLoop();
  let opened = await openInput(
    sources,
    from,
    sides.input,
    { onProgress: report, onNote: log.add },
    { target, options },
  );
  onOpen(opened);
  if (choice) opened = choice.withRowChoice(opened, options);
  let closed: Promise<void> | undefined;
  const close = (): Promise<void> => (closed ??= opened.close());
  /**
   * The input that is being written. After a restart, the failed writer may still be taking rows from the earlier one.
   */
  let current: Input | undefined;

  async function write(source: Input): Promise<ConvertResult> {
    current = source;
    let rows = 0;

    async function* tables<Output>(next?: WindowJob<Output>): AsyncGenerator<TableOr<Output>> {
      // Even with no rows, the writer learns the schema and the key-values.
      yield source.empty;
      for await (const part of source.tables(next)) {
        report({ stage: 'convert', rows: (rows += part.numRows) });
        yield part;
      }
      // On Windows an open file cannot be replaced, and the source may also be the target.
      if (source === current) await close();
    }

    if (source.dataset && options.keys && !coversAllColumns(options.encryption) && target !== null)
      await (await import('./encrypted-input.js')).refuseEncryptedColumns(source.dataset, options.encryption);
    const input: Input = { ...source, tables, close };
    if (sides.output.schema !== undefined) sides.output.schema = outputSchema(options);
    const schema = Schema.from(sides.output.schema ?? source.empty.schema);
    if (options.mode === 'append') sides.output.types = chosenTypes(schema, options);
    options.onSchema?.(schema);
    await yieldToEventLoop();
    let guardedCells = 0;
    if (target === null || to === null) rows = await input.count();
    else if (to === 'parquet') rows = await (await import('./to-parquet.js')).writeParquet(input, target, sides.output);
    else if (to === 'arrow')
      await (await import('./to-bytes.js')).writeArrow(input, target, { ...sides.output, to: options.to }, wideIndices);
    else guardedCells = await (await import('./to-bytes.js')).writeText(input, target, to, sides.output);
    // Closing the input gives its last notes.
    await close();
    log.addGuards(guardedCells);
    return { rows, schema, guardedCells, notes: log.notes, from, to };
  }

  try {
    return await write(opened).catch(async (failure) => {
      if (!opened.startOver) throw failure;
      current = undefined;
      progress = { ...progress, rows: 0 };
      return write(await opened.startOver(failure));
    });
  } finally {
    await close();
  }
}

export async function convert(
  given: ConvertSource | readonly ConvertSource[],
  target: ConvertTarget,
  options: ConvertOptions = {},
): Promise<ConvertResult> {
  checkOptions(options);
  if (target !== null && !isStream(target) && !(isLocation(target) && target !== '')) {
    throw new InlayError(
      'invalid-option',
      `the target must be a path, a URL, a writable stream or null, not ${show(target)}`,
    );
  }
  throwIfAborted(options.signal);
  const sources = openSources(given, options.signal);
  // A worker takes as long to start as the code of both formats does to load.
  if (target !== null && options.limit === undefined && sources.length === 1 && isLocation(sources[0]))
    new Executor(options).expect(localSize(sources[0]));
  try {
    // Categories keep the width of their Arrow indices, unless they outgrow it, which takes a second pass.
    const canRepeat = isLocation(target) && !sources.some((source) => source instanceof Pipe);
    // A path or URL shows nothing until the end, so the conversion can start again if an overwrite removes a source's
    // files.
    let input: Input | undefined;
    const run = (wideIndices: boolean): Promise<ConvertResult> =>
      restarting(
        () => transfer(sources, target, options, wideIndices, (opened) => (input = opened)),
        (file) => canRepeat && !!input?.dataset?.files.includes(file!),
      );
    return await run(!canRepeat).catch((error) =>
      canRepeat && error?.cause instanceof IndexOverflow ? run(true) : Promise.reject(error),
    );
  } catch (error) {
    // If the input failed first, whoever reads the target is still waiting.
    if (isStream(target) && !(target as WritableStream).locked) await streamSink(target).abort();
    // An error may name a column by its old name, and `encryption` by its new one.
    const { encryption, rename } = options;
    const setting = encryption && rename ? { ...encryption, columns: undefined } : encryption;
    throw error instanceof InlayError ? redactError(error, setting) : located(error, {});
  } finally {
    for (const source of sources) if (source instanceof Pipe) source.close();
  }
}
