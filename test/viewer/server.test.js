import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { readMetadata, toBytes, write } from 'inlay';
import { inlay, temporaryFolder } from '../support/cli.js';
import { startHttpServer } from '../support/http-server.js';
import { startViewer } from './support.js';

const folder = temporaryFolder();
const path = join(folder, 'orders.parquet');
const rows = Array.from({ length: 1000 }, (_, id) => ({
  id,
  total: `${id - 20}.50`,
  name: ['\uffff', '😀', null][Math.floor(id / 400)],
}));
await write(path, rows, { types: { total: 'decimal(9,2)' }, rowGroupSize: 100 });

/** Unlike `fetch`, it sends the path and the Host header as they are given. */
const send = (url, options, body) =>
  new Promise((resolve, reject) => {
    const reply = async (response) => resolve({ status: response.statusCode, ...response, body: await text(response) });
    request(url, options, reply).on('error', reject).end(body);
  });

async function ask(url, question, ...given) {
  const { status, body } = await send(`${url}ask/${question}`, { method: 'POST' }, JSON.stringify(given));
  if (status !== 200) throw new Error(body);
  return JSON.parse(body);
}

test('it tells ranges in the order of each type, what a filter skips, and its rows', async (t) => {
  const url = await startViewer(t, [path]);
  const { columns, bands } = await ask(url, 'overview');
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
  assert.deepEqual(await ask(url, 'tile', where, 2, 200, [0, 2]), [
    { cells: ['251', '990'] },
    { cells: ['\uffff', null] },
  ]);
  assert.deepEqual(await ask(url, 'tile', 'id < 0', 0, 200, [0]), [{ cells: [] }]);
  await assert.rejects(ask(url, 'plan', 'totl > 1'), /did you mean "total"/);
});

test('it answers only its own host and page, and serves only the viewer', async (t) => {
  const url = await startViewer(t, [path]);
  assert.match(url, /^http:\/\/127\.0\.0\.1:\d+\/$/);
  assert.match((await fetch(url)).headers.get('content-security-policy'), /^default-src 'self'/);
  const status = async (options, body) => (await send(url, options, body)).status;
  assert.equal(await status({ headers: { host: 'other.example' } }), 403);
  assert.equal(await status({ headers: { host: '127.0.0.1.other.example' } }), 403);
  const question = { method: 'POST', path: '/ask/overview' };
  assert.equal(await status({ ...question, headers: { origin: 'http://other.example' } }, '[]'), 403);
  for (const other of ['/../node/cli.js', '/%2e%2e/node/cli.js', '/orders.parquet', path, '/ask/overview']) {
    assert.equal(await status({ path: other }), 404, other);
  }
  assert.equal(await status({ ...question, path: '/ask/close' }, '[]'), 404);
  assert.equal(await status({ ...question, path: '/ask/tile' }, '["", 0, 1e9, [0]]'), 400);
  assert.equal(await status(question, '['), 422);
  assert.equal(await status(question, '[]'), 200);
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
  const { files, fields } = await ask(url, 'overview');
  assert.equal(files.length, 4);
  const places = ['id', 'part'].map((name) => fields.findIndex((field) => field.name === name));
  const where = "part in ('p1', 'p3') and id > 990";
  assert.equal((await ask(url, 'plan', where)).rowGroups.read, 2);
  assert.deepEqual(await ask(url, 'tile', where, 1, 2, places), [{ cells: ['997', '991'] }, { cells: ['p1', 'p3'] }]);
  assert.deepEqual(await ask(url, 'tile', '', 249, 2, [places[0]]), [{ cells: ['996', '1'] }]);
});

test('a damaged column is an error of that column alone', async (t) => {
  const bytes = readFileSync(path);
  const { offset, compressedSize } = (await readMetadata(bytes)).rowGroups[0].columns[1];
  bytes[offset + compressedSize - 3] ^= 0xff;
  writeFileSync(join(folder, 'damaged.parquet'), bytes);
  const url = await startViewer(t, [join(folder, 'damaged.parquet')]);
  const [ids, totals] = await ask(url, 'tile', '', 0, 2, [0, 1]);
  assert.deepEqual(ids, { cells: ['0', '1'] });
  assert.match(totals.error, /column "total"/);
});

test('a missing file and a port in use end the command with a message', async (t) => {
  const missing = inlay(['view', join(folder, 'none.parquet')]);
  assert.deepEqual([missing.status, missing.stdout], [1, '']);
  assert.match(missing.stderr, /none\.parquet/);
  const { port } = new URL(await startViewer(t, [path]));
  assert.match(inlay(['view', path, '--port', port]).stderr, /is in use/);
});
