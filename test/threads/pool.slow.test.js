import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { open, readMetadata, readRows, readTable, Table, toBytes } from '../../dist/node/index.js';
import { temporaryFolder } from '../support/cli.js';
import { recordingSource } from '../support/sources.js';
import { writeLarge } from './support.js';

const path = join(temporaryFolder(), 'large.parquet');
const table = await writeLarge(path);
const bytes = readFileSync(path);

const workers = [];
/** Is called with each worker that has just been given a job. */
let onJob = () => {};
let replies = [];
process.on('worker', (worker) => {
  workers.push(worker);
  const post = worker.postMessage.bind(worker);
  worker.postMessage = (...args) => {
    post(...args);
    onJob(worker);
  };
  worker.on('message', (reply) => replies.push(reply));
});

/** Workers start in their own time, and until then the calling thread does the work. */
async function until(isMet, attempt) {
  replies = [];
  for (let tries = 0; !isMet(); tries++) {
    assert.ok(tries < 200, 'no worker took part');
    await attempt();
    await sleep(20);
  }
}

test('no worker starts for a small input, or with one job', async () => {
  await readRows(await toBytes(Array.from({ length: 1000 }, (_, id) => ({ id }))), { jobs: 4 });
  await readRows(path, { jobs: 4, limit: 10 });
  assert.ok((await readTable(path, { jobs: 1 })).equals(table));
  await sleep(0);
  assert.equal(workers.length, 0);
});

test('results are equal at 2 and 5 jobs, and the given bytes are left whole', async () => {
  for (const jobs of [2, 5]) {
    for (const source of [path, bytes, recordingSource(bytes)]) {
      await until(
        () => replies.some((reply) => reply.output),
        async () => assert.ok((await readTable(source, { jobs })).equals(table)),
      );
    }
    assert.equal(workers.length, jobs - 1);
  }
  assert.ok(bytes.equals(readFileSync(path)));
});

test('a worker tests the predicate, and sends back only the rows that match', async () => {
  const where = { city: 'city 5' };
  const isFiltered = ({ output }) => output?.selections?.[0].count > 0 && output.vectors[0].length < 1000;
  await until(
    () => replies.some(isFiltered),
    async () => assert.ok((await readTable(path, { where, jobs: 2 })).equals(table.filter(where))),
  );
  assert.equal(replies.find(isFiltered).output.vectors[0].children.length, 5);
});

test('200 concurrent reads each get their own rows', async () => {
  const reads = Array.from({ length: 200 }, async (_, i) => {
    const [offset, limit] = [i * 1900, 4000 + i];
    const part = await readTable([path, bytes, recordingSource(bytes)][i % 3], { offset, limit, jobs: 1 + (i % 5) });
    assert.ok(part.equals(table.slice(offset, offset + limit)), `read ${i}`);
  });
  await Promise.all(reads);
});

test('200 concurrent streams each get their own rows', async () => {
  const streams = Array.from({ length: 200 }, async (_, i) => {
    const dataset = await open([path, bytes, recordingSource(bytes)][i % 3]);
    const [offset, limit] = [i * 1000, i % 10 ? 4000 + i : 150_000];
    const batches = [];
    for await (const batch of dataset.batches({ offset, limit, jobs: 1 + (i % 5) })) batches.push(batch);
    await dataset.close();
    assert.ok(Table.concat(batches).equals(table.slice(offset, offset + limit)), `stream ${i}`);
  });
  await Promise.all(streams);
});

test("a worker's error keeps its code and place", async () => {
  const damaged = Buffer.from(bytes);
  for (const { columns } of (await readMetadata(bytes)).rowGroups) damaged[columns[1].offset + 5000] ^= 1;
  const expected = { name: 'InlayError', code: 'corrupt-data', column: 'root', rowGroup: 0, message: /checksum/ };
  await until(
    () => replies.some((reply) => reply.error),
    () => assert.rejects(readTable(damaged, { columns: ['root'], jobs: 3 }), expected),
  );
});

test("a worker's death fails the read, and the next read works", async () => {
  let failure;
  onJob = (worker) => worker.terminate();
  await until(
    () => failure,
    () => readTable(path, { jobs: 2 }).catch((error) => (failure = error)),
  );
  onJob = () => {};
  assert.equal(failure.code, 'io');
  assert.match(failure.message, /a worker thread stopped/);
  await until(
    () => replies.some((reply) => reply.output),
    async () => assert.ok((await readTable(path, { jobs: 5 })).equals(table)),
  );
});
