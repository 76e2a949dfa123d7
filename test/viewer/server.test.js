import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { open, readMetadata, summarize, toBytes, write } from 'inlay';
import { inlay, inlayOutput, temporaryFolder } from '../support/cli.js';
import { fileOf, int32s, leaf, page } from '../support/handmade.js';
import { startHttpServer } from '../support/http-server.js';
import { ask, query, send, startViewer } from './support.js';

const folder = temporaryFolder();
const path = join(folder, 'orders.parquet');
const rows = Array.from({ length: 1000 }, (_, id) => ({
  id,
  total: `${id - 20}.50`,
  name: ['\uffff', '😀', null][Math.floor(id / 400)],
}));
await write(path, rows, { types: { total: 'decimal(9,2)' }, rowGroupSize: 100 });

test('it tells ranges in the order of each type, what a filter skips, and its rows', async (t) => {
  const url = await startViewer(t, [path]);
  const { columns, bands } = (await ask(url, 'overview')).storage;
  assert.deepEqual(
    columns.map(({ name, nulls, range }) => [name, nulls, range.min, range.max]),
    [
      ['id', 0, '0', '999'],
      ['total', 0, '-20.50', '979.50'],
      ['name', 200, '\uffff', '😀'],
    ],
  );
  const where = 'id in (5, 250, 251, 990)';
  const { read } = await ask(url, 'plan', where);
  assert.deepEqual(
    [...bands.keys()].filter((band) => read[band][0] > 0),
    [0, 2, 9],
  );
  assert.deepEqual(await ask(url, 'count', where), { rows: 4, isFinal: true });
  assert.deepEqual(await ask(url, 'tile', query(where), 2, 200, [0, 2]), [
    ['251', '990'],
    ['\uffff', null],
  ]);
  assert.equal(await ask(url, 'rowsBefore', where, 9), 3);
  assert.deepEqual(await ask(url, 'tile', query('id < 0'), 0, 200, [0]), [[]]);
  await assert.rejects(ask(url, 'check', query('totl > 1')), /did you mean "total"/);
});

test('it answers only its own host and page, and serves only the viewer', async (t) => {
  const url = await startViewer(t, [path]);
  assert.match(url, /^http:\/\/127\.0\.0\.1:\d+\/[\da-f]{32}\/$/);
  const root = new URL(url).pathname.slice(0, -1);
  assert.match((await fetch(url)).headers.get('content-security-policy'), /^default-src 'self'/);
  const status = async (options, body) => (await send(url, options, body)).status;
  assert.equal(await status({ headers: { host: 'other.example' } }), 403);
  assert.equal(await status({ headers: { host: '127.0.0.1.other.example' } }), 403);
  const question = { method: 'POST', path: `${root}/ask/overview` };
  assert.equal(await status({ ...question, headers: { origin: 'http://other.example' } }, '[]'), 403);
  for (const other of ['/../node/cli.js', '/%2e%2e/node/cli.js', '/orders.parquet', path, '/ask/overview']) {
    assert.equal(await status({ path: root + other }), 404, other);
  }
  assert.equal(await status({ ...question, path: `${root}/ask/close` }, '[]'), 404);
  assert.equal(await status({ ...question, path: `${root}/ask/tile` }, JSON.stringify([query(), 0, 1e9, [0]])), 400);
  assert.equal(await status(question, '['), 422);
  assert.equal(await status(question, '[]'), 200);
});

test('the port alone, or the address of another run, shows nothing', async (t) => {
  const [url, other] = [new URL(await startViewer(t, [path])), new URL(await startViewer(t, [path]))];
  for (const root of ['/', other.pathname, `${url.pathname.slice(0, 20)}/`]) {
    assert.equal((await fetch(url.origin + root)).status, 403);
    await assert.rejects(ask(url.origin + root, 'tile', query(), 0, 2, [0]), /the whole address/);
  }
});

test('a filter counts as `inlay count` does, in a summary, overlapping sources and a split', async (t) => {
  const dataset = join(folder, 'summarized');
  const parted = rows.map(({ id }) => ({ id, part: id % 2 }));
  const { files } = await write(dataset, parted, { partitionBy: 'part', rowGroupSize: 100 });
  await summarize(dataset);
  const reader = await open(path);
  const split = JSON.stringify((await reader.splits({ splitSize: 3000, where: 'id != 995' })).at(-1));
  const gapped = join(folder, 'gapped.parquet');
  const groupOf = (...ids) => ({ rows: ids.length, chunks: [[page({ values: int32s(...ids), count: ids.length })]] });
  writeFileSync(
    gapped,
    fileOf([leaf('required', 'int32', 'id')], [groupOf(), groupOf(1, 990), groupOf(), groupOf(991)]),
  );
  await reader.close();
  const where = 'id >= 990';
  for (const [sources, expected] of [
    [[join(dataset, '_metadata')], 10],
    [[dataset, files[0], dataset], 25],
    [[path, path], 20],
    [[split], 9],
    [[gapped, gapped], 4],
  ]) {
    const url = await startViewer(t, sources);
    assert.equal((await ask(url, 'overview')).rows, Number(inlayOutput(['count', ...sources])));
    assert.deepEqual(await ask(url, 'count', where), { rows: expected, isFinal: true });
    const [cells] = await ask(url, 'tile', query(where), 0, 200, [0]);
    assert.equal(cells.filter((id) => Number(id) >= 990).length, expected);
  }
});

test('once the file is replaced, an open page is told so, and a new page gets the new file', async (t) => {
  const changing = join(folder, 'changing.parquet');
  await write(changing, [{ old: 1 }]);
  const url = await startViewer(t, [changing]);
  const overview = await fetch(`${url}ask/overview`, { method: 'POST', body: '[]' });
  const headers = { 'inlay-reader': overview.headers.get('inlay-reader') };
  const tileOfOldPage = () =>
    fetch(`${url}ask/tile`, { method: 'POST', headers, body: JSON.stringify([query(), 0, 9, [0]]) });
  assert.deepEqual(await (await tileOfOldPage()).json(), [['1']]);
  await write(changing, [{ fresh: 'a' }, { fresh: 'b' }]);
  assert.equal((await tileOfOldPage()).status, 409);
  assert.equal((await ask(url, 'overview')).fields[0].name, 'fresh');
  assert.deepEqual(await ask(url, 'tile', query(), 0, 9, [0]), [['a', 'b']]);
  assert.equal((await tileOfOldPage()).status, 409);
});

test('cells and ranges have the text of `inlay cat`', async (t) => {
  const file = join(folder, 'texts.parquet');
  const at = new Date('2024-01-02T03:04:05.678Z');
  const row = { price: 19.99, user: { locale: 'en', at }, place: 'POINT (1 2)', bytes: Uint8Array.of(1, 255), at };
  const more = { text: '\ufeffa\t"b"\n', empty: '', word: 'null', none: null };
  await write(file, [{ ...row, ...more }], {
    types: { price: 'float', place: 'geometry', at: 'int96', none: 'int32|null' },
  });
  const url = await startViewer(t, [file]);
  const cells = async (...places) => (await ask(url, 'tile', query(), 0, 9, places)).flat();
  const shown = await cells(0, 1, 2, 3, 4);
  assert.deepEqual(shown.slice(0, 4), ['19.99', `{"locale":"en","at":"${at.toISOString()}"}`, 'POINT (1 2)', 'Af8=']);
  const printed = inlayOutput(['cat', file, '--format', 'table', '--columns', Object.keys(row).join()]);
  assert.deepEqual(printed.trim().split('\n').at(-1).trim().split(/ {2,}/), shown);
  for (const [i, value] of Object.values(more).entries()) assert.deepEqual(await cells(5 + i), [value]);
  assert.deepEqual((await ask(url, 'overview')).storage.columns[0].range, {
    min: '19.99',
    max: '19.99',
    isExact: true,
  });
});

test("a URL's credentials reach its server and not the page", async (t) => {
  const remote = await startHttpServer({ files: { 'a.parquet': await toBytes(rows) } });
  t.after(remote.close);
  const source = `${remote.url.replace('//', '//ann:secret1@')}/a.parquet?signature=secret2`;
  const url = await startViewer(t, [source, '-H', 'x-key:secret3']);
  const told = [await ask(url, 'overview'), await ask(url, 'plan', 'nope = 1').catch((error) => error.message)];
  assert.equal(told[0].rows, 1000);
  assert.doesNotMatch(JSON.stringify(told), /secret/);
  assert.equal(remote.requests[0].headers['x-key'], 'secret3');
});

test('a partitioned dataset is one table, whose filter rules out files', async (t) => {
  const dataset = join(folder, 'parts');
  const parted = rows.map(({ id }) => ({ id, part: `p${id % 4}` }));
  await write(dataset, parted, { partitionBy: ['part'], rowGroupSize: 100 });
  const url = await startViewer(t, [dataset]);
  const { title, storage, fields } = await ask(url, 'overview');
  assert.deepEqual([title, storage.files], ['parts', 4]);
  assert.match(storage.bands.at(-1).files[0], /^part=p3.[^/]+\.parquet$/);
  const places = ['id', 'part'].map((name) => fields.findIndex((field) => field.name === name));
  const where = "part in ('p1', 'p3') and id > 990";
  assert.equal((await ask(url, 'plan', where)).skippedGroups, storage.rowGroups - 2);
  assert.deepEqual(await ask(url, 'tile', query(where), 1, 2, places), [
    ['997', '991'],
    ['p1', 'p3'],
  ]);
  assert.deepEqual(await ask(url, 'tile', query(), 249, 2, [places[0]]), [['996', '1']]);
});

test('a damaged column is an error of that column alone', async (t) => {
  const bytes = readFileSync(path);
  const { offset, compressedSize } = (await readMetadata(bytes)).rowGroups[0].columns[1];
  bytes[offset + compressedSize - 3] ^= 0xff;
  writeFileSync(join(folder, 'damaged.parquet'), bytes);
  const url = await startViewer(t, [join(folder, 'damaged.parquet')]);
  const [ids, totals] = await ask(url, 'tile', query(), 0, 2, [0, 1]);
  assert.deepEqual(ids, ['0', '1']);
  assert.match(totals[0].error, /column "total"/);
});

test('a cell that is not UTF-8 is marked, and its neighbours are not', async (t) => {
  const texts = ['one', 'two', 'XXX', 'four', 'five'].map((text, id) => ({ id, text }));
  const bytes = Buffer.from(await toBytes(texts, { compression: 'none', checksums: false, statistics: false }));
  bytes[bytes.indexOf('XXX')] = 0xff;
  writeFileSync(join(folder, 'latin.parquet'), bytes);
  const [ids, cells] = await ask(await startViewer(t, [join(folder, 'latin.parquet')]), 'tile', query(), 0, 9, [0, 1]);
  assert.equal(ids.join(''), '01234');
  assert.deepEqual(cells.toSpliced(2, 1), ['one', 'two', 'four', 'five']);
  assert.match(cells[2].error, /column "text".*not valid UTF-8/);
});

test('a column `a.b` is kept apart from the field `b` of a struct `a`', async (t) => {
  await write(join(folder, 'dots.parquet'), [{ 'a.b': 1, a: { b: 2 } }]);
  const { storage } = await ask(await startViewer(t, [join(folder, 'dots.parquet')]), 'overview');
  assert.deepEqual(
    storage.columns.map(({ field, range }) => `${field} ${range.min}`),
    ['a.b 1', 'a 2'],
  );
});

test('a missing file and a port in use end the command with a message', async (t) => {
  const missing = inlay(['view', join(folder, 'none.parquet')]);
  assert.deepEqual([missing.status, missing.stdout], [1, '']);
  assert.match(missing.stderr, /none\.parquet/);
  const { port } = new URL(await startViewer(t, [path]));
  assert.match(inlay(['view', path, '--port', port]).stderr, /is in use/);
});
