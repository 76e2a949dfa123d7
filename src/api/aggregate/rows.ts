// Opens a source of any format as rows to sum up.
import { throwIfAborted } from '../../base/errors.js';
import { storageFor } from '../../io/stores.js';
import { outputsOf, type Rows, rowsOfDataset, type SelectedRows } from '../../scan/aggregate/rows.js';
import type { ReadOptions } from '../../scan/options.js';
import { VALUE_CHECKS } from '../../values/reader.js';
import type { Batch } from '../../vector/batch.js';
import { nameOf } from '../convert/formats.js';
import type { Input } from '../convert/input.js';
import { NoteLog } from '../convert/notes.js';
import { openInput } from '../convert/open-input.js';
import { type ConvertOptions, sidesOf } from '../convert/options.js';
import { type ConvertSource, openSources, Pipe, sourceFormat } from '../convert/sources.js';
import { splitOptions } from '../read/aggregate.js';
import type { AggregateProgress, InputOptions } from './options.js';

function rowsOfInput(
  input: Input,
  name: string | undefined,
  options: ReadOptions,
  onRows: (rows: number) => void,
): Rows {
  async function select(columns: string[][]): Promise<SelectedRows> {
    const selected = await input.select!(columns);
    async function* batches(): AsyncGenerator<Batch> {
      let rows = 0;
      for await (const table of selected.tables()) {
        onRows((rows += table.numRows));
        yield* table.batches;
      }
    }
    return { map: (job) => outputsOf(batches(), selected.empty.type, job, options) };
  }
  return { type: input.empty.type, name, options, select };
}

/** Opens sources of any format for `use`, and closes them. */
export async function withRows<T>(
  given: ConvertSource | readonly ConvertSource[],
  options: InputOptions,
  use: (rows: Rows) => Promise<T>,
): Promise<T> {
  throwIfAborted(options.signal);
  const sources = openSources(given, options.signal);
  let progress: AggregateProgress = { stage: 'convert', rows: 0 };
  const report = (change: Partial<AggregateProgress>): void =>
    options.onProgress?.((progress = { ...progress, ...change }));
  let input: Input | undefined;
  try {
    const [values, others] = splitOptions(options as ConvertOptions, VALUE_CHECKS);
    const from = await sourceFormat(sources, others);
    const storage = others.storage && (await storageFor(others.storage, sources));
    // `limits.memory` bounds the groups of an aggregate, so `limits` is allowed for every format.
    const sides = sidesOf({ ...others, storage, limits: from === 'parquet' ? others.limits : undefined }, from, null);
    input = await openInput(sources, from, sides.input, {
      onProgress: report,
      onNote: new NoteLog(options.onNote).add,
    });
    if (!input.dataset)
      return await use(rowsOfInput(input, nameOf(sources[0]), options as ReadOptions, (rows) => report({ rows })));
    const onProgress: ReadOptions['onProgress'] = ({ rows, totalRows }) =>
      report({ stage: 'convert', rows, totalRows, fraction: rows / (totalRows || 1) });
    return await input.dataset.reduce({ ...(values as ReadOptions), onProgress }, (rows) => use(rowsOfDataset(rows)));
  } finally {
    await input?.close();
    for (const source of sources) if (source instanceof Pipe) source.close();
  }
}
