// What a Delta log says of the rows in a file: partition values, column names, types, deleted rows and statistics.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { convert, open, readMetadata, readRows, readSchema, toBytes } from 'inlay';
import { fresh, ids } from '../dataset/support.js';
import { range } from '../support/compare.js';
import { footerOf, replaceFooter } from '../support/footer.js';
import * as delta from './delta-support.js';

const { add, bitmapOf, deltaTable, metaData, protocol, remove, storedVector, struct, vectorFile } = delta;

test('partition values have the types of the table, and count before what a file stores', async () => {
  const columns = {
    text: ['string', '007', '007'],
    long: ['long', '9007199254740993', 9007199254740993n],
    tiny: ['byte', '-3', -3],
    real: ['double', '1.0E10', 1e10],
    money: ['decimal(20,2)', '123456789012345678.5', '123456789012345678.50'],
    flag: ['boolean', 'false', false],
    day: ['date', '2024-02-29', '2024-02-29'],
    zoneless: ['timestamp', '2021-09-08 11:11:11', new Date('2021-09-08T11:11:11Z')],
    zoned: ['timestamp', '2021-09-08T11:11:11.500000Z', new Date('2021-09-08T11:11:11.5Z')],
    local: ['timestamp_ntz', '2021-09-08 11:11:11.250000', new Date('2021-09-08T11:11:11.25Z')],
    bytes: ['binary', '\u0001a', Uint8Array.of(1, 97)],
  };
  const each = (pick) => Object.fromEntries(Object.entries(columns).map(([name, column]) => [name, pick(column)]));
  const table = await deltaTable(
    [
      [
        protocol('timestampNtz'),
        metaData({ ...each(([type]) => type), id: 'double' }, Object.keys(columns)),
        add('a', { partitionValues: each(([, text]) => text) }),
        add('b', { partitionValues: { ...each(() => null), text: '' } }),
      ],
    ],
    { a: [{ id: 1.5, text: 'stale' }], b: [{ id: 2.5 }] },
  );
  const rows = [
    { ...each(([, , value]) => value), id: 1.5 },
    { ...each(() => null), id: 2.5 },
  ];
  assert.deepEqual(await readRows(table), rows);
  const dataset = await open(table, { where: "text = '007'" });
  assert.deepEqual(ids(await readRows(await dataset.splits())), [1.5]);
  const wrong = await deltaTable([
    [protocol(), metaData({ n: 'long' }, ['n']), add('a', { partitionValues: { n: 'x' } })],
  ]);
  await assert.rejects(readRows(wrong), { code: 'invalid-file', column: 'n', message: /"x", which is no int64/ });
});

test('a partition value is found in another letter case', async () => {
  const start = [protocol(), metaData({ id: 'double', city: 'string' }, ['City'])];
  const table = await deltaTable([[...start, add('a', { partitionValues: { City: 'Oslo' } })]], { a: [{ id: 1.5 }] });
  assert.deepEqual(await readRows(table), [{ id: 1.5, city: 'Oslo' }]);
});

test('a file counts once, under its newest deletion vector, in its metadata too', async () => {
  const hiding = add('a', { deletionVector: delta.INLINE_VECTOR });
  const first = [protocol('deletionVectors'), metaData({ id: 'long' }), add('a')];
  for (const second of [[hiding], [hiding, remove('a')], [remove('a'), hiding]]) {
    const table = await deltaTable([first, second], { a: [range(30, (id) => ({ id })), { rowGroupSize: 10 }] });
    assert.equal((await readRows(table)).length, 24);
    assert.equal((await readMetadata(table)).numRows, 24);
    const [split] = await (await open(table)).splits({ rowGroups: [1] });
    assert.equal((await readMetadata(split)).numRows, 8);
  }
});

test('columns are found by physical name or by id, and a dropped one stays dropped', async () => {
  const plain = await toBytes([{ c1: 'a', c2: { c3: 'b' }, added: 'dropped' }]);
  const footer = footerOf(plain);
  const numbered = footer.schema.map((element, i) => (i > 0 ? { ...element, name: `x${i}`, fieldId: i } : element));
  const files = { name: plain, id: replaceFooter(plain, { ...footer, schema: numbered }) };
  const mapped = (type, id) => [type, { 'delta.columnMapping.id': id, 'delta.columnMapping.physicalName': `c${id}` }];
  const types = {
    first: mapped('string', 1),
    outer: mapped(struct({ inner: mapped('string', 3) }), 2),
    added: mapped('string', 5),
    key: mapped('integer', 6),
  };
  for (const [mode, file] of Object.entries(files)) {
    const start = [protocol('columnMapping'), metaData(types, ['key'], { 'delta.columnMapping.mode': mode })];
    const table = await deltaTable([[...start, add('a', { partitionValues: { c6: '7' } })]], { a: file });
    const rows = [{ first: 'a', outer: { inner: 'b' }, added: null, key: 7 }];
    assert.deepEqual(await readRows(table, { where: "outer.inner = 'b' and added is null" }), rows);
    const copy = `${fresh()}.parquet`;
    await convert(table, copy);
    assert.deepEqual(await readRows(copy), rows);
  }
});

test("values get the table's types, and filters see those", async () => {
  const far = new Date('2500-01-01T00:00:00.001Z');
  const cases = [
    ['int8', -5, 'long', -5n],
    ['int32', 7, 'double', 7],
    ['int32', 7, 'decimal(12,2)', '7.00'],
    ['int32', 300, 'short', 300],
    ['double', 0.5, 'float', 0.5],
    ['float', 1.1, 'double', Math.fround(1.1)],
    ['decimal(5,1)', '1.5', 'decimal(30,3)', '1.500'],
    ['date', '1969-12-30', 'timestamp_ntz', new Date('1969-12-30')],
    ['int96', new Date(-1), 'timestamp', new Date(-1)],
    ['int96', far, 'timestamp_ntz', far],
    ['timestamp(ns,local)', new Date(5), 'timestamp', new Date(5)],
    ['timestamp(ms)', new Date(5), 'timestamp', new Date(5)],
    ['bytes', Uint8Array.of(97), 'string', 'a'],
  ];
  for (const [stored, value, type, expected] of cases) {
    const list = { type: 'array', elementType: type, containsNull: true };
    const table = await deltaTable([[protocol('typeWidening'), metaData({ v: type, list }), add('a')]], {
      a: [[{ V: value, list: [value, null] }, {}], { schema: `V: ${stored}|null, list: ([]${stored}|null)|null` }],
    });
    const row = { v: expected, list: [expected, null] };
    assert.deepEqual(await readRows(table), [row, { v: null, list: null }], `${stored} as ${type}`);
    assert.deepEqual(await readRows(table, { where: { v: expected } }), [row]);
    assert.deepEqual(await readRows(table, { where: { v: { gt: expected } } }), []);
  }
  const tooFine = await deltaTable([[protocol(), metaData({ at: 'timestamp' }), add('a')]], {
    a: [[{ at: '2020-01-01T00:00:00.000000001Z' }], { schema: 'at: int96' }],
  });
  await assert.rejects(readRows(tooFine), { code: 'invalid-value', column: 'at', row: 1 });
});

test('a variant is known from the table, where its file shows only a struct', async () => {
  const table = await deltaTable([[protocol('variantType'), metaData({ v: 'variant' }), add('a')]], {
    a: [{ v: { value: Uint8Array.of(12, 42), metadata: Uint8Array.of(1, 0, 0) } }],
  });
  assert.match(String(await readSchema(table)), /v: variant/);
  assert.deepEqual(await readRows(table), [{ v: 42 }]);
});

const START = [protocol('deletionVectors'), metaData({ id: 'integer' })];
const numbered = (count) => [range(count, (id) => ({ id })), { schema: 'id: int32', rowGroupSize: 50_000 }];

test('a deletion vector hides its rows, in every kind of container', async () => {
  const count = 140_000;
  const isDeleted = (id) => (id < 65_536 ? id % 1000 === 3 : id < 131_072 ? id % 3 > 0 : id > 139_000);
  const deleted = range(count, Number).filter(isDeleted);
  const live = range(count, Number).filter((id) => !isDeleted(id));
  const file = await toBytes(...numbered(count));
  for (const bitmap of [bitmapOf(deleted), bitmapOf(deleted, true)]) {
    const withVector = add('a', { stats: { numRecords: count }, deletionVector: storedVector(bitmap, deleted.length) });
    const table = await deltaTable(
      [
        [...START, add('a')],
        [withVector, remove('a')],
      ],
      {
        a: file,
        [delta.VECTOR_PATH]: vectorFile(bitmap),
      },
    );
    const dataset = await open(table);
    assert.equal(await dataset.count(), live.length);
    assert.deepEqual(ids(await readRows(table)), live);
    assert.deepEqual(ids(await readRows(table, { offset: 70_000, limit: 3 })), live.slice(70_000, 70_003));
    assert.deepEqual(ids(await readRows(await dataset.splits({ splitSize: 1 }))), live);
    assert.equal(await (await open(table, { snapshot: 0 })).count(), count);
  }
});

test("the protocol's example of an inline vector", async () => {
  const table = await deltaTable([[...START, add('a', { deletionVector: delta.INLINE_VECTOR })]], { a: numbered(30) });
  assert.deepEqual(
    ids(await readRows(table)),
    range(30, Number).filter((id) => ![3, 4, 7, 11, 18, 29].includes(id)),
  );
});

test('a damaged deletion vector is an error', async () => {
  const bitmap = bitmapOf([1, 2]);
  const flipped = vectorFile(bitmap);
  flipped[flipped.length - 6] ^= 4;
  for (const [file, cardinality, message] of [
    [flipped, 2, /checksum/],
    [vectorFile(bitmap), 3, /holds 2 rows, but the log states 3/],
    [vectorFile(bitmap), 1, /more than the 1 rows/],
  ]) {
    const table = await deltaTable([[...START, add('a', { deletionVector: storedVector(bitmap, cardinality) })]], {
      a: numbered(9),
      [delta.VECTOR_PATH]: file,
    });
    await assert.rejects(readRows(table), { code: 'corrupt-data', message });
  }
});

test('statistics rule out files that are never opened, and count rows', async () => {
  const stats = (id, nulls = 0) => ({ numRecords: 1, minValues: { id }, maxValues: { id }, nullCount: { id: nulls } });
  const actions = [
    add('a', { stats: stats(0) }),
    add('absent', { stats: stats(5) }),
    add('too', { stats: stats(null, 1) }),
  ];
  const dataset = await open(await deltaTable([[...START, ...actions]], { a: numbered(1) }));
  assert.equal(await dataset.count(), 3);
  assert.equal(await dataset.count({ where: 'id = 5 or id is null' }), 2);
  assert.deepEqual((await dataset.table({ where: 'id < 5' })).toRows(), [{ id: 0 }]);
  assert.deepEqual((await dataset.explain({ where: 'id < 5' })).files, { read: 1, skipped: 2, total: 3 });
  await assert.rejects(dataset.table({ where: 'id < 5', skipping: false }), { code: 'io' });
});

test('bounds that a writer cut or rounded hide no row', async () => {
  const prefix = 'x'.repeat(32);
  for (const [type, stored, value, min, max = min] of [
    ['string', 'string', `${prefix}z`, `"${prefix}"`],
    ['string', 'string', `${prefix}😀`, `"${prefix}"`, `"${prefix}\ufffd"`],
    ['timestamp', 'timestamp(us)', '2024-01-01T08:00:00.000999Z', '"2024-01-01T00:00:00.000-08:00"'],
    ['timestamp', 'timestamp(us)', '1880-01-01T07:52:58Z', '"1880-01-01T00:00:00.000-07:52"'],
    ['long', 'int64', 9007199254740993n, '9007199254740993'],
    ['decimal(38,2)', 'decimal(38,2)', '123456789012345678901.23', '1.2345678901234568e20'],
    ['float', 'float', 1.1, '1.1'],
    ['double', 'double', Number.NaN, '1.0'],
  ]) {
    const stats = `{"numRecords":1,"minValues":{"v":${min}},"maxValues":{"v":${max}},"nullCount":{"v":0}}`;
    const table = await deltaTable([[protocol(), metaData({ v: type }), add('a', { stats })]], {
      a: [[{ v: value }], { schema: `v: ${stored}` }],
    });
    const dataset = await open(table);
    // NaN matches only a negation.
    const where = Number.isNaN(value) ? { NOT: { v: 1 } } : { v: value };
    assert.equal(await dataset.count({ where }), 1, stats);
    assert.equal(await dataset.count({ where: { NOT: where } }), 0, stats);
  }
});
