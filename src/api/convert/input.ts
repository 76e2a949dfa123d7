// The reading side of a conversion, whatever the format.

import { located } from '../../base/errors.js';
import { planCast, unchanged } from '../../compute/cast/plan.js';
import type { OrderBy } from '../../compute/sort/order-by.js';
import { LimitCounter } from '../../scan/limit-counter.js';
import type { WindowJob } from '../../scan/scan.js';
import type { Processed } from '../../scan/window-reader.js';
import { type Projected, project } from '../../schema/projection.js';
import { resolveSchema } from '../../schema/schema.js';
import { Table } from '../../table/table.js';
import { locatedInBatch } from '../../values/rows.js';
import type { Batch } from '../../vector/batch.js';
import type { Dataset } from '../read/dataset.js';
import type { ConvertOptions, ConvertProgress } from './options.js';

export type TableOr<Output> = Table | ([Output] extends [never] ? never : Processed<Output>);

/** The rows and columns that were asked for. */
export interface Input {
  /** No rows, but their type and the key-value metadata. */
  empty: Table;
  /** For Parquet: the source, opened with the conversion's read options as its defaults. */
  dataset?: Dataset;
  /** Under `orderBy`, the keys that are among the columns. Parquet has `dataset` in its place. */
  order?: OrderBy;
  /** Set where the rows are only some of those that `dataset` gives. */
  isPartial?: boolean;
  /** Call either this or `count`, once. A scan may give what the job `next` makes of a window, in place of its Table. */
  tables<Output = never>(next?: WindowJob<Output>): AsyncIterable<TableOr<Output>>;
  /** Some columns of the same rows, ahead of `tables`. Only Parquet, and Arrow that can be read twice, have it. */
  preview?(columns: string[]): AsyncIterable<Table>;
  /** Before any rows are taken: the same input with only these columns. Parquet has `dataset` in its place. */
  select?(columns: string[][]): Promise<Input>;
  count(): Promise<number>;
  /**
   * Text may give its first rows in a type that a later value widens. So after a failure this gives the input again, in
   * its final type, or else throws.
   */
  startOver?(failure: unknown): Promise<Input>;
  close(): Promise<void>;
}

export interface Listeners {
  onProgress(progress: Omit<ConvertProgress, 'rows'>): void;
  onNote(note: string, changesData?: boolean): void;
}

/** All the rows of a format that cannot skip any. `columns` is a hint that no others are needed. */
export interface WholeInput extends Pick<Input, 'empty' | 'close'> {
  tables(columns?: string[]): AsyncIterable<Table>;
  /** Whether `tables` may be called again. */
  isRepeatable?: boolean;
}

/** Gives each Table in turn the projection's columns, types and names. */
async function projector({ type, context }: Table, projected: Projected): Promise<(table: Table) => Table> {
  const { selected, converted, renamed, renames } = projected;
  const select = planCast(type, selected);
  const convert =
    converted === selected
      ? unchanged
      : await (await import('../../compute/cast/convert.js')).planConversion(selected, converted);
  let { keyValues } = context;
  if (keyValues && renames.length > 0)
    keyValues = await (await import('../renamed-key-values.js')).renamedKeyValues(keyValues, projected);
  let rows = 0;
  function projectedBatch(batch: Batch): Batch {
    try {
      const vector = convert(select(batch.vector));
      rows += vector.length;
      return { ...batch, vector };
    } catch (error) {
      throw locatedInBatch(error, batch, rows);
    }
  }
  return (table) => new Table(renamed, table.batches.map(projectedBatch), { ...context, keyValues });
}

/** Applies `where`, `offset`, `limit` and the projection, with `types` if they are still to be cast. `file` is for messages. */
export async function selecting(whole: WholeInput, options: ConvertOptions, file?: string): Promise<Input> {
  const { where, types } = options;
  const matching = (table: Table): Table => (where === undefined ? table : table.filter(where));
  async function* rows(needed: string[] | undefined, range = options): AsyncGenerator<Table> {
    const counter = new LimitCounter(range);
    if (counter.isFull) return;
    for await (const table of whole.tables(where === undefined ? needed : undefined)) {
      const matches = matching(table);
      yield counter.wantsAll ? matches : matches.slice(...counter.claim(matches.numRows));
      if (counter.isFull) return;
    }
  }
  try {
    const { type } = matching(whole.empty);
    const projected = project(type, options, types === undefined ? undefined : resolveSchema(types));
    const shaperFor = async (first: Table, wanted: Projected) =>
      wanted.renamed === type ? (table: Table) => table : projector(first, wanted);
    async function* read(wanted: Projected, range?: ConvertOptions): AsyncGenerator<Table> {
      // A source that is told which columns are needed may give no others.
      const hint = wanted.selected === type ? undefined : wanted.selected.fields.map(({ name }) => name);
      let shape: ((table: Table) => Table) | undefined;
      for await (const table of rows(hint, range)) yield (shape ??= await shaperFor(table, wanted))(table);
    }
    const empty = (await shaperFor(whole.empty, projected))(whole.empty);
    const { order, tables } =
      options.orderBy === undefined
        ? { order: undefined, tables: () => read(projected) }
        : (await import('./ordered-input.js')).sortedRows(
            type,
            projected,
            empty,
            (wanted) => read(wanted, {}),
            options,
          );
    return {
      empty,
      order,
      tables,
      preview: whole.isRepeatable ? tables : undefined,
      select: (columns) => selecting(whole, { ...options, columns }, file),
      async count() {
        let count = 0;
        for await (const table of rows([])) count += table.numRows;
        return count;
      },
      close: () => whole.close(),
    };
  } catch (error) {
    await whole.close();
    throw located(error, { file });
  }
}
