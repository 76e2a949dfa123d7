import assert from 'node:assert/strict';
import { copyFileSync, existsSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { open, readMetadata, readRows, readSchema, summarize, toBytes, write } from 'inlay';
import { range } from '../support/compare.js';
import { footerOf } from '../support/footer.js';
import { startS3Server } from '../support/s3-server.js';
import { folderOf, fresh, ids, typesOf, withFooter } from './support.js';

const rows = range(40, (id) => ({ k: String(Math.floor(id / 10)), id }));

async function count(source, options) {
  const dataset = await open(source, options);
  return dataset.count().finally(() => dataset.close());
}

test('a summary spares the footers, and its statistics rule out files', async (t) => {
  const server = await startS3Server();
  t.after(server.close);
  const { storage } = server;
  await write('s3://bucket/d', rows, { partitionBy: 'k', rowGroupSize: 5, storage });
  assert.deepEqual(await summarize('s3://bucket/d', { storage }), {
    files: 4,
    rowGroups: 8,
    rows: 40,
    written: ['_metadata', '_common_metadata'],
  });
  async function opened(read) {
    server.requests.length = 0;
    return [await read, server.requests.flatMap(({ path }) => /k=(\d)/.exec(path)?.[1] ?? [])];
  }
  const read = (options) => opened(readRows('s3://bucket/d', { ...options, storage }));
  assert.deepEqual(await opened(readSchema('s3://bucket/d', { storage }).then(typesOf)), [
    { k: 'string', id: 'int32' },
    [],
  ]);
  assert.deepEqual(await opened(count('s3://bucket/d/', { storage, where: { k: { gt: '1' } } })), [20, []]);
  assert.deepEqual(await read({ where: { k: '2' } }), [rows.slice(20, 30), ['2']]);
  assert.deepEqual(await read({ where: { id: 17 } }), [[rows[17]], ['1']]);
  assert.deepEqual(await read({ offset: 32, limit: 1 }), [[rows[32]], ['3']]);
});

test('a stale summary neither hides nor invents rows', async () => {
  const folder = fresh();
  const { files } = await write(folder, rows, { partitionBy: 'k' });
  await summarize(folder);
  const saved = readFileSync(join(folder, '_metadata'));
  const { size, atime, mtime } = statSync(files[0]);
  copyFileSync(files[1], files[0]);
  utimesSync(files[0], atime, mtime);
  assert.equal(statSync(files[0]).size, size);
  rmSync(files[2]);
  await folderOf({ 'k=9/new.parquet': [{ id: 99, more: true }] }, folder);
  writeFileSync(join(folder, '_metadata'), saved);
  for (const source of [folder, join(folder, '_metadata'), `${folder}/*/*.parquet`]) {
    assert.equal(await count(source), 31);
    const found = await readRows(source, { where: { id: { in: [1, 11, 21, 99] } } });
    assert.deepEqual(found.map(Object.values), [
      ['0', 11, null],
      ['1', 11, null],
      ['9', 99, true],
    ]);
  }
  writeFileSync(join(folder, '_metadata'), 'damaged');
  assert.equal(await count(folder), 31);
});

test('a damaged file fails only the reads that need it, and a write removes the summary', async () => {
  const folder = fresh();
  const { files } = await write(folder, rows, { partitionBy: 'k' });
  await summarize(folder);
  const good = readFileSync(files[0]);
  writeFileSync(files[0], 'damaged');
  assert.deepEqual(await readRows(folder, { where: { k: '3' } }), rows.slice(30));
  await assert.rejects(count(folder), { code: 'invalid-file', file: files[0] });
  writeFileSync(files[0], good);
  await write(folder, rows, { partitionBy: 'k', mode: 'append' });
  assert.deepEqual(
    ['_metadata', '_common_metadata'].filter((name) => existsSync(join(folder, name))),
    [],
  );
});

test('files that differ get only a common schema', async () => {
  const folder = await folderOf({ a: [{ id: 1 }], b: [{ id: 2n, more: 'x' }], _metadata: 'old' });
  const before = await readRows(folder);
  assert.deepEqual((await summarize(folder)).written, ['_common_metadata']);
  assert.deepEqual(typesOf((await readMetadata(join(folder, '_common_metadata'))).schema), {
    id: 'int64',
    more: 'string|null',
  });
  assert.deepEqual(
    [await readRows(folder), await count(folder), existsSync(join(folder, '_metadata'))],
    [before, 2, false],
  );
  await assert.rejects(summarize(await folderOf({ a: [{ id: 1 }], b: [{ id: 'x' }] })), { code: 'invalid-schema' });
  const stored = await folderOf({ 'k=1/f': [{ id: 1, k: 1 }], 'k=2/f': [{ id: 2 }] });
  await summarize(stored);
  assert.deepEqual(await readRows(stored), [
    { id: 1, k: 1 },
    { id: 2, k: 2 },
  ]);
  await assert.rejects(summarize(fresh()), /no folder of Parquet files/);
});

/** The footer alone, with each column's bytes said to be in the file that `pathOf` names. */
const pointing = (pathOf) => (meta) => {
  for (const group of meta.rowGroups)
    group.columns = [...group.columns].map((chunk, i) => ({ ...chunk, filePath: pathOf(i) }));
  return meta;
};
const footerAlone = (bytes, pathOf) => withFooter(bytes, pointing(pathOf), 4);

test('columns in other files are followed, but never out of the folder', async () => {
  const bytes = await toBytes(rows, { rowGroupSize: 15, columns: { id: { bloomFilter: true } } });
  const folder = await folderOf({
    secret: bytes,
    'd/0.bin': bytes,
    'd/sub/1.bin': bytes,
    'd/short': bytes.subarray(0, 20),
  });
  const head = join(folder, 'd/head.parquet');
  writeFileSync(
    head,
    footerAlone(bytes, (i) => ['0.bin', './sub/1.bin'][i]),
  );
  assert.deepEqual(await readRows(head), rows);
  assert.deepEqual(ids(await readRows(head, { where: { id: 17 } })), [17]);
  await assert.rejects(readRows(readFileSync(head)), /only a path or URL/);
  writeFileSync(
    head,
    footerAlone(bytes, () => 'short'),
  );
  await assert.rejects(readRows(head), /past the end/);
  for (const path of [
    '../secret',
    'sub/../../secret',
    '..\\secret',
    join(folder, 'secret'),
    `file://${folder}/secret`,
  ]) {
    for (const file of [head, join(folder, 'd/_metadata')]) {
      writeFileSync(
        file,
        footerAlone(bytes, () => path),
      );
      await assert.rejects(readRows(file), /outside its folder/);
    }
  }
});

test('a file whose chunks name the path that it once had is read from itself', async () => {
  const bytes = await toBytes(rows, { rowGroupSize: 15 });
  const toOldPath = () => 'k=1/part.0.parquet';
  const stray = withFooter(bytes, pointing(toOldPath));
  const folder = await folderOf({ 'd/a.parquet': stray, 'head.parquet': footerAlone(bytes, toOldPath) });
  for (const source of [stray, join(folder, 'd'), join(folder, 'd/a.parquet')]) {
    assert.deepEqual(await readRows(source), rows);
    assert.deepEqual(ids(await readRows(source, { where: { id: 17 } })), [17]);
  }
  await assert.rejects(readRows(join(folder, 'head.parquet')), /no such file/);
});

test("another writer's stale summary hides no rows after a copy that keeps the files' dates", async () => {
  const parts = await Promise.all([1, 2, 3, 4].map((id) => toBytes([{ id }], { pageIndex: false })));
  const groups = [];
  for (const [i, part] of parts.slice(0, 3).entries()) {
    groups.push(...pointing(() => `${i}.parquet`)(footerOf(part)).rowGroups);
  }
  const summary = withFooter(parts[0], (meta) => ({ ...meta, numRows: 3, rowGroups: groups, keyValues: undefined }), 4);
  const folder = await folderOf({ '0.parquet': parts[0], '1.parquet': parts[1], '2.parquet': parts[3] });
  for (const name of ['0.parquet', '1.parquet']) utimesSync(join(folder, name), 1000, 1000);
  await sleep(20);
  await folderOf({ _metadata: summary }, folder);
  utimesSync(join(folder, '_metadata'), 2000, 2000);
  assert.deepEqual(await readRows(folder, { where: { id: 4 } }), [{ id: 4 }]);
});
