import assert from 'node:assert/strict';
import { test } from 'node:test';
import { column, read, refused, seeded, streamOf } from './in-support.js';

const linesOf = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

const TYPED = [
  [['9007199254740993', 'null'], 'int64|null', [9007199254740993n, null]],
  [['18446744073709551616', '-1'], 'decimal(20,0)', ['18446744073709551616', '-1']],
  [['0.10000000000000000001'], 'decimal(20,20)', ['0.10000000000000000001']],
  [['1', '1.5', '"NaN"', '-Infinity'], 'double', [1, 1.5, Number.NaN, -Infinity]],
  [['"1"', '"true"', '""'], 'string', ['1', 'true', '']],
  [['"NaN"'], 'string', ['NaN']],
  [['"2024-01-02"'], 'date', ['2024-01-02']],
  [['"\\u00e9\\ud83d\\ude00\\n\\"\\/\\u0000\\u20ac"'], 'string', ['é😀\n"/\0€']],
  [['null'], 'null', [null]],
  [['[]', '[null, 1]', 'null'], '([]int64|null)|null', [[], [null, 1n], null]],
  [
    ['[{"a":[1]},{"b":true}]'],
    '[]{ a: ([]int64)|null, b: bool|null }',
    [
      [
        { a: [1n], b: null },
        { a: null, b: true },
      ],
    ],
  ],
  [['1', '"1"', '{ "a b" : [ 1.10, NaN ] }', 'null'], 'json|null', ['1', '"1"', '{"a b":[1.10,"NaN"]}', null]],
  [['1', '"2024-01-02"'], 'json', ['1', '"2024-01-02"']],
  [['1e999'], 'json', ['1e999']],
  [['{}'], 'json', ['{}']],
];

test('values keep their kind and every digit', async () => {
  for (const [cells, type, values] of TYPED) {
    const found = await column(cells, {}, 'jsonl');
    assert.deepEqual([found.type, found.values], [type, values]);
  }
});

test('an array, lines and indented records read alike under either name, across pieces', async () => {
  const rows = Array.from({ length: 30_000 }, (_, i) => ({ text: `}\n{"],${i}\\`, list: [{ x: i + 0.5 }, { x: 1 }] }));
  const indented = rows.map((row) => JSON.stringify(row, null, 1)).join('\r\n');
  const { table } = await read(linesOf(rows), 'jsonl');
  assert.deepEqual(table.toRows(), rows);
  for (const [text, format] of [
    [JSON.stringify(rows), 'json'],
    [`\ufeff ${JSON.stringify(rows, null, 2)}\n\n`, 'jsonl'],
    [indented, 'json'],
  ]) {
    assert.ok((await read(text, format)).table.equals(table));
    assert.ok((await read(streamOf(text), format, { schema: table.schema })).table.equals(table));
  }
});

test('a key or a kind first seen on the last line loses nothing', async () => {
  const text = `${'{"a":1,"o":{"x":1}}\n'.repeat(100_000)}{"a":[1],"o":{"y":"z"},"__proto__":{"p":true}}`;
  const { table } = await read(streamOf(text), 'jsonl');
  assert.equal(
    `${table.schema}`.replace(/\s+/g, ' '),
    '{ a: json, o: { x: int64|null, y: string|null }, __proto__: { p: bool }|null }',
  );
  assert.deepEqual(Object.entries(table.slice(-1).toRows()[0]), [
    ['a', '[1]'],
    ['o', { x: null, y: 'z' }],
    ['__proto__', { p: true }],
  ]);
});

test('objects whose keys are data become maps', async () => {
  for (const count of [300, 80_000]) {
    const rows = Array.from({ length: count }, (_, i) => ({ by: { [`user${i}`]: { n: i + 0.5 } } }));
    const found = await read(linesOf(rows), 'jsonl');
    assert.deepEqual(found.types, { by: '{}{ n: double }' });
    assert.deepEqual(found.rows, rows);
  }
  const rows = Array.from({ length: 30_000 }, (_, i) => ({ [`k${i}`]: 'x' }));
  const { table } = await read(linesOf(rows), 'jsonl');
  assert.deepEqual(table.column('value').toArray(), rows);
  assert.ok((await read(linesOf(rows), 'jsonl', { schema: table.schema })).table.equals(table));
});

test('keys that are few at each level, but make endless paths, become maps too', async () => {
  const { below, times } = seeded(6);
  const nest = (depth) => (depth === 0 ? true : { [`k${below(100)}`]: nest(depth - 1) });
  const { table } = await read(linesOf(times(30_000, () => ({ tree: nest(4) }))), 'jsonl');
  assert.ok(`${table.schema}`.length < 100_000);
  assert.match(`${table.schema}`, /tree: \{\}/);
  assert.equal(table.numRows, 30_000);
});

test('sparse rows are built a few at a time', async () => {
  const rows = Array.from({ length: 10_000 }, (_, i) => ({ [`k${i % 900}`]: i % 2 === 0 }));
  const { table } = await read(JSON.stringify(rows), 'json');
  assert.ok(table.batches.length > 1);
  assert.deepEqual(
    table.column('k899').toArray(),
    rows.map((row) => row.k899 ?? null),
  );
});

test('records that are not objects make one column', async () => {
  assert.deepEqual((await read('[1, null]', 'json')).rows, [{ value: 1n }, { value: null }]);
  assert.deepEqual((await read('[1]\n[2]\n', 'jsonl')).rows, [{ value: [1n] }, { value: [2n] }]);
  await refused(read('{"a":1}\n2\n', 'jsonl'), /line 2: the record "2" is not an object/);
  await refused(read('[{"a":1},\nnull]', 'json'), /line 2: the record null is not an object/);
});

test('types apply to nested fields, and a schema drops no key', async () => {
  const { rows } = await read('{"o":{"p":1.50,"q":7}}', 'jsonl', { types: { 'o.p': 'decimal(4,2)', 'o.q': 'string' } });
  assert.deepEqual(rows, [{ o: { p: '1.50', q: '7' } }]);
  const schema = { o: { p: '[]int8' } };
  const misfit = (line, message) => refused(read(`{"o":{"p":[]}}\n${line}`, 'jsonl', { schema }), message);
  await misfit('{"o":{"p":[],"pp":1}}', /line 2, column "o.pp": the schema has no field "pp"/);
  await misfit('{"o":{}}', /line 2, column "o.p": the value is null or missing/);
  await misfit('{"o":{"p":[1,300]}}', /line 2, column "o.p": "300" is out of range/);
  await misfit('{"o":{"p":1}}', /line 2, column "o.p": "1" is not an array/);
});

test('broken JSON names its line and cause', async () => {
  const good = '{"a":1}\n'.repeat(200_000);
  await refused(read(`${good}{"a":1\n${good}`, 'jsonl'), /line 200001: .*expected "," or "}"/);
  for (const [text, message] of [
    ['[{"a":1},\n]', /line 2: .*no comma after the last item/],
    ['[{"a":1}', /it ends where "," or "]" should be/],
    ['[{"a":1},', /it ends where a value should be/],
    ['[{"a":1}] x', /expected nothing more/],
    ['// x\n[]', /JSON has no comments/],
    ['{\n"a":1,\n"b":01\n}', /line 3: .*expected a value/],
    ["{'a':1}", /a key in double quotes/],
    ['{"a":"\\ud800"}', /half of a surrogate pair/],
    ['{"a":"\\x"}', /is not an escape/],
    ['{"a":1,\n"a":2}', /line 2: .*the key "a" twice/],
    ['['.repeat(5000), /more than 1000 levels/],
    ['[]', /no records/],
  ]) {
    await refused(read(text, 'json'), message);
  }
});

test('deep values stay JSON text', async () => {
  const deep = `${'['.repeat(500)}${']'.repeat(500)}`;
  const { values } = await column([deep], {}, 'jsonl');
  assert.equal(JSON.stringify(values[0]).replaceAll('"', ''), deep);
});

test('mutated JSON is taken exactly when JSON.parse takes it', async () => {
  const { below, pick } = seeded(4);
  const sample = '[{"v":{"a":[1,-2.5e+3,true,null],"bc":"x\\n\\u00e9\\\\","def":{}}}, {"v":[false,[],0]} ]';
  const attempt = (work) =>
    Promise.resolve()
      .then(work)
      .catch((error) => error);
  for (let round = 0; round < 3000; round++) {
    const at = 1 + below(sample.length);
    const text = sample.slice(0, at) + pick(['', ...'{}[]",:\\ \t01.e-tu']) + sample.slice(at + below(3));
    const expected = await attempt(() => JSON.parse(text).map((row) => row.v));
    const found = await attempt(() => read(text, 'json', { schema: { v: 'json' } }));
    if (found instanceof Error) {
      assert.equal(found.name, 'InlayError');
      assert.ok(expected instanceof Error || found.code === 'invalid-value', text);
    } else
      assert.deepEqual(
        found.rows.map((row) => JSON.parse(row.v)),
        expected,
        text,
      );
  }
});
