// A dictionary that serves only some of a chunk's pages is spelt out, so a tiny file can stand for gigabytes.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { open, readTable } from '../../dist/node/index.js';
import { withFooter } from '../repair/support.js';
import { temporaryFolder } from '../support/cli.js';
import { python } from '../support/python.js';

const folder = temporaryFolder();

/** `rows` values of 1 MiB from a dictionary, then two plain ones. */
function repeating(rows) {
  const path = join(folder, `${rows}.parquet`);
  const code = `
import sys, pyarrow as pa, pyarrow.parquet as pq
rows = int(sys.argv[2])
coded = lambda indices, values: pa.DictionaryArray.from_arrays(pa.array(indices, pa.int32()), values)
text = pa.chunked_array([coded([0] * rows, ['x' * 2**20]), coded([0, 1], ['a', 'b'])])
pq.write_table(pa.table({'n': range(rows + 2), 'text': text}), sys.argv[1], store_schema=False,
               write_statistics=False, dictionary_pagesize_limit=2**22)`;
  python(code, path, String(rows));
  return path;
}

function withoutSizes(path) {
  const bytes = withFooter(readFileSync(path), ({ rowGroups }) => {
    rowGroups[0].columns[1].meta.sizeStatistics = undefined;
  });
  writeFileSync(path, bytes);
  return path;
}

test('a terabyte of text is refused at its first piece', async () => {
  const refusal = { code: 'limit', message: /limits\.memory/ };
  await assert.rejects(readTable(withoutSizes(repeating(1e6)), { limits: { memory: 2 ** 28 } }), refusal);
});

test('every piece is read, in order, from a list of files and under a filter', async () => {
  const path = withoutSizes(repeating(2100));
  for (const where of [undefined, { text: { ne: 'b' } }]) {
    const dataset = await open([path]);
    const found = [];
    for await (const batch of dataset.batches({ where })) found.push(...batch.column('n').toArray().map(Number));
    await dataset.close();
    assert.deepEqual(found, [...Array(where ? 2101 : 2102).keys()]);
  }
});
