import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ensureEnvironment } from '../../scripts/conda.js';
import { temporaryFolder } from '../support/cli.js';
import { duck, sqlText } from '../support/duckdb.js';
import { installPackage, ROOT } from './bundlers-tools.js';
import { runIn } from './runtimes-tools.js';

const DENO = ['--no-remote', '--no-lock', '--allow-all'];
const RUNTIMES = {
  node: { release: 'nodejs=26', flags: [] },
  deno: { release: 'deno=2.8', flags: ['run', ...DENO, '--deny-net'], testFlags: ['test', ...DENO, '--no-check'] },
  bun: { release: 'bun=1.3', flags: ['--no-install'], testFlags: ['test', '--no-install', '--timeout=300000'] },
};
/** None of these starts a process with Node's own flags. */
const MAIN_PATHS = [
  'read/options',
  'write/round-trip',
  'filter/where',
  'table/table',
  'dataset/property.slow',
  'dataset/summary',
  'convert/convert',
];

const folder = temporaryFolder();
installPackage(folder);
const PROGRAM = join(folder, 'program.js');
const CLI = join(folder, 'node_modules/inlay/dist/node/cli.js');
copyFileSync(new URL('runtimes-program.js', import.meta.url), PROGRAM);

const run = (...command) => runIn(folder, ...command);
let digestHere;

for (const [name, { release, flags, testFlags }] of Object.entries(RUNTIMES)) {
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
      failure: ['io', '.none: no such file or folder', null, null],
      value: { a: [1, 'b'] },
      converted: 600_000,
      arrowRows: 9,
      digest: digestHere,
    });
    const totals = await duck(`select count(price)::int as prices, sum(len(tags))::int as tags from ${sqlText(path)}`);
    assert.deepEqual(totals, [{ prices: 514_285, tags: 400_000 }]);
    assert.equal(run(program, ...flags, CLI, 'count', path, '--where', 'id < 10'), '10\n');
    // A command that lasts shows progress, and starts workers.
    run(program, ...flags, CLI, 'convert', `${path}.csv`, '-o', `${path}.slow.parquet`, '--compression', 'brotli');
    assert.deepEqual(await duck(`select count(*)::int as n from ${sqlText(`${path}.slow.parquet`)}`), [{ n: 600_000 }]);
  });

  for (const file of testFlags ? MAIN_PATHS : []) {
    test(`${name} passes test/${file}`, () => {
      const program = join(ensureEnvironment(name, [release]), name);
      assert.match(run(program, ...testFlags, join(ROOT, `test/${file}.test.js`)), /\b[1-9]\d* pass/);
    });
  }
}

test('bun ends no idle worker, which could crash it', () => {
  const program = `import { Table, toBytes } from 'inlay';
    const { Worker } = process.getBuiltinModule('node:worker_threads');
    const seen = { jobs: 0, ended: 0 };
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (...args) { seen.jobs++; postMessage.apply(this, args); };
    Worker.prototype.terminate = () => seen.ended++;
    const table = Table.fromColumns({ a: Float64Array.from({ length: 2e6 }, Math.random) });
    for (let i = 0; i < 50 && !seen.jobs; i++) await toBytes(table, { jobs: 2, rowGroupSize: 1e5 });
    await new Promise((resolve) => setTimeout(resolve, 12_000));
    console.log(JSON.stringify([seen.jobs > 0, seen.ended]));`;
  const bun = join(ensureEnvironment('bun', [RUNTIMES.bun.release]), 'bun');
  assert.equal(run(bun, '--no-install', '-e', program), '[true,0]\n');
});

test("on a Node that can, the command keeps its compiled code in the user's cache folder", () => {
  const node = join(ensureEnvironment('node', [RUNTIMES.node.release]), 'node');
  const home = temporaryFolder();
  const kept = (env) => {
    assert.match(
      execFileSync(node, [CLI, '--version'], { env: { HOME: home, TMPDIR: home, ...env } }).toString(),
      /\d/,
    );
    return readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  };
  assert.deepEqual(kept({ NODE_DISABLE_COMPILE_CACHE: '1' }), []);
  const files = kept({});
  assert.ok(files.length > 0 && files.every(({ parentPath }) => parentPath.startsWith(join(home, '.cache/inlay'))));
  assert.equal(kept({}).length, files.length);
});

test('the command runs without a cache where the home folder is shared, missing or cannot be written', () => {
  const node = join(ensureEnvironment('node', [RUNTIMES.node.release]), 'node');
  const shared = temporaryFolder();
  chmodSync(shared, 0o1777);
  for (const HOME of [shared, join(shared, 'missing/home'), '/proc'])
    assert.match(
      execFileSync(node, [CLI, '--version'], { env: { HOME }, timeout: 60_000, killSignal: 'SIGKILL' }).toString(),
      /\d/,
    );
  assert.deepEqual(readdirSync(shared), []);
});
