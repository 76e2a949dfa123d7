import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readTable, Table, toBytes } from 'inlay';
import { range } from '../support/compare.js';
import { Random } from '../support/random.js';

const of = (type, values) =>
  Table.fromColumns({ v: values, i: Int32Array.from(values.keys()) }, { schema: { v: type, i: 'int32' } });
const positions = (table) => table.column('i').toArray();
const inPieces = (table, size) =>
  Table.concat(range(Math.ceil(table.numRows / size), (i) => table.slice(i * size, (i + 1) * size)));

test('sort is stable, puts nulls last and NaN above every number', () => {
  const table = of('double|null', [Number.NaN, null, 0, Infinity, -0, -Infinity, 0, null]);
  assert.deepEqual(positions(table.sort('v')), [5, 2, 4, 6, 3, 0, 1, 7]);
  assert.deepEqual(positions(table.sort({ column: 'v', descending: true })), [0, 3, 2, 4, 6, 5, 1, 7]);
  assert.deepEqual(positions(table.sort({ column: 'v', nullsFirst: true })), [1, 7, 5, 2, 4, 6, 3, 0]);
  assert.deepEqual(positions(table.sort(['v', { column: 'i', descending: true }])), [5, 6, 4, 2, 3, 0, 7, 1]);
  assert.deepEqual(positions(table.sort('v', { column: 'i', descending: true })), [5, 6, 4, 2, 3, 0, 7, 1]);
  assert.deepEqual(positions(table.sort([])), positions(table));
  assert.equal(table.slice(0, 0).sort('v').numRows, 0);
});

const compare = (a, b) => (a < b ? -1 : a > b ? 1 : 0);
const byBytes = (a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b));
const text = (random) =>
  random.pick(['', 'a long and common start ']) +
  random.array(random.int(0, 9), () => random.pick(['\0', 'a', '\uffff', '😀'])).join('');
const wide = (digits) => (random) =>
  String(random.bigint(-(10n ** digits), 10n ** digits) >> BigInt(random.int(0, 99)));
const KINDS = [
  ['bool', (random) => random.chance(0.5), compare],
  ['int8', (random) => random.int(-128, 127), compare],
  ['uint32', (random) => random.int(0, 2 ** 32 - 1), compare],
  ['int64', (random) => random.bigint(-(2n ** 63n), 2n ** 63n - 1n) >> BigInt(random.int(0, 63)), compare],
  ['uint64', (random) => random.bigint(0n, 2n ** 64n - 1n) >> BigInt(random.int(0, 63)), compare],
  ['float', (random) => Math.fround(random.next() - 0.5), compare],
  ['double', (random) => (random.next() - 0.5) * 10 ** random.int(-300, 300), compare],
  ['decimal(38,0)', wide(37n), (a, b) => compare(BigInt(a), BigInt(b))],
  ['decimal(76,0)', wide(75n), (a, b) => compare(BigInt(a), BigInt(b))],
  ['int96', (random) => new Date(random.int(-2e5, 2e5) * 3_600_000), compare],
  ['string', text, byBytes],
  ['bytes(11)', (random) => Uint8Array.from(random.array(11, () => random.pick([0, 0, 0, 255]))), byBytes],
];

for (const [seed, [type, make, order]] of KINDS.entries()) {
  test(`${type} sorts as an array does, whatever its chunks and dictionaries`, async () => {
    const random = new Random(seed);
    for (const distinct of [3, 200, 3000]) {
      const pool = random.array(distinct, () => make(random));
      const values = random.array(3000, () => (random.chance(0.1) ? null : random.pick(pool)));
      const [descending, nullsFirst] = [random.chance(0.5), random.chance(0.5)];
      const expected = [...values.keys()].sort((i, j) => {
        const [a, b] = [values[i], values[j]];
        if (a === null || b === null) return ((a === null) - (b === null)) * (nullsFirst ? -1 : 1);
        return order(a, b) * (descending ? -1 : 1);
      });
      const table = of(`${type}|null`, values);
      const stored = await readTable(await toBytes(table, { rowGroupSize: 700 }));
      for (const form of [table, inPieces(table, 450), stored]) {
        const sorted = form.sort({ column: 'v', descending, nullsFirst });
        assert.deepEqual(positions(sorted), expected);
        assert.ok(
          sorted.column('v').equals(
            of(
              `${type}|null`,
              expected.map((i) => values[i]),
            ).column('v'),
          ),
        );
      }
    }
  });
}

const people = Table.fromRows([
  { user: { city: 'Oslo' }, tags: ['a'] },
  { user: null, tags: [] },
  { user: { city: 'Lima' }, tags: ['b', 'c'] },
]);

test('a nested field is a key, and is null where its parent is', () => {
  const [oslo, nobody, lima] = people.toRows();
  assert.deepEqual(inPieces(people, 1).sort('user.city').toRows(), [lima, oslo, nobody]);
  assert.deepEqual(people.sort({ column: ['user', 'city'], nullsFirst: true }).toRows(), [nobody, lima, oslo]);
});

test('a key that is no column, or has no order, is refused by name', () => {
  assert.throws(() => people.sort('user.cty'), { code: 'invalid-option', message: /did you mean "user.city"/ });
  assert.throws(() => people.sort('tags'), { column: 'tags', message: /a list or map has no order/ });
  assert.throws(() => people.sort('user'), { message: /such as "user.city"/ });
  assert.throws(() => people.sort({ column: 'tags', desending: true }), { message: /did you mean "descending"/ });
  assert.throws(() => people.sort((a, b) => a - b), { message: /not a function/ });
});

test('take gives rows by position, in any order and as often as asked', () => {
  const table = inPieces(of('string', range(100, String)), 7);
  assert.deepEqual(table.take([99, 0, 99, 8]).column('v').toArray(), ['99', '0', '99', '8']);
  assert.deepEqual(positions(table.take(BigInt64Array.of(3n, 2n))), [3, 2]);
  assert.ok(table.take(table.column('i')).equals(table));
  assert.equal(table.take([]).numRows, 0);
  assert.deepEqual(of('string', range(9000, String)).take([8999, 1]).column('v').toArray(), ['8999', '1']);
  for (const row of [100, -1, 0.5, null, '1']) assert.throws(() => table.take([row]), { message: /there is no row/ });
});

test('filter takes an array or a Column of booleans', () => {
  const table = inPieces(of('bool|null', [true, null, false, true, true]), 2);
  assert.deepEqual(positions(table.filter(table.column('v'))), [0, 3, 4]);
  assert.deepEqual(positions(table.filter([false, true, null, false, true])), [1, 4]);
  assert.throws(() => table.filter([true]), { message: /the mask has 1 values, but the table has 5 rows/ });
  assert.throws(() => table.filter([1, 0, 1, 0, 1]), { message: /must hold booleans, not 1/ });
  assert.throws(() => table.filter(table.column('i')), { message: /must hold booleans, not int32/ });
});

test('the top rows of a long column are the first of all its rows in order', async () => {
  const length = 100_000;
  const keys = {
    scattered: Int32Array.from({ length }, (_, i) => (i * 7919) % 50_021),
    rising: Float64Array.from({ length }, (_, i) => i),
    few: Array.from({ length }, (_, i) => (i % 9973 === 0 ? 'a long prefix, then a' : 'a long prefix, then b')),
  };
  const bytes = await toBytes(Table.fromColumns({ ...keys, id: Int32Array.from(keys.rising) }));
  for (const [column, values] of Object.entries(keys)) {
    for (const descending of [false, true]) {
      const step = (a, b) => (Number(values[a] > values[b]) - Number(values[a] < values[b])) * (descending ? -1 : 1);
      const expected = [...values.keys()].sort(step).slice(0, 25);
      const top = await readTable(bytes, { columns: ['id'], orderBy: { column, descending }, limit: 25 });
      assert.deepEqual(top.column('id').toArray(), expected, `${column} ${descending}`);
    }
  }
});

test('the top rows of a long column are found for every layout of key', async () => {
  const numbers = range(40_000, (i) => (i * 7919) % 30_011);
  const valuesByType = {
    uint32: (n) => n * 140_000,
    'decimal(30,0)': (n) => BigInt(n - 15_000) << 70n,
    uuid: (n) => `${(n * 140_000).toString(16).padStart(8, '0')}-0000-0000-0000-000000000000`,
  };
  const expected = [...numbers.keys()].sort((a, b) => numbers[b] - numbers[a]).slice(0, 9);
  for (const [type, keyOf] of Object.entries(valuesByType)) {
    const rows = numbers.map((n, id) => ({ id, key: keyOf(n) }));
    const bytes = await toBytes(rows, { schema: { id: 'int32', key: type } });
    const top = await readTable(bytes, { orderBy: { column: 'key', descending: true }, limit: 9 });
    assert.deepEqual(top.column('id').toArray(), expected, type);
  }
});
