import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { Table, write } from '../../dist/node/index.js';
import { inlay, temporaryFolder } from '../support/cli.js';

const folder = temporaryFolder();
const [large, small, spy] = ['large.parquet', 'small.parquet', 'spy.cjs'].map((name) => join(folder, name));
const squares = Float64Array.from({ length: 2_000_000 }, (_, i) => Math.sqrt(i));
await write(large, Table.fromColumns({ squares }));
await write(small, [{ squares: 1 }]);
// The command watches for an interrupt once its code has loaded, so a worker that starts before that started early.
writeFileSync(
  spy,
  `const threads = require('node:worker_threads');
  const { Worker } = threads;
  const events = new Set();
  threads.Worker = class extends Worker {
    constructor(...args) {
      super(...args);
      if (process.listenerCount('SIGINT') > 0) return;
      events.add('started early');
      this.on('message', (reply) => reply.output && events.add('did a job'));
    }
  };
  process.on('exit', () => console.log([...events].join(', ')));`,
);

function convert(source, name, ...flags) {
  const target = join(folder, name);
  const env = { ...process.env, NODE_OPTIONS: `--require ${JSON.stringify(spy)}` };
  const { status, stdout, stderr } = inlay(['convert', source, '-o', target, '--compression=gzip', ...flags], { env });
  assert.equal(status, 0, stderr);
  return { events: stdout.trim(), bytes: readFileSync(target) };
}

test('for a large file the command starts a worker while it loads', { skip: availableParallelism() < 2 }, () => {
  const shared = convert(large, 'shared.parquet');
  assert.equal(shared.events, 'started early, did a job');
  const alone = convert(large, 'alone.parquet', '--jobs', '1');
  assert.equal(alone.events, '');
  assert.ok(shared.bytes.equals(alone.bytes));
  assert.equal(convert(small, 'little.parquet').events, '');
});
