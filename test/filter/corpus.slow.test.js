// Real writers' statistics, indexes, bloom filters and dictionaries, against a test of every row.
import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { test } from 'node:test';
import { open } from '../../dist/node/index.js';
import { corpusFiles, corpusPath, needsCorpus } from '../support/corpus.js';
import { reasonsIn } from './support.js';

/** These fail on purpose, or hold gigabytes. */
const LEFT_OUT = /corrupt|large_string_map/;

const isOperand = (value) =>
  value !== null && (typeof value !== 'object' || value instanceof Date || value instanceof Uint8Array);

test('skipping loses no row of the Apache corpus', needsCorpus, async () => {
  const reasons = new Set();
  let checked = 0;
  for (const name of corpusFiles().filter((name) => !LEFT_OUT.test(name))) {
    const path = corpusPath('data', name);
    if (statSync(path).size > 2 ** 19) continue;
    const dataset = await open(path);
    const table = await dataset.table();
    for (const { name: column, type } of table.schema.fields.slice(0, 14)) {
      if (/^(variant|geo)/.test(type)) continue;
      const places = [0, 0.4, 0.999]
        .map((share) => Math.floor(share * table.numRows))
        .filter((row) => row < table.numRows);
      const values = places.map((row) => table.column([column]).get(row)).filter(isOperand);
      const comparisons = values.flatMap((value, i) => [{ eq: value }, { [['ne', 'lt', 'gt'][i]]: value }]);
      for (const condition of [null, { ne: null }, ...comparisons]) {
        const where = { [column]: condition };
        const expected = table.select(column).filter(where);
        const label = `${name}, ${column}, ${Object.keys(condition ?? {})}`;
        assert.ok((await dataset.table({ where, columns: [column] })).equals(expected), label);
        for (const reason of reasonsIn(await dataset.explain({ where, columns: [] }))) reasons.add(reason);
        checked++;
      }
    }
    await dataset.close();
  }
  assert.ok(checked > 1000 && reasons.has('statistics'));
});

test("parquet-mr's bloom filters, with and without a length", needsCorpus, async () => {
  for (const name of ['data_index_bloom_encoding_stats', 'data_index_bloom_encoding_with_length']) {
    const dataset = await open(corpusPath('data', `${name}.parquet`));
    for (const { String: value } of (await dataset.table()).toRows())
      assert.equal(await dataset.count({ where: { String: value } }), 1);
    assert.deepEqual(reasonsIn(await dataset.explain({ where: { String: 'absent' } })), ['bloomFilter']);
    await dataset.close();
  }
});
