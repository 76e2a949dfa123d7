import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { parse } from 'csv-parse/sync';
import { readMetadata, readRows, readSchema, readTable, Schema } from '../../dist/node/index.js';
import { assertSameRows } from '../support/compare.js';
import { corpusFiles, corpusPath, needsCorpus } from '../support/corpus.js';
import { duckRows } from '../support/duckdb.js';
import { recordingSource } from '../support/sources.js';

const data = (name) => corpusPath('data', name);

/** The files that DuckDB refuses or misreads, against the corpus's notes. */
const BY_NOTES = {
  'byte_stream_split_extended.gzip.parquet'(rows) {
    assert.equal(rows.length, 200);
    const types = ['float16', 'float', 'double', 'int32', 'int64', 'flba5', 'decimal'];
    for (const type of types) {
      const plain = rows.map((row) => row[`${type}_plain`]);
      assert.ok(new Set(plain.map(String)).size > 100);
      assert.deepEqual(
        rows.map((row) => row[`${type}_byte_stream_split`]),
        plain,
      );
    }
  },
  'int96_from_spark.parquet'(rows) {
    assert.deepEqual(
      rows.map(({ a }) => a?.toISOString()),
      [
        '2024-01-01T20:34:56.123456Z',
        '2024-01-01T01:00:00.000Z',
        '9999-12-31T03:00:00.000Z',
        '2024-12-30T23:00:00.000Z',
        undefined,
        '+290000-12-30T23:00:00.000Z',
      ],
    );
  },
  'map_no_value.parquet'(rows) {
    const expected = [1, 4, 7].map((first) => {
      const keys = [first, first + 1, first + 2];
      const map = new Map(keys.map((key) => [key, null]));
      return { my_map: map, my_map_no_v: map, my_list: keys };
    });
    assert.deepEqual(rows, expected);
  },
};

test('the corpus is whole', needsCorpus, () => assert.ok(corpusFiles().length >= 74));

// The map of large strings takes gigabytes, and has a test of its own.
for (const name of corpusFiles().filter((file) => !file.startsWith('large_string_map'))) {
  test(name, async () => {
    const checksums = !name.includes('corrupt-checksum');
    if (!checksums) await assert.rejects(readRows(data(name)), { code: 'corrupt-data', message: /checksum/ });
    const rows = await readRows(data(name), { checksums });
    if (BY_NOTES[name]) BY_NOTES[name](rows);
    else assertSameRows(rows, await duckRows(data(name)));

    const [offset, limit] = [rows.length >> 1, Math.min(Math.ceil(rows.length / 3), 300)];
    const part = await readTable(recordingSource(readFileSync(data(name))), { checksums, offset, limit });
    assertSameRows(part.toRows(), rows.slice(offset, offset + limit), 'a part');
    assert.equal((await readMetadata(data(name))).numRows, rows.length);
    const schema = await readSchema(data(name));
    assert.deepEqual(Schema.from(String(schema)).fields, schema.fields);
  });
}

for (const name of corpusFiles('data', '_expect.csv')) {
  test(name, async () => {
    const rows = await readRows(data(name.replace('_expect.csv', '.parquet')));
    const cells = rows.map((row) => Object.values(row).map((value) => String(value ?? '')));
    assert.deepEqual(cells, parse(readFileSync(data(name)), { from: 2 }));
  });
}
