import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, mkdirSync, openSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { toBytes } from 'inlay';
import { inlay, startInlay, temporaryFolder } from '../support/cli.js';
import { startHttpServer } from '../support/http-server.js';
import { startS3Server } from '../support/s3-server.js';

const FLIGHTS = fileURLToPath(new URL('../../node_modules/vega-datasets/data/flights-3m.parquet', import.meta.url));
const root = temporaryFolder();

test('a closed pipe ends quietly', async () => {
  for (const args of [['cat'], ['cat', '-f', 'table'], ['convert', '--to', 'parquet', '--row-group-size', '50000']]) {
    const { child, ended } = startInlay([...args, FLIGHTS]);
    await once(child.stdout, 'data');
    child.stdout.destroy();
    const { status, stderr } = await ended;
    assert.deepEqual([status, stderr], [0, '']);
  }
});

test('a full disk is a failure', { skip: !existsSync('/dev/full') }, () => {
  for (const command of ['head', 'count']) {
    const { status, stderr } = inlay([command, FLIGHTS], { stdio: ['ignore', openSync('/dev/full', 'w'), 'pipe'] });
    assert.equal(status, 1);
    assert.match(stderr, /^inlay: .*no space left.*\n$/i);
  }
});

test('an interrupt leaves the old target and nothing else', { skip: process.platform === 'win32' }, async () => {
  const cases = [
    ['SIGINT', 'old.csv.gz', [FLIGHTS]],
    ['SIGTERM', 'old.parquet', [FLIGHTS, '--compression', 'gzip']],
    ['SIGINT', 'old.jsonl', ['-', '--from', 'csv', '--schema', 'a: int32']],
  ];
  for (const [signal, target, args] of cases) {
    const cwd = join(root, target);
    mkdirSync(cwd);
    writeFileSync(join(cwd, target), 'old');
    const { child, ended } = startInlay(['convert', ...args, '-o', target], {
      cwd,
      env: { ...process.env, TMPDIR: cwd },
    });
    child.stdin.on('error', () => {}).write(`a\n${'1\n'.repeat(2 ** 21)}`);
    while (readdirSync(cwd).length === 1 && child.exitCode === null) await sleep(5);
    child.kill(signal);
    assert.deepEqual(await ended, { status: null, signal, stdout: '', stderr: '' });
    assert.deepEqual([readdirSync(cwd), readFileSync(join(cwd, target), 'utf8')], [[target], 'old']);
  }
});

test('storage flags', async (t) => {
  const bytes = await toBytes([{ a: 1 }]);
  const http = await startHttpServer({ files: { 'a.parquet': bytes } });
  const s3 = await startS3Server({ objects: { 'a.parquet': bytes } });
  t.after(() => Promise.all([http.close(), s3.close()]));
  const url = new URL('/a.parquet?token=secret', http.url).href;
  const { stdout } = await startInlay(['meta', url, '-H', 'X-Key: a:b']).ended;
  assert.match(stdout, /a\.parquet\n1 row,/);
  assert.equal(http.requests[0].headers['x-key'], 'a:b');
  const env = { ...process.env, AWS_ACCESS_KEY_ID: 'id', AWS_SECRET_ACCESS_KEY: 'key' };
  const flags = ['--endpoint', s3.storage.endpoint, '--region', 'eu-west-3'];
  await startInlay(['convert', 's3://bucket/a.parquet', '-o', 's3://bucket/a.csv', ...flags], { env }).ended;
  assert.equal(Buffer.from(s3.object('a.csv')).toString(), 'a\n1\n');
  assert.match(s3.requests[0].headers.authorization, /eu-west-3/);
});

test('/dev/stdout as the target keeps what the file behind it already holds', () => {
  const log = join(root, 'earlier.log');
  writeFileSync(log, 'earlier\n');
  const stdio = ['pipe', openSync(log, 'a'), 'pipe'];
  inlay(['convert', '-', '--from', 'jsonl', '--to', 'csv', '-o', '/dev/stdout'], { input: '{"a":1}\n', stdio });
  assert.equal(readFileSync(log, 'utf8'), 'earlier\na\n1\n');
});
