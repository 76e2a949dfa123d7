// The installed package in Cloudflare's workerd, as Wrangler builds it, and in Vercel's edge-runtime.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { copyFileSync, createWriteStream, readFileSync, statSync } from 'node:fs';
import { get } from 'node:http';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { convert, toBytes } from 'inlay';
import { temporaryFolder } from '../support/cli.js';
import { duck, sqlText } from '../support/duckdb.js';
import { startGcsServer } from '../support/gcs-server.js';
import { startHttpServer } from '../support/http-server.js';
import { startHubServer } from '../support/hub-server.js';
import { startS3Server } from '../support/s3-server.js';
import { SAMPLE_FILES, SAMPLE_NAMES, SAMPLE_ROWS } from '../tables/samples.js';
import { installPackage, toolSet } from './bundlers-tools.js';
import { EXPECTED, EXPECTED_OF_STORE, orders } from './runtimes-features.js';
import { currentNode, runIn, startServer, writeFiles } from './runtimes-tools.js';
import { startAzurite } from './storage-azurite.js';

const tools = toolSet('edge', { wrangler: '4.173.1', miniflare: '5.20261217.1', 'edge-runtime': '4.0.1' });
const beside = (name) => fileURLToPath(new URL(name, import.meta.url));

const project = temporaryFolder();
installPackage(project);
for (const name of ['edge-worker.js', 'runtimes-features.js']) copyFileSync(beside(name), join(project, name));
writeFiles(project, {
  'wrangler.json': '{ "name": "inlay", "main": "edge-worker.js", "compatibility_date": "2025-01-01" }',
});
const built = runIn(project, currentNode(), tools.toolPath('wrangler'), 'deploy', '--dry-run', '--outdir', 'built');

/** Each has an isolate and a bucket of its own. */
async function startWorker() {
  const miniflare = join(tools.modules(), 'miniflare');
  const { url } = await startServer(
    project,
    currentNode(),
    beside('edge-workerd.js'),
    miniflare,
    join(project, 'built'),
  );
  async function send(path, body, signal) {
    const response = await fetch(`${url}/${path}`, { method: 'POST', body, signal });
    if (!response.ok) assert.fail(await response.text());
    return response;
  }
  const measure = async (task, argument = {}, signal) => (await send(task, JSON.stringify(argument), signal)).json();
  return { url, send, measure, run: async (...args) => (await measure(...args)).result };
}

const worker = await startWorker();
const small = await toBytes(orders(3000));

const blobOf = (size) => toBytes([{ blob: new Uint8Array(size) }]);
const hubFiles = { 'd/part=a/0.parquet': await blobOf(1), 'd/part=b/0.parquet': await blobOf(9 * 2 ** 20) };
const servers = await Promise.all([startS3Server(), startGcsServer({ token: 'secret' }), startHubServer(hubFiles)]);
after(() => Promise.all(servers.map(({ close }) => close())));
const { connectionString } = await startAzurite();
/** By scheme: a function from a folder's name to its location, and the `storage` option. */
const STORES = {
  s3: [(name) => `s3://bucket/${name}`, servers[0].storage],
  gs: [(name) => `gs://bucket/${name}`, servers[1].storage],
  az: [(name) => `az://box/${name}`, { az: { connectionString } }],
  hf: [() => 'hf://datasets/owner/name/d', servers[2].storage],
};

test('Wrangler builds it without a warning', () => {
  assert.doesNotMatch(built, /warning/i);
});

test('workerd: every codec, filters, aggregates, conversion, Arrow, encryption and the generator', async () => {
  assert.deepEqual(await worker.run('features'), EXPECTED);
});

test('workerd: a folder in an R2 binding is written, added to, globbed, and has two partitions replaced', async () => {
  assert.deepEqual(await worker.run('dataset'), { appended: [33, 11], overwritten: 13, objects: 4 });
});

test('workerd: Delta Lake and Iceberg tables are read from an R2 binding and over HTTP', async (t) => {
  const http = await startHttpServer({ files: SAMPLE_FILES });
  t.after(() => http.close());
  for (const [path, bytes] of Object.entries(SAMPLE_FILES)) await worker.send(`put/${encodeURIComponent(path)}`, bytes);
  for (const source of SAMPLE_NAMES.flatMap((name) => [`r2://DATA/${name}`, `${http.url}/${name}/`]))
    assert.deepEqual(await worker.run('rows', { source, int64: 'number', where: 'id > 0' }), SAMPLE_ROWS, source);
});

test('workerd: a replaced object, an existing one, a missing one, a wrong binding and a path are refused', async () => {
  const [replaced, existing, missing, unbound, path] = await worker.run('refusals');
  assert.match(replaced, /^io: r2:\/\/DATA\/a.parquet: .*has changed since it was opened/);
  assert.match(existing, /^io: .*r2:\/\/DATA\/a.parquet/);
  assert.match(missing, /^io: r2:\/\/DATA\/none.parquet: .*no such/);
  assert.match(unbound, /^invalid-option: .*no R2 bucket named OTHER; use the name of its binding, such as DATA$/);
  assert.match(path, /^unsupported: .*no files/);
});

test('workerd: many files over HTTP take six connections, and S3 is read and written', async () => {
  const names = Array.from({ length: 30 }, (_, i) => `${i}.parquet`);
  const http = await startHttpServer({ files: Object.fromEntries(names.map((name) => [name, small])), latency: 30 });
  const s3 = await startS3Server({ objects: { 'a.parquet': small } });
  after(() => Promise.all([http.close(), s3.close()]));
  assert.equal(await worker.run('count', { source: names.map((name) => `${http.url}/${name}`) }), 90_000);
  assert.equal(http.peak, 6);
  const copy = { source: 's3://bucket/a.parquet', target: 's3://bucket/b.parquet', storage: s3.storage };
  assert.equal(await worker.run('convert', copy), 3000);
});

for (const [scheme, [rootOf, storage]] of Object.entries(STORES)) {
  test(`workerd: a folder in ${scheme}:`, async () => {
    assert.deepEqual(await worker.run('store', { root: rootOf('workerd'), storage }), EXPECTED_OF_STORE);
  });
}

test('workerd: requests that overlap, some of them cancelled, do not stall each other', {
  timeout: 60_000,
}, async () => {
  await worker.send('put/many.parquet', await toBytes(orders(60_000), { rowGroupSize: 2000 }));
  const count = (signal) => worker.run('count', { source: 'r2://DATA/many.parquet', where: { city: 'Oslo' } }, signal);
  const cancelled = [5, 20, 50, 100].map((ms) => count(AbortSignal.timeout(ms)).catch(() => {}));
  assert.deepEqual(await Promise.all(Array.from({ length: 6 }, () => count())), Array(6).fill(20_000));
  await Promise.all(cancelled);
  assert.equal(await count(), 20_000);
});

const MB = 1e6;
const ROWS = 1_400_000;
const IDS = (ROWS * (ROWS - 1)) / 2;
const large = join(project, 'large.parquet');
const source = 'r2://DATA/large.parquet';
const totalsIn = (from) =>
  duck(`select count(*)::int as rows, sum(id)::double as ids, sum(hash(note))::text as notes from ${from}`);

/** By name: a task, its argument, and its result. */
const LARGE_JOBS = {
  'streams as rows': ['streamRows', {}, { rows: ROWS, ids: IDS, letters: ROWS * 64 }],
  'streams as batches': ['streamBatches', {}, IDS],
  'is aggregated': ['aggregate', {}, IDS],
  'is rewritten in zstd': ['convert', { target: 'r2://DATA/out.parquet', compression: 'zstd' }, ROWS],
  'becomes CSV': ['convert', { target: 'r2://DATA/out.csv' }, null],
};

const QUERY = `select i::int as id, md5(i::text) || md5((-i)::text) as note, hash(i) / 7 as value from range(${ROWS}) t(i)`;
const WRITERS = {
  "DuckDB's, with pages of 8 MB,": () => duck(`copy (${QUERY}) to ${sqlText(large)}`),
  'in one row group,': async () => {
    await duck(`copy (${QUERY}) to ${sqlText(`${large}.csv`)}`);
    const types = { id: 'int32' };
    await convert(`${large}.csv`, large, { rowGroupSize: ROWS, types });
  },
};

function assertFits(t, { result, heapAndBuffers, wasm }, expected) {
  t.diagnostic(`heap and buffers ${(heapAndBuffers / MB).toFixed()} MB, WebAssembly ${(wasm / MB).toFixed()} MB`);
  assert.deepEqual(result, expected);
  assert.ok(wasm > 0 && heapAndBuffers > 0 && heapAndBuffers + wasm < 128 * MB);
}

for (const [layout, writeLarge] of Object.entries(WRITERS)) {
  test(`workerd: a file of 100 MB, ${layout} takes less than 128 MB`, async (t) => {
    await writeLarge();
    assert.ok(statSync(large).size > 100e6);
    for (const [name, [task, argument, expected]] of Object.entries(LARGE_JOBS)) {
      await t.test(name, async (t) => {
        const { url, send, measure } = await startWorker();
        await send('put/large.parquet', readFileSync(large));
        assertFits(t, await measure(task, { source, ...argument }), expected);
        if (!argument.target) return;
        const output = join(project, basename(argument.target));
        // Node 20's fetch takes minutes over a reply of this many small chunks.
        const [response] = await once(get(`${url}/get/${basename(output)}`), 'response');
        await pipeline(response, createWriteStream(output));
        assert.deepEqual(await totalsIn(sqlText(output)), await totalsIn(sqlText(large)));
      });
    }
  });
}

test('workerd: a file of 100 MB in S3 is rewritten there in less than 128 MB', async (t) => {
  await Object.values(WRITERS)[0]();
  const s3 = await startS3Server({ objects: { 'large.parquet': readFileSync(large) } });
  t.after(s3.close);
  const copy = { source: 's3://bucket/large.parquet', target: 's3://bucket/out.parquet', storage: s3.storage };
  assertFits(t, await (await startWorker()).measure('convert', copy), ROWS);
});

test('edge-runtime: every codec, filters, aggregates, conversion, Arrow, encryption, the generator and stores', async () => {
  const { EdgeRuntime } = await tools.importTool('edge-runtime');
  const http = await startHttpServer({ files: { 'a.parquet': small } });
  after(() => http.close());
  // As on Vercel, the modules are compiled outside the sandbox, and inside it no code can be made.
  const modules = {};
  const wasmModules = {
    name: 'wasm-modules',
    setup({ onLoad }) {
      onLoad({ filter: /\.wasm$/ }, ({ path, suffix }) => {
        assert.equal(suffix, '?module');
        modules[path] = new WebAssembly.Module(readFileSync(path));
        return { contents: `export default wasmModules[${JSON.stringify(path)}];` };
      });
    },
  };
  const contents = `import * as inlay from 'inlay'; import * as arrow from 'inlay/arrow'; import * as generating from 'inlay/generate';
    import { useFeatures, useStore } from './runtimes-features.js';
    const stores = ${JSON.stringify(Object.values(STORES).map(([rootOf, storage]) => [rootOf('edge-runtime'), storage]))};
    addEventListener('fetch', (event) => event.respondWith((async () => Response.json({
      ...(await useFeatures(inlay, arrow, generating)),
      stores: await Promise.all(stores.map((store) => useStore(inlay, ...store))),
      fetched: (await inlay.readRows('${http.url}/a.parquet')).length,
    }))()));`;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: project },
    bundle: true,
    write: false,
    conditions: ['edge-light'],
    plugins: [wasmModules],
  });
  const runtime = new EdgeRuntime({
    initialCode: outputFiles[0].text,
    codeGeneration: { strings: false, wasm: false },
    extend: (context) => Object.assign(context, { wasmModules: modules }),
  });
  const response = await runtime.dispatchFetch('http://127.0.0.1/');
  assert.deepEqual(await response.json(), { ...EXPECTED, stores: Array(4).fill(EXPECTED_OF_STORE), fetched: 3000 });
  assert.doesNotMatch(outputFiles[0].text, /new Function|\beval\(|WebAssembly\.compile/);
});
