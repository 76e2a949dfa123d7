// Back-pressure, leaving early, and signals.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { open, readMetadata, readRows, readSchema, readTable, Table, toBytes } from '../../dist/node/index.js';
import { temporaryFolder } from '../support/cli.js';
import { collect } from '../support/compare.js';
import { recordingSource } from '../support/sources.js';

// Lists, whose windows wait for each other, in a group of 96 MB. They compress to little.
const path = join(temporaryFolder(), 'lists.parquet');
const part = Table.fromRows(Array.from({ length: 1000 }, (_, i) => ({ list: [`${i}`.padEnd(4000)] })));
const bytes = await toBytes(Table.concat(new Array(24).fill(part)), {
  rowGroupSize: 24_000,
  dictionary: false,
  jobs: 1,
});
fs.writeFileSync(path, bytes);

const isAbort = (reason) => (error) => error.name === 'InlayError' && error.cause === reason;

test('a stream reads only a little ahead of a consumer that waits', async () => {
  const source = recordingSource(bytes);
  const dataset = await open(source, { jobs: 1 });
  await dataset.rows().next();
  await sleep(200);
  assert.ok(source.bytesRead < bytes.length * 0.6, `${source.bytesRead} of ${bytes.length} bytes`);
  await dataset.close();
});

test('nothing more is fetched once a loop is left', async () => {
  for (const way of ['rows', 'batches']) {
    const source = recordingSource(bytes);
    const dataset = await open(source, { jobs: 1 });
    for await (const _ of dataset[way]()) break;
    const before = source.reads.length;
    await sleep(100);
    assert.equal(source.reads.length, before);
    assert.equal((await collect(dataset.rows({ limit: 2 }))).length, 2);
    await dataset.close();
  }
});

test('no file stays open after a loop is left, a read fails, or a dataset is closed in mid-read', async (t) => {
  const [opened, closed] = ['openSync', 'closeSync'].map((name) => t.mock.method(fs, name).mock);
  const dataset = await open(path, { jobs: 1 });
  for await (const _ of dataset.rows()) break;
  await dataset.close();

  const interrupted = await open(path, { jobs: 1 });
  const unfinished = assert.rejects(collect(interrupted.batches()), /closed/);
  await sleep(1);
  await interrupted.close();
  await unfinished;

  await assert.rejects(readRows(path, { jobs: 1, limits: { pageValues: 1 } }), { code: 'limit' });
  await sleep(100);
  assert.ok(opened.callCount() >= 3);
  assert.equal(closed.callCount(), opened.callCount());
});

test('a signal that is aborted already stops every call before any read', async () => {
  const source = recordingSource(bytes);
  const signal = AbortSignal.abort(new Error('no longer needed'));
  for (const call of [readRows, readTable, readSchema, readMetadata, open]) {
    await assert.rejects(call(source, { signal }), isAbort(signal.reason));
  }
  assert.deepEqual(source.reads, []);
});

test('a signal stops a read that is under way', async () => {
  const groups = await toBytes(part, { rowGroupSize: 100 });
  for (const read of [readRows, readTable]) {
    const controller = new AbortController();
    const reading = read(groups, { signal: controller.signal, onProgress: () => controller.abort('enough') });
    await assert.rejects(reading, isAbort('enough'));
  }
  const dataset = await open(path, { jobs: 1 });
  const controller = new AbortController();
  const batches = dataset.batches({ signal: controller.signal, batchSize: 10 });
  await batches.next();
  controller.abort('enough');
  await assert.rejects(batches.next(), isAbort('enough'));
  await dataset.close();
});

test('a signal stops a read whose source never answers', async () => {
  for (const answered of [0, 1, 2]) {
    const controller = new AbortController();
    const source = recordingSource(bytes);
    const read = (offset, length) => {
      if (source.reads.length < answered) return source.read(offset, length);
      setImmediate(() => controller.abort('too slow'));
      return new Promise(() => {});
    };
    const outcome = readRows({ size: bytes.length, read }, { signal: controller.signal });
    await assert.rejects(outcome, isAbort('too slow'));
  }
});
