// Writes Tables as CSV, TSV, JSON Lines or a JSON array.

import { Executor, type ThreadOptions } from '../../../exec/executor.js';
import { withShared } from '../../../exec/job.js';
import { mapOrdered } from '../../../exec/ordered.js';
import type { WindowJob } from '../../../scan/scan.js';
import type { Processed } from '../../../scan/window-reader.js';
import { STRING, type StructType, structOf } from '../../../schema/types.js';
import type { Table } from '../../../table/table.js';
import { buildVector } from '../../../values/builders/index.js';
import type { ValueOptions } from '../../../values/reader.js';
import { locatedInBatch } from '../../../values/rows.js';
import type { Batch } from '../../../vector/batch.js';
import { release } from '../../../vector/ownership.js';
import { makeVector } from '../../../vector/vector.js';
import type { TextFormat } from '../read/options.js';
import { type CellOptions, cellDialect, quotingAllDelimiters } from './options.js';
import { type CellDialect, type Printed, print, printJob } from './print-job.js';
import { slicerOf } from './slice.js';
import { type PrintSettings, printWindowJob, slicesOf } from './window-job.js';

export interface PrintOptions extends CellOptions, ThreadOptions {
  values?: ValueOptions;
}

/** Gives the rows. A Parquet scan runs the given job, and so may give some windows already printed. */
export type RowsToPrint = (job: WindowJob<Printed[]>) => AsyncIterable<Table | Processed<Printed[]>>;

const encode = (text: string): Uint8Array => new TextEncoder().encode(text);
const plain = (text: string): Printed => ({ text: encode(text), guarded: 0 });

function printHeader({ fields }: StructType, dialect: CellDialect): Printed {
  const type = structOf(fields.map(({ name }) => ({ name, type: STRING })));
  const { plan, cut } = slicerOf(type, { values: {}, cellDepth: 1 });
  const row = makeVector(1, { children: fields.map(({ name }) => buildVector(STRING, [name])) });
  return print({ plan, slice: cut(row, 0, 1), start: 0, end: 1, dialect });
}

async function* printRows(
  type: StructType,
  rows: RowsToPrint,
  dialect: PrintSettings['dialect'],
  options: PrintOptions,
): AsyncGenerator<Printed> {
  const settings = { type, values: options.values ?? {}, dialect };
  const executor = new Executor(options);
  let before = 0;

  function* startPieces(batch: Batch): Generator<Promise<Printed>> {
    const first = before;
    const placed = (error: unknown): Error => locatedInBatch(error, batch, first);
    const started: Promise<unknown>[] = [];
    try {
      for (const input of slicesOf(batch.vector, settings)) {
        const printed = executor
          .run(printJob, input, input.slice.weight / 4)
          .catch((error) => Promise.reject(placed(error)));
        started.push(
          printed.then(
            () => {},
            () => {},
          ),
        );
        yield printed;
      }
    } catch (error) {
      throw placed(error);
    }
    before += batch.vector.length;
    void Promise.all(started).then(() => release(batch.vector));
  }

  async function* parts(): AsyncGenerator<{ printed: Printed | Promise<Printed> }> {
    for await (const part of rows(withShared(printWindowJob, settings))) {
      if ('output' in part) for (const printed of part.output) yield { printed };
      else for (const batch of part.batches) for (const printed of startPieces(batch)) yield { printed };
    }
  }

  yield* mapOrdered(parts(), async ({ printed }) => printed, {
    budget: () => 4 * (executor.threads - 1),
    cancel: () => executor.close(),
  });
}

/** The text in order, in parts that hold whole rows. */
export function printTables(
  type: StructType,
  rows: RowsToPrint,
  format: TextFormat,
  options: PrintOptions,
): AsyncIterable<Printed> {
  if (format === 'jsonl') return printRows(type, rows, format, options);
  if (format === 'json') return asArray(printRows(type, rows, format, options));
  const dialect = cellDialect(format, options);
  return (async function* () {
    if (options.header !== false) yield printHeader(type, quotingAllDelimiters(dialect));
    yield* printRows(type, rows, type.fields.length === 1 ? quotingAllDelimiters(dialect) : dialect, options);
  })();
}

/** Each row comes after a comma, and the first of those becomes the opening bracket. */
async function* asArray(parts: AsyncIterable<Printed>): AsyncGenerator<Printed> {
  let isOpen = false;
  for await (const part of parts) {
    if (!isOpen) part.text.set(encode('['));
    isOpen = true;
    yield part;
  }
  yield plain(isOpen ? '\n]\n' : '[]\n');
}
