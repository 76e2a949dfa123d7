// Values of a fixed width are filtered, grouped and added through their dictionary. The same rows without one give the
// expected results, and DuckDB checks the types that it has.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { counted } from '../support/calls.js';
import { temporaryFolder } from '../support/cli.js';
import { assertSameRows, comparable, range } from '../support/compare.js';
import { duck, sqlText } from '../support/duckdb.js';
import { LEAVES, Random } from '../support/random.js';

const { aggregate, describe, readRows, readTable, toBytes, write } = await import('../../build/index.js');
const { aggregateJob } = await import('../../build/scan/aggregate/job.js');

const folder = temporaryFolder();
const oneThread = { jobs: 1 };
const totalsOf = async (source, options) => (await aggregate(source, { ...options, ...oneThread })).toRows();

const TYPES = [
  ...['int8', 'uint16', 'int32', 'uint32', 'int64', 'uint64', 'float16', 'float', 'double'],
  ...['decimal(9,2)', 'decimal(18,4)', 'decimal(38,3)', 'decimal(76,6)', 'uuid', 'bytes(1)', 'bytes(5)'],
  ...['date', 'time(us)', 'timestamp(ns)', 'int96'],
];
for (const [seed, type] of TYPES.entries()) {
  test(`${type} as a key, an argument and a tested column at once`, async (t) => {
    const random = new Random(seed);
    const few = random.array(6, () => LEAVES[type](random));
    const rows = range(700, (id) => ({
      id,
      a: random.pick(few),
      s: random.chance(0.1) ? null : { b: id < 100 || random.chance(0.2) ? null : random.pick(few) },
    }));
    const schema = `id: int32, a: ${type}, s: { b: ${type}|null }|null`;
    const layout = { schema, pageSize: 400, pageVersion: 1 + (seed % 2), ...oneThread };
    const indexed = await toBytes(rows, { ...layout, dictionary: true });
    const plain = await toBytes(rows, { ...layout, dictionary: false });

    const values = { least: { min: 'a' }, most: { max: 's.b' }, kinds: { countDistinct: 'a' }, n: { count: 's.b' } };
    if (/^(u?int(8|16|32|64)|float|double|decimal)/.test(type))
      Object.assign(values, { mean: { mean: 'a' }, middle: { median: 's.b' }, spread: { stddev: 's.b' } });
    const keys = [['a'], ['s.b', 'a'], []];
    if (/^(date|timestamp|int96)/.test(type))
      keys.push(['a', { column: 's.b', by: 'week', timeZone: 'Europe/Paris' }], [{ column: 'a', by: 'month' }]);
    const conditions = [
      { id: { ne: 5 } },
      { a: { ne: few[0] } },
      { OR: [{ 's.b': { gte: few[1] } }, { 's.b': null }] },
    ];

    const runAtOnce = t.mock.method(aggregateJob, 'runAtOnce');
    const [, callsOf] = await counted(() => totalsOf(indexed, { groupBy: ['a', 's.b'] }));
    const [a, s] = runAtOnce.mock.calls[0].arguments[0].children;
    assert.ok(a.dictionary && s.children[0].dictionary);
    assert.equal(callsOf('throughDictionary'), 2);

    for (const where of [undefined, ...conditions]) {
      for (const groupBy of keys) {
        const options = { where, groupBy, values, skipping: false };
        assertSameRows(await totalsOf(indexed, options), await totalsOf(plain, options));
      }
      const options = { where, ...oneThread };
      assertSameRows(await readRows(indexed, options), await readRows(plain, options));
    }
    assert.deepEqual(comparable(await describe(indexed, oneThread)), comparable(await describe(plain, oneThread)));
  });
}

const random = new Random(100);
const sales = range(5000, (id) => ({
  id,
  shop: random.int(1, 9) * 1000,
  units: random.chance(0.2) ? null : random.int(-5, 40),
  cents: `${random.int(0, 30)}.25`,
  // The first entry of these two dictionaries belongs to one row, and is what a null's index points at.
  large: id === 0 ? 2n ** 63n - 1n : random.chance(0.2) ? null : BigInt(random.int(0, 9)),
  weight: id === 0 ? Number.NaN : random.chance(0.2) ? null : random.int(0, 20) / 4,
}));
const path = join(folder, 'sales.parquet');
await write(path, sales, {
  schema: 'id: int32, shop: int32, units: int16|null, cents: decimal(9,2), large: int64|null, weight: double|null',
  dictionary: true,
  pageSize: 1000,
  ...oneThread,
});

test('a filter tests the entries of a dictionary, and returns plain numbers', async () => {
  for (const [where, matches] of [
    ['shop > 4000', ({ shop }) => shop > 4000],
    ['shop != 1', () => true],
  ]) {
    const [table, callsOf] = await counted(() => readTable(path, { where, skipping: false, ...oneThread }));
    // One call is for the rows, and one for their dictionary.
    assert.equal(callsOf('matchValues'), 2);
    assert.deepEqual(table.toRows(), sales.filter(matches));
    assert.equal(
      table.column('shop').sum(),
      sales.filter(matches).reduce((sum, { shop }) => sum + shop, 0),
    );
  }
});

test('integers and decimals are added through their indices', async () => {
  const values = { shops: { sum: 'shop' }, units: { sum: 'units' }, cents: { sum: 'cents * 3 + 1' } };
  const [found, callsOf] = await counted(() => totalsOf(path, { groupBy: 'shop', values }));
  const sums = 'sum(shop) shops, sum(units) units, sum(cents * 3 + 1) cents';
  assertSameRows(found, await duck(`select shop, ${sums} from ${sqlText(path)} group by all order by shop`));
  // Without indices, each sum would ask for the integers of all the rows.
  assert.deepEqual([callsOf('sumIntegers') >= 3, callsOf('integers')], [true, 0]);
});

test('a huge or NaN entry that no matching row uses changes no total', async () => {
  const values = { large: { sum: 'large' }, tripled: { sum: 'large * 3' }, weight: { sum: 'weight' } };
  const [found, callsOf] = await counted(() => totalsOf(path, { where: 'id > 0', groupBy: 'units', values }));
  const sums = 'sum(large) as large, sum(large * 3) tripled, sum(weight) weight';
  assertSameRows(found, await duck(`select units, ${sums} from ${sqlText(path)} where id > 0 group by all order by 1`));
  // One call is for the rows, and one for their dictionary.
  assert.equal(callsOf('doublesOf'), 2);
});

test('a sum through a dictionary carries past 64 bits', async () => {
  const rows = range(1000, (i) => ({ n: i % 4 === 0 ? '-3' : '999999999999999999' }));
  const bytes = await toBytes(rows, { schema: { n: 'decimal(18,0)' }, dictionary: true });
  const [found, callsOf] = await counted(() => totalsOf(bytes, { values: { total: { sum: 'n' } } }));
  assert.deepEqual(found, [{ total: String(750n * 999999999999999999n - 750n) }]);
  assert.ok(callsOf('indexedIntegers') > 0);
});

test('numbers that seldom repeat do not keep their dictionary', async () => {
  const [found, callsOf] = await counted(() => totalsOf(path, { groupBy: 'id' }));
  assert.deepEqual(
    found,
    sales.map(({ id }) => ({ id })),
  );
  assert.equal(callsOf('throughDictionary'), 0);
});
