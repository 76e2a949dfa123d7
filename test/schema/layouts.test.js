// The layouts that the format's rules for backward compatibility describe, and other oddities of a file's schema.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readRows, readSchema, readTable, Schema } from '../../dist/node/index.js';
import { byteArrays, Converted, columnFile, fileOf, group, int32s, leaf, page } from '../support/handmade.js';

const LIST = { converted: Converted.list };
const MAP = { converted: Converted.map };
const STRING = { converted: Converted.string };
const int = (repetition, name) => leaf(repetition, 'int32', name);
const typeOf = async (field) => (await readSchema(fileOf([field], []))).fields[0].type;
const valuesOf = async (file) => (await readRows(file)).map((row) => row.v);

test('two-level lists, by each rule of the format', async () => {
  const listOf = (inner) => typeOf(group('optional', 'v', [inner], LIST));
  assert.equal(await listOf(int('repeated', 'element')), '([]int32)|null');
  assert.equal(
    await listOf(group('repeated', 'element', [int('required', 'a'), int('required', 'b')])),
    '([]{ a: int32, b: int32 })|null',
  );
  assert.equal(await listOf(group('repeated', 'array', [int('repeated', 'array')], LIST)), '([][]int32)|null');
  assert.equal(await listOf(group('repeated', 'array', [int('required', 'a')])), '([]{ a: int32 })|null');
  assert.equal(await listOf(group('repeated', 'v_tuple', [int('required', 'a')])), '([]{ a: int32 })|null');
  assert.equal(await listOf(group('repeated', 'bag', [int('optional', 'item')])), '([]int32|null)|null');
  assert.equal(await typeOf(int('repeated', 'v')), '[]int32');
  assert.equal(await typeOf(group('repeated', 'v', [int('repeated', 'a')])), '[]{ a: []int32 }');
});

test('a null list, an empty list and a list of null stay apart', async () => {
  const standard = group('optional', 'v', [group('repeated', 'list', [int('optional', 'element')])], LIST);
  const data = page({ defs: [0, 1, 2, 3, 2], reps: [0, 0, 0, 0, 1], values: int32s(5) });
  assert.deepEqual(await valuesOf(columnFile(standard, 4, [data])), [null, [], [null], [5, null]]);
  const twoLevels = group('optional', 'v', [int('repeated', 'array')], LIST);
  const old = page({ defs: [0, 1, 2, 2], reps: [0, 0, 0, 1], values: int32s(5, 6) });
  assert.deepEqual(await valuesOf(columnFile(twoLevels, 3, [old])), [null, [], [5, 6]]);
});

test('maps under other names and annotations, with an optional key, or without values', async () => {
  const entries = (key, ...value) => [group('repeated', 'map', [leaf(key, 'bytes', 'str', STRING), ...value])];
  const keyValue = { converted: Converted.mapKeyValue };
  assert.equal(
    await typeOf(group('required', 'v', entries('required', int('optional', 'num')), keyValue)),
    '{}int32|null',
  );

  const keys = [page({ defs: [2, 2, 1, 0], reps: [0, 0, 1, 0], values: byteArrays('a', 'null') })];
  const values = [page({ defs: [1, 1, 1, 0], reps: [0, 0, 1, 0], values: int32s(1, 2, 3) })];
  const optional = group('required', 'v', entries('optional', int('required', 'num')), MAP);
  assert.deepEqual(await valuesOf(fileOf([optional], [{ rows: 3, chunks: [keys, values] }])), [
    { a: 1 },
    new Map([
      ['null', 2],
      [null, 3],
    ]),
    {},
  ]);

  const set = [page({ defs: [1, 1, 0], reps: [0, 1, 0], values: byteArrays('a', 'b') })];
  assert.deepEqual(await valuesOf(columnFile(group('required', 'v', entries('required'), MAP), 2, set)), [
    { a: null, b: null },
    {},
  ]);
});

test('the last value of a repeated map key wins, and keys never touch a prototype', async () => {
  const field = group(
    'required',
    'v',
    [
      group('repeated', 'key_value', [
        leaf('required', 'bytes', 'key', STRING),
        group('required', 'value', [int('required', 'x')]),
      ]),
    ],
    MAP,
  );
  const levels = { defs: [1, 1, 1, 1], reps: [0, 1, 1, 1] };
  const chunks = [byteArrays('__proto__', 'constructor', 'a', 'a'), int32s(1, 2, 3, 4)].map((values) => [
    page({ ...levels, values }),
  ]);
  const [map] = await valuesOf(fileOf([field], [{ rows: 1, chunks }]));
  assert.deepEqual(map, JSON.parse('{"__proto__":{"x":1},"constructor":{"x":2},"a":{"x":4}}'));
  assert.equal(map.x, undefined);
});

test('an empty struct, which stores nothing', async () => {
  const fields = [
    group('required', 'a', []),
    group('optional', 'b', []),
    group('optional', 'v', [group('required', 'none', []), int('required', 'n')]),
  ];
  const file = fileOf(fields, [{ rows: 2, chunks: [[page({ defs: [1, 0], values: int32s(1) })]] }]);
  const expected = [
    { a: {}, b: null, v: { none: {}, n: 1 } },
    { a: {}, b: null, v: null },
  ];
  assert.deepEqual(await readRows(file), expected);
  assert.deepEqual((await readTable(file)).column('a').toArray(), [{}, {}]);
  const schema = await readSchema(file);
  assert.deepEqual(Schema.from(String(schema)).fields, schema.fields);
  assert.deepEqual(await readRows(fileOf([], [{ rows: 2, chunks: [] }])), [{}, {}]);
});

function fileWithNames(names) {
  const chunks = names.map((_, i) => [page({ values: int32s(i), count: 1 })]);
  return fileOf(
    names.map((name) => int('required', name)),
    [{ rows: 1, chunks }],
  );
}

test('any text is a column name', async () => {
  const names = [
    '__proto__',
    'constructor',
    'a.b',
    '"',
    "'",
    'line\nbreak',
    '',
    ' ',
    '\ufeffid',
    '\u2028',
    '}];throw 1;//',
    '\\',
    '7',
    'null',
  ];
  const file = fileWithNames(names);
  assert.deepEqual(await readRows(file), [Object.fromEntries(names.map((name, i) => [name, i]))]);
  for (const [i, name] of names.entries()) {
    assert.deepEqual(await readRows(file, { columns: [name] }), [{ [name]: i }]);
    assert.equal((await readTable(file)).column(name).get(0), i);
  }
  assert.deepEqual(
    Schema.from(String(await readSchema(file))).fields.map((field) => field.name),
    names,
  );
});

test('two columns of one name are both kept', async () => {
  assert.deepEqual(await readRows(fileWithNames(['a', 'a', 'a_1', 'a'])), [{ a: 0, a_2: 1, a_1: 2, a_3: 3 }]);
});

test('an annotation that is unknown, or does not suit its column, leaves the physical type', async () => {
  assert.equal(await typeOf(leaf('required', 'bytes', 'v', { logical: {} })), 'bytes');
  assert.equal(await typeOf(leaf('required', 'int64', 'v', { converted: 99 })), 'int64');
  assert.equal(
    await typeOf(leaf('required', 'int64', 'v', { logical: { timestamp: { utc: true, unit: {} } } })),
    'int64',
  );
  assert.equal(await typeOf(leaf('required', 'double', 'v', STRING)), 'double');
  assert.equal(await typeOf(leaf('required', 'fixed', 'v', { typeLength: 3, logical: { uuid: {} } })), 'bytes(3)');
  assert.equal(await typeOf(group('required', 'v', [int('required', 'a')], LIST)), '{ a: int32 }');
});

test('every converted type alone gives its type', async () => {
  const expected = {
    bytes: { 0: 'string', 4: 'enum', 19: 'json', 20: 'bson' },
    int32: { 6: 'date', 7: 'time(ms)', 11: 'uint8', 12: 'uint16', 13: 'uint32', 15: 'int8', 16: 'int16', 17: 'int32' },
    int64: { 5: 'decimal(12,3)', 8: 'time(us)', 9: 'timestamp', 10: 'timestamp(us)', 14: 'uint64', 18: 'int64' },
    fixed: { 21: 'interval' },
  };
  for (const [physical, types] of Object.entries(expected)) {
    for (const [converted, type] of Object.entries(types)) {
      const more = { converted: Number(converted), precision: 12, scale: 3, typeLength: 12 };
      assert.equal(await typeOf(leaf('required', physical, 'v', more)), type);
    }
  }
});
