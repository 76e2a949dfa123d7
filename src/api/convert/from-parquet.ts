// Parquet as a conversion's input. The reader does the selecting, since it can skip.

import { InlayError } from '../../base/errors.js';
import { optionName } from '../../base/option-hint.js';
import type { ReadOptions, ReadProgress } from '../../scan/options.js';
import type { WindowJob } from '../../scan/scan.js';
import { CONVERTING, REWRITING } from '../../scan/scan.js';
import { resolveSchema } from '../../schema/schema.js';
import { Table } from '../../table/table.js';
import type { Dataset } from '../read/dataset.js';
import { open, type SourceInput } from '../read/open.js';
import { extensionOf, extensionOfSource, formatNamed } from './formats.js';
import type { Input, Listeners, TableOr } from './input.js';
import type { ConvertOptions } from './options.js';
import { Pipe, type Source } from './sources.js';

/** A file whose name shows no format is read as Parquet. If it is not Parquet, this advises naming its format. */
function withAdvice(error: unknown): unknown {
  if (!(error instanceof InlayError) || error.kind !== 'not-parquet') return error;
  const { extension = '' } = extensionOf(error.file);
  if (formatNamed(extension)) return error;
  const advice = /^(xls[xmb]?|ods|numbers)$/.test(extension)
    ? 'a workbook cannot be read, so save its sheet as CSV'
    : `if it is text or Arrow, name its format with ${optionName('from')}`;
  return new InlayError(error.code, `${error.reason}; ${advice}`, { file: error.file });
}

export async function parquetInput(
  sources: Source[],
  { types, ...options }: ReadOptions & Pick<ConvertOptions, 'types'>,
  { onProgress }: Listeners,
): Promise<Input> {
  const held: { close(): unknown }[] = [];
  const close = async (): Promise<void> => {
    for (const resource of held.splice(0).reverse()) await resource.close();
  };
  try {
    const mustBeSaved = sources.some((source) => source instanceof Pipe || extensionOfSource(source).isGzip);
    const files = mustBeSaved
      ? await (await import('./whole-file.js')).wholeFiles(sources, { ...options, onProgress }, held)
      : sources;
    const dataset: Dataset = await open((files.length === 1 ? files[0] : files) as SourceInput, {
      ...options,
      onProgress: ({ rows, totalRows }: ReadProgress) =>
        onProgress({ stage: 'convert', fraction: rows / (totalRows || 1) }),
    });
    held.push(dataset);
    if (types !== undefined) dataset.castTo(resolveSchema(types));
    const empty = await dataset.table({ limit: 0 });
    const { selected, renamed } = dataset.projected();
    const oldName = (name: string): string =>
      selected.fields[renamed.fields.findIndex((field) => field.name === name)].name;
    const preview = (names: string[]) => dataset.batches({ columns: names.map(oldName), onProgress: () => {} });
    async function* tables<Output>(next?: WindowJob<Output>): AsyncGenerator<TableOr<Output>> {
      if (options.batchSize) return yield* dataset.batches();
      for await (const part of dataset.scan(next ? CONVERTING : REWRITING, next))
        yield ('output' in part ? part : Table.owning(empty.type, part, empty.context)) as TableOr<Output>;
    }
    return { empty, dataset, preview, tables, count: () => dataset.count(), close };
  } catch (error) {
    await close();
    throw withAdvice(error);
  }
}
