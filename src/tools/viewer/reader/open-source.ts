// Opens a source of any format as a dataset. The viewer reads rows at any offset, so other formats are copied to Parquet.
import { expectBadInput, InlayError } from '../../../base/errors.js';
import { functionHint, optionName } from '../../../base/option-hint.js';
import {
  type ConvertOptions,
  convert,
  type Dataset,
  type Metadata,
  open,
  type ReadOptions,
  readMetadata,
  type SourceInput,
} from '../../../index.js';
import { systemCode } from '../failure.js';
import type { Overview } from '../questions.js';

export interface SourceToOpen {
  title: string;
  /** Files, folders, globs or splits. */
  inputs: readonly SourceInput[];
  reading: ReadOptions;
  /** Options that only `convert` takes, such as `delimiter`. Any of them makes a copy necessary. */
  converting?: ConvertOptions;
  onCopying?: ConvertOptions['onProgress'];
}

export interface OpenedSource {
  dataset: Dataset;
  /** The number of rows in each row group. */
  groupRows: number[];
  metadata?: Metadata;
  copy?: Overview['copy'];
}

async function withDataset(dataset: Dataset, describe: () => Promise<Omit<OpenedSource, 'dataset'>>) {
  try {
    return { dataset, ...(await describe()) };
  } catch (error) {
    await dataset.close();
    throw error;
  }
}

async function openInPlace({ inputs, reading }: SourceToOpen): Promise<OpenedSource> {
  const dataset = await open((inputs.length === 1 ? inputs[0] : inputs) as SourceInput, reading);
  return withDataset(dataset, async () => {
    // In a list, a summary file stands for the files of its folder, as it does for `open`.
    const metadata = await readMetadata(inputs as SourceInput, reading);
    return { metadata, groupRows: metadata.rowGroups.map(({ numRows }) => numRows) };
  });
}

/** The advice of `convert` is about its output, in which the viewer's user has no say. */
function withoutOutputAdvice(error: unknown): never {
  if (!(error instanceof InlayError) || error.kind !== 'exposure') throw error;
  const reason =
    `the column is encrypted, and ${optionName('types')} would put it in a temporary copy in the clear; ` +
    `view the file as it is, or first make an encrypted copy with ${functionHint('convert')}`;
  throw new InlayError('invalid-option', reason, { file: error.file, column: error.column });
}

/** `open` saves a stream, in a temporary file where there are any, and removes it with the dataset. */
async function openCopy({ title, inputs, reading, converting, onCopying }: SourceToOpen): Promise<OpenedSource> {
  const { readable, writable } = new TransformStream<Uint8Array>();
  const failed = new AbortController();
  const options = { ...reading, ...converting, to: 'parquet', onProgress: onCopying, onNote() {} } as ConvertOptions;
  const converted = convert(inputs as SourceInput, writable, options).catch(withoutOutputAdvice);
  converted.catch(() => failed.abort());
  const named = Object.assign(readable, { name: title });
  const dataset = await open(named, { jobs: reading.jobs, signal: failed.signal }).catch(async (error) => {
    await converted;
    throw error;
  });
  return withDataset(dataset, async () => {
    const { from, notes } = await converted;
    const [{ groups }] = (await dataset.explain({ columns: [] })).details;
    return { copy: { from, notes }, groupRows: groups.map(({ rows }) => rows.total) };
  });
}

export async function openSource(source: SourceToOpen): Promise<OpenedSource> {
  if (Object.keys(source.converting ?? {}).length > 0) return openCopy(source);
  try {
    return await openInPlace(source);
  } catch (thrown) {
    // A glob of CSV files matches no Parquet file. If it is no other format either, `convert` says why.
    const error = expectBadInput(thrown);
    if (error.code === 'invalid-file' || systemCode(error) === 'ENOENT') return openCopy(source);
    throw error;
  }
}
