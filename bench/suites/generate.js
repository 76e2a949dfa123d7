import assert from 'node:assert/strict';
import { createReadStream } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { megabytes, milliseconds, times } from '../harness/report.js';

const CLI = fileURLToPath(new URL('../../dist/node/cli.js', import.meta.url));
/** Rows a second, as reported for TDC on two cores of this kind. It is not run here. */
const TDC_SPEED = { sensors: 34_000, orders: 13_000 };
const SPEED_UP = 30;
const TEXT_LIMIT = 2;
/** Peaks differ this much from run to run. */
const GROWTH_LIMIT = 1.1;
const HEADER_LINES = { sensors: 1, orders: 0 };

const inlay = {
  command: ({ table, rows, seed, output, threads }) => {
    const config = fileURLToPath(new URL(`../data/${table}.tdc`, import.meta.url));
    const jobs = threads ? [`--jobs=${threads}`] : [];
    return [process.execPath, CLI, 'generate', config, `--count=${rows}`, `--seed=${seed}`, '-o', output, ...jobs];
  },
};

function inputOf(table, rows, extension, { seed, scale, folder }) {
  return { table, seed, rows: Math.ceil(rows * scale), output: `${folder}/generated.${extension}` };
}

/** DuckDB decodes every column, and finds each row's identifier once. */
async function checkParquet(_, { output, rows }) {
  const { duck, sqlText } = await import('../../test/support/duckdb.js');
  const ids = rows <= 1e6 ? 'count(distinct id)' : 'max(id)';
  const [found] = await duck(`select count(*) as n, ${ids} as ids, max(hash(t)) from ${sqlText(output)} t`);
  assert.deepEqual([found.n, found.ids], [BigInt(rows), BigInt(rows)]);
}

async function checkText(_, { table, output, rows }) {
  let lines = 0;
  for await (const chunk of createReadStream(output)) {
    for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, at + 1)) lines++;
  }
  assert.equal(lines, rows + HEADER_LINES[table]);
}

function speedChecks(find, table) {
  const race = find('generate-parquet', table);
  const [typed, text] = [race, find('generate-text', table)].map((race) => race?.results.inlay?.time);
  if (!typed) return [];
  const speedUp = race.rows / (typed / 1000) / TDC_SPEED[table];
  const reported = `${TDC_SPEED[table].toLocaleString('en-US')} rows a second`;
  const checks = [
    {
      text: `${table} to Parquet takes ${milliseconds(typed)}, ${times(speedUp)} the ${reported} reported for TDC (target: ${SPEED_UP}x)`,
      met: speedUp >= SPEED_UP,
    },
  ];
  if (!text) return checks;
  const share = `${table} as text takes ${times(text / typed)} the time of Parquet (target: at most ${TEXT_LIMIT}x)`;
  return [...checks, { text: share, met: text <= typed * TEXT_LIMIT }];
}

function memoryChecks(find) {
  const [small, large] = ['5M', '50M'].map((shape) => find('generate-memory', shape)?.results.inlay?.memory);
  if (!small || !large) return [];
  const text = `50M rows peak at ${megabytes(large)}, ${times(large / small)} the peak for 5M (target: at most ${GROWTH_LIMIT}x)`;
  return [{ text, met: large <= small * GROWTH_LIMIT }];
}

export default {
  title: 'Generating test data',
  method:
    'Whole `inlay generate` commands on the configs in bench/data: a sensor table of 7 columns and an order table of 14. TDC is not run: its speeds are those reported for tables of these kinds on similar hardware.',
  jobs: [
    {
      name: 'generate-parquet',
      title: 'A config to Parquet',
      shapes: ['sensors', 'orders'],
      input: (table, context) => inputOf(table, 1e6, 'parquet', context),
      contenders: { inlay },
      check: checkParquet,
    },
    {
      name: 'generate-text',
      title: 'A config to text',
      shapes: ['sensors', 'orders'],
      input: (table, context) => inputOf(table, 1e6, 'txt', context),
      contenders: { inlay },
      check: checkText,
    },
    {
      name: 'generate-memory',
      title: 'The sensor table to Parquet, at length',
      shapes: ['5M', '50M'],
      budgets: 0,
      input: (shape, context) => inputOf('sensors', Number.parseInt(shape, 10) * 1e6, 'parquet', context),
      contenders: { inlay },
      check: checkParquet,
    },
  ],
  checks: (find) => [...speedChecks(find, 'sensors'), ...speedChecks(find, 'orders'), ...memoryChecks(find)],
};
