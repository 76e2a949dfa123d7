import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { ensureEnvironment } from '../../scripts/conda.js';
import { CLI, temporaryFolder } from '../support/cli.js';
import { duck, sqlText } from '../support/duckdb.js';

const PROGRAM = fileURLToPath(new URL('runtimes-program.js', import.meta.url));
const RUNTIMES = {
  node: { release: 'nodejs=26', flags: [] },
  deno: { release: 'deno=2.8', flags: ['run', '--no-remote', '--no-lock', '--allow-all', '--deny-net'] },
  bun: { release: 'bun=1.3', flags: ['--no-install'] },
};

const folder = temporaryFolder();
const env = {
  ...process.env,
  DENO_NO_UPDATE_CHECK: '1',
  DENO_DIR: join(folder, 'deno'),
  DO_NOT_TRACK: '1',
  BUN_ENABLE_CRASH_REPORTING: '0',
  BUN_RUNTIME_TRANSPILER_CACHE_PATH: '0',
};
const run = (program, ...args) => execFileSync(program, args, { env, encoding: 'utf8', timeout: 240_000 });
let digestHere;

for (const [name, { release, flags }] of Object.entries(RUNTIMES)) {
  test(`${name} writes the same bytes, reads them with workers, and runs the command`, async () => {
    const program = join(ensureEnvironment(name, [release]), name);
    const path = join(folder, `${name}.parquet`);
    digestHere ??= JSON.parse(run(process.execPath, PROGRAM, join(folder, 'here.parquet'))).digest;
    assert.deepEqual(JSON.parse(run(program, ...flags, PROGRAM, path)), {
      usedWorkers: true,
      errors: [],
      sum: '179999700000',
      found: [`née ${(599_999 * 7919) % 100_003} 599999`],
      codecs: Array(5).fill(`née ${(1999 * 7919) % 100_003} 1999`),
      value: { a: [1, 'b'] },
      converted: 600_000,
      arrowRows: 9,
      digest: digestHere,
    });
    const totals = await duck(`select count(price)::int as prices, sum(len(tags))::int as tags from ${sqlText(path)}`);
    assert.deepEqual(totals, [{ prices: 514_285, tags: 400_000 }]);
    assert.equal(run(program, ...flags, CLI, 'count', path, '--where', 'id < 10'), '10\n');
  });
}
