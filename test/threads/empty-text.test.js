// A dictionary that holds only '' has no bytes ofas text, and so no buffer of them to move between threads.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import '../support/all-on-workers.js';
import { temporaryFolder } from '../support/cli.js';
import { duck, sqlText } from '../support/duckdb.js';
import { withWorker } from '../support/workers.js';

const { convert, readRows } = await import('inlay');
const folder = temporaryFolder();
const source = join(folder, 'source.parquet');
const columns =
  "(range * 7919 % 1000)::int k, (range % 3)::int p, '' as text, [''] as list, {a: range::int, b: ''} as nested";
await duck(`copy (select ${columns} from range(1000)) to ${sqlText(source)}`);
const expected = await duck(`from ${sqlText(source)} order by k`);

test('columns of empty strings are sorted on a worker', async () => {
  assert.deepEqual(await withWorker(() => readRows(source, { orderBy: 'k', jobs: 2 })), expected);
});

test('columns of empty strings are partitioned on a worker', async () => {
  const target = join(folder, 'parts/');
  await withWorker(() => convert(source, target, { partitionBy: 'p', mode: 'overwrite', jobs: 2 }));
  const written = `read_parquet(${sqlText(`${target}*/*.parquet`)}, hive_types = {p: int})`;
  assert.deepEqual(await duck(`from ${written} order by k`), expected);
});
