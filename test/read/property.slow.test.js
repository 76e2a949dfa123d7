// Random schemas, layouts and reads. A failure names its seed; SEEDS=5000 runs more of them.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { open, readRows, readSchema, readTable, Schema, toBytes } from '../../dist/node/index.js';
import { temporaryFolder } from '../support/cli.js';
import { assertSameRows, collect } from '../support/compare.js';
import { duck, duckRows, sqlText } from '../support/duckdb.js';
import { DUCKDB_LEAVES, leafPaths, notationOf, project, Random, randomRows, randomSchema } from '../support/random.js';
import { randomLayout } from '../support/random-layout.js';
import { recordingSource } from '../support/sources.js';

const SEEDS = Number(process.env.SEEDS ?? 120);
const path = join(temporaryFolder(), 'random.parquet');

const SOURCES = {
  path: () => path,
  url: () => pathToFileURL(path),
  view: (bytes) => Buffer.concat([Buffer.alloc(3), bytes]).subarray(3),
  buffer: (bytes) => bytes.slice().buffer,
  blob: (bytes) => new Blob([bytes]),
  custom: recordingSource,
};

const WAYS = {
  readRows,
  readTable: async (source, options) => (await readTable(source, options)).toRows(),
  async rows(source, options) {
    const dataset = await open(source);
    return collect(dataset.rows(options)).finally(() => dataset.close());
  },
  async batches(source, options, random) {
    const batchSize = random.pick([1, 7, 64, 1000]);
    const dataset = await open(source, options);
    const tables = await collect(dataset.batches({ batchSize })).finally(() => dataset.close());
    assert.ok(tables.every(({ numRows }, i) => (i < tables.length - 1 ? numRows === batchSize : numRows > 0)));
    return tables.flatMap((table) => table.toRows());
  },
};

async function eachSeed(count, check) {
  for (let seed = 0; seed < count; seed++) {
    await check(new Random(seed)).catch((cause) => {
      throw new Error(`seed ${seed}: ${cause.message}`, { cause });
    });
  }
}

async function randomFile(random, choices) {
  const type = randomSchema(random, choices);
  const rows = randomRows(random, type, random.pick([0, 1, 9, 65, 130, 300]));
  const schema = notationOf(type);
  const bytes = await toBytes(rows, { schema, ...randomLayout(random, type, choices) });
  writeFileSync(path, bytes);
  return { type, rows, schema, bytes };
}

test('rows come back whole and in any part, from every kind of source', () =>
  eachSeed(SEEDS, async (random) => {
    const { type, rows, schema, bytes } = await randomFile(random);
    assertSameRows(await readRows(bytes), rows);
    assert.deepEqual(Schema.from(String(await readSchema(bytes))).fields, Schema.from(schema).fields);
    for (const [way, read] of Object.entries(WAYS)) {
      const paths = leafPaths(type)
        .filter(() => random.chance(0.6))
        .reverse()
        .map((full) => full.slice(0, random.int(1, 6)));
      const columns = paths.map((names) => (random.chance(0.5) ? names : names.join('.')));
      const [offset, limit] = [random.int(0, rows.length), random.int(0, rows.length + 1)];
      const kind = random.pick(Object.keys(SOURCES));
      const part = await read(SOURCES[kind](bytes), { columns, offset, limit }, random);
      const expected = rows.slice(offset, offset + limit).map((row) => project(row, type, paths));
      assertSameRows(part, expected, `${way} of a ${kind}`);
    }
  }));

test('DuckDB reads the same rows, and its own copy of them reads the same', () =>
  eachSeed(SEEDS / 2, async (random) => {
    const { rows } = await randomFile(random, { leaves: DUCKDB_LEAVES, forDuckDB: true });
    assertSameRows(await duckRows(path), rows, 'in DuckDB');
    const options = `parquet_version ${random.pick(['v1', 'v2'])}, compression ${random.pick(['snappy', 'zstd', 'lz4', 'gzip'])}`;
    await duck(`copy (from ${sqlText(path)}) to ${sqlText(`${path}.copy`)} (format parquet, ${options})`);
    assertSameRows(await readRows(`${path}.copy`), rows, "DuckDB's copy");
  }));

test('a changed byte gives rows or an InlayError, and never hangs', () =>
  eachSeed(SEEDS / 4, async (random) => {
    const { bytes } = await randomFile(random, { columns: 2 });
    for (let round = 0; round < 25; round++) {
      const damaged = bytes.slice();
      damaged[random.int(4, bytes.length - 5)] = random.pick([0, 1, 127, 128, 255, random.int(0, 255)]);
      const options = { checksums: false, offset: random.int(0, 1), limits: { pageValues: 1e5, pageSize: 1e7 } };
      await readRows(recordingSource(damaged), options).catch((error) => {
        assert.equal(error.name, 'InlayError');
        assert.ok(
          !(error.cause instanceof TypeError || error.cause instanceof WebAssembly.RuntimeError),
          error.cause?.stack,
        );
      });
    }
  }));
