// A writer reads ahead while it writes, so a failure can abort a sink in the middle of a write.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { storesFor } from '../../build/io/stores.js';
import { streamSink } from '../../build/io/stream-sink.js';
import { temporaryFolder } from '../support/cli.js';

const partSize = 5 * 2 ** 20;
const PARTS = Array(4).fill(new Uint8Array(partSize));

/** The calls that an R2 binding has answered by the end of an abort that comes during its call number `moment`. */
async function r2CallsAbortedAt(moment) {
  const answered = [];
  let onAbort;
  const aborted = new Promise((resolve) => (onAbort = resolve));
  async function answer(name, result) {
    await setImmediate();
    if (answered.length === moment) onAbort(sink.abort());
    await setImmediate();
    answered.push(name);
    return result;
  }
  const upload = {
    uploadPart: (partNumber) => answer(`part ${partNumber}`, { partNumber }),
    complete: () => answer('complete'),
    abort: () => answer('abort'),
  };
  const DATA = { createMultipartUpload: () => answer('create', upload), head: async () => null };
  const store = await storesFor({ bindings: { DATA }, partSize })('r2://DATA/a');
  const sink = await store.create('r2://DATA/a');
  const written = sink.write(PARTS).then(() => sink.commit());
  const [, calls] = await Promise.all([
    assert.rejects(written, { code: 'aborted' }),
    aborted.then(() => [...answered]),
  ]);
  assert.deepEqual(answered, calls);
  return calls;
}

test('R2: an abort removes the upload, whichever call is under way', async () => {
  const calls = ['create', 'part 1', 'part 2', 'part 3', 'part 4'];
  for (const moment of calls.keys())
    assert.deepEqual(await r2CallsAbortedAt(moment), [...calls.slice(0, moment + 1), 'abort']);
});

test('a local file: an abort during a write leaves nothing', async () => {
  const folder = temporaryFolder();
  const sink = await (await storesFor()(folder)).create(join(folder, 'a'));
  await Promise.all([assert.rejects(sink.write(PARTS), /aborted/), sink.abort()]);
  await assert.rejects(sink.commit(), /aborted/);
  assert.deepEqual(readdirSync(folder), []);
});

test('a stream: an abort ends a write that the stream never answers', async () => {
  const node = new Writable({ write() {} });
  for (const stream of [node, new WritableStream({ write: () => new Promise(() => {}) })]) {
    const sink = streamSink(stream);
    await Promise.all([assert.rejects(sink.write(PARTS), { code: 'aborted' }), sink.abort()]);
  }
  assert.ok(node.destroyed);
});
