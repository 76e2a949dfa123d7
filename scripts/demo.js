// Shows the command at work on three million flights.
import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const pathTo = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'inlay-demo-'));

function inlay(...args) {
  console.log(`\n$ inlay ${args.map((arg) => (arg.includes(' ') ? `"${arg}"` : arg)).join(' ')}`);
  const start = performance.now();
  const { status } = spawnSync(process.execPath, [pathTo('../dist/node/cli.js'), ...args], {
    cwd: folder,
    stdio: 'inherit',
  });
  if (status !== 0) throw new Error(`inlay ${args[0]} failed`);
  const time = `${Math.round(performance.now() - start)} ms`;
  const output = args.includes('-o') && join(folder, args[args.indexOf('-o') + 1]);
  console.log(output ? `(${(statSync(output).size / 1e6).toFixed(1)} MB in ${time})` : `(${time})`);
}

try {
  copyFileSync(pathTo('../node_modules/vega-datasets/data/flights-3m.parquet'), join(folder, 'flights-3m.parquet'));
  inlay('head', 'flights-3m.parquet', '--format', 'table');
  inlay('convert', 'flights-3m.parquet', '-o', 'flights.parquet', '--compression', 'snappy');
  inlay('meta', 'flights.parquet');
  inlay('convert', 'flights.parquet', '-o', 'flights.csv');
} finally {
  rmSync(folder, { recursive: true, force: true });
}
