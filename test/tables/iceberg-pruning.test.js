// The data files of these tables are absent, so a count succeeds only where the manifests decide it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { aggregate, convert, open, readMetadata, readRows } from 'inlay';
import { folderOf, fresh } from '../dataset/support.js';
import { inlayOutput } from '../support/cli.js';
import { dataFile, icebergFiles } from './iceberg-support.js';

const absent = { path: 'data/absent.parquet', rows: 5 };
const int32 = (value) => Buffer.from(Int32Array.of(value).buffer);

/** For each filter `none`, `all`, or `unknown` if the file has to be opened. */
async function verdicts(description, filters) {
  const dataset = await open(await folderOf(icebergFiles(description)));
  const verdict = (where) =>
    dataset.count({ where }).then(
      (count) => ({ 0: 'none', 5: 'all' })[count],
      (error) => (error.cause?.code === 'ENOENT' ? 'unknown' : Promise.reject(error)),
    );
  return (await Promise.all(filters.map(verdict))).join(' ');
}

const partitioned = (type, transform, value, avroType = 'int') => ({
  schemas: [{ c: [1, type] }],
  specs: [[[1, transform, avroType]]],
  commits: [[{ ...absent, partition: [value] }]],
});

test('values hash into the buckets that the specification lists', async () => {
  const buckets = 2 ** 31 - 1;
  for (const [type, c, hash] of [
    ['int', 34, 2017239379],
    ['long', 34, 2017239379],
    ['decimal(9,2)', '14.20', -500754589],
    ['date', '2017-11-16', -653330422],
    ['time', '22:31:08', -662762989],
    ['timestamp', '2017-11-16T22:31:08.000001', -1207196810],
    ['timestamptz_ns', '2017-11-16T22:31:08.000001001Z', -1207196810],
    ['string', 'iceberg', 1210000089],
    ['uuid', 'f79c3e09-677c-4bbd-a479-3f349cb785e7', 1488055340],
    ['binary', Uint8Array.of(0, 1, 2, 3), -188683207],
  ]) {
    const inBucket = (bucket) => verdicts(partitioned(type, `bucket[${buckets}]`, bucket), [{ c }]);
    assert.deepEqual([await inBucket(hash & buckets), await inBucket(7)], ['unknown', 'none'], type);
  }
});

test('each transform bounds its column', async () => {
  for (const [table, filters, expected] of [
    [['date', 'year', 50], ["c < '2020-01-01'", "c <= '2020-12-31'", "c = '2020-12-31'"], 'none all unknown'],
    [
      ['timestamp', 'month', 13],
      ["c >= '1971-03-01'", "c >= '1971-02-01'", "c = '1971-02-28 23:59:59.999999'"],
      'none all unknown',
    ],
    [['timestamptz_ns', 'day', 1], ["c >= '1970-01-03'", "c > '1970-01-02'", 'c is null'], 'none unknown none'],
    [
      ['timestamp', 'hour', -1],
      ["c >= '1970-01-01'", "c = '1969-12-31 22:30:00'", "c < '1969-12-31 22:00:00'"],
      'none unknown none',
    ],
    [['int', 'truncate[10]', -10], ['c >= 0', 'c = -1', 'c between -10 and -1'], 'none unknown all'],
    [['int', 'truncate[10]', 2 ** 31 - 2], [`c = ${-(2 ** 31)}`], 'unknown'],
    [['decimal(9,2)', 'truncate[50]', [4, 26], 'bytes'], ['c = 11', 'c = 10.99', 'c < 10.5'], 'none unknown none'],
    [['string', 'truncate[2]', 'aé', 'string'], ["c = 'aé😀'", "c = 'ae'", "c >= 'b'"], 'unknown none none'],
    [['long', 'identity', 2n ** 62n + 1n, 'long'], [`c = ${2n ** 62n}`, `c = ${2n ** 62n + 1n}`], 'none all'],
    [['double', 'identity', Number.NaN, 'double'], ['c = 1', 'c is not null'], 'none all'],
    [['int', 'bucket[4]', null], ['c = 1', 'c is null'], 'none all'],
    [['int', 'void', null], ['c = 1', 'c is null'], 'unknown unknown'],
    [['int', 'zorder', 3], ['c = 1'], 'unknown'],
  ])
    assert.equal(await verdicts(partitioned(...table), filters), expected, String(table));
});

test('bounds decide a file, also when they are cut short or of an earlier type', async () => {
  const bounded = (type, lower, upper, nulls = 0) => ({
    schemas: [{ c: [1, type] }],
    commits: [[{ ...absent, lower_bounds: { 1: lower }, upper_bounds: { 1: upper }, null_value_counts: { 1: nulls } }]],
  });
  const float = (value) => Buffer.from(Float32Array.of(value).buffer);
  for (const [table, filters, expected] of [
    [['long', int32(-3), int32(8)], ['c > 8', 'c >= -3', 'c = 0', 'c is null'], 'none all unknown none'],
    [['long', int32(-3), int32(8), 1], ['c >= -3', 'c is null'], 'unknown unknown'],
    [['timestamp', int32(1), int32(2)], ["c < '1970-01-02'", "c = '1970-01-03'"], 'none unknown'],
    [['double', float(0.1), float(0.5)], ['c < 0.1', 'c = 0.5', 'c < 1'], 'none unknown unknown'],
    [['double', float(Number.NaN), float(0.5)], ['c = 7'], 'unknown'],
    [['string', 'abc', 'abd'], ["c = 'abcz'", "c = 'abc'", "c > 'abd'"], 'unknown unknown none'],
  ])
    assert.equal(await verdicts(bounded(...table), filters), expected, table[0]);
});

test('metrics say nothing of a column that the name mapping leaves out', async () => {
  const commits = [[{ ...absent, null_value_counts: { 1: 0, 2: 0 } }]];
  const metadata = { properties: { 'schema.name-mapping.default': '[{"field-id":1,"names":["a"]}]' } };
  const table = { schemas: [{ a: [1, 'int'], b: [2, 'int'] }], commits, metadata };
  assert.equal(await verdicts(table, ['a is null', 'b is null']), 'none unknown');
});

const commitOf = async (c, low, high) => ({
  entries: [await dataFile([{ c }], { c: 1 }, { partition: [low] })],
  partitions: [{ contains_null: false, lower_bound: int32(low), upper_bound: int32(high) }],
});
const TWO_MANIFESTS = {
  schemas: [{ c: [1, 'int'] }],
  specs: [[[1, 'truncate[10]', 'int']]],
  commits: [await commitOf(5, 0, 10), await commitOf(25, 20, 20)],
};
const where = 'c >= 20';

test('no call or command fetches a manifest that its filter rules out', async () => {
  const { 'metadata/m0.avro': _, ...files } = icebergFiles(TWO_MANIFESTS);
  const [table, copy] = [await folderOf(files), `${fresh()}.parquet`];
  assert.deepEqual(await readRows(table, { where }), [{ c: 25 }]);
  await assert.rejects(readRows(table, { where: 'c >= 19' }), { message: /m0\.avro/ });
  const dataset = await open(table, { where });
  assert.equal(await dataset.count(), 1);
  const { manifests, files: fileTally, rows } = await dataset.explain();
  assert.deepEqual([manifests, fileTally, rows], Array(3).fill({ read: 1, skipped: 1, total: 2 }));
  assert.deepEqual((await aggregate(table, { where, values: { most: { max: 'c' } } })).toRows(), [{ most: 25 }]);
  await convert(table, copy, { where });
  assert.deepEqual(await readRows(copy), [{ c: 25 }]);
  assert.equal(await inlayOutput(['count', table, '--where', where]), '1\n');
  assert.match(await inlayOutput(['cat', table, '--where', where, '--explain']), /manifests +1 +1 +2/);
});

test('a read with another filter than that of its Dataset sees all the files of the same snapshot', async () => {
  const table = await folderOf(icebergFiles(TWO_MANIFESTS));
  assert.equal((await readMetadata(table, { where })).numRows, 2);
  assert.deepEqual(await readRows(await (await open(table)).splits(), { where }), [{ c: 25 }]);
  const dataset = await open(table, { where });
  const later = { ...TWO_MANIFESTS, commits: [...TWO_MANIFESTS.commits, await commitOf(7, 0, 0)] };
  await folderOf(icebergFiles(later), table);
  assert.deepEqual((await dataset.table({ where: 'c < 20' })).toRows(), [{ c: 5 }]);
  assert.deepEqual([await dataset.count({ rowGroups: [0] }), await dataset.count({ rowGroups: [1] })], [0, 1]);
  assert.equal((await dataset.explain({ skipping: false })).manifests.skipped, 0);
});
