import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { open, readMetadata, readRows, readSchema, readTable, summarize, Table, toBytes, write } from 'inlay';
import { startInlay } from '../support/cli.js';
import { range } from '../support/compare.js';
import { startFtpServer } from '../support/ftp-server.js';
import { answer, startHttpServer } from '../support/http-server.js';
import { s3Error, startS3Server } from '../support/s3-server.js';
import { AWKWARD_KEYS, byId, filesIn, fresh, ids, typesOf } from './support.js';

async function serving(t, start, options) {
  const server = await start(options);
  t.after(server.close);
  return server;
}

const COUNT = 400_000;
const noise = (seed) => Float64Array.from({ length: COUNT }, (_, i) => Math.sin(i + seed));
const columns = {
  id: Int32Array.from({ length: COUNT }, (_, i) => i),
  ...Object.fromEntries(range(6, (i) => [`v${i}`, noise(i)])),
};
const table = Table.fromColumns(columns);
const large = await toBytes(table);
const fetched = ({ requests }) => requests.splice(0).reduce((total, { bytes }) => total + bytes, 0);

// Before the first test, since a busy thread makes a link seem faster.
const keyed = AWKWARD_KEYS.map((k, id) => ({ id, k }));
const local = fresh();
await write(local, keyed, { partitionBy: 'k' });
await summarize(local);
const localFiles = Object.fromEntries(filesIn(local).map((path) => [`d/${path}`, readFileSync(join(local, path))]));

test('on a fast link, only what is asked for is fetched', async (t) => {
  const server = await serving(t, startHttpServer, { files: { f: large } });
  const url = `${server.url}/f`;
  await readSchema(url);
  assert.equal(server.requests.splice(0).length, 1);
  assert.ok((await readTable(url, { columns: ['v1', 'v3'] })).equals(table.select('v1', 'v3')));
  assert.ok(fetched(server) < 2 * COUNT * 8 + 2 ** 18);
  assert.deepEqual(await readRows(url, { where: { id: 123_456 } }), table.slice(123_456, 123_457).toRows());
  assert.ok(fetched(server) < 0.1 * large.length);
});

test('on a slow link, a lookup takes few requests', async (t) => {
  const server = await serving(t, startHttpServer, { files: { f: large }, latency: 100 });
  assert.deepEqual(ids(await readRows(`${server.url}/f`, { where: { id: 123_456 } })), [123_456]);
  assert.ok(server.requests.length <= 4, `${server.requests.length} requests`);
});

test('small files take one request each, all at once', async (t) => {
  const files = Object.fromEntries(
    await Promise.all(range(200, async (id) => [`k=${id % 2}/${id}.parquet`, await toBytes([{ id }])])),
  );
  const all = {};
  all.promise = new Promise((resolve) => Object.assign(all, { resolve }));
  const server = await serving(t, startHttpServer, {
    files,
    intercept: () => (server.requests.length >= 200 ? all.resolve() : all.promise),
  });
  const urls = Object.keys(files).map((path) => `${server.url}/${path}?signature=secret`);
  const dataset = await open(urls);
  assert.deepEqual(
    (await dataset.table()).toRows(),
    range(200, (id) => ({ id, k: id % 2 })),
  );
  assert.deepEqual([server.requests.length, dataset.files[0]], [200, `${server.url}/k=0/0.parquet`]);
  await dataset.close();
  assert.equal((await readRows(urls, { schema: { id: 'int32' }, where: { k: 1 } })).length, 100);
  assert.equal(server.requests.length, 300);
  await assert.rejects(
    readRows([...urls, `${server.url}/gone?signature=secret`]),
    ({ message }) => /gone: no such file/.test(message) && !/secret/.test(message),
  );
});

test('servers that misbehave give the same rows, or an error', async (t) => {
  const part = table.slice(0, 20_000);
  const files = { f: await toBytes(part) };
  let turn = 0;
  const ways = [
    { ranges: false },
    { ranges: 'no-suffix' },
    { mostBytes: 50_000 },
    { intercept: (_, response) => turn++ % 2 === 0 && turn < 6 && answer(response, turn === 1 ? 429 : 503) },
    { intercept: (_, response) => answer(response, 200, { 'content-encoding': 'gzip' }, gzipSync(files.f)) },
    { intercept: ({ method }, response) => method === 'HEAD' && answer(response, 403) },
    { intercept: ({ url }, response) => url === '/f' && answer(response, 302, { location: '/f?moved' }) },
  ];
  for (const way of ways) {
    const { url } = await serving(t, startHttpServer, { files, ...way });
    assert.ok((await readTable(`${url}/f`)).equals(part));
    assert.ok((await readTable([`${url}/f`, `${url}/f`])).equals(Table.concat(part, part)));
  }
  const server = await serving(t, startHttpServer, { files });
  const dataset = await open(`${server.url}/f`, { storage: { headers: { 'x-key': 'k' } } });
  files.f = Uint8Array.from(files.f).fill(1, 100, 110);
  await assert.rejects(dataset.table(), { code: 'io', message: /changed|replaced/ });
  assert.ok(server.requests.every(({ headers }) => headers['x-key'] === 'k'));
  await dataset.close();
});

test('over HTTP, a summary stands in for a listing', async (t) => {
  const { url } = await serving(t, startHttpServer, { files: localFiles });
  for (const source of [`${url}/d/`, `${url}/d/_metadata?token=t`])
    assert.deepEqual(byId(await readRows(source)), keyed);
  await assert.rejects(readRows(`${url}/other/`), /HTTP cannot list a folder/);
  await assert.rejects(readRows(`${url}/other`), /no such file/);
});

test('over HTTP, a summary spares the footers of other partitions, and a stale one changes no row', async (t) => {
  const root = fresh();
  const rows = range(6, (id) => ({ id, k: id % 3 }));
  const { files } = await write(root, rows, { partitionBy: 'k' });
  await summarize(root);
  const { url, requests } = await serving(t, startHttpServer, { root });
  assert.deepEqual(ids(await readRows(`${url}/`, { where: { k: 1 } })), [1, 4]);
  assert.deepEqual(
    requests.flatMap(({ path }) => /k=\d/.exec(path) ?? []),
    ['k=1'],
  );
  requests.length = 0;
  assert.deepEqual(typesOf(await readSchema(`${url}/_metadata`)), { id: 'int32', k: 'int32' });
  assert.equal(requests.length, 1);
  await write(files[0], [{ id: 7 }, { id: 8 }, { id: 9 }]);
  assert.deepEqual(await readRows(`${url}/`, { where: { id: 8 } }), [{ id: 8, k: 0 }]);
  await write(files[0], [{ id: 7, added: true }]);
  await assert.rejects(readRows(`${url}/`), /not the one that _metadata describes/);
});

test('folders and globs over FTP', async (t) => {
  const files = {
    'd/k=a b/1.parquet': await toBytes([{ id: 1 }]),
    'd/k=%25/2.parquet': await toBytes([{ id: 2 }]),
    'd/_SUCCESS': Buffer.of(),
    'd/.private/x': Buffer.of(1),
  };
  const intercept = (verb, path) => (verb === 'CWD' && path.includes('.private') ? '550 Permission denied' : undefined);
  const { url } = await serving(t, startFtpServer, { files, intercept });
  assert.deepEqual(byId(await readRows(`${url}/d`)), [
    { id: 1, k: 'a b' },
    { id: 2, k: '%' },
  ]);
  assert.deepEqual(await readRows(`${url}/d/k=a%20*/*.parquet`), [{ id: 1, k: 'a b' }]);
  assert.deepEqual(ids(await readRows(`${url.replace('//', '//user:pass*word@')}/d/*/2.*`)), [2]);
});

test('datasets on S3: paged listings, globs, modes and commands', async (t) => {
  const server = await serving(t, startS3Server, { pageSize: 5, objects: { d: Buffer.of() } });
  const { storage } = server;
  const options = { partitionBy: 'k', storage };
  await write('s3://bucket/d', keyed, options);
  await write('s3://bucket/d-other/x.parquet', [{ id: 'other' }], { storage });
  for (const source of ['s3://bucket/d', 's3://bucket/d/', 's3://bucket/d/*/part-?????-*']) {
    assert.deepEqual(byId(await readRows(source, { storage })), keyed);
  }
  await assert.rejects(write('s3://bucket/d/', keyed, options), /already holds data/);
  await write('s3://bucket/d', [{ id: 99, k: '50%' }], { ...options, mode: 'overwrite' });
  assert.deepEqual(ids(await readRows('s3://bucket/d', { storage, where: { k: '50%' } })), [99]);
  assert.equal((await readMetadata('s3://bucket/d', { storage })).numRows, keyed.length);
  await assert.rejects(readRows('s3://bucket/nothing', { storage }), /no such/);
  const env = { AWS_ENDPOINT_URL: server.url, AWS_ACCESS_KEY_ID: 'test-key', AWS_SECRET_ACCESS_KEY: 'test-secret' };
  assert.equal((await startInlay(['count', 's3://bucket/d/'], { env }).ended).stdout, `${keyed.length}\n`);
});

test('a failed write to S3 leaves what was there, and a refusal is not taken for a folder', async (t) => {
  let allowed = 5;
  const intercept = ({ method, url }, response) =>
    ((method === 'PUT' && allowed-- <= 0) || url.includes('private')) && s3Error(response, 403, 'AccessDenied');
  const server = await serving(t, startS3Server, { objects: localFiles, intercept });
  const { storage } = server;
  await assert.rejects(
    write('s3://bucket/d', keyed, { partitionBy: 'k', mode: 'overwrite', storage }),
    /access denied/,
  );
  assert.deepEqual(server.keys().sort(), Object.keys(localFiles).sort());
  await assert.rejects(readRows('s3://bucket/private.parquet', { storage }), {
    file: 's3://bucket/private.parquet',
    message: /access denied/,
  });
});

test('an empty object that marks a folder on S3 is not taken for a file', async (t) => {
  const objects = { d: Buffer.of(), 'd/a.parquet': await toBytes([{ id: 1 }]) };
  const { storage, object } = await serving(t, startS3Server, { objects });
  await write('s3://bucket/d', [{ id: 2 }], { mode: 'append', storage });
  assert.deepEqual(ids(await readRows('s3://bucket/d', { storage })), [1, 2]);
  await write('s3://bucket/d', [{ id: 3 }], { mode: 'overwrite', storage });
  assert.deepEqual(ids(await readRows('s3://bucket/d/', { storage })), [3]);
  assert.equal(object('d').length, 0);
});
