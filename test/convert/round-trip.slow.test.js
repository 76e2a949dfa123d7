// Parquet to text and back, given the schema, for random schemas of every type.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { convert, readRows, toBytes } from 'inlay';
import { temporaryFolder } from '../support/cli.js';
import { corpusPath, needsCorpus } from '../support/corpus.js';
import { LEAVES, notationOf, Random, randomRows, randomSchema } from '../support/random.js';

const folder = temporaryFolder();
const ROUNDS = Number(process.env.INLAY_ROUNDS ?? 60);

const WORDS = [...`a,;|"\\'=+-@( \t\r\n\0\x1b#é😀\ufeff`, '', 'null', 'NA', '007', 'true', '\r\n', 'sep=;', "'=A1"];
const text = (random) => random.array(random.int(0, 3), () => random.pick(WORDS)).join('');
const day = (random) => random.pick(['0000-01-01', '2024-02-29', '9999-12-31', '+012345-06-07', '-000001-01-01']);

// What text formats in particular could get wrong, beside the usual values.
const AWKWARD = {
  string: text,
  json: (random) => random.pick([JSON.stringify(text(random)), '-1.50', 'null', '{"a": [1e400, 9007199254740993]}']),
  bytes: (random) => Uint8Array.of(0xfb, ...random.bytes(2)),
  double: (random) => new Float64Array(random.bytes(8).buffer)[0],
  float: (random) => new Float32Array(random.bytes(4).buffer)[0],
  date: day,
  timestamp: (random) => `${day(random)}T23:59:59.999Z`,
  int96: (random) => `${day(random)}T00:00:00.000000001Z`,
};
for (const [name, awkward] of Object.entries(AWKWARD)) {
  const usual = LEAVES[name];
  LEAVES[name] = (random) => (random.chance(0.6) ? awkward : usual)(random);
}
LEAVES['map([]int32, bool)'] = (random) => new Map([[[random.int(0, 9)], true]]);
LEAVES['map(double, bool)'] = (random) => new Map([[LEAVES.double(random), false]]);

for (const [first, format] of ['csv', 'tsv', 'jsonl', 'json'].entries()) {
  test(`through ${format}`, async () => {
    for (let seed = first; seed < ROUNDS * 4; seed += 4) {
      const random = new Random(seed);
      const type = randomSchema(random, { depth: 2 });
      type.fields = [...new Map(type.fields.map(([, column]) => [text(random), column]))];
      const schema = Object.fromEntries(type.fields.map(([name, column]) => [name, notationOf(column)]));
      const original = await toBytes(randomRows(random, type, random.int(0, 20)), { schema });
      const [middle, back] = [`rows.${format}`, 'back.parquet'].map((name) => join(folder, name));
      const about = `seed ${seed}, ${JSON.stringify(schema)}`;
      await convert(original, middle);
      await convert(middle, back, { schema }).catch((error) => assert.fail(`${about}: ${error.message}`));
      const exactly = { timestamps: 'bigint' };
      assert.deepEqual(await readRows(back, exactly), await readRows(original, exactly), about);
    }
  });
}

test("a json column's own null is told from a missing value", async () => {
  const schema = { j: 'json|null', list: '[]json|null' };
  const rows = [
    { j: 'null', list: ['null', null] },
    { j: null, list: [] },
  ];
  for (const format of ['csv', 'jsonl', 'json']) {
    const [middle, back] = [`nulls.${format}`, 'back.parquet'].map((name) => join(folder, name));
    await convert(await toBytes(rows, { schema }), middle);
    await convert(middle, back, { schema });
    assert.deepEqual(await readRows(back), rows, format);
  }
});

test('gzip of many parts is one member that holds the plain text', async () => {
  const rows = Array.from({ length: 150_000 }, (_, id) => ({ id, name: `name ${id % 977}` }));
  const [plain, packed] = ['many.csv', 'many.csv.gz'].map((name) => join(folder, name));
  const original = await toBytes(rows);
  for (const target of [plain, packed]) await convert(original, target);
  const [text, bytes] = [readFileSync(plain), readFileSync(packed)];
  assert.ok(gunzipSync(bytes).equals(text));
  assert.equal(bytes.readUInt32LE(bytes.length - 4), text.length);
});

test("Spark's int96 comes back whole", needsCorpus, async () => {
  const original = corpusPath('data', 'int96_from_spark.parquet');
  for (const format of ['csv', 'jsonl']) {
    const [middle, back] = [`spark.${format}`, 'back.parquet'].map((name) => join(folder, name));
    const { schema } = await convert(original, middle);
    await convert(middle, back, { schema });
    assert.deepEqual(
      await readRows(back, { timestamps: 'bigint' }),
      await readRows(original, { timestamps: 'bigint' }),
    );
  }
});
