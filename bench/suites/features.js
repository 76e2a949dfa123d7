// Warm jobs that the default run leaves out: one core, many files, variants, geometries and encryption.
import { assertSame, digestRows } from '../data/digest.js';
import { inPieces } from '../data/fixtures.js';
import { digestFile } from '../data/oracle.js';
import { extensionInput } from '../data/variant-geo.js';
import { contenders, readColumns, readInput, reading, readRows, writeColumns, writeRows } from '../jobs.js';

const PORTABLE = ['inlay', 'hyparquet', 'parquet-wasm'];
const MANY_FILES = { title: 'Many files', mean: 2 };
const EXTENSIONS = { title: 'Variants and geometries', mean: 2 };
const ENCRYPTION = { title: 'Plain over encrypted', mean: 0.8 };

const onOneCore = (job, mean, more) => ({
  ...job,
  name: `one-core-${job.name}`,
  title: `${job.title}, on one core`,
  note: 'Only the libraries that also run in a browser race, each pinned to one core by `taskset`.',
  oneCore: true,
  contenders: { ...contenders(job.contenders.inlay.action, PORTABLE), ...more },
  moreShapes: ['mixed', 'nested', 'prose'],
  target: { title: `One core, ${job.name}`, mean },
});

const manyFiles = (rows) => ({
  ...reading(
    `files-of-${rows}`,
    `1,000 files of ${rows} rows to row objects`,
    'readRows',
    ['inlay', 'duckdb'],
    async (shape, context) => {
      const input = await readInput(shape, context, { share: rows / 1000 });
      return { ...input, file: await inPieces(input.file, 1000), isFolder: true };
    },
  ),
  moreShapes: ['mixed'],
  target: MANY_FILES,
});

const extension = (name, title, moreShapes) => ({
  ...reading(name, title, 'readRows', ['inlay', 'hyparquet'], extensionInput),
  moreShapes,
  target: EXTENSIONS,
});

/** DuckDB cannot open these files, so Inlay reads them back. */
async function checkEncrypted(_digest, { source, output, key }) {
  const inlay = await import('inlay');
  assertSame(
    digestRows(await inlay.readRows(output, { keys: () => Buffer.from(key, 'hex') })),
    await digestFile(source),
  );
}

function encrypted(job, check) {
  const plain = job.contenders.inlay;
  const using = (algorithm) => ({ ...plain, input: { algorithm, key: '07'.repeat(32) }, check });
  return {
    ...job,
    name: `encrypted-${job.name}`,
    title: `${job.title}, encrypted`,
    note: 'Inlay races itself: every column under one 256-bit key, in GCM and in GCM-CTR, beside its own file in the clear.',
    contenders: {
      inlay: using('AES_GCM_V1'),
      'inlay-ctr': using('AES_GCM_CTR_V1'),
      plain: { ...plain, input: { isRewritten: true } },
    },
    moreShapes: ['mixed', 'prose', 'nested'],
    target: ENCRYPTION,
  };
}

export default {
  name: 'features',
  title: 'Features, warm',
  isWarm: true,
  jobs: [
    onOneCore(readColumns, 1.5, contenders('readColumns', ['parquet-wasm-ffi'])),
    onOneCore(readRows, 1.5),
    onOneCore(writeColumns, 1.5),
    onOneCore(writeRows, 3),
    manyFiles(10),
    manyFiles(500),
    extension('read-variant', 'Variants to plain values', ['unshredded', 'shredded']),
    extension('read-geometry', 'Geometries to GeoJSON', ['points', 'polygons']),
    encrypted(readColumns),
    encrypted(writeColumns, checkEncrypted),
  ],
};
