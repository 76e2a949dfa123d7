import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ColumnIndex, OffsetIndex } from '../../build/metadata/indexes.js';
import { decode } from '../../build/metadata/thrift.js';
import { encode } from '../../build/metadata/thrift-writer.js';
import { readTable, summarize, toBytes, verify } from '../../dist/node/index.js';
import { inlay, temporaryFolder } from '../support/cli.js';
import { corpusFiles, corpusPath, needsCorpus } from '../support/corpus.js';
import { notationOf, Random, randomRows, randomSchema } from '../support/random.js';
import { withWorker } from '../support/workers.js';
import { flipped, footerOf, footerStart, orders, pagesOf, recovered, SCHEMA, withFooter } from './support.js';

const folder = temporaryFolder();
const rows = orders(40);
const OPTIONS = { schema: SCHEMA, rowGroupSize: 20, pageSize: 64, columns: { id: { bloomFilter: true } } };
const bytes = await toBytes(rows, OPTIONS);
/** No checksum gives away a lie in this one. */
const bare = await toBytes(rows, { ...OPTIONS, checksums: false, compression: 'none' });
const int64 = (value) => new Uint8Array(BigInt64Array.of(value).buffer);
const reasons = async (source) => (await verify(source)).problems.map(({ reason }) => reason);

test('files of random schemas are sound', async () => {
  for (let seed = 0; seed < 60; seed++) {
    const random = new Random(seed);
    const type = randomSchema(random);
    const options = { schema: notationOf(type), rowGroupSize: 70, pageSize: 300, pageVersion: random.int(1, 2) };
    const { problems, ok, rows: count } = await verify(await toBytes(randomRows(random, type, 100), options));
    assert.deepEqual([problems, ok, count], [[], true, 100], `seed ${seed}`);
  }
});

test('every problem is reported, each with its place', async () => {
  const [a, b] = [pagesOf(bytes, 0, 0)[1], pagesOf(bytes, 1, 2)[0]];
  const { problems } = await verify(
    flipped(flipped(flipped(bytes, a.offset + a.size - 1), a.offset - 1), b.offset + 3),
  );
  assert.deepEqual(
    problems.map(({ rowGroup, column, page }) => [rowGroup, column, page]),
    [
      [0, 'id', 0],
      [0, 'id', 1],
      [1, 'price', 0],
    ],
  );
});

test('workers find the problems that one thread finds, in the same order', async () => {
  const long = Array.from({ length: 1500 }, (_, id) => ({ id, a: `${id}`.repeat(20), b: [{ x: id, y: `${id}` }] }));
  const sound = await toBytes(
    long.map((row) => ({ ...row, big: 'x'.repeat(2000) + row.id })),
    { rowGroupSize: 100, compression: 'none' },
  );
  const path = join(folder, 'threads.parquet');
  const damaged = [3, 9].reduce((file, group) => flipped(file, pagesOf(sound, group, 1)[0].offset + 200), sound);
  writeFileSync(path, damaged);
  const alone = await verify(path, { jobs: 1 });
  assert.deepEqual(
    alone.problems.map(({ rowGroup, column }) => [rowGroup, column]),
    [
      [3, 'a'],
      [9, 'a'],
    ],
  );
  assert.deepEqual(await withWorker(() => verify(path, { jobs: 2 })), alone);
});

test('statistics and counts that lie', async () => {
  const lie = (leaf, claims) =>
    reasons(withFooter(bare, (meta) => Object.assign(meta.rowGroups[0].columns[leaf].meta.statistics, claims)));
  assert.deepEqual(await lie(0, { min: int64(1n) }), ['a value is below the minimum in the statistics']);
  assert.deepEqual(await lie(0, { max: int64(132n) }), ['a value is above the maximum in the statistics']);
  assert.deepEqual(await lie(0, { max: int64(999n) }), ['no value is the exact maximum in the statistics']);
  assert.deepEqual(await lie(0, { max: int64(999n), isMaxExact: false }), []);
  assert.deepEqual(await lie(1, { max: Buffer.from('Zürich') }), ['a value is above the maximum in the statistics']);
  assert.deepEqual(await lie(1, { nullCount: 0 }), ['the null count in the statistics is 0, and there are 4']);
  assert.deepEqual(await lie(2, { nanCount: 2 }), ['the NaN count in the statistics is 2, and there are 0']);
  assert.deepEqual(await reasons(withFooter(bare, (meta) => meta.numRows++)), [
    'the footer counts 41 rows, and its row groups 40',
  ]);
  const longer = await reasons(withFooter(bare, (meta) => meta.rowGroups[0].numRows++));
  assert.ok(longer.includes('the column has 20 rows, where there should be 21'));
});

test('page indexes and bloom filters that lie', async () => {
  const chunk = footerOf(bare).rowGroups[0].columns.at(0);
  const lie = (shape, offset, edit) => {
    const copy = bare.slice();
    const index = decode(shape, bare.subarray(offset));
    edit(index);
    copy.set(encode(shape, index), offset);
    return reasons(copy);
  };
  const column = (edit) => lie(ColumnIndex, chunk.columnIndexOffset, edit);
  assert.deepEqual(await column((index) => (index.maxes[0] = int64(1n))), [
    'a value is above the maximum in the column index',
  ]);
  assert.match((await column((index) => (index.nullPages[1] = true)))[0], /only nulls/);
  assert.match((await column((index) => (index.boundaryOrder = 2)))[0], /not in the order/);
  assert.match((await lie(OffsetIndex, chunk.offsetIndexOffset, (index) => index.pages[1].firstRow++))[0], /first row/);
  const end = chunk.meta.bloomFilterOffset + chunk.meta.bloomFilterLength;
  assert.deepEqual(await reasons(bare.slice().fill(0, end - 32, end)), [
    'the bloom filter rules out a value that the page has',
  ]);
});

test('text that is not UTF-8, in a page or in a dictionary, costs the pages that hold it', async () => {
  const words = Array.from({ length: 30 }, (_, i) => ({ word: i === 15 ? 'xyzzy' : 'plain' }));
  for (const dictionary of [true, false]) {
    const file = await toBytes(words, {
      dictionary,
      checksums: false,
      compression: 'none',
      statistics: false,
      pageSize: 90,
    });
    const damaged = flipped(file, Buffer.from(file).indexOf('xyzzy'));
    assert.deepEqual(await reasons(damaged), ['the text is not valid UTF-8']);
    const { saved } = await recovered(damaged);
    assert.ok(saved.length >= 10 && saved.every(({ word }) => word === 'plain'));
  }
});

test('columns that disagree on the lengths of their list are an error, under a filter too', async () => {
  const options = { schema: { items: '([]{ a: int32, b: int32 })|null' }, checksums: false, checkpoints: false };
  const fileOf = (length) => toBytes([{ items: Array(length).fill({ a: 1, b: 2 }) }], options);
  const [short, long] = [await fileOf(2), await fileOf(3)];
  const other = footerOf(short).rowGroups[0].columns.at(0).meta;
  // The first chunk of the short file, after the pages of the long one.
  const end = footerStart(long);
  const both = Buffer.concat([long.subarray(0, end), short.subarray(4, 4 + other.compressedSize), long.subarray(end)]);
  const mixed = withFooter(both, ({ rowGroups: [{ columns }] }) => {
    const dictionaryPageOffset = other.dictionaryPageOffset && end;
    columns[0] = { meta: { ...other, dictionaryPageOffset, dataPageOffset: other.dataPageOffset + end - 4 } };
  });
  assert.match((await reasons(mixed))[0], /where its neighbours have/);
  for (const where of [undefined, { items: { ne: null } }]) {
    await assert.rejects(readTable(mixed, { where }), { code: 'corrupt-data', rowGroup: 0, message: /neighbours/ });
  }
});

test('a malformed variant is reported by its row, and costs that row alone', async () => {
  const values = ['first', 'xyzzy', { n: 1 }].map((value) => ({ value }));
  const options = {
    schema: { value: 'variant' },
    checksums: false,
    compression: 'none',
    statistics: false,
    dictionary: false,
  };
  const file = await toBytes(values, options);
  const damaged = flipped(file, Buffer.from(file).indexOf('xyzzy') - 1, 0x80);
  assert.deepEqual(
    (await verify(damaged)).problems.map(({ column, row }) => [column, row]),
    [['value', 2]],
  );
  const { saved, lost } = await recovered(damaged);
  assert.deepEqual([saved, lost[0].start, lost[0].end], [[values[0], values[2]], 1, 2]);
});

/** What is really wrong in the files of the Apache corpus. */
const FLAWED = {
  'datapage_v1-corrupt-checksum.parquet': "the page's bytes do not match its checksum",
  'repeated_no_annotation.parquet': 'the footer counts 0 rows, and its row groups 6',
  'rle-dict-uncompressed-corrupt-checksum.parquet': "in the dictionary, the page's bytes do not match its checksum",
};

test("the corpus's files are sound, but for their known flaws, and recover keeps their rows", needsCorpus, async () => {
  const found = {};
  for (const name of corpusFiles().filter((name) => !name.includes('large_string_map'))) {
    const path = corpusPath('data', name);
    const problems = await reasons(path);
    if (problems.length > 0) found[name] = problems[0];
    else assert.ok((await readTable((await recovered(path)).file)).equals(await readTable(path)), name);
  }
  assert.deepEqual(found, FLAWED);
});

test('the command checks each file of a folder, and exits with 1 on a problem', () => {
  mkdirSync(join(folder, 'set'));
  writeFileSync(join(folder, 'set/a.parquet'), bytes);
  writeFileSync(join(folder, 'set/README'), 'not data');
  const run = (...args) => inlay(['verify', ...args], { cwd: folder });
  assert.match(run('set').stdout, /^ok: 1 file, 40 rows, \d+ pages\n$/);
  writeFileSync(join(folder, 'set/b.parquet'), bytes.subarray(0, 500));
  writeFileSync(join(folder, 'set/c.parquet'), flipped(bytes, pagesOf(bytes, 1, 0)[0].offset));
  const { status, stdout } = run('set/*.parquet', '--json');
  const { ok, files, problems } = JSON.parse(stdout);
  assert.deepEqual(
    [status, ok, files, problems.map(({ code }) => code)],
    [1, false, 3, ['invalid-file', 'corrupt-data']],
  );
  assert.match(run('set/c.parquet').stdout, /^set\/c.parquet: row group 1, column "id", page 0: /);
  assert.match(run('absent.parquet').stderr, /no such file/);
});

test('a summary stands for the files that it names', async () => {
  const dataset = join(folder, 'summarized');
  mkdirSync(dataset);
  const [a, b, summary] = ['a.parquet', 'b.parquet', '_metadata'].map((name) => join(dataset, name));
  for (const path of [a, b]) writeFileSync(path, bytes);
  await summarize(dataset);
  assert.deepEqual(await verify(summary), { ...(await verify(dataset)), files: 3 });
  assert.match((await reasons(readFileSync(summary)))[0], /rows lie in "a.parquet"/);
  writeFileSync(a, flipped(bytes, pagesOf(bytes, 0, 0)[1].offset - 1));
  writeFileSync(b, await toBytes(rows.slice(1), OPTIONS));
  const { problems } = await verify(summary);
  assert.deepEqual(
    problems.map(({ file }) => file),
    [a, summary],
  );
  assert.match(problems[1].reason, /"b.parquet" is not the file that it describes/);
  rmSync(b);
  assert.match((await reasons(summary))[1], /"b.parquet", which is not there/);
});

test('a file whose chunks name the file itself is checked and recovered', async () => {
  const named = withFooter(bytes, ({ rowGroups }) => {
    for (const chunk of rowGroups.flatMap((group) => group.columns)) chunk.filePath = 'earlier.parquet';
  });
  assert.deepEqual(await verify(named), await verify(bytes));
  assert.deepEqual((await recovered(named)).saved, rows);
});

test('damage anywhere in a footer without a checksum is reported, and never thrown', async () => {
  for (let at = footerStart(bare); at < bare.length - 8; at++) await verify(flipped(bare, at));
});

test('a chunk of many steps is checked to its end, from a file and from a source that is fetched', async () => {
  const random = new Random(2);
  const many = Array.from({ length: 1_000_000 }, () => ({ a: random.int(0, 2 ** 30), b: `w${random.int(0, 999)}` }));
  const whole = await toBytes(many, { schema: { a: 'int64', b: 'string' }, compression: 'none' });
  const last = [0, 1].map((leaf) => pagesOf(whole, 0, leaf).at(-1));
  const damaged = last.reduce((file, { offset, size }) => flipped(file, offset + size - 1), whole);
  const path = join(folder, 'steps.parquet');
  writeFileSync(path, damaged);
  const read = (offset, length) => damaged.subarray(offset, offset + length);
  for (const source of [path, { size: damaged.length, read }]) {
    assert.deepEqual(
      (await verify(source)).problems.map(({ column, page }) => [column, page]),
      ['a', 'b'].map((column, leaf) => [column, pagesOf(whole, 0, leaf).length - 1]),
    );
  }
});
