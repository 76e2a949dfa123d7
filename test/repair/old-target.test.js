import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Table, toBytes, write } from '../../dist/node/index.js';
import { startInlay, temporaryFolder } from '../support/cli.js';
import { startHttpServer } from '../support/http-server.js';
import { startS3Server } from '../support/s3-server.js';

const root = temporaryFolder();
const ENTRY = new URL('../../dist/node/index.js', import.meta.url).href;
const numbers = (length) => Table.fromColumns({ x: Float64Array.from({ length }, (_, i) => Math.sin(i)) });

function folderWithOld(name) {
  const cwd = join(root, name);
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'out.parquet'), 'old');
  return cwd;
}

function assertUntouched(cwd) {
  assert.deepEqual([readdirSync(cwd), readFileSync(join(cwd, 'out.parquet'), 'utf8')], [['out.parquet'], 'old']);
}

test('a disk that takes no more leaves the old file', { skip: process.platform === 'win32' }, async () => {
  const source = join(root, 'source.parquet');
  await write(source, numbers(1e5), { rowGroupSize: 2000 });
  for (const [i, call] of [
    'write("out.parquet", await inlay.readTable(source))',
    'recover(source, "out.parquet")',
  ].entries()) {
    const cwd = folderWithOld(`full-${i}`);
    const code = `import * as inlay from ${JSON.stringify(ENTRY)}; const source = process.argv[1];
      await inlay.${call}.catch((error) => console.log(error.code));`;
    // Past this size a write fails part-way, as on a full disk.
    const args = ['-c', 'ulimit -f 100; exec "$@"', '-', process.execPath, '--input-type=module', '-e', code, source];
    assert.equal(String(spawnSync('sh', args, { cwd }).stdout), 'io\n');
    assertUntouched(cwd);
  }
});

test('a connection that drops under the source leaves the old file', async (t) => {
  const cwd = folderWithOld('source');
  const intercept = (_, response) => server.requests.length > 1 && Boolean(response.destroy());
  const server = await startHttpServer({ files: { 'a.parquet': await toBytes(numbers(3e5)) }, intercept });
  t.after(() => server.close());
  const { status } = await startInlay(['convert', `${server.url}/a.parquet`, '-o', 'out.parquet'], { cwd }).ended;
  assert.equal(status, 1);
  assertUntouched(cwd);
});

test('a connection that drops under an upload leaves the old object', async (t) => {
  const intercept = ({ query }, response) => query.get('partNumber') === '2' && Boolean(response.destroy());
  const server = await startS3Server({ objects: { out: Buffer.from('old') }, intercept });
  t.after(() => server.close());
  const storage = { ...server.storage, retries: 1 };
  await assert.rejects(write('s3://bucket/out', numbers(3e6), { storage, compression: 'none' }), { code: 'io' });
  assert.deepEqual([String(server.object('out')), server.uploads.size], ['old', 0]);
});
