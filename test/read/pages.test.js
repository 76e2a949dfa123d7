// Pages as odd writers lay them out, and as damage leaves them.
import assert from 'node:assert/strict';
import { closeSync, mkdtempSync, openSync, rmSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { readMetadata, readRows, readSchema, toBytes } from '../../dist/node/index.js';
import {
  byteArrays,
  Codec,
  Converted,
  columnFile,
  concat,
  dictionaryPage,
  Encoding,
  fileOf,
  framed,
  group,
  indexPage,
  int32s,
  int64s,
  leaf,
  PageType,
  packBits,
  packedRun,
  page,
  piecesOf,
  repeatedRun,
  varint,
  zigzag,
} from '../support/handmade.js';
import { Random } from '../support/random.js';
import { recordingSource } from '../support/sources.js';

const NUMBER = leaf('required', 'int32', 'v');
const OPTIONAL = leaf('optional', 'int32', 'v');
const LIST = leaf('repeated', 'int32', 'v');
const TEXT = leaf('required', 'bytes', 'v', { converted: Converted.string });
const numbers = (...values) => page({ values: int32s(...values), count: values.length });
const valuesOf = async (source, options) => (await readRows(source, options)).map((row) => row.v);

/** Reads the whole column and runs of its rows, from bytes and through a source. */
async function assertReads(file, expected) {
  assert.deepEqual(await valuesOf(file), expected);
  assert.deepEqual(await valuesOf(recordingSource(file)), expected);
  for (let offset = 0; offset < Math.min(expected.length, 8); offset++) {
    for (const limit of [1, 2, 99]) {
      const part = await valuesOf(recordingSource(file), { offset, limit });
      assert.deepEqual(part, expected.slice(offset, offset + limit), `offset ${offset}, limit ${limit}`);
    }
  }
}

const assertCorrupt = (file, message) => assert.rejects(readRows(file), { code: 'corrupt-data', column: 'v', message });

test('dictionary indices of every bit width, with spare values that point nowhere', async () => {
  const random = new Random(1);
  const dictionary = random.array(600, (i) => i * 7 - 99);
  for (let width = 0; width <= 32; width++) {
    const most = Math.min(2 ** width, 600) - 1;
    const indices = random.array(43, () => random.int(0, most));
    const runs = [
      packedRun(indices.slice(0, 24), width),
      repeatedRun(most, 5, width),
      packedRun(indices.slice(24), width, 2 ** width - 1),
    ];
    const data = page({ values: concat([[width]], runs), count: 48, encoding: Encoding.dictionary });
    const file = columnFile(NUMBER, 48, [dictionaryPage(600, int32s(...dictionary)), data]);
    const expected = indices.toSpliced(24, 0, most, most, most, most, most).map((index) => dictionary[index]);
    assert.deepEqual(await valuesOf(file), expected, `width ${width}`);
  }
});

test('a last bit-packed group without its spare bytes', async () => {
  const values = concat([[8]], varint(3), packBits([1, 0, 1], 8));
  const pages = [dictionaryPage(2, int32s(5, 6)), page({ values, count: 3, encoding: Encoding.dictionary })];
  await assertReads(columnFile(NUMBER, 3, pages), [6, 5, 6]);
});

test('deltas of every bit width that wrap around, with noise in the widths of unused miniblocks', async () => {
  const random = new Random(2);
  for (const bits of [32, 64]) {
    for (let width = 0; width <= bits; width++) {
      const [first, least] = [2n ** BigInt(bits - 1) - 3n, -(2n ** BigInt(bits - 1)) + 5n];
      const deltas = random.array(64, () => random.bigint(0n, 2n ** BigInt(width) - 1n));
      const header = [varint(128), varint(4), varint(41), zigzag(first), zigzag(least), [width, width, 255, 77]];
      const data = page({ values: concat(header, packBits(deltas, width)), count: 41, encoding: Encoding.delta });
      const expected = [first];
      for (const delta of deltas.slice(0, 40)) expected.push(BigInt.asIntN(bits, expected.at(-1) + least + delta));
      const values = await valuesOf(columnFile(leaf('required', `int${bits}`, 'v'), 41, [data]));
      assert.deepEqual(values.map(BigInt), expected, `${bits} bits, width ${width}`);
    }
  }
});

test('levels in the deprecated bit packing', async () => {
  const header = { definitionEncoding: Encoding.bitPacked };
  const data = page({ values: concat([[0b10110000, 0b10000000]], int32s(1, 2, 3, 4)), count: 9, header });
  await assertReads(columnFile(OPTIONAL, 9, [data]), [1, null, 2, 3, null, null, null, null, 4]);
});

const WORDS = [dictionaryPage(2, byteArrays('a', 'bé')), indexPage([1, 0, 1], 1)];
const DICTIONARY_OFFSETS = {
  zero: (meta) => Object.assign(meta, { dictionaryPageOffset: 0, dataPageOffset: 4 }),
  missing: (meta) => Object.assign(meta, { dictionaryPageOffset: undefined, dataPageOffset: 4 }),
  'the same as the data offset': (meta) => Object.assign(meta, { dataPageOffset: 4 }),
  'past the file': (meta) => Object.assign(meta, { dictionaryPageOffset: 1e9, dataPageOffset: 4 }),
  negative: (meta) => Object.assign(meta, { dictionaryPageOffset: -1, dataPageOffset: 4 }),
  'right, with a data offset of zero': (meta) => Object.assign(meta, { dataPageOffset: 0 }),
  'right, with a size that leaves out its header': (meta, [{ headerSize }]) => (meta.compressedSize -= headerSize),
};
for (const [name, edit] of Object.entries(DICTIONARY_OFFSETS)) {
  test(`a dictionary offset that is ${name}`, () =>
    assertReads(columnFile(TEXT, 3, { pages: WORDS, edit }), ['bé', 'a', 'bé']));
}

test('a chunk of lists whose size leaves out the header of its dictionary', async () => {
  const edit = (meta) => (meta.compressedSize -= 13);
  const pages = [dictionaryPage(1, int32s(9)), indexPage([0, 0], 0, { defs: [1, 1], reps: [0, 1] })];
  await assertReads(columnFile(LIST, 1, { pages, edit }), [[9, 9]]);
});

test('a chunk that falls back from its dictionary, and returns to it', async () => {
  const pages = [...WORDS, page({ values: byteArrays('plain', ''), count: 2 }), indexPage([0], 1)];
  await assertReads(columnFile(TEXT, 6, pages), ['bé', 'a', 'bé', 'plain', '', 'a']);
  const mixed = [dictionaryPage(1, int32s(7), Encoding.plainDictionary), indexPage([0, 0], 0), numbers(1, 2)];
  await assertReads(columnFile(NUMBER, 4, mixed), [7, 7, 1, 2]);
});

test('pages that split rows, wherever they are cut, and differently in sibling columns', async () => {
  const reps = [0, 1, 1, 1, 0, 0, 0, 1, 0, 1, 1];
  const defs = [2, 1, 2, 2, 0, 2, 1, 2, 2, 2, 2];
  const pagesBy = (size, sign) =>
    Array.from({ length: Math.ceil(11 / size) }, (_, i) => {
      const entries = [...reps.keys()].slice(i * size, (i + 1) * size);
      const values = int32s(...entries.filter((at) => defs[at] === 2).map((at) => sign * (at + 1)));
      return page({ values, defs: entries.map((at) => defs[at]), reps: entries.map((at) => reps[at]) });
    });
  const field = group('repeated', 'v', [leaf('optional', 'int32', 'a'), leaf('optional', 'int32', 'b')]);
  const expected = [[1, null, 3, 4], [], [6], [null, 8], [9, 10, 11]].map((row) => row.map((a) => ({ a, b: a && -a })));
  for (let size = 1; size <= 6; size++) {
    await assertReads(fileOf([field], [{ rows: 5, chunks: [pagesBy(size, 1), pagesBy(7 - size, -1)] }]), expected);
  }
});

test('empty pages, pages of nulls, and kinds of page that hold no data', async () => {
  for (const version of [1, 2]) {
    const empty = page({ defs: [], version });
    const pages = [
      empty,
      page({ defs: [0, 0], version, encoding: Encoding.dictionary }),
      () => framed({ type: PageType.index }, 3, concat('abc'), 0),
      page({ defs: [1, 0], values: int32s(4), version }),
      () => framed({ type: 99 }, 0, concat(), 0),
      empty,
      page({ defs: [0], version, encoding: Encoding.delta }),
      empty,
    ];
    await assertReads(columnFile(OPTIONAL, 5, pages), [null, null, 4, null, null]);
    const lists = [
      page({ defs: [], reps: [], version }),
      page({ defs: [0, 1], reps: [0, 0], values: int32s(1), version }),
    ];
    await assertReads(columnFile(LIST, 2, [...lists, lists[0]]), [[], [1]]);
  }
});

test('version 2 pages with no data bytes, or not compressed, in a compressed chunk', async () => {
  const asIs = (bytes) => bytes;
  const pages = [
    page({ version: 2, defs: [0, 0], compress: asIs }),
    page({ version: 2, defs: [0] }),
    page({ version: 2, defs: [1], values: int32s(1), compress: asIs, header: { isCompressed: false } }),
    page({ version: 2, defs: [1], values: int32s(2) }),
  ];
  await assertReads(columnFile(OPTIONAL, 5, { pages, codec: Codec.gzip, compress: gzipSync }), [
    null,
    null,
    null,
    1,
    2,
  ]);
});

test('every framing of a codec', async () => {
  const bigEndian = (value) => int32s(value).reverse();
  const halves = (frame) => (bytes) => concat(frame(bytes.subarray(0, 6)), frame(bytes.subarray(6)));
  const hadoop = (block) => (bytes) => concat(bigEndian(bytes.length), bigEndian(block(bytes).length), block(bytes));
  // Blocks and frames of literals alone.
  const lz4 = (bytes) => concat([[bytes.length << 4]], bytes);
  const lzo = (bytes) => concat([[bytes.length + 17]], bytes, [[17, 0, 0]]);
  const zstd = (bytes) => concat([[0x28, 0xb5, 0x2f, 0xfd, 0x20, bytes.length, (bytes.length << 3) | 1, 0, 0]], bytes);
  const framings = [
    [Codec.lz4Raw, lz4],
    [Codec.lz4, lz4],
    [Codec.lz4, halves(hadoop(lz4))],
    [Codec.lzo, halves(hadoop(lzo))],
    [Codec.gzip, halves(gzipSync)],
    [Codec.zstd, halves(zstd)],
  ];
  for (const [codec, compress] of framings) {
    assert.deepEqual(await valuesOf(columnFile(NUMBER, 3, { pages: [numbers(1, 2, 3)], codec, compress })), [1, 2, 3]);
  }
});

test('no rows, no row groups, and a wrong count in the footer', async () => {
  assert.deepEqual(await readRows(fileOf([NUMBER], [])), []);
  assert.equal(String(await readSchema(fileOf([NUMBER], []))), '{\n  v: int32\n}');
  const groups = [
    { rows: 0, chunks: [[]] },
    { rows: 2, chunks: [[numbers(1, 2)]] },
    { rows: 0, chunks: [] },
  ];
  for (const numRows of [0, 1, 7]) {
    const file = fileOf([NUMBER], groups, { edit: (footer) => Object.assign(footer, { numRows }) });
    await assertReads(file, [1, 2]);
    assert.equal((await readMetadata(file)).numRows, 2);
  }
});

test('more than 32,767 pages, and as many row groups', async () => {
  const expected = Array.from({ length: 33_000 }, (_, i) => i % 7);
  const made = [0, 1, 2, 3, 4, 5, 6].map((value) => numbers(value)({}, (bytes) => bytes));
  const pages = expected.map((value) => () => made[value]);
  assert.deepEqual(await valuesOf(columnFile(NUMBER, pages.length, pages)), expected);
  const file = fileOf(
    [NUMBER],
    pages.map((one) => ({ rows: 1, chunks: [[one]] })),
  );
  assert.deepEqual(await valuesOf(file, { offset: 32_700 }), expected.slice(32_700));
});

test('offsets past 2 and 4 GiB, in a sparse file', async (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'inlay-test-'));
  t.after(() => rmSync(folder, { recursive: true }));
  const places = [2 ** 31 - 9, 2 ** 32 - 9, 2 ** 32 + 2 ** 31 + 1, 2 ** 33];
  const groups = places.map((at, i) => ({
    at,
    rows: 2,
    chunks: [[dictionaryPage(2, int32s(i, -i - 1)), indexPage([1, 0], 1)]],
  }));
  const path = join(folder, 'sparse.parquet');
  const descriptor = openSync(path, 'w');
  for (const [offset, bytes] of piecesOf([NUMBER], groups)) writeSync(descriptor, bytes, 0, bytes.length, offset);
  closeSync(descriptor);
  assert.deepEqual(await valuesOf(path), [-1, 0, -2, 1, -3, 2, -4, 3]);
  assert.deepEqual(
    (await readMetadata(path)).rowGroups.map(({ columns }) => columns[0].offset),
    places,
  );
});

test('an unknown codec or encoding is refused by name, and only when its column is read', async () => {
  const fields = ['v', 'codec', 'retired', 'future'].map((name) => leaf('required', 'int32', name));
  const encoded = (encoding) => [page({ values: int32s(1), count: 1, encoding })];
  const chunks = [[numbers(1)], { pages: [numbers(1)], codec: 42 }, encoded(1), encoded(77)];
  const file = fileOf(fields, [{ rows: 1, chunks }]);
  assert.deepEqual(await readRows(file, { columns: ['v'] }), [{ v: 1 }]);
  assert.equal((await readMetadata(file)).rowGroups[0].columns[1].codec, 'number 42');
  for (const [column, message] of Object.entries({
    codec: /codec number 42/,
    retired: /GROUP_VAR_INT/,
    future: /encoding number 77/,
  })) {
    await assert.rejects(readRows(file, { columns: [column] }), { code: 'unsupported', column, message });
  }
});

test('damaged pages are errors that name their place', async () => {
  await assertCorrupt(columnFile(NUMBER, 3, [numbers(1, 2)]), /ends after 2 rows/);
  await assertCorrupt(columnFile(NUMBER, 1, [numbers(1, 2)]), /2 values for 1 rows/);
  await assertCorrupt(columnFile(NUMBER, 2, [page({ values: int32s(1), count: 2 })]), /page 0.*end too soon/);
  await assertCorrupt(columnFile(NUMBER, 1, [dictionaryPage(1, int32s(1)), indexPage([1], 1)]), /past the 1 entries/);
  await assertCorrupt(columnFile(NUMBER, 1, [indexPage([0], 1)]), /needs a dictionary/);
  await assertCorrupt(columnFile(TEXT, 1, [page({ values: int32s(-1), count: 1 })]), /end too soon/);
  await assertCorrupt(
    columnFile(TEXT, 1, [page({ values: int64s(1n), count: 1, encoding: Encoding.delta })]),
    /not for BYTE_ARRAY/,
  );
  await assertCorrupt(columnFile(LIST, 1, [page({ values: int32s(1), defs: [1], reps: [1] })]), /middle of a row/);
  await assertCorrupt(columnFile(LIST, 1, [page({ defs: [0, 0], reps: [0, 0] })]), /more than the 1 rows/);
});

test('a list whose last row lacks its last page is an error, not a shorter list', async () => {
  const pages = [page({ values: int32s(1, 2), defs: [1, 1], reps: [0, 1] })];
  await assertCorrupt(columnFile(LIST, 1, { pages, edit: (meta) => (meta.numValues = 3) }), /2 values.*3/);
});

test('claims past a limit are refused before anything is allocated', async () => {
  const file = columnFile(OPTIONAL, 2 ** 30, [page({ count: 2 ** 30 })]);
  await assert.rejects(readRows(file), { code: 'limit', message: /limits\.valuesPerByte/ });
  for (const name of ['footerSize', 'depth', 'columns', 'pageSize', 'pageValues', 'valuesPerByte']) {
    const limited = readRows(columnFile(NUMBER, 1, [numbers(1)]), { limits: { [name]: 0 } });
    await assert.rejects(limited, { code: 'limit', message: new RegExp(`limits\\.${name}`) });
  }
});

test('a footer that zeros have ended before its row groups is an error, not an empty file', async () => {
  const bytes = await toBytes([{ id: 1 }, { id: 2 }, { id: 3 }], { checksums: false, checkpoints: false });
  // The row count, 3, then the field and the header of a list of one row group.
  const list = Buffer.from(bytes).lastIndexOf(Buffer.from([0x16, 6, 0x19, 0x1c, 0x19, 0x1c])) + 3;
  await assert.rejects(readRows(bytes.fill(0, list, list + 4)), /the footer ends before its row groups/);
});
