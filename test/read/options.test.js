// What a read is asked for, what it fetches, and how it says no.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import {
  InlayError,
  open,
  readMetadata,
  readRows,
  readSchema,
  readTable,
  toBytes,
  write,
} from '../../dist/node/index.js';
import { temporaryFolder } from '../support/cli.js';
import { collect } from '../support/compare.js';
import { Random } from '../support/random.js';
import { recordingSource } from '../support/sources.js';

const orders = Array.from({ length: 10 }, (_, id) => ({ id, price: id / 2, user: { name: `u${id}`, age: id + 20 } }));
const path = join(temporaryFolder(), 'orders.parquet');
await write(path, orders, { rowGroupSize: 4, keyValues: { owner: 'sales' } });
const idsOf = async (options) => (await readRows(path, options)).map((row) => row.id);

test('columns come in the order asked for, once each', async () => {
  const [row] = await readRows(path, { columns: ['user.age', 'id', ['user', 'name'], 'id'] });
  assert.equal(JSON.stringify(row), '{"user":{"age":20,"name":"u0"},"id":0}');
  assert.deepEqual(await readRows(path, { columns: [], limit: 2 }), [{}, {}]);
});

test('a name with dots is the column of that name, and is refused where it has two readings', async () => {
  const file = await toBytes([{ 'a.b': 1, a: { b: 2, 'c.d': 3 }, 'a.c': { d: 4 } }]);
  assert.deepEqual(await readRows(file, { columns: ['a.b'] }), [{ 'a.b': 1 }]);
  assert.deepEqual(await readRows(file, { columns: [['a', 'b']] }), [{ a: { b: 2 } }]);
  await assert.rejects(readRows(file, { columns: ['a.c.d'] }), { code: 'invalid-option', message: /as an array/ });
});

test('offset and limit count within the chosen row groups', async () => {
  assert.deepEqual(await idsOf({ offset: 3, limit: 6 }), [3, 4, 5, 6, 7, 8]);
  assert.deepEqual(await idsOf({ rowGroups: [2, 0], offset: 3, limit: 2 }), [3, 8]);
  for (const options of [{ limit: 0 }, { offset: 10 }, { rowGroups: [] }]) {
    assert.deepEqual(await idsOf(options), []);
    assert.equal((await readTable(path, options)).schema.fields.length, 3);
  }
});

test('a dataset takes its defaults from open, reports progress, and refuses use once closed', async () => {
  const dataset = await open(path, { columns: ['id'], limit: 5 });
  assert.deepEqual(dataset.files, [path]);
  assert.equal(await dataset.count(), 5);
  const reports = [];
  const rows = await collect(dataset.rows({ offset: 7, onProgress: (progress) => reports.push(progress) }));
  assert.deepEqual(rows, [{ id: 7 }, { id: 8 }, { id: 9 }]);
  assert.deepEqual([reports.at(-1).rows, reports.at(-1).totalRows], [3, 3]);
  const started = dataset.batches({ batchSize: 1 });
  await started.next();
  await dataset.close();
  await assert.rejects(collect(started), { code: 'io', message: /closed/ });
  await assert.rejects(dataset.table(), { code: 'io', message: /closed/ });
});

test('metadata has typed statistics', async () => {
  const { numRows, createdBy, keyValues, rowGroups } = await readMetadata(path);
  assert.deepEqual([numRows, keyValues.owner, rowGroups.map((group) => group.numRows)], [10, 'sales', [4, 4, 2]]);
  assert.match(createdBy, /^inlay version/);
  const bounds = rowGroups[1].columns.map(({ name, statistics }) => [name, statistics.min, statistics.max]);
  assert.deepEqual(bounds, [
    ['id', 4, 7],
    ['price', 2, 3.5],
    ['user.name', 'u4', 'u7'],
    ['user.age', 24, 27],
  ]);
});

test('no byte of an unrequested column is fetched', async () => {
  const random = new Random(1);
  const rows = random.array(6000, (i) => ({
    a: random.bytes(40),
    b: [random.bytes(i < 3000 ? 0 : 60)],
    c: { d: i, e: random.bytes(40) },
  }));
  for (const pageIndex of [true, false]) {
    const file = await toBytes(rows, { rowGroupSize: 4000, pageSize: 30_000, pageIndex, compression: 'none' });
    const chunks = (await readMetadata(file)).rowGroups.flatMap((group) => group.columns);
    for (const wanted of ['a', 'b', 'c.d']) {
      for (const part of [{}, { limit: 10 }, { offset: 3500, limit: 100 }]) {
        const source = recordingSource(file);
        await readTable(source, { columns: [wanted], ...part });
        const touched = chunks.filter(({ offset, compressedSize }) =>
          source.reads.some(([start, end]) => start < offset + compressedSize && end > offset),
        );
        assert.deepEqual([...new Set(touched.map((chunk) => chunk.name))], [wanted]);
      }
    }
  }
});

test('mistakes are named, with a suggestion where there is one', async () => {
  const mistakes = [
    [{ columns: ['prcie'] }, `${path}: no column "prcie"; did you mean "price"?`],
    [{ columns: [['user', 'aeg']] }, /did you mean "user.age"/],
    [{ colums: ['id'] }, 'unknown option "colums"; did you mean "columns"?'],
    [{ columns: 'id' }, /columns must be an array/],
    [{ columns: [3] }, /not by 3/],
    [{ limit: -1 }, /limit must be a whole number/],
    [{ offset: '2' }, /offset must be a whole number/],
    [{ batchSize: 0 }, /batchSize/],
    [{ jobs: 1.5 }, /jobs/],
    [{ dates: 'date' }, /did you mean "Date"/],
    [{ rowGroups: [3] }, /no row group 3/],
    [{ signal: new AbortController() }, /signal must be an AbortSignal/],
    [{ limits: { depht: 3 } }, /did you mean "depth"/],
    [null, /options must be an object/],
  ];
  for (const [options, message] of mistakes) {
    await assert.rejects(readRows(path, options), { name: 'InlayError', code: 'invalid-option', message });
  }
  for (const source of [undefined, 7, {}]) await assert.rejects(readSchema(source), { code: 'invalid-option' });
});

test('a failure of the source keeps its cause', async () => {
  const missing = await readRows(`${path}.absent`).catch((error) => error);
  assert.ok(missing instanceof InlayError);
  assert.deepEqual([missing.code, missing.file, missing.cause.code], ['io', `${path}.absent`, 'ENOENT']);
  const cause = new Error('the disk is on fire');
  await assert.rejects(readRows({ size: 99, name: 'mine', read: () => Promise.reject(cause) }), {
    code: 'io',
    file: 'mine',
    cause,
  });
  await assert.rejects(readRows({ size: 99, read: async () => new Uint8Array(1) }), { code: 'io', message: /read\(/ });
});

test('a batch gathers the rows of as many row groups as it needs', async () => {
  const dataset = await open(await toBytes(orders, { rowGroupSize: 1 }));
  const sizesOf = async (batchSize) => (await collect(dataset.batches({ batchSize }))).map((table) => table.numRows);
  assert.deepEqual([await sizesOf(4), await sizesOf(5), await sizesOf(99)], [[4, 4, 2], [5, 5], [10]]);
});

test('a custom source may fill one buffer again for each read', async () => {
  const expected = Array.from({ length: 500 }, (_, i) => ({ a: i, skipped: -i, b: i * 2 }));
  const file = await toBytes(expected, { compression: 'none', checksums: false });
  const buffer = new Uint8Array(file.length);
  function read(offset, length) {
    buffer.set(file.subarray(offset, offset + length));
    return buffer.subarray(0, length);
  }
  assert.deepEqual(
    await readRows({ size: file.length, read }, { columns: ['a', 'b'] }),
    expected.map(({ a, b }) => ({ a, b })),
  );
});
