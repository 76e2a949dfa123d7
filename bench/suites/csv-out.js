import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';

const CLI = fileURLToPath(new URL('../../dist/node/cli.js', import.meta.url));
const DUCKDB = import.meta.resolve('@duckdb/node-api');
const COPY = `
  const { DuckDBConnection } = await import(process.argv[1]);
  await (await DuckDBConnection.create()).run(process.argv[2]);`;

const quote = (path) => `'${path.replaceAll("'", "''")}'`;

/** DuckDB must read the Parquet file's rows from the text. */
async function check(_digest, { file, output }) {
  const { DuckDBConnection } = await import('@duckdb/node-api');
  const duck = await DuckDBConnection.create();
  await duck.run(`CREATE OR REPLACE TABLE back AS FROM ${quote(file)} LIMIT 0; COPY back FROM ${quote(output)}`);
  const digestOf = async (rows) => (await duck.runAndReadAll(`SELECT count(*), sum(hash(t)) FROM ${rows} t`)).getRows();
  assert.deepEqual(await digestOf('back'), await digestOf(quote(file)));
  duck.closeSync();
}

async function repeated(file, copies, folder) {
  const { DuckDBConnection } = await import('@duckdb/node-api');
  const duck = await DuckDBConnection.create();
  const target = `${folder}/repeated.parquet`;
  await duck.run(`COPY (FROM read_parquet([${Array(copies).fill(quote(file))}])) TO ${quote(target)}`);
  duck.closeSync();
  return target;
}

const job = (name, title, extension, copies, more) => ({
  name,
  title,
  shapes: ['mixed'],
  async input(shape, { seed, scale, folder }) {
    const { fixture } = await import('../data/fixtures.js');
    const file = fixture(shape, { seed, scale });
    return { file: copies > 1 ? await repeated(file, copies, folder) : file, output: `${folder}/output.${extension}` };
  },
  contenders: {
    inlay: { command: ({ file, output }) => [process.execPath, CLI, 'convert', file, '-o', output] },
    duckdb: {
      command: ({ file, output }) => [
        process.execPath,
        '--input-type=module',
        '--eval',
        COPY,
        DUCKDB,
        `COPY (FROM ${quote(file)}) TO ${quote(output)}`,
      ],
    },
  },
  check,
  ...more,
});

export default {
  title: 'Parquet to text',
  method:
    'Whole commands on all cores, from start to exit: `inlay convert`, and native DuckDB running `COPY` under Node.',
  jobs: [
    job('to-csv', 'Parquet to CSV', 'csv', 1, { targets: [{ ratio: 1 }] }),
    job('to-jsonl', 'Parquet to JSON Lines', 'jsonl', 1),
    job('to-csv-tenfold', 'Parquet to CSV, ten times the rows', 'csv', 10, { budgets: 0 }),
  ],
  checks(find) {
    const [once, tenfold] = ['to-csv', 'to-csv-tenfold'].map((name) => find(name, 'mixed')?.results.inlay?.memory);
    if (!once || !tenfold) return [];
    return [{ text: `Ten times the rows take ${(tenfold / once).toFixed(2)}x the memory`, met: tenfold < once * 1.25 }];
  },
};
