import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { Table, write } from '../../dist/node/index.js';

export const LIBRARY = new URL('../../dist/node/index.js', import.meta.url).href;
export const ROWS = 400_000;
/** The sum of the column `id`. */
export const ID_SUM = (ROWS * (ROWS - 1)) / 2;

/** Writes a file that is large enough to start workers, and returns its Table. */
export async function writeLarge(path, options) {
  const id = new Float64Array(ROWS).map((_, i) => i);
  const columns = {
    id,
    root: id.map(Math.sqrt),
    half: id.map((i) => i / 2),
    city: Array.from(id, (i) => (i % 11 === 0 ? null : `city ${i % 97}`)),
    list: Array.from(id, (i) => (i % 4 === 0 ? [i, 1] : [])),
  };
  const table = Table.fromColumns(columns);
  await write(path, table, { rowGroupSize: 50_000, jobs: 1, ...options });
  return table;
}

/** What a Node process prints. It must end by itself, and say nothing on stderr. */
export function runNode(...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8', timeout: 60_000 });
  assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
  return stdout.trim();
}

export const runModule = (code, ...flags) => runNode(...flags, '--input-type=module', '-e', code);
