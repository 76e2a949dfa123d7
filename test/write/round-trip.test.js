import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { createWriter, readRows, readTable, Table, toBytes, verify, write } from '../../dist/node/index.js';
import { assertSameRows, range } from '../support/compare.js';
import { duckRows } from '../support/duckdb.js';
import { footerOf } from '../support/footer.js';
import { DUCKDB_LEAVES, notationOf, Random, randomRows, randomSchema } from '../support/random.js';
import { newPath, randomOptions } from './support.js';

const sameBytes = (a, b, context) => assert.ok(Buffer.compare(a, b) === 0, `${context}: the bytes differ`);

test('random schemas, encodings and page sizes read back', async () => {
  for (let seed = 0; seed < 150; seed++) {
    const random = new Random(seed);
    const schema = randomSchema(random);
    const rows = randomRows(random, schema, random.pick([0, 1, 40, 300]));
    const bytes = await toBytes(rows, { schema: notationOf(schema), ...randomOptions(random, schema) });
    assertSameRows(await readRows(bytes), rows, `seed ${seed}`);
  }
});

/** DuckDB's binding for Node drops a byte order mark from the start of a string. */
function withoutMarks(value) {
  if (typeof value === 'string') return value.replace(/^\ufeff/, '');
  if (Array.isArray(value)) return value.map(withoutMarks);
  if (value instanceof Map) return new Map([...value].map(withoutMarks));
  return value?.constructor === Object ? Object.fromEntries(Object.entries(value).map(withoutMarks)) : value;
}

test('DuckDB reads the same rows', async () => {
  const path = newPath();
  // DuckDB splits the byte streams of floats alone, and takes deltas of bytes only for those of any length.
  const allows = (type, encoding) =>
    encoding === 'byte_stream_split'
      ? /^(float$|double)/.test(type)
      : encoding !== 'delta_byte_array' || /^(string|enum|json|bytes$)/.test(type);
  for (let seed = 0; seed < 80; seed++) {
    const random = new Random(seed);
    const schema = randomSchema(random, { leaves: DUCKDB_LEAVES });
    const rows = randomRows(random, schema, random.pick([0, 40, 300]));
    await write(path, rows, { schema: notationOf(schema), ...randomOptions(random, schema, allows) });
    assertSameRows(await duckRows(path), rows.map(withoutMarks), `seed ${seed}`);
  }
});

test('every form of the same data gives the same bytes', async () => {
  for (let seed = 0; seed < 30; seed++) {
    const random = new Random(seed);
    const type = randomSchema(random, { depth: 2 });
    const rows = randomRows(random, type, seed % 10 === 0 ? 9000 : 400);
    const schema = notationOf(type);
    const options = { schema, rowGroupSize: random.pick([undefined, 150]) };
    const expected = await toBytes(rows, options);
    const padded = [...randomRows(random, type, 13), ...rows, ...rows.slice(0, 5)];
    const read = await readTable(await toBytes(padded, { schema, dictionary: true, rowGroupSize: 170 }));
    sameBytes(await toBytes(read.slice(13, -5), options), expected, `a sliced Table, seed ${seed}`);
    async function* mixed() {
      yield* rows.slice(0, 70);
      yield read.slice(83, 200);
      yield rows.slice(187);
    }
    sameBytes(await toBytes(mixed(), options), expected, `a stream, seed ${seed}`);
    const path = newPath();
    const writer = createWriter(path, options);
    for (const row of rows) void writer.write(row);
    await writer.close();
    sameBytes(readFileSync(path), expected, `a writer, seed ${seed}`);
  }
});

test('row groups end by size at the same row, with or without dictionaries', async () => {
  const rows = range(1100, (i) => ({ text: i % 50 ? String(i % 3).repeat(2 ** 16) : null }));
  const options = { schema: { text: 'string|null' } };
  const bytes = await toBytes(rows, options);
  assert.deepEqual(
    footerOf(bytes).rowGroups.map((group) => group.numRows),
    [1045, 55],
  );
  sameBytes(await toBytes(await readTable(bytes), options), bytes, 'a Table');
});

test('every codec gives the same bytes at 1, 2 and 5 jobs', async () => {
  const rows = range(12_000, (i) => ({ id: i, name: `name ${i % 977}`, tags: range(i % 3, (j) => i * j), x: i / 7 }));
  const table = Table.fromRows(rows).slice(3);
  // A large write starts the workers, which small ones then use.
  const large = Table.concat(range(40, () => table));
  sameBytes(await toBytes(large, { jobs: 5 }), await toBytes(large, { jobs: 1 }), 'a large file');
  for (const compression of ['none', 'snappy', 'gzip', 'zstd', 'brotli', 'lz4', 'lzo']) {
    // Smaller chunks than these would stay on the calling thread under a quick codec.
    const [part, options] = [large.slice(0, 50_000), { compression, rowGroupSize: 24_000 }];
    const expected = await toBytes(part, { ...options, jobs: 1 });
    for (const jobs of [2, 5]) sameBytes(await toBytes(part, { ...options, jobs }), expected, compression);
  }
  assertSameRows(table.toRows(), rows.slice(3), "the caller's Table");
});

test('a chunk that threads share gives the same bytes, and sound seals and checkpoints', async () => {
  const random = new Random(2);
  const words = range(500, (i) => (i * 2654435761).toString(36));
  const sentence = () => range(12, () => random.pick(words)).join(' ');
  const columns = {
    text: range(70_000, (i) => (i % 9 ? sentence() : null)),
    list: range(70_000, (i) => (i % 5 ? range(i % 3, () => ({ at: i, note: sentence() })) : null)),
    number: range(700_000, (i) => BigInt(i * 1001)),
  };
  for (const [name, values] of Object.entries(columns)) {
    const table = Table.fromColumns({ [name]: values, last: values.map((_, i) => i % 7) }).slice(3);
    const withDictionaries = await readTable(await toBytes(table, { dictionary: true, rowGroupSize: 3000 }));
    const rowGroupSize = Math.ceil(values.length / 2);
    for (const options of [{}, { rowGroupSize, pageVersion: 2, compression: 'lz4' }, { pageIndex: false }]) {
      const expected = await toBytes(table, { ...options, jobs: 1 });
      sameBytes(await toBytes(table, { ...options, jobs: 2 }), expected, name);
      sameBytes(await toBytes(withDictionaries, { ...options, jobs: 5 }), expected, `${name}, from dictionaries`);
    }
    const bytes = await toBytes(table, { jobs: 2 });
    assert.deepEqual((await verify(bytes)).problems, []);
    assert.ok((await readTable(bytes)).equals(table), name);
  }
});

test('text of every length, and of both widths, reads back from rows', async () => {
  const rows = range(3000, (i) => ({ text: (i % 7 ? 'ab' : 'я日🙂 é').repeat((i * i) % 211) }));
  assert.deepEqual(await readRows(await toBytes(rows)), rows);
  rows[2500].text += '\ud83d';
  await assert.rejects(toBytes(rows), { code: 'invalid-value', column: 'text', row: 2501 });
});

test('every code point is written as UTF-8, and a lone surrogate is refused wherever it lies', async () => {
  const points = range(0x110000, (i) => (i * 7919) % 0x110000).filter((point) => point < 0xd800 || point > 0xdfff);
  const edges = [0, 0x7f, 0x80, 0x7ff, 0x800, 0xd7ff, 0xe000, 0xffff, 0x10000, 0x10ffff];
  const random = new Random(3);
  const texts = [
    ...range(points.length >> 5, (i) => String.fromCodePoint(...points.slice(i * 32, i * 32 + 32))),
    ...range(5000, (i) => String.fromCodePoint(...range(i % 20, () => random.pick(edges)))),
  ];
  const rows = texts.map((text) => ({ text }));
  assertSameRows(await readRows(await toBytes(rows)), rows, 'code points');
  for (let before = 0; before < 18; before++) {
    for (const ending of ['\ud83d', '\ude42', '\ud83dabcdefghi', '\ude42\ud83d', '\ud83d\ud83d\ude42']) {
      const cut = [{ text: 'é' }, { text: 'a'.repeat(before) + ending }, { text: '\ude42' }];
      assert.throws(() => Table.fromRows(cut), { code: 'invalid-value', row: 2 });
    }
  }
});

test('rows of more fields than get code of their own are checked alike', async () => {
  const rows = range(3, (i) => Object.fromEntries(range(200, (field) => [`c${field}`, i + field])));
  const schema = Object.fromEntries(range(200, (field) => [`c${field}`, 'int32']));
  assert.deepEqual(await readRows(await toBytes(rows, { schema })), rows);
  rows[1].c150 = 'x';
  await assert.rejects(toBytes(rows, { schema }), { code: 'invalid-value', column: 'c150', row: 2 });
});

test('dictionary indices of every width, in runs and out of them, read back', async () => {
  const random = new Random(1);
  for (let width = 1; width <= 18; width++) {
    const values = Int32Array.from({ length: 2 ** width + 500 }, (_, i) => (i % 2 ** width) * (width % 2 ? 1 : 7919));
    for (let i = 2 ** width; i < values.length; i++) if (random.chance(0.8)) values[i] = values[i - 1];
    const bytes = await toBytes(Table.fromColumns({ values }), { dictionary: true });
    assert.deepEqual((await readTable(bytes)).column('values').toTypedArray(), values);
  }
});

test('a dictionary of doubles keeps each value apart, whether or not they have few decimal places', async () => {
  const random = new Random(2);
  const prices = () => Float64Array.from({ length: 150_001 }, () => Math.floor(random.next() * 90_000 - 500) / 100);
  const having = (...odd) => {
    const values = prices();
    for (const start of [1001, 70_001]) values.set(odd, start);
    return values;
  };
  const columns = {
    prices: prices(),
    zeros: having(0, -0, Number.NaN),
    infinite: having(Number.POSITIVE_INFINITY),
    finer: having(...range(9, (i) => 1 + i / 10_000)),
    nearly: having(0.3, 0.1 + 0.2, 5e-324, 0),
    payloads: having(...new Float64Array(BigInt64Array.of(-1n, -2n, 0x7ff8000000000001n).buffer)),
    last: prices().with(-1, -0),
    far: prices().map((price) => (Math.round(price * 100) + 9e14) / 100),
    thirds: prices().map((price) => price / 3),
  };
  const bytes = await toBytes(Table.fromColumns(columns), { dictionary: true, compression: 'none' });
  const table = await readTable(bytes);
  for (const [i, [name, values]] of Object.entries(columns).entries()) {
    sameBytes(new Uint8Array(table.column(name).toTypedArray().buffer), new Uint8Array(values.buffer), name);
    const { dataPageOffset, dictionaryPageOffset } = footerOf(bytes).rowGroups[0].columns.at(i).meta;
    const spare = dataPageOffset - dictionaryPageOffset - 8 * new Set(new BigInt64Array(values.buffer)).size;
    assert.ok(spare > 0 && spare < 40, `${name}: only a header lies beside the distinct values`);
  }
});

test('a stream takes its types from its first row group, however they unfold', async () => {
  const rows = [{ a: null }, { a: 1, o: {} }, { a: 2n, o: { x: [] } }, { o: { x: ['y'] }, b: true }];
  assert.deepEqual(await readRows(await toBytes(rows.values())), [
    { a: null, o: null, b: null },
    { a: 1n, o: { x: null }, b: null },
    { a: 2n, o: { x: [] }, b: null },
    { a: null, o: { x: ['y'] }, b: true },
  ]);
  await assert.rejects(toBytes([{ a: 1 }, { a: 1, b: 2 }].values(), { rowGroupSize: 1 }), { column: 'b', row: 2 });
});

test('a Table is converted to a given schema, or refused with its column and row', async () => {
  const table = Table.fromRows([
    { a: 1, b: { c: 5n } },
    { a: 300, b: { c: null } },
  ]);
  const schema = { b: { c: 'double|null' }, a: 'decimal(5,1)', extra: 'string|null' };
  assert.deepEqual(await readRows(await toBytes(table, { schema })), [
    { b: { c: 5 }, a: '1.0', extra: null },
    { b: { c: null }, a: '300.0', extra: null },
  ]);
  await assert.rejects(toBytes(table, { types: { a: 'int8' } }), { code: 'invalid-value', column: 'a', row: 2 });
  await assert.rejects(toBytes(table, { types: { 'b.c': 'int64' }, rowGroupSize: 1 }), { column: 'b.c', row: 2 });
  await assert.rejects(toBytes(table, { schema: { a: 'int32' } }), /no field "b"/);
  await assert.rejects(toBytes(table, { types: { aa: 'int32' } }), /did you mean "a"/);
  const lists = Table.fromRows([{ l: [1, 2] }, { l: [] }, { l: [3, null] }]);
  await assert.rejects(toBytes(lists, { schema: { l: '[]int32' } }), { column: 'l', row: 3 });
});

test("freeing a written group harms neither the next group nor the caller's Tables", async () => {
  const rows = range(70_000, (i) => ({ id: i, name: `n${i % 9}` }));
  const table = await readTable(await toBytes(rows));
  const options = { schema: table.schema, rowGroupSize: 30_000, sortedBy: 'id' };
  const expected = await toBytes(table, options);
  sameBytes(await toBytes(rows.values(), options), expected, 'rows');
  sameBytes(
    await toBytes(
      range(14, (i) => table.slice(i * 5000, i * 5000 + 5000)),
      options,
    ),
    expected,
    'Tables',
  );
  assert.deepEqual([table.column('id').get(12_000), table.column('name').get(12_000)], [12_000, 'n3']);
});

test('what lies below a null changes nothing', async () => {
  const rows = range(50, (i) => ({ text: `t${i}`, list: range(i % 4, (j) => `e${i + j}`), group: { n: i } }));
  const schema = { text: 'string|null', list: '([]string)|null', group: '{ n: int32 }|null' };
  const table = Table.fromRows(rows, { schema });
  for (const column of table.batches[0].vector.children) {
    Object.assign(column, { validity: new Uint8Array(7).fill(0b01010101), nullCount: 25 });
  }
  const masked = rows.map((row, i) => (i % 2 ? { text: null, list: null, group: null } : row));
  sameBytes(await toBytes(table), await toBytes(masked, { schema }), 'masked');
});

test('an array may be emptied as soon as the call returns', async () => {
  const batch = [{ a: 1 }, { a: 2 }];
  const written = toBytes(batch, { schema: { a: 'int32' } });
  batch.length = 0;
  assert.deepEqual(await readRows(await written), [{ a: 1 }, { a: 2 }]);
});

test("a value that a stream's first row group did not foretell is refused with the way out", async () => {
  const stream = (late, types) => toBytes([{ a: null, b: 1 }, late].values(), { rowGroupSize: 1, types });
  for (const late of [{ a: 'x' }, { b: 'x' }, { c: 1 }]) {
    await assert.rejects(stream(late), { row: 2, message: /up to row 1, so name this column in types$/ });
  }
  const types = { a: 'string|null' };
  await assert.rejects(stream({ a: 1 }, types), { message: /1 is not text \(string\)$/ });
  assert.deepEqual((await readRows(await stream({ a: 'x' }, types)))[1], { a: 'x', b: null });
});
