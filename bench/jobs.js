// The jobs that several suites share. Contenders' processes load this file too, so the runner's helpers load on demand.
import { contenders } from './contenders/index.js';
import { assertSame } from './data/digest.js';

/** Row objects cost the peers ten times what columns do, so those jobs take this share of each shape's rows. */
export const ROW_SHARE = 0.25;

const digests = new Map();

/** The input of a job that reads a shape's file: its path and row count, and the digest of the right result. */
export async function fileInput(shape, context, { share = 1, columns, where } = {}) {
  const [{ fixture }, { digestFile }] = await Promise.all([import('./data/fixtures.js'), import('./data/oracle.js')]);
  const file = fixture(shape, { seed: context.seed, scale: context.scale * share });
  const key = JSON.stringify([file, columns, where]);
  if (!digests.has(key)) digests.set(key, await digestFile(file, { columns, where }));
  const expected = digests.get(key);
  return { file, columns, rows: expected.rows, expected };
}

/** The check of a job that writes `output`: DuckDB must read the expected rows from it. */
export async function checkOutput(_digest, { output, expected }) {
  const { digestFile } = await import('./data/oracle.js');
  assertSame(await digestFile(output), expected);
}

const writeInput = (share) => async (shape, context) => ({
  ...(await fileInput(shape, context, { share })),
  output: `${context.folder}/output.parquet`,
});

export const readColumns = (names) => ({
  name: 'read-columns',
  title: 'File to columns',
  input: fileInput,
  contenders: contenders('readColumns', names),
});

export const readRows = (names) => ({
  name: 'read-rows',
  title: 'File to row objects, all kept',
  // The collector's work grows faster than the rows kept, so one shape stays at full size.
  input: (shape, context) => fileInput(shape, context, { share: shape === 'mixed' ? 1 : ROW_SHARE }),
  contenders: contenders('readRows', names),
});

export const streamRows = (names) => ({
  name: 'stream-rows',
  title: 'File to row objects, streamed',
  input: (shape, context) => fileInput(shape, context, { share: ROW_SHARE }),
  contenders: contenders('streamRows', names),
});

export const writeColumns = (names) => ({
  name: 'write-columns',
  title: 'Columns to snappy file',
  input: writeInput(1),
  contenders: contenders('writeColumns', names),
  check: checkOutput,
});

export const writeRows = (names) => ({
  name: 'write-rows',
  title: 'Row objects to snappy file',
  input: writeInput(ROW_SHARE),
  contenders: contenders('writeRows', names),
  check: checkOutput,
});
