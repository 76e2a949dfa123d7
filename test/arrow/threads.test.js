import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { toIPC } from '../../build/arrow.js';
import { Thread } from '../../build/exec/worker-pool.js';
import { convert, readTable, Table } from '../../build/index.js';
import { temporaryFolder } from '../support/cli.js';
import { range } from '../support/compare.js';
import { withWorker } from '../support/workers.js';

const folder = temporaryFolder();
const batch = (first) => {
  const ids = range(100_000, (i) => first + i);
  return Table.fromColumns({ id: Float64Array.from(ids), text: ids.map((id) => (id % 7 ? `text ${id}` : null)) });
};
const table = Table.concat(range(6, (i) => batch(i * 100_000)));

for (const options of [{ format: 'file' }, { format: 'stream', compression: 'lz4' }]) {
  test(`workers read the batches of a local ${options.format}`, async (t) => {
    const [source, target] = ['a.arrow', 'a.parquet'].map((name) => join(folder, name));
    const bytes = toIPC(table, options);
    writeFileSync(source, bytes);
    await convert(bytes, target, { jobs: 1 });
    const expected = readFileSync(target);
    assert.ok((await readTable(target)).equals(table));
    const run = t.mock.method(Thread.prototype, 'run');
    const hasRun = () => run.mock.calls.some(({ arguments: [job] }) => job.name === 'arrowBody');
    for (let tries = 0; tries < 20 && !hasRun(); tries++) await withWorker(() => convert(source, target, { jobs: 2 }));
    assert.ok(hasRun());
    assert.ok(readFileSync(target).equals(expected));
    writeFileSync(source, bytes.subarray(0, -1000));
    await assert.rejects(convert(source, target), { code: 'corrupt-data', file: source });
  });
}
