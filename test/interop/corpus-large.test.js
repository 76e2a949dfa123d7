// The corpus's file of more than 2 GiB of text in one column chunk: two rows, each a map of one key of 2^30 letters.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readRows, readTable } from '../../dist/node/index.js';
import { corpusPath, needsCorpus } from '../support/corpus.js';

const path = corpusPath('data', 'large_string_map.brotli.parquet');

test('text too long for JavaScript strings reads as a Table', needsCorpus, async () => {
  const table = await readTable(path, { jobs: 1 });
  assert.equal(table.numRows, 2);
  const letters = Buffer.alloc(2 ** 24, 'a');
  const entries = table.column('arr').chunks.map((chunk) => chunk.children[0]);
  assert.deepEqual(
    entries.map((entry) => entry.length),
    [1, 1],
  );
  for (const entry of entries) {
    const [key, value] = entry.children;
    const { offsets, values } = key.dictionary ?? key;
    assert.deepEqual([...offsets, ...value.values], [0, 2 ** 30, 1]);
    for (let at = 0; at < 2 ** 30; at += letters.length)
      assert.ok(letters.equals(values.subarray(at, at + letters.length)));
  }
});

test('as rows, it is a limit error', needsCorpus, () =>
  assert.rejects(readRows(path, { jobs: 1 }), { code: 'limit', column: 'arr.key', row: 1, message: /as a Table/ }),
);
