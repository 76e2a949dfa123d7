// Writes the rows that are shown. They come from the open dataset, since the source may have moved on to a newer state.
import { convert, type Dataset, type ReadOptions, type Table, write } from '../../../index.js';
import type { Download, Downloaded } from '../questions.js';

/** Takes the next bytes of a download, and says when it is ready for more. */
export type Send = (bytes: Uint8Array) => void | Promise<void>;

export async function writeRows(
  dataset: Dataset,
  rows: ReadOptions,
  format: Download['format'],
  send: Send,
): Promise<Downloaded> {
  const { jobs, signal } = rows;
  const done = { rows: 0, guardedCells: 0 };
  async function* tables(): AsyncGenerator<Table> {
    // Even with no rows, the file has the columns.
    yield await dataset.table({ ...rows, limit: 0 });
    for await (const table of dataset.batches(rows)) {
      done.rows += table.numRows;
      yield table;
    }
  }
  const target = (): WritableStream => new WritableStream({ write: send });
  if (format === 'parquet') await write(target(), tables(), { jobs, signal });
  else {
    let header = true;
    for await (const table of tables()) {
      const options = { to: format, output: { header }, geo: 'wkt', jobs, signal, onNote() {} } as const;
      done.guardedCells += (await convert(table, target(), options)).guardedCells;
      header = false;
    }
  }
  return done;
}

/** Tab-separated and without a header. Like CSV, it is guarded against running as formulas. */
export async function excerptOf(table: Table): Promise<string> {
  const parts: Uint8Array[] = [];
  const target = new WritableStream({ write: (bytes) => void parts.push(bytes) });
  await convert(table, target, { to: 'tsv', output: { header: false }, geo: 'wkt', jobs: 1, onNote() {} });
  return (await new Blob(parts as BlobPart[]).text()).slice(0, -1);
}
