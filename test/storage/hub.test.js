import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, test } from 'node:test';
import { convert, readRows, toBytes, write } from 'inlay';
import { hubStore } from '../../build/io/remote/hub.js';
import { startInlay } from '../support/cli.js';
import { startGcsServer } from '../support/gcs-server.js';
import { startHubServer } from '../support/hub-server.js';
import { forgetLogins } from '../support/no-logins.js';
import { failureOf, noise, stubFetch } from './support.js';

beforeEach(forgetLogins);
const ROOT = 'hf://datasets/owner/name';
const WIDE = Array.from({ length: 8 }, (_, n) => ({ n, padding: noise(60_000, String(n)) }));
const FILES = {
  'README.md': Buffer.from('# A dataset'),
  'data/test 0.parquet': await toBytes([{ n: 0 }]),
  'data/train-1.parquet': await toBytes([{ n: 1 }]),
  'data/train-2.parquet': await toBytes([{ n: 2 }]),
  'data/more/train-3.parquet': await toBytes([{ n: 3 }]),
  'wide/wide.parquet': await toBytes(WIDE, { rowGroupSize: 1 }),
};

async function startHub(t) {
  const server = await startHubServer(FILES);
  t.after(server.close);
  return server;
}

test('files, folders and globs are read, and the token stays with the Hub', async (t) => {
  const { cdn, storage } = await startHub(t);
  const numbers = async (path) => (await readRows(`${ROOT}/${path}`, { storage })).map(({ n }) => n).sort();
  assert.deepEqual(await numbers('data/test 0.parquet'), [0]);
  assert.deepEqual(await numbers('data'), [0, 1, 2, 3]);
  assert.deepEqual(await numbers('data/train-*.parquet'), [1, 2]);
  assert.deepEqual(await numbers('**/train-*'), [1, 2, 3]);
  await failureOf(() => numbers('nothing'), /no such file.*EntryNotFound/);
  await failureOf(() => readRows(`${ROOT}@gone/`, { storage }), /RevisionNotFound/);
  await failureOf(() => write(`${ROOT}/new.parquet`, [{ n: 1 }], { storage }), /cannot be written/, 'unsupported');
  await failureOf(() => readRows('hf://owner/name'), /is hf:\/\/datasets\/owner\/name\/path/, 'invalid-option');
  assert.doesNotMatch(JSON.stringify(cdn.requests), /secret/);
});

test('a missing revision or repository is named, and is not taken for an empty folder', async (t) => {
  const { storage } = await startHub(t);
  for (const path of ['data/', 'data/*.parquet'])
    await failureOf(() => readRows(`${ROOT}@gone/${path}`, { storage }), /RevisionNotFound/);
  await failureOf(() => readRows(`${ROOT}/nothing/*.parquet`, { storage }), /no Parquet file matches/);
  const fetch = stubFetch(() => new Response('', { status: 404, headers: { 'x-error-code': 'RepoNotFound' } }));
  await failureOf(() => readRows(`${ROOT}/data/*.parquet`, { storage: { fetch } }), /RepoNotFound/);
});

test('the Hub is asked once for a file that takes many ranges', async (t) => {
  const { hub, cdn, storage } = await startHub(t);
  assert.equal((await readRows(`${ROOT}/wide/wide.parquet`, { storage, columns: ['n'] })).length, 8);
  assert.ok(cdn.requests.length > 4);
  assert.equal(hub.requests.length, 1);
});

test('in a copy to another store, each token and header reaches its own', async (t) => {
  const { hub, storage } = await startHub(t);
  const gcs = await startGcsServer({ token: 'google' });
  t.after(gcs.close);
  const headers = { 'x-goog-user-project': 'google', 'X-Key': 'secret' };
  await convert(`${ROOT}/data`, 'gs://bucket/all.parquet', { storage: { ...storage, ...gcs.storage, headers } });
  const seen = ({ requests }) => JSON.stringify(requests.map(({ headers }) => headers));
  assert.doesNotMatch(seen(hub), /google/);
  assert.doesNotMatch(seen(gcs), /secret/);
  assert.ok(hub.requests[0].headers['x-key'] && gcs.requests[0].headers['x-goog-user-project']);
});

test("revisions are spelt as the Hub's URLs need, and the stored token goes to no other endpoint", async () => {
  mkdirSync(join(process.env.HOME, '.cache/huggingface'), { recursive: true });
  writeFileSync(join(process.env.HOME, '.cache/huggingface/token'), 'stored\n');
  const fetch = stubFetch();
  const store = await hubStore({ fetch });
  for (const rest of [
    '/a#.parquet',
    '@~parquet/a',
    '@refs/convert/parquet/a',
    '@refs/pr/3/a',
    '@my%2Fbranch/a',
    '@v1.0/a',
  ])
    await store.open(ROOT + rest).tail(4);
  await store.open('hf://models/owner/name/a').tail(4);
  await (await hubStore({ fetch, hf: { endpoint: 'https://mirror.example/' } })).open(`${ROOT}/a`).tail(4);
  const resolve = 'https://huggingface.co/datasets/owner/name/resolve';
  assert.deepEqual(
    fetch.requests.map(({ url }) => url),
    [
      `${resolve}/main/a%23.parquet`,
      `${resolve}/refs%2Fconvert%2Fparquet/a`,
      `${resolve}/refs%2Fconvert%2Fparquet/a`,
      `${resolve}/refs%2Fpr%2F3/a`,
      `${resolve}/my%2Fbranch/a`,
      `${resolve}/v1.0/a`,
      'https://huggingface.co/owner/name/resolve/main/a',
      'https://mirror.example/datasets/owner/name/resolve/main/a',
    ],
  );
  assert.deepEqual(
    fetch.requests.slice(-2).map(({ headers }) => headers.authorization),
    ['Bearer stored', undefined],
  );
});

test('the command takes the variables, and --anonymous leaves the token out', async (t) => {
  const { hub } = await startHub(t);
  const env = { ...process.env, HF_ENDPOINT: hub.url, HF_TOKEN: 'secret' };
  const cat = (...flags) => startInlay(['cat', `${ROOT}/data/more`, ...flags], { env }).ended;
  assert.equal((await cat()).stdout, '{"n":3}\n');
  assert.match((await cat('--anonymous')).stderr, /access denied.*no credentials were given/);
});
