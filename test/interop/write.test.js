// pyarrow, pandas and Polars read what Inlay writes.
import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { readRows, write } from '../../dist/node/index.js';
import { assertSameRows, range } from '../support/compare.js';
import { python, pythonJson } from '../support/python.js';
import { LEAVES, notationOf, Random, randomRows, randomSchema } from '../support/random.js';
import { newFolder, newPath, randomOptions } from '../write/support.js';

async function randomFiles(count, leaves, optionsOf, hasMaps = true) {
  const folder = newFolder();
  const files = [];
  for (let seed = 0; seed < count; seed++) {
    const random = new Random(seed);
    const schema = randomSchema(random, { leaves });
    if (!hasMaps && notationOf(schema).includes('map(')) continue;
    const [path, rows] = [join(folder, `${seed}.parquet`), randomRows(random, schema, 200)];
    await write(path, rows, { schema: notationOf(schema), ...optionsOf(random, schema) });
    files.push({ path, rows });
  }
  return files;
}

async function assertCopied(files, code) {
  python(`import sys\n${code}\nfor path in sys.argv[1:]: copy(path, path + '.copy')`, ...files.map(({ path }) => path));
  for (const { path, rows } of files) assertSameRows(await readRows(`${path}.copy`), rows, path);
}

test('pyarrow reads every encoding, checks the checksums, and writes the same rows back', async () => {
  // pyarrow gives these two as bytes.
  const leaves = Object.keys(LEAVES).filter((name) => !/^(enum|interval)/.test(name));
  await assertCopied(
    await randomFiles(120, leaves, randomOptions),
    `import pyarrow.parquet as pq
def copy(a, b): pq.write_table(pq.ParquetFile(a, page_checksum_verification=True).read(), b)`,
  );
});

test('Polars reads default files, and writes the same rows back', async () => {
  const leaves = Object.keys(LEAVES).filter((name) =>
    /^(bool|u?int(8|16|32|64)|float$|double|string|bytes$|date|timestamp|decimal\((9|18|38))/.test(name),
  );
  await assertCopied(
    // Polars gives a map as a list.
    await randomFiles(150, leaves, (random) => ({ pageVersion: random.pick([1, 2]) }), false),
    `import polars as pl
def copy(a, b): pl.read_parquet(a).write_parquet(b)`,
  );
});

test('pyarrow and pandas see the types, statistics, page index and sort order', async () => {
  const path = newPath();
  const schema = { id: 'uint32', total: 'decimal(20,2)', at: 'timestamp(us)', name: 'string|null' };
  const rows = range(3, (i) => ({ id: 2 ** 31 - 1 + i, total: i - 1, at: new Date(i), name: [null, 'é', 'z'][i] }));
  await write(path, rows, { schema, sortedBy: 'id', columns: { name: { bloomFilter: true } } });
  const seen = pythonJson(
    `import sys, json, pyarrow.parquet as pq
file = pq.ParquetFile(sys.argv[1])
group = file.metadata.row_group(0)
chunks = [group.column(i) for i in range(4)]
print(json.dumps({
  'types': [str(t) for t in file.schema_arrow.types],
  'bounds': [[str(c.statistics.min), str(c.statistics.max), c.statistics.null_count] for c in chunks],
  'indexed': all(c.has_column_index and c.has_offset_index for c in chunks),
  'sorted': [c.column_index for c in group.sorting_columns],
  'missing': file.read(use_threads=False).to_pandas(use_threads=False)['name'].isna().tolist()}))`,
    path,
  );
  assert.deepEqual(seen, {
    types: ['uint32', 'decimal128(20, 2)', 'timestamp[us, tz=UTC]', 'string'],
    bounds: [
      ['2147483647', '2147483649', 0],
      ['-1.00', '1.00', 0],
      ['1970-01-01 00:00:00+00:00', '1970-01-01 00:00:00.002000+00:00', 0],
      ['z', 'é', 1],
    ],
    indexed: true,
    sorted: [0],
    missing: [true, false, false],
  });
});

test("default files are no larger than pyarrow's", async () => {
  const random = new Random(1);
  const shapes = {
    ids: (i) => i,
    constant: () => 'same',
    noise: () => random.next(),
    cycle: (i) => `key ${i % 20_000}`,
    runs: (i) => BigInt(i >> 9),
    sparse: (i) => (i % 101 ? null : random.int(0, 1e6)),
    flags: () => random.chance(0.1),
    lists: (i) => range(i % 4, () => random.int(0, 50)),
  };
  const folder = newFolder();
  const paths = [];
  for (const count of [3, 1000, 200_000]) {
    for (const [name, make] of Object.entries(shapes)) {
      paths.push(join(folder, `${name}-${count}`));
      await write(
        paths.at(-1),
        range(count, (i) => ({ value: make(i) })),
      );
    }
  }
  python(
    "import sys, pyarrow.parquet as pq\nfor p in sys.argv[1:]: pq.write_table(pq.read_table(p), p + '.copy')",
    ...paths,
  );
  const sizes = paths.map((path) => [path, statSync(path).size, statSync(`${path}.copy`).size]);
  assert.deepEqual(
    sizes.filter(([, ours, theirs]) => ours > theirs),
    [],
  );
});
