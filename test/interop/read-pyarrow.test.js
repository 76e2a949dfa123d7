// Random rows that pyarrow has written again, in its own pages and encodings.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { open, readRows, toBytes } from '../../dist/node/index.js';
import { temporaryFolder } from '../support/cli.js';
import { assertSameRows } from '../support/compare.js';
import { python } from '../support/python.js';
import { LEAVES, notationOf, Random, randomRows, randomSchema } from '../support/random.js';
import { recordingSource } from '../support/sources.js';

const REWRITE = `
import random, sys
import pyarrow.parquet as pq

ENCODINGS = {
    'BOOLEAN': ['PLAIN', 'RLE'],
    'INT32': ['PLAIN', 'DELTA_BINARY_PACKED', 'BYTE_STREAM_SPLIT'],
    'INT64': ['PLAIN', 'DELTA_BINARY_PACKED', 'BYTE_STREAM_SPLIT'],
    'FLOAT': ['PLAIN', 'BYTE_STREAM_SPLIT'],
    'DOUBLE': ['PLAIN', 'BYTE_STREAM_SPLIT'],
    'BYTE_ARRAY': ['PLAIN', 'DELTA_LENGTH_BYTE_ARRAY', 'DELTA_BYTE_ARRAY'],
    'FIXED_LEN_BYTE_ARRAY': ['PLAIN', 'DELTA_BYTE_ARRAY', 'BYTE_STREAM_SPLIT'],
}
for seed, path in enumerate(sys.argv[1:]):
    pick = random.Random(seed).choice
    table = pq.ParquetFile(path, arrow_extensions_enabled=True).read()
    common = dict(store_decimal_as_integer=pick([True, False]), use_compliant_nested_type=pick([True, False]))
    pq.write_table(table, path, **common)
    encodings = {column.path: pick(ENCODINGS[column.physical_type]) for column in pq.ParquetFile(path).schema}
    pq.write_table(
        table, path, **common,
        **pick([dict(use_dictionary=False, column_encoding=encodings), dict(dictionary_pagesize_limit=pick([50, 2**20]))]),
        compression=pick(['none', 'snappy', 'gzip', 'zstd', 'brotli', 'lz4']),
        data_page_version=pick(['1.0', '2.0']),
        data_page_size=pick([1, 200, 2**20]),
        write_batch_size=pick([3, 50, 1024]),
        row_group_size=pick([77, 1000]),
        write_page_index=pick([True, False]),
        write_page_checksum=True,
    )
`;

// Arrow has no such types, and gives their bytes.
const leaves = Object.keys(LEAVES).filter((name) => !['interval', 'enum'].includes(name));
const folder = temporaryFolder();

test('files that pyarrow wrote read the same, whole and in part', async () => {
  const cases = [];
  for (let seed = 0; seed < Number(process.env.SEEDS ?? 300); seed++) {
    const random = new Random(seed);
    const type = randomSchema(random, { leaves });
    const rows = randomRows(random, type, random.pick([0, 1, 200, 500]));
    const path = join(folder, `${seed}.parquet`);
    writeFileSync(path, await toBytes(rows, { schema: notationOf(type) }));
    cases.push({ path, rows, offset: random.int(0, rows.length), limit: random.int(1, 150) });
  }
  python(REWRITE, ...cases.map(({ path }) => path));
  for (const { path, rows, offset, limit } of cases) {
    assertSameRows(await readRows(path), rows, path);
    assertSameRows(
      await readRows(recordingSource(readFileSync(path)), { offset, limit }),
      rows.slice(offset, offset + limit),
      path,
    );
  }
});

const FALL_BACK = `
import sys
import pyarrow as pa, pyarrow.parquet as pq
text = [str(i % 7 if i < 200_000 else i).rjust(100, '.') for i in range(400_000)]
table = pa.table({'text': text, 'list': [[value] * (i % 3) for i, value in enumerate(text)]})
pq.write_table(table, sys.argv[1], row_group_size=400_000, write_page_index=sys.argv[2] == 'true')
`;

test('a huge row group that falls back from its dictionary streams in many windows', async () => {
  const path = join(folder, 'fallback.parquet');
  for (const hasIndex of ['true', 'false']) {
    python(FALL_BACK, path, hasIndex);
    for (const source of [path, recordingSource(readFileSync(path))]) {
      const dataset = await open(source);
      let [next, windows] = [1234, 0];
      for await (const batch of dataset.batches({ offset: next })) {
        windows++;
        for (const row of batch) {
          const text = String(next < 200_000 ? next % 7 : next).padStart(100, '.');
          assert.equal([row.text, ...row.list].join(), new Array(1 + (next++ % 3)).fill(text).join());
        }
      }
      await dataset.close();
      assert.equal(next, 400_000);
      assert.ok(windows >= 4, `${windows} windows`);
    }
  }
});
