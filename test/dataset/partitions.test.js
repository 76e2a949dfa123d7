// How rows are sorted into partitions: by the values of their keys, on any thread, and into few files.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { test } from 'node:test';
import { Thread } from '../../build/exec/worker-pool.js';
import { convert, readRows, readTable, Table, write } from '../../build/index.js';
import { assertSameRows, range } from '../support/compare.js';
import { duck, sqlText } from '../support/duckdb.js';
import { fresh } from './support.js';

const partitionOf = (folder, file) => dirname(relative(folder, file));

async function idsByPartition(table, partitionBy) {
  const folder = fresh();
  const { files } = await write(folder, table, { partitionBy });
  const ids = await Promise.all(files.map(async (file) => (await readRows(file)).map(({ id }) => id)));
  assert.equal(new Set(files.map(dirname)).size, files.length);
  return Object.fromEntries(files.map((file, i) => [partitionOf(folder, file).replaceAll('\\', '/'), ids[i]]));
}

test('keys that are equal share a partition whatever their bytes, and its rows keep their order', async () => {
  const id = Int32Array.from(range(6, (i) => i));
  const k = Float64Array.of(Number.NaN, 0, Number.NaN, -0, Number.NaN, 0);
  new BigUint64Array(k.buffer)[2] += 1n;
  assert.deepEqual(await idsByPartition(Table.fromColumns({ id, k }), 'k'), {
    'k=NaN': [0, 2, 4],
    'k=0': [1, 5],
    'k=-0': [3],
  });
  const columns = { id, a: [0, null, 0, -1, null, 0], b: [true, null, false, true, null, true] };
  const table = Table.fromColumns(columns, { schema: { id: 'int32', a: 'int8|null', b: 'bool|null' } });
  assert.deepEqual(await idsByPartition(table, ['a', 'b']), {
    'a=0/b=true': [0, 5],
    'a=__HIVE_DEFAULT_PARTITION__/b=__HIVE_DEFAULT_PARTITION__': [1, 4],
    'a=0/b=false': [2],
    'a=-1/b=true': [3],
  });
});

test('batches whose dictionaries give a key different codes agree on its partition', async () => {
  const rows = range(300, (id) => ({ id, k: id % 11 === 0 ? null : 'abc'[id % 3] }));
  const source = `${fresh()}.parquet`;
  await write(source, rows, { dictionary: true, rowGroupSize: 100 });
  const table = Table.concat(await Promise.all(range(3, (group) => readTable(source, { rowGroups: [group] }))));
  const idsOf = (k) => rows.filter((row) => row.k === k).map(({ id }) => id);
  assert.deepEqual(await idsByPartition(table, 'k'), {
    'k=__HIVE_DEFAULT_PARTITION__': idsOf(null),
    'k=a': idsOf('a'),
    'k=b': idsOf('b'),
    'k=c': idsOf('c'),
  });
});

test('small partitions wait for the end of a long stream, and workers make the same files', async (t) => {
  const [batches, length] = [24, 1600];
  const keyOf = (id) => (id % length < 1568 ? id % 32 : 32 + (id % 8));
  const filler = range(length, () => 'x'.repeat(2000));
  const { schema } = Table.fromColumns({ id: [0], k: [0], filler: [''] });
  function* tables() {
    for (let start = 0; start < batches * length; start += length) {
      const id = range(length, (i) => start + i);
      yield Table.fromColumns({ id, k: id.map(keyOf), filler }, { schema });
    }
  }
  const sent = t.mock.method(Thread.prototype, 'run');
  async function filesWith(jobs) {
    const folder = fresh();
    const { files } = await write(folder, tables(), { partitionBy: 'k', jobs });
    assert.equal(files.length, 40);
    const query = `SELECT k::INT AS k, list(id::INT ORDER BY file_row_number) AS ids, min(length(filler))::INT AS size
      FROM read_parquet(${sqlText(`${folder}/*/*.parquet`)}, file_row_number = true) GROUP BY k ORDER BY k`;
    const ids = range(batches * length, (id) => id);
    assertSameRows(
      await duck(query),
      range(40, (k) => ({ k, ids: ids.filter((id) => keyOf(id) === k), size: 2000 })),
    );
    return Object.fromEntries(files.map((file) => [partitionOf(folder, file), readFileSync(file)]));
  }
  const alone = await filesWith(1);
  // A worker takes no job until it has started.
  const ranOnWorker = () =>
    ['partition', 'file'].every((name) => sent.mock.calls.some(({ arguments: [job] }) => job.name === name));
  for (let turn = 0; turn < 5 && !ranOnWorker(); turn++) assert.deepEqual(await filesWith(2), alone);
  assert.ok(ranOnWorker());
});

test('long batches are sorted into partitions, whatever their columns hold', async () => {
  const source = `${fresh()}.parquet`;
  await duck(`COPY (SELECT i AS id, i * 7919 % 13 AS k, 'w' || i % 5 AS word, nullif(i % 3, 0) AS gap, md5(i::text) AS text,
    [i, i + 1] AS list, { a: i } AS nested FROM range(100000) t(i)) TO ${sqlText(source)} (ROW_GROUP_SIZE 20480)`);
  const folder = fresh();
  await convert([source, source], folder, { partitionBy: 'k', jobs: 1 });
  const rowsOf = (files) => duck(`SELECT id, k::int AS k, word, gap, text, list, nested FROM ${files} ORDER BY id`);
  assert.deepEqual(
    await rowsOf(sqlText(`${folder}/*/*.parquet`)),
    await rowsOf(`read_parquet([${sqlText(source)}, ${sqlText(source)}])`),
  );
});
