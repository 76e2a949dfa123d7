// Has pyarrow write the fixtures, once each, into .cache/bench/fixtures/.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { pythonPath } from '../../test/support/python.js';
import { SHAPES } from './shapes.js';

const SCRIPT = fileURLToPath(new URL('shapes.py', import.meta.url));
const FOLDER = fileURLToPath(new URL('../../.cache/bench/fixtures', import.meta.url));

/** The path of the file for a shape of shapes.js, with `scale` times its usual rows. */
export function fixture(shape, { seed, scale }) {
  const { table, rows, groups = 4, options = {}, fixedSize } = SHAPES[shape];
  const rowCount = fixedSize ? rows : Math.ceil(rows * scale);
  const args = [table, rowCount, groups, seed, JSON.stringify(options)].map(String);
  const recipe = createHash('sha1').update(readFileSync(SCRIPT)).update(args.join()).digest('hex').slice(0, 8);
  const path = `${FOLDER}/${shape}-${rowCount}-seed${seed}-${recipe}.parquet`;
  if (!existsSync(path)) {
    const partial = `${path}.${process.pid}`;
    mkdirSync(FOLDER, { recursive: true });
    execFileSync(pythonPath(), ['-I', '-X', 'utf8', SCRIPT, ...args, partial]);
    renameSync(partial, path);
  }
  return path;
}
