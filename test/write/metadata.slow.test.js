import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readMetadata, readRows, readTable, toBytes, verify, write } from '../../dist/node/index.js';
import { range } from '../support/compare.js';
import { duck, sqlText } from '../support/duckdb.js';
import { footerOf } from '../support/footer.js';
import { Random } from '../support/random.js';
import { chunkOf, newPath } from './support.js';

const fileOf = (type, values, options) =>
  toBytes(
    values.map((v) => ({ v })),
    { schema: { v: type }, ...options },
  );
const chunk = async (...args) => chunkOf(await fileOf(...args));
const hex = (bytes) => Buffer.from(bytes).toString('hex');
const text = (bytes) => new TextDecoder('utf-8', { fatal: true }).decode(bytes);
const [SNAPPY, ZSTD] = [1, 6];

test("bounds follow each type's own order", async () => {
  for (const [type, values, min, max] of [
    ['bool', [true, false], '00', '01'],
    ['int8', [5, -1, 3, 2, 0], 'ffffffff', '05000000'],
    ['uint32', [1, 2 ** 32 - 1, 7, 8, 9], '01000000', 'ffffffff'],
    ['uint64', [2n ** 63n, 1n], '0100000000000000', '0000000000000080'],
    ['decimal(20,0)', [1, -2, 256], 'fffffffffffffffffe', '000000000000000100'],
    ['string', ['\uffff', '😀', 'z'], '7a', 'f09f9880'],
    ['bytes(1)', [Uint8Array.of(200), Uint8Array.of(3)], '03', 'c8'],
    ['float16', [Number.NaN, 1, -2], '00c0', '003c'],
    ['float', [0, Number.NaN], '00000080', '00000000'],
    ['double', [-0, -0, -0, -0, -0], '0000000000000080', '0000000000000000'],
  ]) {
    const { statistics, columnIndex } = await chunk(type, values);
    assert.deepEqual(
      [statistics.min, statistics.max, ...columnIndex.mins, ...columnIndex.maxes].map(hex),
      [min, max, min, max],
      type,
    );
    assert.equal(statistics.nullCount, 0);
  }
});

test('NaNs are counted, and a page of nothing else forbids a column index', async () => {
  const some = await chunk('double|null', [3, Number.NaN, 3, null, Number.NaN, 3]);
  assert.deepEqual([some.statistics.nanCount, some.statistics.nullCount, some.columnIndex.nanCounts], [2, 1, [2]]);
  const page = await chunk('double', [1, Number.NaN], { pageSize: 8 });
  assert.deepEqual([page.columnIndex, page.pages.length, hex(page.statistics.max)], [undefined, 2, '000000000000f03f']);
  assert.deepEqual((await chunk('float', [Number.NaN])).statistics, { nullCount: 0, nanCount: 1 });
});

test('types without an order have counts but no bounds', async () => {
  for (const [type, value] of [
    ['int96', new Date(0)],
    ['interval', { days: 1 }],
  ]) {
    const { statistics, columnIndex } = await chunk(`${type}|null`, [value, null]);
    assert.deepEqual([statistics, columnIndex], [{ nullCount: 1 }, undefined]);
  }
});

test('long bounds are cut between characters, and marked as inexact', async () => {
  const stem = 'a'.repeat(60);
  for (const [value, min, max] of [
    [`${stem}aaaéé`, `${stem}aaa`, `${stem}aab`],
    [`${stem}\u{10ffff}x`, `${stem}\u{10ffff}`, `${stem.slice(1)}b`],
    [`${stem}a\ud7ffx`, `${stem}a\ud7ff`, `${stem}a\ue000`],
  ]) {
    const { statistics } = await chunk('string', [value]);
    assert.deepEqual(
      [text(statistics.min), text(statistics.max), statistics.isMinExact, statistics.isMaxExact],
      [min, max, false, false],
    );
  }
  const highest = (await chunk('bytes', [new Uint8Array(70).fill(255)])).statistics;
  assert.deepEqual([highest.min.length, highest.max.length, highest.isMaxExact], [64, 70, true]);
  const json = JSON.stringify('x'.repeat(100));
  assert.equal(text((await chunk('json', [json])).statistics.min), json);
});

test('the page index tells null pages, the order of bounds, levels and sizes', async () => {
  const order = async (values) => (await chunk('int32', values, { pageSize: 4 })).columnIndex.boundaryOrder;
  assert.deepEqual([await order([1, 3, 2]), await order([1, 1, 2]), await order([2, 1, -1])], [0, 1, 2]);
  const { columnIndex, sizeStatistics, pages } = await chunk('([]string|null)|null', [['ab', null, 'c'], null, []], {
    pageSize: 1,
  });
  assert.deepEqual(
    pages.map((page) => page.firstRow),
    [0, 1, 2],
  );
  assert.deepEqual(
    [columnIndex.nullPages, columnIndex.nullCounts],
    [
      [false, true, true],
      [1, 1, 1],
    ],
  );
  assert.deepEqual(columnIndex.definitionHistograms, [0, 0, 1, 2, 1, 0, 0, 0, 0, 1, 0, 0]);
  assert.deepEqual(sizeStatistics, {
    unencodedBytes: 3,
    repetitionHistogram: [3, 2],
    definitionHistogram: [1, 1, 1, 2],
  });
});

test('a dictionary and compression are used where they pay, or where they are named', async () => {
  const random = new Random(1);
  const noise = range(30_000, () => Buffer.from(random.bytes(8)).readBigInt64LE());
  const stored = async (...args) => {
    const { dictionaryPageOffset, codec } = await chunk(...args);
    return [dictionaryPageOffset !== undefined, codec];
  };
  assert.deepEqual(await stored('int64', noise), [false, 0]);
  assert.deepEqual(await stored('int64', noise, { compression: 'zstd', dictionary: true }), [true, ZSTD]);
  assert.deepEqual(
    await stored(
      'int64',
      range(30_000, (i) => i),
    ),
    [false, SNAPPY],
  );
  assert.equal(
    (
      await stored(
        'int64',
        range(30_000, (i) => noise[i % 6000]),
      )
    )[0],
    true,
  );
  assert.equal(
    (
      await stored(
        'bool',
        range(99, () => true),
        { dictionary: true },
      )
    )[0],
    false,
  );
});

test('by default, a chunk is no larger than with a dictionary or without', async () => {
  const random = new Random(4);
  const patterns = {
    shuffled: (_, most) => random.int(0, most - 1),
    cyclic: (i, most) => i % most,
    runs: (i) => i >> 5,
  };
  for (const [name, pattern] of Object.entries(patterns)) {
    for (const [count, most] of [
      [1000, 40],
      [1000, 900],
      [16_384, 1025],
    ]) {
      const values = range(count, (i) => pattern(i, most) * 1_000_003);
      const sizeWith = async (dictionary) => (await chunk('int32', values, { dictionary })).compressedSize;
      const least = Math.min(await sizeWith(true), await sizeWith(false));
      assert.ok((await sizeWith(undefined)) <= least * 1.02, `${name}, ${most} of ${count}`);
    }
  }
});

test('the bounds of fixed bytes and long decimals are right at every width', async () => {
  const random = new Random(5);
  for (let size = 1; size <= 18; size++) {
    const values = range(200, () => Buffer.from(range(size, () => random.pick([0, 0, 0, 127, 128, 255]))));
    const { min, max } = (await chunk(`bytes(${size})`, values, { dictionary: false })).statistics;
    const sorted = values.toSorted(Buffer.compare);
    assert.deepEqual([Buffer.from(min), Buffer.from(max)], [sorted[0], sorted.at(-1)]);
  }
  for (const precision of [19, 25, 38, 39]) {
    const values = range(200, () => BigInt(random.int(-999, 999)) * 10n ** BigInt(random.int(0, precision - 3)));
    const { min, max } = (await chunk(`decimal(${precision},0)`, values, { dictionary: false })).statistics;
    const signed = (bytes) => BigInt.asIntN(bytes.length * 8, BigInt(`0x${Buffer.from(bytes).toString('hex')}`));
    const sorted = values.toSorted((a, b) => Number(a - b));
    assert.deepEqual([signed(min), signed(max)], [sorted[0], sorted.at(-1)]);
  }
});

test('prose is compressed by the search for longer repeats, but not in short pages', async () => {
  const random = new Random(6);
  const words = range(1000, () => range(random.int(3, 10), () => random.pick([...'абвгд日本語🙂🚀'])).join(''));
  const values = range(2000, () => range(30, () => random.pick(words)).join(' '));
  const sizeOf = async (part, options) => (await chunk('string', part, options)).compressedSize / part.length;
  // A chunk this short is not sampled.
  assert.ok((await sizeOf(values)) < 0.9 * (await sizeOf(values.slice(0, 400))));
  const short = { pageSize: 4000 };
  assert.ok((await sizeOf(values, short)) < 1.02 * (await sizeOf(values.slice(0, 400), short)));
});

test('DuckDB skips by the bloom filter, which passes about the share asked for', async () => {
  const path = newPath();
  const columns = { id: { bloomFilter: true }, name: { bloomFilter: { fpp: 0.0001 } } };
  await write(
    path,
    range(3000, (i) => ({ id: i * 2, name: `n${i % 10}` })),
    { columns },
  );
  const excludes = async (column, value) =>
    (await duck(`from parquet_bloom_probe(${sqlText(path)}, '${column}', ${value})`))[0].bloom_filter_excludes;
  let passed = 0;
  for (let i = 0; i < 100; i++) {
    assert.equal(await excludes('id', i * 58), false);
    if (!(await excludes('id', i * 58 + 1))) passed++;
  }
  assert.ok(passed <= 4, `${passed} passed`);
  assert.deepEqual([await excludes('name', "'n7'"), await excludes('name', "'m7'")], [false, true]);
  const sizes = await duck(`select bloom_filter_length::int as size from parquet_metadata(${sqlText(path)})`);
  assert.ok(sizes[0].size < 4200 && sizes[1].size < 100);
});

test('sortedBy is recorded, and holds across batches and row groups', async () => {
  const rows = range(20_000, (i) => ({ a: i < 19_000 ? i >> 4 : null, b: `${90_000 - i}` }));
  const options = { sortedBy: ['a', { column: 'b', descending: true }], rowGroupSize: 5000 };
  assert.deepEqual(footerOf(await toBytes(rows, options)).rowGroups[3].sortingColumns, [
    { column: 0, descending: false, nullsFirst: false },
    { column: 1, descending: true, nullsFirst: false },
  ]);
  await assert.rejects(toBytes(rows.with(8192, { a: 0, b: '' }), options), { column: 'a', row: 8193 });
  await assert.rejects(toBytes(rows.with(5000, { a: 312, b: 'z' }), options), { column: 'b', row: 5001 });
  await assert.rejects(toBytes(rows, { sortedBy: { column: 'a', nullsFirst: true } }), { row: 19_001 });
});

test("the footer names its writer, and keeps a Table's key-values under those given", async () => {
  const first = await fileOf('int32', [1], { keyValues: { a: '1', b: '2' } });
  assert.match(footerOf(first).createdBy, /^inlay version \d+\.\d+\.\d+ \(build \S+\)$/);
  assert.deepEqual([...footerOf(first).columnOrders], [{ byType: {} }]);
  const second = await toBytes(await readTable(first), { keyValues: { b: 'é' } });
  assert.deepEqual({ ...(await readMetadata(second)).keyValues }, { a: '1', b: 'é' });
});

test('a file of thousands of row groups keeps every index, plain or encrypted', async () => {
  const rows = Array.from({ length: 2400 }, (_, id) => ({ id, name: `n${id}` }));
  const key = new Uint8Array(16).fill(7);
  for (const encryption of [undefined, { footerKey: key, columns: { name: key }, plaintextFooter: true }]) {
    const bytes = await toBytes(rows, { rowGroupSize: 2, encryption });
    const keys = encryption && (() => key);
    assert.deepEqual(await readRows(bytes, { keys, where: { name: 'n2399' } }), [rows[2399]]);
    assert.deepEqual((await verify(bytes, { keys })).problems, []);
    const { rowGroups } = await readMetadata(bytes, { keys, pageIndex: true });
    assert.ok(rowGroups.every(({ columns }) => columns.every((column) => column.hasPageIndex)));
  }
});
