import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import {
  convert,
  createWriter,
  readMetadata,
  readRows,
  readSchema,
  readTable,
  Schema,
  Table,
  Timestamp,
  toBytes,
  write,
} from 'inlay';
import { fromIPC, toIPC } from 'inlay/arrow';
import { temporaryFolder } from '../support/cli.js';
import { fileOf, VALUES } from './support.js';

const folder = temporaryFolder();
const rows = VALUES.map((v) => ({ v }));
const SHREDDINGS = [
  ...['bool', 'int8', 'int16', 'int32', 'int64', 'float', 'double', 'decimal(9,2)', 'decimal(30,2)', 'string', 'bytes'],
  ...['date', 'time(us)', 'timestamp(us)', 'timestamp(ns,local)', 'uuid', '[]int32', '[]variant', '[][]string'],
  ...['{ a: int32, b: { c: []int64 } }', '{ __proto__: { x: int8 }, constructor: variant }'],
];
const TYPES = ['variant', 'variant|null', ...SHREDDINGS.map((by) => `variant(${by})`)];

test('synchronous calls work before anything was read', async () => {
  const table = Table.fromRows(rows, { schema: 'v: variant' });
  assert.deepEqual(table.toRows(), rows);
  assert.equal(table.column('v').get(1), true);
  assert.deepEqual(fromIPC(toIPC(table)).toRows(), rows);
  const writer = createWriter(join(folder, 'pushed.parquet'), { schema: 'v: variant({ a: int32 })' });
  writer.write(rows);
  await writer.close();
  assert.deepEqual(await readRows(join(folder, 'pushed.parquet')), rows);
});

test('every value reads back equal under every shredding, and the schema prints as given', async () => {
  const plain = Table.fromRows(rows, { schema: 'v: variant' });
  for (const v of TYPES) {
    const file = await toBytes(rows, { schema: { v } });
    assert.deepEqual(await readRows(file), rows, v);
    assert.equal((await readSchema(file)).fields[0].type, v);
    assert.deepEqual(await readRows(await toBytes(plain, { schema: { v } })), rows, v);
    assert.ok((await readTable(file)).slice(3).equals((await readTable(file)).slice(3)));
    const leaves = (await readMetadata(file)).rowGroups[0].columns.filter(({ path }) => path.at(-1) === 'typed_value');
    for (const { statistics } of leaves) assert.notEqual(statistics.min, undefined, `${v} holds no shredded value`);
  }
});

test('many rows, in lists, structs and maps, with repeated and changing keys', async () => {
  const many = Array.from({ length: 9000 }, (_, i) => {
    const v = i % 5 ? { id: i, name: `n${i}`, [`k${i % 7}`]: [i, 'é'], ['__proto__']: 1 } : { [`only${i}`]: i };
    return { v, list: i % 3 ? [v, null] : null, inner: i % 4 ? { v } : null, map: { a: v } };
  });
  for (const v of ['variant', 'variant({ id: int32, k1: []int32 })']) {
    const schema = `v: ${v}, list: ([]${v})|null, inner: { v: ${v} }|null, map: {}${v}`;
    const file = await toBytes(many, { schema });
    assert.deepEqual(await readRows(file), many);
    const other = schema.replaceAll(v, 'variant({ name: string })');
    assert.deepEqual(await readRows(await toBytes(await readTable(file), { schema: other })), many);
    assert.deepEqual(
      (await readTable(file)).filter({ inner: null }).toRows(),
      many.filter(({ inner }) => !inner),
    );
  }
});

test('read options apply, shredded or not', async () => {
  const v = { n: 5n, d: '1.50', day: '2020-05-14', at: new Date(1), b: Uint8Array.of(97) };
  const shredded = await toBytes([{ v }], {
    schema: 'v: variant({ n: int64, d: decimal(9,2), day: date, at: timestamp, b: bytes })',
  });
  const options = { int64: 'number', decimals: 'number', dates: 'Date', timestamps: 'bigint', binary: 'string' };
  for (const file of [shredded, await toBytes(await readTable(shredded), { schema: 'v: variant' })]) {
    assert.deepEqual(await readRows(file), [{ v }]);
    assert.deepEqual(await readRows(file, options), [
      { v: { n: 5, d: 1.5, day: new Date('2020-05-14'), at: 1000n, b: 'a' } },
    ]);
  }
  await assert.rejects(
    readRows(await toBytes([{ v: 1 }, { v: [2n ** 60n] }], { schema: 'v: variant' }), options),
    /column "v", row 2: .* too large/,
  );
});

test('what would not read back is refused, by column and row', async () => {
  const loop = {};
  loop.self = loop;
  for (const v of [
    2n ** 63n,
    '\ud800',
    { '\ud800': 1 },
    new Date(Number.NaN),
    () => {},
    new Set(),
    new Map([[1, 2]]),
    loop,
    [Symbol()],
  ]) {
    for (const type of ['variant', 'variant({ self: string })']) {
      await assert.rejects(toBytes([{ v: 1 }, { v }], { schema: { v: type } }), {
        name: 'InlayError',
        column: 'v',
        row: 2,
      });
    }
  }
  for (const by of ['uint8', 'float16', 'bytes(4)', '{}string', 'decimal(39,0)', 'time(ns)', '{ a: json }']) {
    assert.throws(() => Schema.from(`v: variant(${by})`), /shredded as/);
  }
});

test('malformed bytes are a clear error', async () => {
  const none = [1, 0, 0];
  let deep = [0];
  for (let i = 0; i < 1100; i++) deep = [7, 1, 0, 0, deep.length & 255, deep.length >> 8, ...deep];
  let doubling = [0];
  for (let i = 0; i < 45; i++) doubling = [3, 2, 0, 0, doubling.length, ...doubling];
  for (const [metadata, value, message] of [
    [[2, 0, 0], [0], /version 2/],
    [[], [0], /metadata is cut short/],
    [[1, 1, 0, 9, 97], [0], /metadata is cut short/],
    [none, [], /cut short/],
    [none, [6 << 2, 1], /cut short/],
    [none, [19, 255, 255, 255, 255], /cut short/],
    [none, [5, 255], /UTF-8/],
    [none, [63 << 2], /unknown type 63/],
    [none, [8 << 2, 39, 0, 0, 0, 0], /39 places/],
    [none, [2, 1, 0, 0, 1, 0], /uses key 0/],
    [[1, 2, 0, 1, 2, 97, 97], [2, 2, 0, 1, 0, 1, 2, 0, 0], /"a" twice/],
    [none, deep, /nested more than 1000/],
    [none, doubling, /overlap/],
  ]) {
    await assert.rejects(readRows(await fileOf(metadata, value)), { name: 'InlayError', column: 'v', row: 1, message });
  }
});

test('files and tables that are shredded differently unite', async () => {
  const types = ['variant(int32)', 'variant({ a: int32 })', 'variant|null', 'variant({ a: string })'];
  const paths = types.map((_, i) => join(folder, `part${i}.parquet`));
  for (const [i, v] of types.entries()) await write(paths[i], rows, { schema: { v } });
  const all = types.flatMap(() => rows);
  assert.deepEqual(await readRows(paths), all);
  assert.equal((await readSchema(paths)).fields[0].type, 'variant|null');
  assert.deepEqual(Table.concat(await Promise.all(paths.map((path) => readTable(path)))).toRows(), all);
  await convert(paths, join(folder, 'merged.parquet'));
  assert.deepEqual(await readRows(join(folder, 'merged.parquet')), all);
});

test('JSON and CSV keep every digit, and come back given the schema', async () => {
  const schema = 'v: variant({ d: decimal(9,2), at: timestamp(ns), b: bytes, n: int64, f: float, x: double })|null';
  const v = {
    at: new Timestamp(1n),
    b: Uint8Array.of(255),
    big: 2n ** 63n - 1n,
    d: '19.90',
    f: Math.fround(0.1),
    n: 1n,
    x: Number.NaN,
  };
  const given = [v, null, 'a,"b"\n', '', -1, '=1', 2 ** 40, -0, [1.5, {}], JSON.parse('{"__proto__":"1"}')].map(
    (v) => ({ v }),
  );
  const [source, back] = [join(folder, 'source.parquet'), join(folder, 'back.parquet')];
  await write(source, given, { schema });
  for (const format of ['jsonl', 'json', 'csv', 'tsv']) {
    await convert(source, join(folder, `text.${format}`));
    await convert(join(folder, `text.${format}`), back, { schema });
    assert.deepEqual(await readRows(back), given, format);
  }
  assert.equal(
    readFileSync(join(folder, 'text.jsonl'), 'utf8').split('\n')[0],
    '{"v":{"at":"1970-01-01T00:00:00.000000001Z","b":"/w==","big":9223372036854775807,"d":19.90,"f":0.1,"n":1,"x":"NaN"}}',
  );
  const text = '{"v":[12345678901234567890123,0.12345678901234567890123,1.5,1e+300]}\n{"v":null}\n';
  writeFileSync(join(folder, 'digits.jsonl'), text);
  await convert(join(folder, 'digits.jsonl'), back, { types: 'v: variant' });
  await convert(back, join(folder, 'again.jsonl'));
  assert.equal(readFileSync(join(folder, 'again.jsonl'), 'utf8'), text);
});

test('streams, partitions and null tests', async () => {
  const given = [{ a: 1 }, null, 'x', { a: 'y' }].map((v, id) => ({ id, v, part: id % 2 }));
  const path = join(folder, 'parts');
  await write(path, given.values(), {
    types: 'id: int32, part: int32, v: variant({ a: int32 })|null',
    partitionBy: ['part'],
  });
  assert.deepEqual(await readRows(path, { where: 'v is not null' }), [given[0], given[2], given[3]]);
  assert.deepEqual(await readRows(path, { where: { v: null }, columns: ['id'] }), [{ id: 1 }]);
  await assert.rejects(readRows(path, { where: { v: 1 } }), /only be tested for null/);
});

test('a json column and a variant column turn into each other', async () => {
  const texts = ['{"n":9007199254740993}', '"1"', null].map((v) => ({ v }));
  const file = await toBytes(Table.fromRows(texts, { schema: 'v: json|null' }), { types: 'v: variant|null' });
  assert.deepEqual(await readRows(file), [{ v: { n: 9007199254740993n } }, { v: '1' }, { v: null }]);
  assert.deepEqual(await readRows(await toBytes(await readTable(file), { types: 'v: json|null' })), texts);
});
