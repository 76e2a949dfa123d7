import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { checkOutput, fileInput } from '../jobs.js';

const CLI = fileURLToPath(new URL('../../dist/node/cli.js', import.meta.url));
const PEERS = fileURLToPath(new URL('../contenders/csv-in.js', import.meta.url));

const peer = (name, more) => ({
  command: ({ text, output }) => [process.execPath, PEERS, name, text, output],
  ...more,
});
const inlay = { command: ({ text, output }) => [process.execPath, CLI, 'convert', text, '-o', output] };
const duckdb = peer('duckdb');

const job = (name, title, extension, share, more) => ({
  name,
  title,
  shapes: ['mixed'],
  async input(shape, context) {
    const { query } = await import('../data/oracle.js');
    const input = await fileInput(shape, context, { share });
    const text = `${context.folder}/${name}.${extension}`;
    if (!existsSync(text)) await query('COPY (FROM read_parquet($1)) TO $2', input.file, text);
    return { ...input, text, output: `${context.folder}/output.parquet` };
  },
  contenders: { inlay, duckdb },
  check: (stdout, input, contender) =>
    contender.endsWith('-split') ? assert.equal(Number(stdout), input.rows) : checkOutput(stdout, input),
  ...more,
});

export default {
  title: 'Text to Parquet',
  method:
    'Whole commands on all cores, from start to exit, on text that DuckDB wrote. Inlay finds the types from every value, DuckDB from a sample, and udsv is told them. The two `-split` contenders only split the rows into strings, and write nothing.',
  jobs: [
    job('from-csv', 'CSV to Parquet', 'csv', 1, {
      contenders: {
        inlay,
        duckdb,
        'udsv-hyparquet': peer('udsv-hyparquet'),
        'udsv-split': peer('udsv-split', { reference: true }),
        'csv-parse-split': peer('csv-parse-split', { reference: true }),
      },
      targets: [
        { ratio: 0.5, against: ['duckdb'], label: 'duckdb' },
        { ratio: 3, against: ['udsv-hyparquet'], label: 'udsv-hyparquet' },
      ],
    }),
    job('from-jsonl', 'JSON Lines to Parquet', 'jsonl', 0.5),
    job('from-csv-tenfold', 'CSV to Parquet, ten times the rows', 'csv', 10, { budgets: 0 }),
  ],
  checks(find) {
    const [once, tenfold] = ['from-csv', 'from-csv-tenfold'].map((name) => find(name, 'mixed')?.results.inlay?.memory);
    if (!once || !tenfold) return [];
    return [{ text: `Ten times the rows take ${(tenfold / once).toFixed(2)}x the memory`, met: tenfold < once * 1.25 }];
  },
};
