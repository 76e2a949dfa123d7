// One row group, read a window at a time, and under masks.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { DEFAULT_LIMITS as limits } from '../../build/base/limits.js';
import { Executor } from '../../build/exec/executor.js';
import { ParquetFile } from '../../build/file/read/file.js';
import { accessTo } from '../../build/file/read/file-access.js';
import { GroupReader } from '../../build/file/read/group-reader.js';
import { openSource } from '../../build/io/sources.js';
import { loadStages } from '../../build/scan/load-stages.js';
import { WindowReader } from '../../build/scan/window-reader.js';
import { valueReader } from '../../build/values/readers/index.js';
import { open, readMetadata, Table, toBytes } from '../../dist/node/index.js';
import { temporaryFolder } from '../support/cli.js';
import { assertSameRows, collect } from '../support/compare.js';
import { notationOf, Random, randomRows, randomSchema } from '../support/random.js';
import { randomLayout } from '../support/random-layout.js';
import { recordingSource } from '../support/sources.js';

const path = join(temporaryFolder(), 'group.parquet');

test('successive selections of random columns give their rows, whether all of them are kept or some', async () => {
  for (let seed = 0; seed < Number(process.env.SEEDS ?? 60); seed++) {
    const random = new Random(seed);
    const type = randomSchema(random, { columns: 2 });
    const rows = randomRows(random, type, 400);
    const bytes = await toBytes(rows, { ...randomLayout(random, type), schema: notationOf(type), rowGroupSize: 400 });
    const source = await openSource(recordingSource(bytes));
    const file = await ParquetFile.open(source, { limits });
    const group = new GroupReader(accessTo(file, {}, limits), 0);
    group.skipsRows = random.chance(0.5);
    const stages = await loadStages({ columns: file.schema.root, predicate: true, checksums: true, limits });
    const piece = { file, group, stages, columns: group.columns(stages.parts), residual: true };
    const reader = new WindowReader(new Executor(), { skipping: true, hasEnoughWindows: () => seed % 2 === 0 });
    const checks = [];
    for (let from = random.int(0, 9), to; from < rows.length; from = to + random.pick([0, 0, 30])) {
      to = Math.min(from + random.int(1, 120), rows.length);
      const share = random.pick([0.02, 0.5, 0.95, 1]);
      const mask = share < 1 ? new Uint8Array(to - from).map(() => random.chance(share)) : undefined;
      const expected = rows.slice(from, to).filter((_, i) => !mask || mask[i]);
      const check = (batch) =>
        assertSameRows(
          batch ? valueReader(file.schema.type)(batch.vector, 0, batch.vector.length) : [],
          expected,
          `seed ${seed}`,
        );
      const kept = mask && Int32Array.from(mask.keys()).filter((i) => mask[i]);
      checks.push(reader.read([{ ...piece, selection: { from, to, kept, count: expected.length } }]).then(check));
    }
    await Promise.all(checks);
  }
});

test('a huge row group streams in many windows, and each byte is fetched about once', async () => {
  const count = 240_000;
  const padding = 'x'.repeat(300);
  const columns = {
    id: Int32Array.from({ length: count }, (_, i) => i),
    // Few values at first and then all distinct, so that bytes lie unevenly among the rows.
    text: Array.from({ length: count }, (_, i) => (i < count / 2 ? `few ${i % 5}` : `${i}${padding}`)),
    list: Array.from({ length: count }, (_, i) => (i < 40_000 ? [i, i, i, i, i, i, i] : i % 3 ? [-i] : [])),
  };
  const table = Table.fromColumns(columns);
  const bytes = await toBytes(table, {
    rowGroupSize: count,
    compression: 'none',
    pageIndex: false,
    columns: { list: { dictionary: true } },
  });
  assert.equal((await readMetadata(bytes)).rowGroups.length, 1);
  writeFileSync(path, bytes);
  const custom = recordingSource(bytes);
  for (const source of [path, custom]) {
    const dataset = await open(source);
    let [start, windows] = [0, 0];
    for await (const batch of dataset.batches()) {
      assert.ok(batch.equals(table.slice(start, start + batch.numRows)), `the rows from ${start}`);
      start += batch.numRows;
      windows++;
    }
    await dataset.close();
    assert.equal(start, count);
    assert.ok(windows >= 4, `${windows} windows`);
  }
  assert.ok(custom.bytesRead < bytes.length * 1.1, `${custom.bytesRead} of ${bytes.length} bytes`);
});

test('a huge page is not opened again by window after window', async () => {
  const count = 5_000_000;
  const table = Table.fromColumns({ flag: new Float64Array(count).fill(1) });
  const dataset = await open(await toBytes(table, { rowGroupSize: count, pageSize: 2 ** 30, dictionary: false }));
  const batches = await collect(dataset.batches({ jobs: 1 }));
  assert.ok(batches.length <= 3, `${batches.length} windows`);
  assert.equal(Table.concat(batches).column('flag').sum(), count);
});
