import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { aggregate, convert, open, Table, toBytes, write } from 'inlay';
import { temporaryFolder } from '../support/cli.js';
import { range } from '../support/compare.js';
import { Random } from '../support/random.js';
import { withWorker } from '../support/workers.js';

const folder = temporaryFolder();
const schema = {
  city: 'string|null',
  price: 'decimal(9,2)|null',
  qty: 'int32',
  at: 'timestamp',
  user: '{ age: int8 }|null',
  tags: '[]string',
};
const orders = [
  ['Denver', '0.10', 3, '2024-03-10T06:59:00Z', 30],
  ['Austin', '19.99', 1, '2024-03-10T07:01:00Z', 41],
  [null, null, 2, '2024-03-11T03:59:59Z', null],
  ['Denver', '0.20', 4, '2024-03-11T04:00:00Z', 39],
].map(([city, price, qty, at, age]) => ({ city, price, qty, at, user: age && { age }, tags: [] }));
const table = Table.fromRows(orders, { schema });
const path = join(folder, 'orders.parquet');
await write(path, table);

const columnOf = (type, values) => Table.fromColumns({ x: values }, { schema: { x: type } });
const figure = (type, values, value) => columnOf(type, values).aggregate({ values: { value } }).toRows()[0].value;
const keysOf = (rows, key) =>
  rows
    .aggregate({ groupBy: { ...key, as: 'key' } })
    .column('key')
    .toArray();

test('groups come in key order, with null last, and have the stated types', async () => {
  const result = await aggregate(path, {
    groupBy: 'city',
    values: {
      n: 'count',
      priced: { count: 'price' },
      total: { sum: 'price * qty' },
      items: { sum: 'qty' },
      oldest: { max: 'user.age' },
      mean: { mean: 'qty' },
    },
  });
  assert.deepEqual(
    result.schema.fields.map(({ type }) => type),
    ['string|null', 'int64', 'int64', 'decimal(38,2)|null', 'int64|null', 'int8|null', 'double|null'],
  );
  assert.deepEqual(result.toRows(), [
    { city: 'Austin', n: 1n, priced: 1n, total: '19.99', items: 1n, oldest: 41, mean: 1 },
    { city: 'Denver', n: 2n, priced: 2n, total: '1.10', items: 7n, oldest: 39, mean: 3.5 },
    { city: null, n: 1n, priced: 0n, total: null, items: 2n, oldest: null, mean: 2 },
  ]);
});

test("orderBy, offset and limit are the result's, while a Dataset's own choose its rows", async () => {
  const options = {
    groupBy: 'city',
    values: { n: 'count' },
    orderBy: { column: 'n', descending: true },
    int64: 'number',
  };
  assert.deepEqual((await aggregate(path, { ...options, offset: 1, limit: 1 })).toRows(), [{ city: 'Austin', n: 1 }]);
  assert.equal((await aggregate(path, { ...options, offset: 9 })).numRows, 0);
  const dataset = await open(path, { limit: 2, columns: ['qty'] });
  assert.deepEqual((await dataset.aggregate(options)).column('n').toArray(), [1, 1]);
  await dataset.close();
});

test("a Table's own aggregate takes where, as the others do", async () => {
  const pieces = Table.concat([table.slice(0, 1), table.slice(1)]);
  const values = { n: 'count', total: { sum: 'price' } };
  assert.deepEqual(pieces.aggregate({ values, where: 'qty > 2' }).toRows(), [{ n: 2n, total: '0.30' }]);
  for (const where of [{ 'user.age': { lt: 40 } }, { city: null }, 'qty > 9', 'qty > 0', {}]) {
    for (const options of [{ groupBy: 'city', values }, { values: { n: 'count' } }]) {
      const expected = await aggregate(path, { ...options, where });
      assert.deepEqual(pieces.aggregate({ ...options, where }).toRows(), expected.toRows());
    }
  }
  assert.throws(() => table.aggregate({ values, where: { cty: 1 } }), /did you mean "city"/);
});

test('no rows give no groups, or one row without groupBy', async () => {
  const values = {
    n: 'count',
    d: { countDistinct: 'city' },
    sum: { sum: 'price' },
    min: { min: 'city' },
    sd: { stddev: 'qty' },
    mid: { median: 'qty' },
  };
  assert.deepEqual((await aggregate(path, { where: 'qty > 9', values })).toRows(), [
    { n: 0n, d: 0n, sum: null, min: null, sd: null, mid: null },
  ]);
  const groupBy = ['city', { column: 'at', by: 'day', timeZone: 'Europe/Paris' }, { column: 'qty', by: 2 }];
  assert.deepEqual((await aggregate(path, { where: 'qty > 9', groupBy, values })).toRows(), []);
});

test('every format gives the same answer', async () => {
  const options = { where: 'qty > 1', groupBy: 'city', values: { items: { sum: 'qty' } } };
  const expected = [
    { city: 'Denver', items: 7n },
    { city: null, items: 2n },
  ];
  for (const extension of ['csv', 'jsonl', 'feather']) {
    const file = join(folder, `orders.${extension}`);
    await convert(path, file, { columns: ['city', 'qty', 'at'] });
    assert.deepEqual((await aggregate(file, options)).toRows(), expected, extension);
    assert.deepEqual((await aggregate(file, { values: { n: 'count' } })).toRows(), [{ n: 4n }], extension);
  }
  assert.deepEqual((await aggregate(table, options)).toRows(), expected);
  assert.deepEqual((await aggregate(new Blob([readFileSync(path)]).stream(), options)).toRows(), expected);
});

test('periods follow the clocks of a time zone', () => {
  const starts = (rows, key) => keysOf(rows, key).map((start) => start.toISOString().slice(0, 16));
  const timeZone = 'America/New_York';
  assert.deepEqual(starts(table, { column: 'at', by: 'day', timeZone }), ['2024-03-10T05:00', '2024-03-11T04:00']);
  assert.deepEqual(starts(table, { column: 'at', by: 'week' }), ['2024-03-04T00:00', '2024-03-11T00:00']);
  const twice = ['2024-11-03T05:30:00Z', '2024-11-03T06:30:00Z'];
  for (const type of ['timestamp(ns)', 'int96']) {
    assert.deepEqual(starts(columnOf(type, twice), { column: 'x', by: 'hour', timeZone }), ['2024-11-03T06:00']);
  }
  // These clocks skipped midnight, and those showed it twice.
  const noon = (day) => columnOf('timestamp', [`${day}T17:00:00Z`]);
  assert.deepEqual(starts(noon('2017-10-15'), { column: 'x', by: 'day', timeZone: 'America/Sao_Paulo' }), [
    '2017-10-15T03:00',
  ]);
  assert.deepEqual(starts(noon('2023-11-05'), { column: 'x', by: 'day', timeZone: 'America/Havana' }), [
    '2023-11-05T05:00',
  ]);
  assert.deepEqual(starts(columnOf('timestamp(us)', ['1969-12-31T23:59:59.999999Z']), { column: 'x', by: 'quarter' }), [
    '1969-10-01T00:00',
  ]);
  assert.deepEqual(
    starts(columnOf('timestamp(ms,local)', ['2024-01-01T01:00:00']), { column: 'x', by: 'year', timeZone }),
    ['2024-01-01T00:00'],
  );
});

test('widths round down, exactly for integers and decimals', () => {
  assert.deepEqual(keysOf(columnOf('int8', [-128, -1, 0, 9, 127]), { column: 'x', by: 10 }), [-130, -10, 0, 120]);
  assert.deepEqual(keysOf(columnOf('int64', [-(2n ** 63n), 2n ** 63n - 1n]), { column: 'x', by: 10 }), [
    -(2n ** 63n),
    2n ** 63n - 8n,
  ]);
  assert.deepEqual(keysOf(columnOf('uint64', [2n ** 64n - 1n]), { column: 'x', by: 10 }), [2n ** 64n - 6n]);
  assert.deepEqual(keysOf(columnOf('decimal(9,2)|null', ['0.30', '-0.01', null]), { column: 'x', by: 0.1 }), [
    '-0.10',
    '0.30',
    null,
  ]);
  assert.deepEqual(keysOf(columnOf('double', [-0, 0.6, Number.NaN]), { column: 'x', by: 0.5 }), [0, 0.5, Number.NaN]);
});

test('arithmetic on wide numbers agrees with BigInt', () => {
  const random = new Random(1);
  const rows = range(300, () => ({
    a: random.bigint(-(10n ** 30n), 10n ** 30n),
    b: random.bigint(0n, 2n ** 64n - 1n),
    c: random.bigint(-(2n ** 63n), 2n ** 63n - 1n),
  }));
  const wide = Table.fromRows(rows, { schema: { a: 'decimal(50,0)', b: 'uint64', c: 'int64' } });
  const terms = rows.map(({ a, b, c }) => a * (b - c) * c + 7n);
  const [row] = wide
    .aggregate({ values: { sum: { sum: 'a * (b - c) * c + 7' }, min: { min: 'a * (b - c) * c + 7' } } })
    .toRows();
  assert.deepEqual(row, {
    sum: String(terms.reduce((a, b) => a + b)),
    min: String(terms.toSorted((a, b) => Number(a - b))[0]),
  });
});

test('only a result that does not fit is an overflow', () => {
  const most = 2n ** 63n - 1n;
  assert.equal(figure('int64', [most, most, -most], { sum: 'x' }), most);
  assert.equal(figure('int64', [most, most], { mean: 'x' }), 2 ** 63);
  assert.equal(figure('uint64', [most, most], { sum: 'x' }), 2n * most);
  const overflow = { code: 'invalid-value', message: /overflows/ };
  assert.throws(() => figure('int64', [most, 1n], { sum: 'x' }), { ...overflow, column: 'value' });
  assert.throws(() => figure('uint64', [most, most, 2n], { sum: 'x' }), overflow);
  assert.throws(() => figure('decimal(38,0)', ['9'.repeat(38), '1'], { sum: 'x' }), overflow);
  assert.throws(() => figure('int64', [most], { max: 'x * 2' }), overflow);
  assert.throws(() => figure('int64', [most], { mean: 'x * x * x * x * x' }), overflow);
  assert.equal(figure('int64', [most], { sum: '1e0 * x * 2' }), 2 ** 64);
});

test('floats are added exactly and rounded once, in any order and any parts', () => {
  const terms = [1e308, 5e-324, 1e308, -1e308, 0.1, -1e308, -0.1, 5e-324];
  const parts = Table.concat(terms.map((term) => columnOf('double', [term])));
  assert.deepEqual(parts.aggregate({ values: { sum: { sum: 'x' } } }).toRows(), [{ sum: 1e-323 }]);
  assert.equal(figure('double', terms, { sum: 'x' }), 1e-323);
  assert.equal(figure('double', Array(10).fill(0.1), { sum: 'x' }), 1);
  assert.equal(figure('double', [2 ** 53, 1, 2 ** -900], { sum: 'x' }), 2 ** 53 + 2);
  assert.equal(figure('double', [1e308, 1e308], { sum: 'x' }), Infinity);
  assert.equal(figure('double', [Infinity, 1, -Infinity], { sum: 'x' }), Number.NaN);
  assert.equal(figure('double', [1e15 + 1, 1e15 + 2, 1e15 + 3], { stddev: 'x' }), 1);
  assert.equal(figure('double', [0.1, 0.1, 0.1], { stddev: 'x' }), 0);
  assert.equal(figure('double', [-(2 ** 1000), 0, 2 ** 1000], { stddev: 'x' }), 2 ** 1000);
});

test("a column's own name wins over arithmetic, and quotes take any name", () => {
  const odd = Table.fromRows([{ 'a-b': 10, a: 3, b: 1, 'unit price': 2 }]);
  const values = {
    own: { sum: 'a-b' },
    computed: { sum: 'a - b' },
    quoted: { sum: '"a-b" * `unit price` / -4' },
    constant: { sum: '2.5' },
  };
  const { own, computed, quoted, constant } = odd.aggregate({ values }).toRows()[0];
  assert.deepEqual([own, computed, quoted, constant].map(Number), [10, 2, -5, 2.5]);
});

test('a column of nulls alone takes every function', () => {
  const values = {
    n: { count: 'x' },
    d: { countDistinct: 'x' },
    sum: { sum: 'x + 1' },
    max: { max: 'x' },
    mid: { median: 'x' },
  };
  const nulls = Table.concat(columnOf('null', [null]), columnOf('null', [null]));
  assert.deepEqual(nulls.aggregate({ groupBy: 'x', values }).toRows(), [
    { x: null, n: 0n, d: 0n, sum: null, max: null, mid: null },
  ]);
});

/** A copy of a file with only its footer left. */
function damaged(bytes) {
  const footerSize = Buffer.from(bytes).readUInt32LE(bytes.length - 8);
  return Uint8Array.from(bytes).fill(255, 4, bytes.length - 8 - footerSize);
}

test('a mistake is an error with a suggestion, before any data is read', async () => {
  const broken = damaged(readFileSync(path));
  await assert.rejects(aggregate(broken, { groupBy: 'city' }), { code: 'corrupt-data' });
  for (const [options, message] of [
    [{ groupBy: 'cty' }, /no column "cty".*did you mean "city"/],
    [{ groupby: 'city' }, /did you mean "groupBy"/],
    [{ groupBy: 'user' }, /a struct; name one of its fields, such as "user.age"/],
    [{ groupBy: { column: 'at', by: 'days' } }, /did you mean "day"/],
    [{ groupBy: { column: 'city', by: 'day' } }, /takes dates or timestamps, and this is string/],
    [{ groupBy: { column: 'qty', by: 0 } }, /a width above 0/],
    [{ groupBy: 'city', timeZone: 'Mars/Olympus' }, /timeZone must be a zone's name/],
    [{ groupBy: 'city', values: { city: 'count' } }, /two columns named "city"/],
    [{ groupBy: 'city', values: { total: 'count' }, orderBy: 'totl' }, /did you mean "total"/],
    [{ groupBy: 'city', orderBy: 'qty' }, /keys and values of the result can order it, and it has no column "qty"/],
    [{ values: { v: { quantile: 'qty' } } }, /values.v needs "at"/],
    [{ values: { v: { avg: 'qty' } } }, /no function "avg"; did you mean "mean"/],
    [{ values: { v: 'sum' } }, /as in { sum: 'price' }/],
    [{ values: { v: { sum: 'city' } } }, /"city": sum takes numbers, and this is string/],
    [{ values: { v: { max: 'tags' } } }, /a list or map/],
    [{ values: { v: { sum: 'qty * prise' } } }, /did you mean "price"/],
    [{ values: { v: { sum: 'qty * (price' } } }, /needs a closing bracket at its end/],
    [{ values: { v: { sum: 'abs(qty)' } } }, /can call no function/],
    [{ values: { v: { quantile: 'qty', at: 95 } } }, /values.v.at must be a number from 0 to 1/],
    [{}, /needs groupBy or values/],
  ]) {
    await assert.rejects(aggregate(broken, options), { code: 'invalid-option', message });
  }
});

test('counts, minima and maxima come from the footer where it is exact', async () => {
  const rows = range(3000, (i) => ({
    n: i % 7 === 0 ? null : i - 5,
    text: `${'x'.repeat(200)}${i % 10}`,
    x: i === 5 ? Number.NaN : i + 1,
  }));
  const bytes = await toBytes(rows, { schema: { n: 'int32|null', text: 'string', x: 'double' }, rowGroupSize: 1000 });
  const values = { rows: 'count', some: { count: 'n' }, min: { min: 'n' }, max: { max: 'n' } };
  assert.deepEqual((await aggregate(damaged(bytes), { values })).toRows(), [
    { rows: 3000n, some: 2571n, min: -4, max: 2994 },
  ]);
  await assert.rejects(aggregate(damaged(bytes), { values, skipping: false }), { code: 'corrupt-data' });
  const one = async (value, where) => (await aggregate(bytes, { where, values: { value } })).toRows()[0].value;
  assert.equal(await one({ max: 'text' }), rows[9].text);
  assert.equal(await one({ max: 'x' }), Number.NaN);
  assert.equal(await one({ max: 'n' }, 'n < 100'), 99);
});

test('workers give the same bits, and too many groups are an error', async () => {
  const random = new Random(2);
  const columns = {
    id: Int32Array.from(range(240_000, () => random.int(0, 50_000))),
    x: Float64Array.from(range(240_000, () => random.next() ** 9)),
  };
  const large = join(folder, 'large.parquet');
  await write(large, Table.fromColumns(columns), { rowGroupSize: 30_000 });
  const options = {
    groupBy: { column: 'id', by: 9 },
    values: { sum: { sum: 'x' }, sd: { stddev: 'x' }, mid: { median: 'x' }, ids: { countDistinct: 'id' } },
  };
  const shared = await withWorker(() => aggregate(large, { ...options, jobs: 2 }));
  assert.ok(shared.equals(Table.fromColumns(columns).aggregate(options)));
  const limits = { memory: 300_000 };
  await assert.rejects(aggregate(large, { groupBy: 'id', values: { n: 'count' }, limits }), {
    code: 'limit',
    message: /groups cannot fit in .*limits.memory/,
  });
  assert.equal(
    (await aggregate(large, { groupBy: { column: 'id', by: 9 }, values: { n: 'count' }, limits })).numRows,
    shared.numRows,
  );
});

test('it reports progress, and stops when it is aborted', async () => {
  const file = join(folder, 'numbers.csv');
  writeFileSync(file, `n\n${range(100, (n) => n).join('\n')}\n`);
  for (const [source, rows] of [
    [path, 4],
    [file, 100],
  ]) {
    const controller = new AbortController();
    const options = { groupBy: source === path ? 'qty' : 'n', signal: controller.signal };
    let last;
    await aggregate(source, { ...options, onProgress: (progress) => (last = progress) });
    assert.equal(last.rows, rows);
    await assert.rejects(aggregate(source, { ...options, onProgress: () => controller.abort() }), { code: 'aborted' });
  }
});

test('the order that a dataset was opened with decides which rows its offset and limit let in', async () => {
  const bytes = await toBytes(range(40, (id) => ({ id, rank: -id })));
  for (const [slice, expected] of [
    [{ limit: 3 }, [37, 39]],
    [{ offset: 1, limit: 20 }, [19, 38]],
    [{ offset: 38 }, [0, 1]],
  ]) {
    const dataset = await open(bytes, { orderBy: 'rank', ...slice });
    const totals = await dataset.aggregate({ values: { least: { min: 'id' }, most: { max: 'id' } } });
    assert.deepEqual(Object.values(totals.toRows()[0]), expected);
    await dataset.close();
  }
});
