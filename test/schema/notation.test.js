import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readRows, readSchema, Schema, Timestamp, toBytes } from '../../dist/node/index.js';
import { LEAVES, notationOf, Random, randomSchema } from '../support/random.js';

const printed = (type) => Schema.from({ v: type }).fields[0].type;
const typesOf = async (data, options) =>
  Object.fromEntries((await readSchema(await toBytes(data, options))).fields.map(({ name, type }) => [name, type]));

test('each type prints as it is written, and as a file stores it', async () => {
  const nested = [
    '[]int64|null',
    '([]int64)|null',
    '([]([]null)|null)|null',
    '{}string|null',
    '({}[]bool)|null',
    'map(int32, { a: uuid }|null)|null',
    '{ a: date, "b c": { d: double|null } }|null',
  ];
  const schema = Object.fromEntries([...Object.keys(LEAVES), ...nested].map((type) => [type, type]));
  assert.deepEqual(await typesOf([], { schema }), schema);
});

test('other spellings of a type', () => {
  const spellings = [
    ['timestamp(ms)', 'timestamp'],
    ['timestamp(local)', 'timestamp(ms,local)'],
    [' DECIMAL( 9 , 2 ) | null ', 'decimal(9,2)|null'],
    ['decimal(9)', 'decimal(9,0)'],
    ['map(string, int8)', '{}int8'],
    [{ a: 'int8', b: ['bool'] }, '{ a: int8, b: []bool }'],
  ];
  for (const [spelling, type] of spellings) assert.equal(printed(spelling), type);
  for (const text of ['a: int8, b: {}bool', '\ufeff{\r\n  a: int8\r\n  b: {}bool,\r\n}\r\n']) {
    assert.equal(String(Schema.from(text)), '{\n  a: int8,\n  b: {}bool\n}');
  }
});

test('|null binds to the innermost type', async () => {
  const write = (type, v) => toBytes([{ v }], { schema: { v: type } });
  assert.deepEqual(await readRows(await write('[]int8|null', [null])), [{ v: [null] }]);
  assert.deepEqual(await readRows(await write('([]int8)|null', null)), [{ v: null }]);
  await assert.rejects(write('[]int8|null', null), { code: 'invalid-value' });
  await assert.rejects(write('([]int8)|null', [null]), { code: 'invalid-value' });
});

test('a printed schema pastes back', () => {
  for (let seed = 0; seed < 300; seed++) {
    const schema = Schema.from(notationOf(randomSchema(new Random(seed), { depth: 5 })));
    assert.deepEqual(Schema.from(String(schema)).struct, schema.struct);
  }
});

test('a mistake names its column and what was meant', () => {
  const mistakes = {
    strnig: /did you mean "string"/,
    varchar: /did you mean "string"/,
    'decimal(77,0)': /from 1 to 76/,
    'decimal(2,3)': /decimal\(p,s\)/,
    'bytes(0)': /1 or more/,
    'timestamp(s)': /timestamp\(ms\)/,
    'int32|nul': /expected "null"/,
    '[]': /expected a type/,
    'map(int8)': /expected ","/,
    '{ a: int8, a: int8 }': /named twice/,
    [`${'[]'.repeat(9999)}int8`]: /nested more than/,
  };
  for (const [type, message] of Object.entries(mistakes)) {
    assert.throws(() => printed(type), { name: 'InlayError', code: 'invalid-schema', column: 'v', message });
  }
});

test('types are inferred from all the values of an array, which then reads back equal', async () => {
  const first = {
    whole: 1,
    wide: 1,
    zero: 0,
    big: 1n,
    text: '2020-05-14',
    at: new Date(0),
    fine: new Date(0),
    user: { tags: [] },
    none: null,
    map: new Map([[1, true]]),
    raw: Uint8Array.of(1),
    empty: {},
  };
  const second = {
    ...first,
    wide: 2 ** 31,
    zero: -0,
    text: '7',
    at: null,
    fine: new Timestamp(1000n),
    user: { tags: ['a', null] },
  };
  assert.deepEqual(await typesOf([first, second]), {
    whole: 'int32',
    wide: 'double',
    zero: 'double',
    big: 'int64',
    text: 'string',
    at: 'timestamp|null',
    fine: 'timestamp(us)',
    user: '{ tags: []string|null }',
    none: 'null',
    map: 'map(int32, bool)',
    raw: 'bytes',
    empty: '{}null',
  });
  assert.deepEqual(await readRows(await toBytes([first, second])), [first, second]);
});

test('a stream is inferred loosely, and types fill in part of a schema', async () => {
  assert.deepEqual(await typesOf([{ n: 1, s: 'a' }].values()), { n: 'double|null', s: 'string|null' });
  const types = { total: 'decimal(9,2)' };
  assert.deepEqual(await typesOf([{ id: 1, total: '1.50' }], { types }), { id: 'int32', ...types });
  await assert.rejects(toBytes([{ a: 1 }, { a: 'one' }]), { code: 'invalid-value', column: 'a', row: 2 });
  await assert.rejects(toBytes([{ a: 1, b: 2 }], { schema: { a: 'int8' } }), { code: 'invalid-value', message: /"b"/ });
});
