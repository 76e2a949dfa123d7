// Makes the fixtures, once each, in .cache/bench/fixtures/.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { python, pythonPath } from '../../test/support/python.js';
import { query, quote } from './oracle.js';
import { SHAPES } from './shapes.js';

const SCRIPT = fileURLToPath(new URL('shapes.py', import.meta.url));
const FOLDER = fileURLToPath(new URL('../../.cache/bench/fixtures', import.meta.url));

const TO_FEATHER = `
import sys, pyarrow.feather as feather, pyarrow.parquet as pq
feather.write_feather(pq.read_table(sys.argv[1]), sys.argv[2], compression='uncompressed')`;

const CUT = `
import os, sys, pyarrow.parquet as pq
table, folder, count = pq.read_table(sys.argv[1]), sys.argv[2], int(sys.argv[3])
os.mkdir(folder)
edges = [table.num_rows * i // count for i in range(count + 1)]
for i in range(count):
    pq.write_table(table[edges[i]:edges[i + 1]], f'{folder}/part-{i:05}.parquet')`;

const shortHash = (...parts) => createHash('sha1').update(parts.join()).digest('hex').slice(0, 8);

/** The path of the cached file or folder `name`, which `make(path)` writes if it is missing. */
export async function cached(name, make) {
  const path = `${FOLDER}/${name}`;
  if (!existsSync(path)) {
    const partial = `${FOLDER}/partial-${process.pid}-${name}`;
    mkdirSync(FOLDER, { recursive: true });
    try {
      await make(partial);
      if (!existsSync(path)) renameSync(partial, path);
    } finally {
      rmSync(partial, { recursive: true, force: true });
    }
  }
  return path;
}

/** The Parquet file for a shape of shapes.js, with `scale` times its usual rows. pyarrow writes it. */
export function fixture(shape, { seed, scale }) {
  const { table, rows, groups, options = {}, fixedSize } = SHAPES[shape];
  const rowCount = fixedSize ? rows : Math.ceil(rows * scale);
  const args = [table, rowCount, groups, seed, JSON.stringify(options)].map(String);
  return cached(`${shape}-${rowCount}-seed${seed}-${shortHash(readFileSync(SCRIPT), args)}.parquet`, (path) =>
    execFileSync(pythonPath(), ['-I', '-X', 'utf8', SCRIPT, ...args, path]),
  );
}

/** A fixture's rows in the format that `extension` names. DuckDB writes text, and pyarrow Feather. */
export const inFormat = (file, extension) =>
  cached(`${basename(file, '.parquet')}.${extension}`, (path) =>
    extension === 'feather' ? python(TO_FEATHER, file, path) : query(`COPY (FROM ${quote(file)}) TO ${quote(path)}`),
  );

/** A folder of `count` files that hold a fixture's rows. */
export const inPieces = (file, count) =>
  cached(`${basename(file, '.parquet')}-in-${count}`, (path) => python(CUT, file, path, String(count)));

/** What a function of oracle.js says of a fixture. */
export async function remembered(ask, file, options) {
  const oracle = ['oracle.js', 'digest.js'].map((name) => readFileSync(new URL(name, import.meta.url)));
  const name = `${basename(file, '.parquet')}-${shortHash(oracle, ask.name, JSON.stringify(options))}.json`;
  const path = await cached(name, async (path) => writeFileSync(path, JSON.stringify(await ask(file, options))));
  return JSON.parse(readFileSync(path, 'utf8'));
}
