// Filters on files that pyarrow wrote, and other readers' use of what Inlay writes for skipping.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { convert, open, readMetadata, readRows, readTable, toBytes, write } from '../../dist/node/index.js';
import { assertFilters, numbered, randomFilter, reasonsIn } from '../filter/support.js';
import { temporaryFolder } from '../support/cli.js';
import { duck, sqlText } from '../support/duckdb.js';
import { python, pythonJson } from '../support/python.js';
import { DUCKDB_LEAVES, notationOf, Random, randomRows, randomSchema } from '../support/random.js';
import { recordingSource } from '../support/sources.js';

const folder = temporaryFolder();

test("random filters keep DuckDB's rows of pyarrow's files and of DuckDB's", async () => {
  const leaves = DUCKDB_LEAVES.filter((name) => !/interval|enum|null/.test(name));
  const cases = [];
  for (let seed = 0; seed < 60; seed++) {
    const random = new Random(seed);
    const plain = randomSchema(random, { leaves, depth: seed % 3 });
    const { schema, rows } = numbered(random, plain, randomRows(random, plain, random.int(1, 1200)));
    const path = join(folder, `${seed}.parquet`);
    await write(path, rows, { schema: notationOf(schema) });
    const options = {
      row_group_size: random.pick([100, 400, 5000]),
      data_page_size: random.pick([64, 1000]),
      write_batch_size: random.pick([16, 50]),
      dictionary_pagesize_limit: random.pick([200, 2 ** 20]),
      use_dictionary: random.chance(0.7),
      write_page_index: random.chance(0.8),
      data_page_version: random.pick(['1.0', '2.0']),
      store_decimal_as_integer: random.chance(0.5),
    };
    cases.push({ seed, random, schema, rows, path, options });
  }
  python(
    `
import json, sys, pyarrow.parquet as pq
for path, options in json.loads(sys.argv[1]):
    pq.write_table(pq.ParquetFile(path).read(), path, **options)`,
    JSON.stringify(cases.map(({ path, options }) => [path, options])),
  );
  const reasons = new Set();
  for (const { seed, random, schema, rows, path } of cases) {
    await duck(`create or replace table t as from read_parquet(${sqlText(path)})`);
    const paths = [path];
    // DuckDB writes bloom filters, and some types as others.
    if (!/float16|timestamp[ ,|}(]|time\(/.test(notationOf(schema))) {
      paths.push(`${path}.duck`);
      await duck(`copy t to ${sqlText(paths[1])} (format parquet)`);
    }
    for (let i = 0; i < 6; i++) {
      const filter = randomFilter(random, schema, rows);
      const expected = filter.sql
        ? (await duck(`select row from t where ${filter.sql} order by row`)).map(({ row }) => rows[row])
        : rows.filter((row) => filter.test(row) === true);
      for (const file of paths) {
        for (const reason of reasonsIn(await assertFilters(random, file, filter, expected, `seed ${seed}, ${file}`)))
          reasons.add(reason);
      }
    }
  }
  for (const reason of ['statistics', 'dictionary']) assert.ok(reasons.has(reason), reason);
});

test('a lookup in a million sorted rows fetches under 10% of a pyarrow file, and under 3% of our own', async () => {
  const path = join(folder, 'sorted.parquet');
  python(
    `
import sys, numpy as np, pyarrow as pa, pyarrow.parquet as pq
n, rng = 1_000_000, np.random.default_rng(1)
text = lambda most: pa.array(rng.integers(0, most, n)).cast("string")
table = pa.table({"id": np.arange(n), "customer": rng.integers(0, 100_000, n), "price": rng.random(n), "city": text(300), "email": text(10**12)})
pq.write_table(table, sys.argv[1], write_page_index=True)`,
    path,
  );
  const table = await readTable(path);
  const files = { pyarrow: readFileSync(path), inlay: await toBytes(table) };
  for (const [name, most] of Object.entries({ pyarrow: 0.1, inlay: 0.03 })) {
    // pyarrow's first pages need their dictionaries, which are a further 8% of this file.
    for (const id of [name === 'inlay' ? 0 : 150_000, 345_678, 618_034, 999_999]) {
      const source = recordingSource(files[name]);
      assert.deepEqual(await readRows(source, { where: { id } }), table.slice(id, id + 1).toRows());
      assert.ok(source.bytesRead < most * source.size, `${name}, id ${id}: ${source.bytesRead} of ${source.size}`);
    }
  }
});

const COLUMNS = {
  id: ['int64', (i) => BigInt(i), 'bigint'],
  small: ['int32', (i) => i, 'int'],
  price: ['double', (i) => i + 0.5, 'double'],
  name: ['string', (i) => `n${i}`, 'varchar'],
};
/** Even numbers, in an order that leaves every group with about the same bounds. */
const scattered = Array.from({ length: 8192 }, (_, i) => ((i * 2731) % 8192) * 2);
const rowOf = (i) => Object.fromEntries(Object.entries(COLUMNS).map(([name, [, make]]) => [name, make(i)]));

test('DuckDB skips by our bloom filters, and we by its', async () => {
  const [ours, theirs, damaged] = ['ours', 'theirs', 'damaged'].map((name) => join(folder, `${name}.parquet`));
  const columns = Object.fromEntries(Object.keys(COLUMNS).map((name) => [name, { bloomFilter: { fpp: 1e-5 } }]));
  await write(ours, scattered.map(rowOf), { rowGroupSize: 2048, columns });
  const settings =
    'format parquet, row_group_size 2048, dictionary_size_limit 100000, bloom_filter_false_positive_ratio 0.00001';
  await duck(`copy (from ${sqlText(ours)}) to ${sqlText(theirs)} (${settings})`);
  // Only a reader that skips the other groups can read this copy.
  const bytes = readFileSync(ours);
  for (const group of (await readMetadata(ours)).rowGroups.slice(1)) {
    for (const { offset, compressedSize } of group.columns) bytes.fill(255, offset, offset + compressedSize);
  }
  writeFileSync(damaged, bytes);
  const row = rowOf(scattered[1000]);
  const dataset = await open(theirs);
  for (const [name, [, , type]] of Object.entries(COLUMNS)) {
    const value = `${sqlText(String(row[name]))}::${type}`;
    const probes = await duck(`from parquet_bloom_probe(${sqlText(ours)}, '${name}', ${value}) order by row_group_id`);
    assert.deepEqual(
      probes.map((probe) => probe.bloom_filter_excludes),
      [false, true, true, true],
      name,
    );
    assert.deepEqual(await duck(`from ${sqlText(damaged)} where ${name} = ${value}`), [row]);
    const where = { [name]: row[name] };
    assert.deepEqual(reasonsIn(await dataset.explain({ where })), [
      undefined,
      'bloomFilter',
      'bloomFilter',
      'bloomFilter',
    ]);
    assert.deepEqual((await dataset.table({ where })).toRows(), [row]);
  }
  await dataset.close();
});

test('pyarrow and DuckDB skip by our statistics, and see our page index and order', async () => {
  const path = join(folder, 'ordered.parquet');
  const rows = Array.from({ length: 4000 }, (_, i) => rowOf(i + 1000));
  await write(path, rows, { rowGroupSize: 1000, pageSize: 1024, sortedBy: ['id'] });
  const found = pythonJson(
    `
import json, sys, pyarrow.dataset as ds, pyarrow.parquet as pq
group = pq.read_metadata(sys.argv[1]).row_group(1)
chunks = [group.column(i) for i in range(group.num_columns)]
[fragment] = ds.dataset(sys.argv[1]).get_fragments()
kept = lambda test: [part.row_groups[0].id for part in fragment.split_by_row_group(test)]
print(json.dumps({
    "bounds": [[c.statistics.min, c.statistics.max, c.statistics.null_count] for c in chunks],
    "indexed": all(c.has_column_index and c.has_offset_index for c in chunks),
    "sorted": [c.column_index for c in group.sorting_columns],
    "kept": [kept(ds.field("id") == 2500), kept(ds.field("name") >= "n4500")],
}))`,
    path,
  );
  const bounds = [
    [2000, 2999, 0],
    [2000, 2999, 0],
    [2000.5, 2999.5, 0],
    ['n2000', 'n2999', 0],
  ];
  assert.deepEqual(found, { bounds, indexed: true, sorted: [0], kept: [[1], [3]] });
  const bytes = readFileSync(path);
  for (const { offset, compressedSize } of (await readMetadata(path)).rowGroups[0].columns)
    bytes.fill(255, offset, offset + compressedSize);
  writeFileSync(path, bytes);
  assert.deepEqual(await duck(`from ${sqlText(path)} where name = 'n2500'`), [rowOf(2500)]);
});

test('no row is lost from a page of Polars that has a NaN, in its file or in a merge of it', async () => {
  const [path, merged] = [join(folder, 'polars.parquet'), join(folder, 'merged.parquet')];
  python(
    `import sys, polars as pl
x = [1.0] * 500 + [5.0, float("nan"), -5.0] + [1.0] * 1497
pl.DataFrame({"x": x}).write_parquet(sys.argv[1], data_page_size=800, row_group_size=1000)`,
    path,
  );
  await convert([path, path], merged);
  const where = { OR: [{ x: { gt: 2 } }, { x: { lt: 0 } }] };
  const expected = [{ x: 5 }, { x: -5 }];
  assert.deepEqual(await readRows(path, { where }), expected);
  assert.deepEqual(await readRows(merged, { where }), [...expected, ...expected]);
  assert.deepEqual(reasonsIn(await (await open(readFileSync(path))).explain({ where })), [undefined, 'pageIndex']);
});
