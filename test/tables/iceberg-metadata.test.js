import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { deflateRawSync, gzipSync } from 'node:zlib';
import { convert, open, readRows, toBytes } from 'inlay';
import { folderOf, fresh, ids } from '../dataset/support.js';
import { arrayOf, avroOfBlocks, long, record } from './avro-support.js';
import { dataFile, FIRST_ID, icebergFiles, struct } from './iceberg-support.js';

const schemas = [{ id: [1, 'int'] }];
const [one, two] = await Promise.all([1, 2].map((id) => dataFile([{ id }], { id: 1 })));
const simple = (more) => icebergFiles({ schemas, commits: [[one], [two]], ...more });
const tableOf = (more, folder) => folderOf(simple(more), folder);
const METADATA = 'metadata/v1.metadata.json';

test('manifests are read in every codec, without the entries of deleted files', async () => {
  const commits = [[one, { path: 'data/gone.parquet', rows: 1, status: 2 }], [two]];
  for (const codec of ['null', 'deflate', 'snappy', 'zstandard'])
    assert.deepEqual(ids(await readRows(await tableOf({ commits, codec }))), [1, 2], codec);
});

test('snapshots are told apart by all 64 bits of their ids, and each has its own schema', async () => {
  const commits = [
    { entries: [one], schema: 0 },
    { entries: [two], schema: 0 },
  ];
  const table = await tableOf({ schemas: [...schemas, { key: [1, 'long'] }], commits });
  assert.deepEqual(await readRows(table), [{ key: 1n }, { key: 2n }]);
  for (const choice of [{ snapshot: FIRST_ID }, { snapshot: String(FIRST_ID) }, { asOf: new Date(1999) }])
    assert.deepEqual(await readRows(table, choice), [{ id: 1 }]);
  await assert.rejects(readRows(table, { snapshot: FIRST_ID - 1n }), {
    code: 'invalid-option',
    message: /no snapshot/,
  });
});

test('splits keep the state and the schema that they were made from', async () => {
  const commits = [{ entries: [one], schema: 0 }];
  const table = await tableOf({ schemas: [...schemas, { key: [1, 'long'] }], commits });
  const splits = await (await open(table)).splits();
  await folderOf({ 'metadata/v2.metadata.json': simple({ commits: [] })[METADATA] }, table);
  assert.deepEqual([await readRows(table), await readRows(splits)], [[], [{ key: 1n }]]);
});

test('a table without a snapshot has columns and no rows', async () => {
  const dataset = await open(await tableOf({ commits: [] }));
  assert.deepEqual([dataset.schema.fields.map(({ name }) => name), await dataset.count()], [['id'], 0]);
});

test('a metadata file is a source, gzipped or not, for convert too', async () => {
  const files = simple();
  const names = ['metadata/00001-a.gz.metadata.json', 'metadata/00001-a.metadata.json.gz'];
  const table = await folderOf({
    ...files,
    ...Object.fromEntries(names.map((name) => [name, gzipSync(files[METADATA])])),
  });
  for (const name of [METADATA, ...names]) {
    const target = `${fresh()}.parquet`;
    await convert(join(table, name), target);
    for (const source of [join(table, name), target]) assert.deepEqual(ids(await readRows(source)), [1, 2]);
  }
});

test('a version hint that lags is followed to the last commit, and a folder without one names its newest file', async () => {
  const { 'metadata/version-hint.text': _, ...files } = simple();
  const versions = { ...files, 'metadata/v10.metadata.json': files[METADATA] };
  versions['metadata/v9.metadata.json'] = simple({ commits: [[one]] })[METADATA];
  assert.deepEqual(ids(await readRows(await folderOf({ ...versions, 'metadata/version-hint.text': '9\n' }))), [1, 2]);
  for (const hint of [{}, { 'metadata/version-hint.text': '../4' }])
    await assert.rejects(readRows(await folderOf({ ...versions, ...hint })), {
      message: /newest here is .*v10\.metadata\.json/,
    });
});

test('files outside a moved table are found beside it, and never on another host', async () => {
  const outside = (file_path) => ({ commits: [[{ ...one, bytes: undefined, file_path, file_size_in_bytes: 0 }]] });
  const warehouse = await folderOf({ 'imports/a.parquet': one.bytes });
  const table = await tableOf(outside('s3a://warehouse/imports/a.parquet'), join(warehouse, 'db/table'));
  assert.deepEqual(ids(await readRows(table)), [1]);
  await assert.rejects(readRows(await tableOf(outside('s3://other/a.parquet'))), { message: /names "s3:\/\/other/ });
});

test('a manifest list beside the metadata file shows where a table has gone, whatever its location says', async () => {
  for (const metadata of [{ location: 's3://lake/renamed' }, { properties: { 'write.metadata.path': '/logs' } }])
    assert.deepEqual(ids(await readRows(await tableOf({ metadata }))), [1, 2]);
});

test('what Inlay lacks is refused by name', async () => {
  for (const [description, message] of [
    [{ commits: [[{ ...one, file_format: 'ORC' }]] }, /data files of the format "ORC"/],
    [{ commits: [[{ ...one, file_format: 'avro', content: 1 }]] }, /delete files of the format "avro"/],
    [{ commits: [[{ ...one, key_metadata: 'key' }]] }, /encryption/],
    [{ metadata: { 'format-version': 4 } }, /version 4 of the Iceberg format/],
    [{ codec: 'xz' }, /Avro codec "xz"/],
    [{ schemas: [{ id: [1, 'int128'] }] }, /the type "int128" for id/],
  ])
    await assert.rejects(readRows(await tableOf(description)), { code: 'unsupported', message });
});

test('a manifest that is cut, damaged or too large is refused', async () => {
  const files = simple();
  const bomb = avroOfBlocks('int', [[1, deflateRawSync(Buffer.alloc(2 ** 20))]], 'deflate');
  for (const [name, bytes, message] of [
    ['m0', simple({ commits: [[]] })['metadata/m0.avro'], /has \d+ of its \d+ bytes/],
    ['list1', files['metadata/list1.avro'].subarray(0, -1), /ends early/],
    ['list1', files['metadata/m0.avro'], /not a list of manifests/],
    ['list1', bomb, /limits\.footerSize/],
    ['list1', avroOfBlocks(record('a', { a: 'a' }), []), /limits\.depth/],
    ['list1', avroOfBlocks(arrayOf('null'), [[1, Buffer.concat([long(1), long(0)])]]), /items of no size/],
  ]) {
    const path = `metadata/${name}.avro`;
    const table = await folderOf({ ...files, [path]: bytes });
    await assert.rejects(readRows(table, { limits: { footerSize: 2 ** 16 } }), { message, file: join(table, path) });
  }
});

test('columns take their defaults, their promotions, and the values of their partitions', async () => {
  const given = (id, type, value) => [id, type, { 'initial-default': value }];
  const fields = {
    day: [1, 'timestamp'],
    price: [2, 'decimal(20, 2)'],
    big: given(3, 'long', `#${2n ** 60n + 1n}`),
    raw: given(4, 'binary', '00ff'),
    point: given(5, struct({ x: given(6, 'int', 3), y: [7, 'int'] }), {}),
    tags: given(
      8,
      { type: 'map', 'key-id': 9, key: 'string', 'value-id': 10, value: 'int' },
      { keys: ['a'], values: [1] },
    ),
    city: given(11, 'string', 'Oslo'),
    nothing: [12, 'unknown'],
  };
  const file = (more) =>
    dataFile([{ d: '2020-05-14', p: '1.50' }], { d: 1, p: 2 }, { schema: 'd: date, p: decimal(5,2)', ...more });
  const commits = [
    [await file()],
    { spec: 1, entries: [await file({ partition: ['Rome'] }), await file({ partition: [null] })] },
  ];
  const table = await tableOf({ schemas: [fields], specs: [[], [[11, 'identity', 'string']]], commits });
  const row = {
    day: BigInt(Date.UTC(2020, 4, 14)) * 1000n,
    price: '1.50',
    big: 2n ** 60n + 1n,
    raw: Uint8Array.of(0, 255),
  };
  const rows = ['Oslo', 'Rome', null].map((city) => ({
    ...row,
    point: { x: 3, y: null },
    tags: { a: 1 },
    city,
    nothing: null,
  }));
  assert.deepEqual(await readRows(table, { timestamps: 'bigint' }), rows);
  for (const [i, where] of ["city = 'Oslo'", "city = 'Rome' and day = '2020-05-14 00:00:00'", 'city is null'].entries())
    assert.deepEqual(await readRows(table, { timestamps: 'bigint', where }), [rows[i]], where);
});

test("a column has the table's type where its file annotates it otherwise, and an unknown one is null", async () => {
  const point = Buffer.from('0101000000000000000000f03f0000000000000040', 'hex');
  const entry = await dataFile([{ place: point, raw: 'a', later: 1 }], { place: 1, raw: 2, later: 3 });
  const columns = { place: [1, 'geometry'], raw: [2, 'binary'], later: [3, 'unknown'] };
  const table = await tableOf({ schemas: [columns], commits: [[entry]] });
  assert.deepEqual(await readRows(table, { where: { raw: Uint8Array.of(97) }, geo: 'geojson' }), [
    { place: { type: 'Point', coordinates: [1, 2] }, raw: Uint8Array.of(97), later: null },
  ]);
});

test('a file without field ids is read by the name mapping, and refused where its names may have changed', async () => {
  const commits = [[{ path: 'data/a.parquet', rows: 1, bytes: await toBytes([{ old: 1, b: 2 }]) }]];
  const evolved = [{ old: [1, 'int'] }, { id: [1, 'int'], b: [3, 'int'] }];
  const mapping = [
    { 'field-id': 1, names: ['id', 'old'] },
    { 'field-id': 2, names: ['b'] },
  ];
  const metadata = { properties: { 'schema.name-mapping.default': JSON.stringify(mapping) } };
  assert.deepEqual(await readRows(await tableOf({ schemas: evolved, commits, metadata })), [{ id: 1, b: null }]);
  await assert.rejects(readRows(await tableOf({ schemas: evolved, commits })), {
    message: /a\.parquet.*no name mapping/,
  });
});
