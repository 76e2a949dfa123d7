// The libraries in the race. Each has a file here, with one function for each job that it can do.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const PACKAGES = {
  hyparquet: ['hyparquet', 'hyparquet-compressors', 'hyparquet-writer'],
  'parquet-wasm': ['parquet-wasm', '@uwdata/flechette'],
  duckdb: ['@duckdb/node-api'],
};

const python = () => import('../../test/support/python.js');
const polarsPackage = () => import('./polars-package.js');

function contender(name, action) {
  if (name === 'pyarrow') {
    const script = fileURLToPath(new URL('pyarrow_jobs.py', import.meta.url));
    return { reference: true, program: async () => [(await python()).pythonPath(), '-I', script, action] };
  }
  const start = async (input) => (await import(`./${name}.js`))[action](input);
  if (name === 'polars') start.install = async () => (await polarsPackage()).installPolars();
  return start;
}

/** A job's `contenders`: the function `action` of each named library. */
export const contenders = (action, names) => Object.fromEntries(names.map((name) => [name, contender(name, action)]));

async function versionsOf(name) {
  if (name === 'polars') return `nodejs-polars ${(await polarsPackage()).VERSION}`;
  if (name === 'pyarrow')
    return (await python()).python('import pyarrow; print("pyarrow", pyarrow.__version__)').trim();
  return (PACKAGES[name] ?? []).map((id) => {
    const manifest = new URL(`../../node_modules/${id}/package.json`, import.meta.url);
    return `${id} ${JSON.parse(readFileSync(manifest, 'utf8')).version}`;
  });
}

export const versions = async (names) => (await Promise.all(names.map(versionsOf))).flat();
