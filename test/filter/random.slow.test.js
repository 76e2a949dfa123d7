import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { toBytes } from '../../dist/node/index.js';
import { temporaryFolder } from '../support/cli.js';
import { duck, sqlText } from '../support/duckdb.js';
import { DUCKDB_LEAVES, notationOf, Random, randomRows, randomSchema } from '../support/random.js';
import { assertFilters, numbered, randomFilter, reasonsIn } from './support.js';

const folder = temporaryFolder();
const ROUNDS = Number(process.env.ROUNDS ?? 1);

async function randomFile(random, shape) {
  const plain = randomSchema(random, shape);
  const { schema, rows } = numbered(random, plain, randomRows(random, plain, random.int(1, 500)));
  const withBloom = schema.fields.filter(
    ([, type]) => type.kind === 'leaf' && !/bool|null/.test(type.name) && random.chance(0.5),
  );
  const bytes = await toBytes(rows, {
    schema: notationOf(schema),
    rowGroupSize: random.pick([40, 150, 1000]),
    pageSize: random.pick([64, 256, 4096]),
    pageVersion: random.pick([1, 2]),
    pageIndex: random.chance(0.8),
    dictionary: random.pick([true, false, undefined]),
    columns: Object.fromEntries(withBloom.map(([name]) => [name, { bloomFilter: true }])),
  });
  return { schema, rows, bytes };
}

test('random filters on every type, nested or not, keep the rows that a plain function keeps', async () => {
  const reasons = new Set();
  for (let seed = 0; seed < 70 * ROUNDS; seed++) {
    const random = new Random(seed);
    const { schema, rows, bytes } = await randomFile(random, { depth: seed % 3 });
    for (let i = 0; i < 5; i++) {
      const filter = randomFilter(random, schema, rows);
      const expected = rows.filter((row) => filter.test(row) === true);
      for (const reason of reasonsIn(await assertFilters(random, bytes, filter, expected, `seed ${seed}`)))
        reasons.add(reason);
    }
  }
  for (const reason of ['statistics', 'bloomFilter', 'dictionary']) assert.ok(reasons.has(reason), reason);
});

test("random filters keep DuckDB's rows", async () => {
  // DuckDB takes 30 days for a month.
  const leaves = DUCKDB_LEAVES.filter((name) => name !== 'interval');
  let compared = 0;
  for (let seed = 0; seed < 30 * ROUNDS; seed++) {
    const random = new Random(10_000 + seed);
    const { schema, rows, bytes } = await randomFile(random, { depth: seed % 2, leaves });
    const path = join(folder, `${seed}.parquet`);
    writeFileSync(path, bytes);
    await duck(`create or replace table t as from read_parquet(${sqlText(path)})`);
    for (let i = 0; i < 4; i++) {
      const filter = randomFilter(random, schema, rows);
      if (!filter.sql) continue;
      const expected = (await duck(`select row from t where ${filter.sql} order by row`)).map(({ row }) => rows[row]);
      await assertFilters(random, path, filter, expected, `seed ${seed}`);
      compared++;
    }
  }
  assert.ok(compared > 60);
});
