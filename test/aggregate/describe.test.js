import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { describe, Table, toBytes, write } from 'inlay';
import { temporaryFolder } from '../support/cli.js';
import { range } from '../support/compare.js';
import { duck, sqlText } from '../support/duckdb.js';
import { LEAVES, Random } from '../support/random.js';
import { withWorker } from '../support/workers.js';

const folder = temporaryFolder();
const assertNear = (actual, expected, share) =>
  assert.ok(Math.abs(actual - expected) <= Math.abs(expected) * share, `${actual} is not near ${expected}`);

test("the figures of a small file are exact, and DuckDB's", async () => {
  const random = new Random(1);
  const rows = range(5000, () => ({
    n: random.chance(0.1) ? null : random.int(-5, 300),
    price: (random.int(0, 9999) / 100).toFixed(2),
    city: `c${Math.floor(random.next() ** 3 * 40)}`,
  }));
  const path = join(folder, 'small.parquet');
  await write(path, rows, { schema: { n: 'int32|null', price: 'decimal(9,2)', city: 'string' }, rowGroupSize: 2100 });
  for (const column of await describe(path, { where: "city != 'c1'", int64: 'number' })) {
    const [x, from] = [column.name, `from ${sqlText(path)} where city != 'c1'`];
    const [exact] = await duck(
      `select count(${x})::int count, (count(*) - count(${x}))::int "nulls", count(distinct ${x})::int "distinct", min(${x}) min, max(${x}) max ${from}`,
    );
    const top = await duck(
      `select ${x} "value", count(*)::int count ${from} and ${x} is not null group by 1 order by 2 desc, 1 limit 5`,
    );
    assert.deepEqual(column, { ...column, ...exact, top, estimated: [] });
    if (x === 'city') continue;
    const [{ figures }] = await duck(
      `select [avg(${x}), stddev(${x})] || quantile_cont(${x}::double, [0.25, 0.5, 0.75]) figures ${from}`,
    );
    for (const [i, figure] of [column.mean, column.stddev, ...column.quartiles].entries())
      assertNear(figure, figures[i], 1e-12);
    for (const [i, { from: start, to, count }] of column.histogram.entries()) {
      const inBin = `${x}::double >= '${start}'::double and ${x}::double ${i === 9 ? '<=' : '<'} '${to}'::double`;
      assert.deepEqual(await duck(`select count(*)::int count ${from} and ${inBin}`), [{ count }]);
    }
  }
});

test('it takes every type, with values or without', async () => {
  const random = new Random(2);
  const schema = Object.fromEntries(Object.keys(LEAVES).map((type) => [type, type === 'null' ? type : `${type}|null`]));
  const rows = range(60, (i) =>
    Object.fromEntries(Object.entries(LEAVES).map(([type, make]) => [type, i % 3 ? make(random) : null])),
  );
  const bytes = await toBytes(rows, { schema });
  for (const { name, count, nulls, histogram } of await describe(bytes)) {
    assert.deepEqual([count, nulls], name === 'null' ? [0, 60] : [40, 20], name);
    const finite = rows.filter(
      (row) => row[name] !== null && (typeof row[name] !== 'number' || Number.isFinite(row[name])),
    );
    if (histogram)
      assert.equal(
        histogram.reduce((total, bin) => total + bin.count, 0),
        finite.length,
        name,
      );
  }
  for (const { count, distinct, min } of await describe(bytes, { limit: 0 }))
    assert.deepEqual([count, distinct, min], [0, 0, null]);
});

test("Spark's int96 timestamps get a histogram, from the least to the greatest", async () => {
  const instants = ['1500-03-01T05:00:00.250Z', '1969-12-31T23:59:59.999Z', null, '9999-12-31T00:00:00.750Z'];
  const rows = instants.map((text) => ({ at: text && new Date(text) }));
  const [{ histogram }] = await describe(await toBytes(rows, { schema: { at: 'int96|null' } }));
  assert.deepEqual([histogram[0].from, histogram[9].to], [rows[0].at, rows[3].at]);
  assert.deepEqual(
    histogram.map(({ count }) => count),
    [2, 0, 0, 0, 0, 0, 0, 0, 0, 1],
  );
  assert.equal(histogram[4].to.getUTCFullYear(), 5750);
});

test('a figure that cannot be read is an error that names its column', async () => {
  const bytes = await toBytes([{ code: Uint8Array.of(255) }]);
  await assert.rejects(describe(bytes, { binary: 'string' }), { message: /^column "code": .*not valid UTF-8/ });
});

test('a struct has its fields, and a list only its counts', async () => {
  const rows = [
    { user: { age: 30, day: '2024-01-01' }, tags: ['a'] },
    { user: null, tags: [] },
    { user: { age: 32, day: '2024-01-02' }, tags: null },
  ];
  const table = Table.fromRows(rows, { schema: { user: '{ age: int32, day: date }|null', tags: '([]string)|null' } });
  const [user, tags] = await describe(table);
  assert.deepEqual(tags, {
    name: 'tags',
    type: '([]string)|null',
    count: 2,
    nulls: 1,
    distinct: null,
    min: null,
    max: null,
    estimated: [],
  });
  assert.deepEqual(
    user.fields.map(({ name, nulls, max }) => [name, nulls, max]),
    [
      ['user.age', 1, 32],
      ['user.day', 1, '2024-01-02'],
    ],
  );
  assert.deepEqual(user.fields[1].histogram[0], { from: '2024-01-01', to: '2024-01-02', count: 1 });
  assert.deepEqual(await describe(table, { columns: ['user.age'] }), [user.fields[0]]);
  assert.deepEqual(
    (await describe(table, { exclude: ['tags', 'user.day'] })).map(({ fields }) => fields),
    [[user.fields[0]]],
  );
});

test('past its limits it estimates, says so, and gives the same on workers', async () => {
  const rows = 1_100_000;
  const path = join(folder, 'large.parquet');
  const x = Int32Array.from({ length: rows }, (_, i) => (i % 10 === 0 ? -1 : i));
  await write(path, Table.fromColumns({ x }), { rowGroupSize: 140_000 });
  const [column] = await withWorker(() => describe(path, { jobs: 2 }));
  assert.deepEqual(column.estimated, ['distinct', 'top', 'quartiles', 'histogram']);
  assert.deepEqual(
    [column.count, column.min, column.max, column.top],
    [rows, -1, rows - 1, [{ value: -1, count: rows / 10 }]],
  );
  assertNear(column.distinct, rows * 0.9, 0.03);
  assertNear(column.quartiles[1], (rows * 4) / 9, 0.01);
  assertNear(column.histogram[0].count, rows * 0.19, 0.01);
  assert.deepEqual(await describe(path, { jobs: 1 }), [column]);
});
