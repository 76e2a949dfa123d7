// CSV, TSV, JSON Lines and JSON as a conversion's input.

import { isDevice } from '#host/streams';
import { InlayError } from '../../base/errors.js';
import { type OpenTextOptions, openText, type TextFormat, type TextSource } from '../../formats/text/read/index.js';
import { isLocation, schemeOf } from '../../io/stores.js';
import { project } from '../../schema/projection.js';
import type { StructType } from '../../schema/types.js';
import { Table } from '../../table/table.js';
import type { Target } from '../write/output.js';
import { nameOf } from './formats.js';
import { expandGlobs } from './globs.js';
import { type Input, type Listeners, selecting } from './input.js';
import type { ConvertOptions } from './options.js';
import type { Source } from './sources.js';

/** Where a conversion's rows go, and all of its options. */
export interface Output {
  target: Target | null;
  options: ConvertOptions;
}

/** Whether the output can be discarded and written again without anyone having seen it. */
function canStartOver({ target, options }: Output): boolean {
  if (options.onSchema || !isLocation(target)) return false;
  return schemeOf(String(target)) !== 'file' || !isDevice(String(target));
}

/** The columns that the options select. It gives none while they name a column that the text has not shown yet. */
function selectedNames(type: StructType, options: ConvertOptions): string[] {
  try {
    return project(type, options).selected.fields.map(({ name }) => name);
  } catch (error) {
    if (error instanceof InlayError) return [];
    throw error;
  }
}

export async function textInput(
  sources: Source[],
  format: TextFormat,
  options: ConvertOptions,
  { onProgress, onNote }: Listeners,
  output?: Output,
): Promise<Input> {
  const { where, limit } = options;
  const reading: OpenTextOptions = {
    ...options,
    onNote,
    onProgress: ({ stage, bytes, totalBytes }) =>
      onProgress({ stage: stage === 'infer' ? 'scan' : 'convert', bytes, fraction: totalBytes && bytes / totalBytes }),
  };
  const readsAll = output && limit === undefined && (output.target !== null || where !== undefined);
  const columnsOf = (type: StructType): string[] => selectedNames(type, options);
  const use = readsAll
    ? { columnsOf: where === undefined ? columnsOf : undefined, mayStartOver: canStartOver(output) }
    : undefined;
  const text = await openText((await expandGlobs(sources, options)) as TextSource[], format, reading, use);

  async function select(): Promise<Input> {
    const whole = {
      empty: new Table(text.type, []),
      tables: (wanted?: string[]) => text.tables({ columns: wanted }),
      // The text stays open after a failure, in case it is to start over.
      async close() {},
    };
    // `types` was applied as the text was parsed, so no cast is left to do.
    const input = await selecting(whole, { ...options, types: undefined }, nameOf(sources[0]));
    return { ...input, close: text.close, startOver };
  }
  const startOver = (failure: unknown): Promise<Input> => text.startOver(failure).then(select);

  try {
    return await select().catch(startOver);
  } catch (error) {
    await text.close();
    throw error;
  }
}
