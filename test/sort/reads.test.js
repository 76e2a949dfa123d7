import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { convert, createWriter, open, readMetadata, readRows, readTable, Table, toBytes, write } from 'inlay';
import { temporaryFolder } from '../support/cli.js';
import { collect, range } from '../support/compare.js';
import { duck, sqlText } from '../support/duckdb.js';
import { recordingSource } from '../support/sources.js';

const folder = temporaryFolder();
const at = (name) => join(folder, name);
const scattered = (i) => (i * 7919) % 20_000;
const table = Table.fromColumns({
  id: Int32Array.from(range(20_000, (i) => i)),
  rank: Int32Array.from(range(20_000, scattered)),
  note: range(20_000, (i) => `a secret note, number ${i} `.repeat(4)),
});
const layout = { rowGroupSize: 2000, pageSize: 2048, compression: 'none', dictionary: false };
const bytes = await toBytes(table, layout);
const sortedBy = async (source) => (await readMetadata(source)).rowGroups[0].sortedBy?.map(({ column }) => column);

/** What is written to temporary files while `work` runs. */
async function spilledBy(t, work) {
  const [opened, written] = [t.mock.method(fs, 'openSync'), []];
  const { writeFileSync } = fs;
  t.mock.method(fs, 'writeFileSync', (file, data) =>
    writeFileSync(file, (written[written.length] = Buffer.from(data))),
  );
  const result = await work();
  const files = opened.mock.calls.map((call) => call.arguments).filter(([path]) => /inlay-[\da-f-]{36}$/.test(path));
  t.mock.restoreAll();
  return { result, files, written: Buffer.concat(written) };
}

test('under a limit, statistics skip row groups and other columns are read only for the winners', async () => {
  const bytesFor = async (orderBy, ids) => {
    const source = recordingSource(bytes);
    const rows = await readRows(source, { orderBy, limit: 2 });
    assert.deepEqual(rows, table.take(ids).toRows());
    return source.bytesRead;
  };
  const byStatistics = await bytesFor({ column: 'id', descending: true }, [19_999, 19_998]);
  const byValues = await bytesFor('rank', [0, 17_679]);
  assert.ok(byValues < bytes.length / 5, `${byValues} of ${bytes.length}`);
  assert.ok(byStatistics < byValues / 2, `${byStatistics} against ${byValues}`);
});

test('sources of one name keep their rows apart', async () => {
  const parts = await Promise.all([2, 1, 3].map((n) => toBytes(range(20, (i) => ({ n: n + i * 10 })))));
  assert.deepEqual(await readRows(parts, { orderBy: 'n', limit: 3 }), [{ n: 1 }, { n: 2 }, { n: 3 }]);
});

test('a sort past its memory goes through unnamed, private, encrypted files', async (t) => {
  const dataset = await open(bytes, { orderBy: 'rank', limits: { memory: 100_000 } });
  const { result, files, written } = await spilledBy(t, () => collect(dataset.batches()));
  assert.ok(Table.concat(result).equals(table.sort('rank')));
  assert.ok(files.length > 1, 'the runs were merged in more than one pass');
  for (const [path, , mode] of files) assert.deepEqual([fs.existsSync(path), mode], [false, 0o600]);
  assert.ok(written.length > 2_000_000 && !written.includes('secret'));
});

test('a file in order is not sorted again, and a false claim is not believed', async (t) => {
  const halves = [table.slice(10_000), table.slice(0, 10_000)].map((half) => toBytes(half, { sortedBy: 'id' }));
  const [late, early] = await Promise.all(halves);
  // Merging copies each row group's claim, which does not hold from one to the next.
  await convert([late, early], at('merged.parquet'));
  assert.deepEqual(await sortedBy(at('merged.parquet')), ['id']);
  for (const [source, spills] of [
    [[early, late], false],
    [at('merged.parquet'), true],
  ]) {
    const dataset = await open(source, { orderBy: 'id', limits: { memory: 500_000 } });
    const { result, files } = await spilledBy(t, () => collect(dataset.batches()));
    await dataset.close();
    assert.ok(Table.concat(result).equals(table));
    assert.equal(files.length > 0, spills);
  }
});

test('keys have their stored names, and need not be read', async () => {
  const users = await toBytes(range(30, (i) => ({ user: { age: 40 - i, name: `n${i}` } })));
  for (const limit of [2, undefined]) {
    const rows = await readRows(users, { orderBy: 'user.age', columns: ['user.name'], rename: { user: 'u' }, limit });
    assert.deepEqual(rows.slice(0, 2), [{ u: { name: 'n29' } }, { u: { name: 'n28' } }]);
  }
  await assert.rejects(readRows(users, { orderBy: 'user.aeg', limit: 0 }), /did you mean "user.age"/);
  await assert.rejects(toBytes(table, { orderBy: 'rnk' }), /did you mean "rank"/);
});

test('every input format converts in order, and the file records it', async () => {
  const some = table.slice(0, 500);
  for (const format of ['parquet', 'csv', 'jsonl', 'arrow']) {
    await convert(some, at(`in.${format}`));
    const options = { orderBy: ['rank', 'note'], exclude: ['note'], rename: { rank: 'r' }, offset: 1, limit: 300 };
    await convert(at(`in.${format}`), at('out.parquet'), options);
    const ids = (await readTable(at('out.parquet'), { int64: 'number' })).column('id').toArray();
    assert.deepEqual(ids, some.sort('rank').slice(1, 301).column('id').toArray(), format);
    assert.deepEqual(await sortedBy(at('out.parquet')), ['r']);
  }
});

test('a cast key sorts as what it becomes', async () => {
  await write(
    at('text.parquet'),
    range(40, (i) => ({ n: String(i) })),
    { rowGroupSize: 5 },
  );
  await convert(at('text.parquet'), at('n.parquet'), { types: { n: 'int32' }, orderBy: 'n', offset: 2, limit: 2 });
  assert.deepEqual(await readRows(at('n.parquet')), [{ n: 2 }, { n: 3 }]);
});

test('write and convert sort within each partition', async () => {
  const rows = range(900, (i) => ({ p: i % 3, n: scattered(i) }));
  const writer = createWriter(at('pushed'), { partitionBy: 'p', orderBy: 'n' });
  for (const row of rows) await writer.write(row);
  const { files } = await writer.close();
  await convert(Table.fromRows(rows), at('converted'), { partitionBy: 'p', orderBy: 'n' });
  const converted = await open(at('converted'));
  await converted.close();
  assert.equal(files.length + converted.files.length, 6);
  for (const file of [...files, ...converted.files]) {
    const numbers = (await duck(`select n from ${sqlText(file)}`)).map(({ n }) => Number(n));
    assert.deepEqual(
      numbers,
      numbers.toSorted((a, b) => a - b),
    );
    assert.deepEqual([numbers.length, await sortedBy(file)], [300, ['n']]);
  }
});

test('a conversion of many batches in order keeps each whole', async () => {
  const many = Table.fromColumns({ n: new Float64Array(300_000).map((_, i) => (i * 7919) % 300_000) });
  await convert(await toBytes(many), at('many.parquet'), { orderBy: 'n' });
  assert.ok(
    (await readTable(at('many.parquet')))
      .column('n')
      .toTypedArray()
      .every((n, i) => n === i),
  );
});

test('an abort in the merge leaves the old target', async () => {
  const target = join(temporaryFolder(), 'old.parquet');
  fs.writeFileSync(target, 'old');
  const controller = new AbortController();
  const onProgress = ({ rows }) => rows > 0 && controller.abort();
  const options = { orderBy: 'rank', limits: { memory: 500_000 }, signal: controller.signal, onProgress };
  await assert.rejects(convert(bytes, target, options), { code: 'aborted' });
  assert.deepEqual([fs.readFileSync(target, 'utf8'), fs.readdirSync(join(target, '..'))], ['old', ['old.parquet']]);
});

test('explain shows what the top rows skip', async () => {
  const dataset = await open(bytes);
  const groupsRead = async (options) =>
    (await dataset.explain(options)).details[0].groups.flatMap(({ index, skippedBy }) => (skippedBy ? [] : index));
  const orderBy = { column: 'id', descending: true };
  assert.deepEqual(await groupsRead({ orderBy, limit: 10 }), [9]);
  assert.deepEqual(await groupsRead({ orderBy: 'id', offset: 2000, limit: 10 }), [0, 1]);
  assert.deepEqual(await groupsRead({ orderBy, limit: 10, where: 'id < 5000' }), [2]);
  for (const options of [{ orderBy }, { orderBy, limit: 10, skipping: false }])
    assert.equal((await groupsRead(options)).length, 10);
  await dataset.close();
});

test('long batches are put in order, whatever their types', async () => {
  const rows = range(27_000, (i) => ({
    rank: (i * 7919) % 1000,
    city: i >= 18_000 ? null : `c${(i * 31) % (i < 9000 ? 7 : 11)}`,
    note: `n${i}`,
    flag: i % 5 === 0 ? null : i % 3 === 0,
    user: { age: i % 90, tags: [i, i + 1].slice(i % 3) },
  }));
  const source = await toBytes(rows, { rowGroupSize: 9000 });
  const expected = rows.toSorted((a, b) => a.rank - b.rank);
  for (const limit of [undefined, 20_000])
    assert.deepEqual(await readRows(source, { orderBy: 'rank', limit }), expected.slice(0, limit));
});
