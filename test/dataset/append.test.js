import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { DuckDBInstance } from '@duckdb/node-api';
import { convert, createWriter, readMetadata, readRows, readSchema, Table, toBytes, write } from 'inlay';

const root = mkdtempSync(join(tmpdir(), 'inlay-append-'));
after(() => rmSync(root, { recursive: true }));
const freshFolder = () => mkdtempSync(join(root, 'd'));
const freshFile = () => join(freshFolder(), 'log.parquet');
const append = { mode: 'append' };
const schemaOf = async (source) => String(await readSchema(source));
const valuesOf = async (source, name = 'n') => (await readRows(source)).map((row) => row[name]);
const duck = await (await DuckDBInstance.create()).connect();
const query = async (sql) => (await duck.runAndReadAll(sql)).getRowsJson();

test("an append keeps a file's row groups byte for byte, its codec and its key-values", async () => {
  const file = freshFile();
  const rows = Array.from({ length: 300 }, (_, n) => ({ n, text: `row ${n}` }));
  await write(file, rows, { rowGroupSize: 100, compression: 'zstd', level: 19, pageSize: 99, keyValues: { by: 'me' } });
  const chunks = async () => {
    const columns = 'coalesce(dictionary_page_offset, data_page_offset), total_compressed_size, compression';
    const bytes = readFileSync(file);
    const found = await query(`select ${columns} from parquet_metadata('${file}')`);
    return found.map(([start, size, codec]) => [bytes.subarray(+start, +start + +size), codec]);
  };
  const before = await chunks();
  const result = await write(file, [{ text: 'new', n: 300 }], append);
  assert.deepEqual(result, { rows: 1, bytes: readFileSync(file).length });
  const now = await chunks();
  assert.deepEqual([now.slice(0, 6), now[6][1], now.length], [before, 'ZSTD', 8]);
  assert.deepEqual(await readRows(file), [...rows, { n: 300, text: 'new' }]);
  assert.deepEqual(await query(`select count(*), max(n) from '${file}'`), [['301', 300]]);
  assert.equal((await readMetadata(file)).keyValues.by, 'me');
  assert.deepEqual(readdirSync(dirname(file)), ['log.parquet']);
});

test('an append makes a file that is missing, and takes nothing, a writer and a conversion', async () => {
  const file = join(mkdtempSync(join(root, 'year=2024')), 'log.parquet');
  await write(file, [{ n: 1 }], { ...append, types: { n: 'int64' } });
  await write(file, [], append);
  await createWriter(file, append).close();
  const writer = createWriter(file, append);
  await writer.write({ n: 2 });
  await writer.close();
  writeFileSync(`${file}.csv`, 'n\n3\n');
  await convert(`${file}.csv`, file, append);
  await convert(file, file, append);
  assert.deepEqual((await valuesOf(file)).map(Number), [1, 2, 3, 1, 2, 3]);
  await assert.rejects(toBytes([{ n: 1 }], append), { code: 'invalid-option' });
});

const schema = {
  n: 'int16',
  price: 'decimal(9,2)',
  day: 'date',
  ratio: 'float',
  at: 'timestamp(us)',
  note: 'string|null',
};
const ROW = { n: 1, price: 1.5, day: '2024-01-02', ratio: 0.25, at: new Date(1e12), note: null };
const MISFITS = [{ n: 40_000 }, { n: 1.5 }, { price: 1.005 }, { ratio: 0.1 }, { day: new Date(1e12) }, { n: '007' }];

test("new rows take a file's types, and one that does not fit leaves it as it was", async () => {
  const file = freshFile();
  await write(file, [ROW], { schema });
  const [type, [stored]] = [await schemaOf(file), await readRows(file)];
  for (const data of [[ROW], Table.fromRows([ROW]), [{ ...ROW, note: undefined }]]) await write(file, data, append);
  assert.deepEqual([await schemaOf(file), await readRows(file)], [type, Array(4).fill(stored)]);
  const bytes = readFileSync(file);
  for (const change of [...MISFITS, { n: null }, { note: 5 }, { other: 1 }]) {
    const [column] = Object.keys(change);
    const rows = [{ ...ROW, ...change }];
    for (const data of [rows, Table.fromRows(rows)])
      await assert.rejects(write(file, data, append), (error) => error.message.includes(column), column);
  }
  assert.deepEqual([readFileSync(file), readdirSync(dirname(file))], [bytes, ['log.parquet']]);
  await write(file, [{ ...ROW, ratio: 0.1 }], { ...append, types: { ratio: 'float' } });
  assert.equal((await valuesOf(file, 'ratio')).at(-1), Math.fround(0.1));
});

test("an append adds to another writer's file", async () => {
  const file = freshFile();
  const columns = "7::bigint n, 1.25::decimal(30,2) price, map {'a': 1} tags, [{'x': 1}] points, uuid() id";
  await duck.run(`copy (select ${columns}) to '${file}'`);
  const [type, rows] = [await schemaOf(file), await readRows(file)];
  await write(file, rows, append);
  assert.deepEqual([await schemaOf(file), await readRows(file)], [type, [...rows, ...rows]]);
  assert.deepEqual(await query(`select count(*), count(distinct t) from '${file}' t`), [['2', '1']]);
});

test('appends of several programs at once lose nothing', async () => {
  const file = freshFile();
  const program = `import { write } from 'inlay';
    const [file, first] = process.argv.slice(1);
    await Promise.all([0, 1, 2, 3, 4].map((n) => write(file, [{ n: +first + n }], { mode: 'append' })));`;
  const run = (first) => promisify(execFile)(process.execPath, ['--input-type=module', '-e', program, file, first]);
  await Promise.all(['10', '15', '20'].map(run));
  assert.deepEqual(
    (await valuesOf(file)).sort(),
    Array.from({ length: 15 }, (_, i) => 10 + i),
  );
  assert.deepEqual(readdirSync(dirname(file)), ['log.parquet']);
});

test('an append adds to what another write has left in the meantime, and an aborted one adds nothing', async () => {
  const file = freshFile();
  const [kept, dropped] = [createWriter(file, append), createWriter(file, append)];
  await Promise.all([kept.write({ n: 2 }), dropped.write({ n: 3 })]);
  await write(file, [{ n: 1 }], { schema: { n: 'int8' } });
  await Promise.all([kept.close(), dropped.abort()]);
  assert.deepEqual(await valuesOf(file), [1, 2]);
  assert.match(await schemaOf(file), /int8/);
});

test('an append refuses an encrypted file, and one that is not Parquet', async () => {
  const file = freshFile();
  for (const plaintextFooter of [false, true]) {
    const encryption = { footerKey: new Uint8Array(16), plaintextFooter };
    await write(file, [{ n: 1 }], { encryption });
    const bytes = readFileSync(file);
    for (const options of [{}, { encryption }, { encryption: false }])
      await assert.rejects(write(file, [{ n: 2 }], { ...append, ...options }), { code: 'unsupported' });
    assert.deepEqual(readFileSync(file), bytes);
  }
  writeFileSync(file, 'some notes that matter');
  await assert.rejects(write(file, [{ n: 2 }], append), { code: 'invalid-file' });
  assert.equal(readFileSync(file, 'utf8'), 'some notes that matter');
});

test("an append to a folder takes its types where every value fits, and else keeps the rows' own", async () => {
  const folder = freshFolder();
  await write(`${folder}/`, [ROW], { schema });
  const [type, [stored]] = [await schemaOf(folder), await readRows(folder)];
  for (const data of [[ROW], Table.fromRows([ROW])])
    assert.equal(await schemaOf((await write(folder, data, append)).files[0]), type);
  assert.deepEqual(await readRows(folder), Array(3).fill(stored));
  for (const change of [{ day: new Date(1e12) }, { n: '007' }, { price: 1.005 }, { note: 5 }])
    await assert.rejects(write(folder, [{ ...ROW, ...change }], append), { code: 'invalid-schema' });
  await write(folder, [{ ...ROW, n: 40_000, ratio: 0.1, price: null }], append);
  assert.deepEqual((await readRows(folder)).at(-1), { ...stored, n: 40_000, ratio: 0.1, price: null });
  const { files } = await write(folder, [ROW], { ...append, types: { n: 'int64' } });
  assert.match(await schemaOf(files[0]), /n: int64/);
});

test('a value that does not fit may come late in a stream', async () => {
  const folder = freshFolder();
  const options = { ...append, partitionBy: 'k' };
  await write(folder, [{ k: 1, n: 1 }], { ...options, types: { n: 'int8' } });
  const tables = [2, 1000, 3].map((n) => Table.fromRows([{ k: 1, n }]));
  const { rows, files } = await write(folder, tables, options);
  assert.deepEqual([rows, files.length, await valuesOf(folder)], [3, 2, [1, 2, 1000, 3]]);
});

test('overwrite replaces the partitions that are named, even with no rows', async () => {
  const folder = freshFolder();
  const options = { partitionBy: ['day', 'shop'], mode: 'overwrite' };
  const row = (n, day, shop) => ({ n, day: `2024-01-0${day}`, shop });
  const replace = (rows, replacePartitions) =>
    write(folder, rows, { ...options, types: { day: 'date' }, replacePartitions });
  await replace([row(1, 1, 7), row(2, 1, 8), row(3, 2, 7), row(4, 3, 7), row(5, 3, null)]);
  await replace([row(6, 1, 9)], { day: '2024-01-01' });
  assert.deepEqual((await valuesOf(folder)).sort(), [3, 4, 5, 6]);
  await assert.rejects(replace([row(7, 3, 7)], { day: '2024-01-02' }), /rows for day=2024-01-03\/shop=7/);
  await assert.rejects(replace([], { day: 'Monday' }), { code: 'invalid-option', column: 'day' });
  await assert.rejects(replace([], { dya: '2024-01-02' }), { code: 'invalid-option', column: 'dya' });
  for (const named of [{}, { day: undefined }]) await assert.rejects(replace([], named), { code: 'invalid-option' });
  await assert.rejects(write(folder, [], { partitionBy: 'day', replacePartitions: { day: 1 } }), /needs `mode/);
  await write(folder, [], { ...options, replacePartitions: [{ day: new Date('2024-01-02') }, { shop: null }] });
  assert.deepEqual((await valuesOf(folder)).sort(), [4, 6]);
  assert.deepEqual(readdirSync(folder), ['day=2024-01-01', 'day=2024-01-03']);
  await replace([], [{ shop: '7' }, { shop: 9 }]);
  assert.deepEqual(await readRows(folder), []);
  assert.match(await schemaOf(folder), /day: date/);
});

test('clearing a partition is refused if another write has added to it', async () => {
  const folder = freshFolder();
  await write(folder, [{ k: 1, n: 1 }], { partitionBy: 'k' });
  const writer = createWriter(folder, { partitionBy: 'k', mode: 'overwrite', replacePartitions: { k: 1 } });
  await writer.write([]);
  await write(folder, [{ k: 1, n: 2 }], { partitionBy: 'k', ...append });
  await assert.rejects(writer.close(), /in the meantime/);
  assert.deepEqual(await valuesOf(folder), [1, 2]);
});

test('a row group ends at rowGroupBytes, or at rowGroupSize if that comes first', async () => {
  const file = freshFile();
  const groups = async (length, options) => {
    await write(file, Table.fromColumns({ x: new Float64Array(length) }), options);
    return (await query(`select row_group_num_rows from parquet_metadata('${file}')`)).flat().map(Number);
  };
  assert.deepEqual(await groups(250, { rowGroupBytes: 800 }), [100, 100, 50]);
  assert.deepEqual(await groups(250, { rowGroupBytes: 800, rowGroupSize: 200 }), [100, 100, 50]);
  assert.deepEqual(await groups(150, { rowGroupBytes: 800, rowGroupSize: 80 }), [80, 70]);
  assert.deepEqual(await groups(1_100_000, { rowGroupBytes: 2 ** 24 }), [1_100_000]);
  await assert.rejects(groups(1, { rowGroupBytes: 0 }), { code: 'invalid-option' });
});

test('the command appends, sizes row groups in bytes, and clears named partitions', async () => {
  const folder = freshFolder();
  const cli = fileURLToPath(new URL('../../dist/node/cli.js', import.meta.url));
  const inlay = (line) => promisify(execFile)(process.execPath, [cli, 'convert', ...line.split(' ')], { cwd: folder });
  const rows = [1, 2, null].map((k, n) => ({ k, n }));
  await write(join(folder, 'in.parquet'), rows);
  await write(join(folder, 'd'), rows, { partitionBy: 'k' });
  await inlay('in.parquet -o in.parquet --mode append --row-group-bytes 1');
  assert.equal((await readMetadata(join(folder, 'in.parquet'))).rowGroups.length, 4);
  const named = '--replace-partitions k=1 --replace-partitions k=__HIVE_DEFAULT_PARTITION__';
  await inlay(`in.parquet --limit 0 -o d --partition-by k --mode overwrite ${named}`);
  assert.deepEqual(await valuesOf(join(folder, 'd')), [1]);
});

test("a conversion's types and schema stop an append from taking the folder's type", async () => {
  const csv = join(freshFolder(), 'in.csv');
  writeFileSync(csv, 'n,m\n1,2\n');
  const parquet = freshFile();
  await convert(csv, parquet);
  for (const [source, options, expected] of [
    [csv, {}, ['int16', 'int16']],
    [csv, { types: { n: 'int32' } }, ['int32', 'int16']],
    [parquet, { types: { n: 'int32' } }, ['int32', 'int16']],
    [csv, { types: { n: 'int32' }, rename: { n: 'm', m: 'n' } }, ['int16', 'int32']],
    [csv, { schema: { n: 'int32', m: 'int64' } }, ['int32', 'int64']],
  ]) {
    const folder = `${freshFolder()}/`;
    await write(folder, [{ n: 0, m: 0 }], { schema: { n: 'int16', m: 'int16' } });
    await convert(source, folder, { ...options, ...append });
    const types = (await readSchema(folder)).fields.map(({ name, type }) => [name, type]);
    assert.deepEqual(Object.fromEntries(types), { n: expected[0], m: expected[1] }, JSON.stringify(options));
  }
});
