import assert from 'node:assert/strict';
import { test } from 'node:test';
import { InlayError, open, readRows, Table, Timestamp, toBytes } from '../../dist/node/index.js';
import { Random } from '../support/random.js';
import { recordingSource } from '../support/sources.js';

/** Each case is a condition on the column `x`, or a whole `where` as text, and the places of the values that match. */
async function check(type, values, cases) {
  const rows = values.map((x, row) => ({ x, row }));
  const schema = { x: type, row: 'int32' };
  const table = Table.fromRows(rows, { schema });
  const files = await Promise.all([1, 100].map((rowGroupSize) => toBytes(rows, { schema, rowGroupSize })));
  for (const [i, [condition, expected]] of cases.entries()) {
    const where = typeof condition === 'string' ? condition : { x: condition };
    for (const found of [
      table.filter(where).toRows(),
      ...(await Promise.all(files.map((file) => readRows(file, { where })))),
    ]) {
      assert.deepEqual(
        found.map(({ row }) => row),
        expected,
        `${type}, case ${i}`,
      );
    }
  }
}

test('an operand between or beyond the integers of a type is compared exactly', async () => {
  await check(
    'int8|null',
    [-128, 1, 2, 127, null],
    [
      [{ gt: 1.5 }, [2, 3]],
      [{ lte: 1.5 }, [0, 1]],
      [{ eq: 1.5 }, []],
      [{ ne: 1.5 }, [0, 1, 2, 3]],
      [{ eq: 257 }, []],
      [{ lt: 2 ** 70 }, [0, 1, 2, 3]],
      [{ gt: -Infinity }, [0, 1, 2, 3]],
      [{ gte: 128n }, []],
      [{ lt: Number.NaN }, []],
      [{ ne: Number.NaN }, [0, 1, 2, 3]],
      ['x < 1e999999999', [0, 1, 2, 3]],
      ['x > 1e-999999999', [1, 2, 3]],
      ['x >= 1.0000000000000000000001', [2, 3]],
    ],
  );
  await check(
    'int64',
    [2n ** 53n, 2n ** 53n + 1n, 2n ** 63n - 1n, -(2n ** 63n)],
    [
      [2 ** 53, [0]],
      ['x = 9007199254740993', [1]],
      [{ gte: 2 ** 63 }, []],
      [{ lte: -(2 ** 63) }, [3]],
      [2n ** 64n + 2n ** 53n, []],
    ],
  );
  await check(
    'uint64',
    [0n, 2n ** 63n, 2n ** 64n - 1n],
    [
      [{ gt: -1 }, [0, 1, 2]],
      [-1n, []],
      [{ gt: 5 }, [1, 2]],
      ['x = 18446744073709551615', [2]],
    ],
  );
});

test('a decimal is compared with the digits that were given', async () => {
  for (const precision of [9, 18, 38, 76]) {
    await check(
      `decimal(${precision},2)`,
      ['1.00', '1.01', '-1.00', '0.10'],
      [
        [{ gt: 1.005 }, [1]],
        [{ lt: '1.005' }, [0, 2, 3]],
        [1.005, []],
        [0.1, [3]],
        [1n, [0]],
        [{ gt: '-1.001' }, [0, 1, 2, 3]],
        [{ lt: 1e100 }, [0, 1, 2, 3]],
        ['x = 101e-2', [1]],
        ["x in ('1', .1)", [0, 3]],
      ],
    );
  }
});

test('floats follow IEEE 754, with the operand rounded to their width', async () => {
  for (const type of ['float16', 'float', 'double']) {
    await check(
      `${type}|null`,
      [0.1, -0, 0, Number.NaN, Infinity, null],
      [
        [0.1, [0]],
        [0, [1, 2]],
        [{ lt: 0 }, []],
        [{ gt: -0 }, [0, 4]],
        [Number.NaN, []],
        [{ ne: Number.NaN }, [0, 1, 2, 3, 4]],
        ['not x > 0', [1, 2, 3]],
        ['x not in (0, 0.1)', [3, 4]],
        [1e300, []],
        [{ gt: 1e300 }, [4]],
        ['x >= inf', [4]],
        [{ gt: Infinity }, []],
      ],
    );
  }
});

test('times keep every digit', async () => {
  const noon = Date.UTC(2020, 4, 14, 12);
  for (const type of ['timestamp(ns)', 'int96']) {
    await check(
      type,
      [new Date(noon), new Timestamp(noon, 1), new Timestamp(-1n)],
      [
        [new Date(noon), [0]],
        [{ gt: new Date(noon) }, [1]],
        [-1n, [2]],
        [{ lt: new Date('9999-01-01') }, [0, 1, 2]],
        ["x = timestamp '2020-05-14 14:00:00.000000001+02'", [1]],
        ["x < '1970-01-01'", [2]],
      ],
    );
  }
  await check(
    'timestamp',
    [new Date(-1), new Date(0)],
    [
      [{ lt: new Timestamp(-1n) }, [0]],
      [new Timestamp(1n), []],
      [0n, [1]],
    ],
  );
  await check(
    'time(ms)',
    ['12:00:00.000', '12:00:00.001'],
    [
      [{ gt: '12:00:00.0005' }, [1]],
      ["x = '12:00'", [0]],
    ],
  );
  await check(
    'date',
    ['1969-12-31', '2020-05-14'],
    [
      [new Date('2020-05-14'), [1]],
      ["x between date '1900-01-01' and '1970-01-01'", [0]],
    ],
  );
});

test('text orders by its UTF-8 bytes', async () => {
  await check(
    'string',
    ['', 'a', 'a\0', 'ab', '\uffff', '😀', "it's"],
    [
      [{ gt: '\uffff' }, [5]],
      [{ lte: 'a' }, [0, 1]],
      [{ startsWith: 'a' }, [1, 2, 3]],
      [{ startsWith: '' }, [0, 1, 2, 3, 4, 5, 6]],
      ["x like 'a%'", [1, 2, 3]],
      ["x not like 'a'", [0, 2, 3, 4, 5, 6]],
      ["x = 'it''s'", [6]],
      ["'ab' < x", [4, 5, 6]],
    ],
  );
  await check(
    'bytes',
    [[255], [255, 255, 1], [97]].map((bytes) => Uint8Array.from(bytes)),
    [
      [{ startsWith: Uint8Array.of(255, 255) }, [1]],
      ["x = 'a'", [2]],
      ["x >= x'FF'", [0, 1]],
    ],
  );
  await check(
    'json',
    [{ a: 1 }, [1], 2],
    [
      [{ a: 1 }, [0]],
      [{ eq: [1] }, [1]],
      ["x = '2'", [2]],
    ],
  );
});

test('no comparison matches a null, under NOT either', async () => {
  await check(
    'int32|null',
    [1, 2, null],
    [
      [null, [2]],
      [{ eq: null }, [2]],
      [{ ne: null }, [0, 1]],
      [{ ne: 1 }, [1]],
      [{ notIn: [1] }, [1]],
      [{ notIn: [] }, [0, 1]],
      [{ in: [] }, []],
      [{ in: [1, null] }, [0]],
      [{ notIn: [1, null] }, []],
      [{ gt: null }, []],
      [{ in: new Set([2]) }, [1]],
      ['not x = 1', [1]],
      ['x = 1 or not x = 1', [0, 1]],
      ['not (x = 1 and row = 0)', [1, 2]],
      ['not (x = 1 or row = 0)', [1]],
    ],
  );
  await check(
    'bool|null',
    [true, false, null],
    [
      ['x', [0]],
      ['not x', [1]],
      ['x is not true', [1, 2]],
      [{ lt: true }, [1]],
      ['true', [0, 1, 2]],
    ],
  );
});

test('a condition below a list or a map asks for some element', async () => {
  await check(
    '([]int32|null)|null',
    [[1, 9], [5], [], null, [2, null]],
    [
      [5, [1]],
      [{ gt: 3, lt: 7 }, [1]],
      ['x between 3 and 7', [1]],
      ['x > 3 and x < 7', [0, 1]],
      [null, [3]],
      ['not x = 5', [0, 2]],
      [{ ne: 5 }, [0, 4]],
    ],
  );
  const items = [
    [
      { a: 1, b: 'x' },
      { a: 2, b: 'y' },
    ],
    [{ a: 1, b: 'y' }],
  ];
  await check('[]{ a: int32, b: string }', items, [
    [{ a: 1, b: 'y' }, [1]],
    ["x.a = 1 and x.b = 'y'", [0, 1]],
  ]);
  await check(
    '{}int32',
    [{ a: 1, b: 2 }, { a: 2 }, {}],
    [
      [{ key: 'a', value: 2 }, [1]],
      ["not x.key = 'b'", [1, 2]],
    ],
  );
  await check(
    '{ a: int32, eq: int32|null }|null',
    [{ a: 1, eq: 2 }, null, { a: 0 }],
    [
      [{ a: { gte: 0 } }, [0, 2]],
      [{ ne: null }, [0, 2]],
      [{ eq: 2 }, [0]],
      ['x.a is null', [1]],
      [{ OR: [{ a: 0 }, { a: 1 }] }, [0, 2]],
    ],
  );
});

test('columns may have any name', () => {
  const names = ['AND', 'OR', 'NOT', 'eq', 'a.b', '__proto__', 'it"s', 'date'];
  const table = Table.fromRows([1, 2].map((value) => Object.fromEntries(names.map((name) => [name, value]))));
  const found = (where) => table.filter(where).column('OR').toArray();
  for (const name of names) {
    for (const where of [{ [name]: 2 }, { [name]: { gt: 1 } }, `"${name.replace('"', '""')}" = 2`])
      assert.deepEqual([...found(where)], [2]);
  }
  for (const where of [{ NOT: { NOT: 2 } }, { OR: [{ AND: 1 }] }, 'date = 1', 'a.b = 1'])
    assert.deepEqual([...found(where)], [1]);
  assert.deepEqual(
    [{}, { AND: [] }, { OR: [] }].map((where) => found(where).length),
    [2, 2, 0],
  );
});

test('long lists of operands and of conditions', async () => {
  const rows = Array.from({ length: 3000 }, (_, id) => ({ id, name: `n${id}` }));
  const bytes = await toBytes(rows, { rowGroupSize: 500 });
  const ids = Array.from({ length: 150_000 }, (_, i) => i * 3);
  const some = ids.slice(0, 5000);
  for (const where of [
    { id: { in: ids } },
    { name: { in: some.map((id) => `n${id}`) } },
    { OR: some.map((id) => ({ id })) },
    `id in (${some})`,
  ]) {
    assert.deepEqual(
      await readRows(bytes, { where }),
      rows.filter(({ id }) => id % 3 === 0),
    );
  }
});

const SCHEMA =
  '{ price: double, n: int64, city: string, day: date, at: timestamp, user: { age: int32 }, tags: []string, span: interval }';

test('a mistake is reported before any data is read', async () => {
  const row = {
    price: 1,
    n: 1,
    city: 'a',
    day: '2020-01-01',
    at: new Date(0),
    user: { age: 1 },
    tags: [],
    span: { days: 1 },
  };
  const source = recordingSource(await toBytes([row], { schema: SCHEMA }));
  const dataset = await open(source);
  source.reads.length = 0;
  for (const [where, message] of [
    [{ prcie: 1 }, /no column "prcie".*did you mean "price"/],
    ['user.aeg > 1', /did you mean "user.age"/],
    [{ user: { aeg: 1 } }, /did you mean "user.age"/],
    [{ price: { gtt: 1 } }, /unknown operator "gtt"; did you mean "gt"/],
    [{ price: undefined }, /column "price": undefined is not an operand/],
    [{ n: { in: [1, undefined] } }, /undefined/],
    [{ n: { gt: undefined } }, /undefined/],
    [{ n: 'five' }, /column "n": "five" is not an integer \(int64\)/],
    [{ n: [1] }, /\{ in: /],
    [{ n: {} }, /empty/],
    [{ n: { in: 1 } }, /take an array/],
    [{ n: { startsWith: 'a' } }, /only text and bytes/],
    [{ city: 5 }, /5 is not text/],
    [{ city: '\ud800' }, /lone surrogate/],
    [{ day: new Date(5) }, /midnight/],
    [{ at: 5 }, /not a Date/],
    [{ at: new Date(Number.NaN) }, /invalid Date/],
    [{ span: { gt: { days: 1 } } }, /no order/],
    [{ user: 1 }, /name one of the fields/],
    [{ OR: { n: 1 } }, /OR takes an array/],
    [() => true, /where must be an object/],
    ['', /at its end: expected a condition/],
    ['city = "Austin"', /character 8.*single quotes/],
    ['day > 2020-01-01', /single quotes/],
    ["day > '2020-02-30'", /not a calendar day/],
    ['n = null', /IS NULL/],
    ['city like a', /expected a pattern/],
    ["city = 'a", /not closed/],
    ['(n = 1', /expected "\)"/],
    ['n', /expected a comparison/],
    ['n = 1; drop', /no meaning/],
  ]) {
    await assert.rejects(async () => dataset.table({ where }), { name: 'InlayError', code: 'invalid-option', message });
    await assert.rejects(async () => dataset.count({ where, limit: 0 }), { message });
  }
  const cycle = {};
  cycle.NOT = cycle;
  for (const where of [cycle, '('.repeat(1e5)]) await assert.rejects(dataset.table({ where }), { code: 'limit' });
  assert.deepEqual(source.reads, []);
});

test('mutated text gives rows or an InlayError', () => {
  const table = Table.fromRows(
    [{ price: 1, n: 1, city: 'a', day: '2020-01-01', at: new Date(0), user: { age: 1 }, tags: ['a'], span: {} }],
    { schema: SCHEMA },
  );
  const seeds = [
    "price > 5.5e1 and (city in ('Austin', 'it''s', null) or not n between -1 and 9007199254740993)",
    `day >= date '2020-01-01' or "user".age is not null and tags like 'a%' and starts_with(city, 'é')`,
    `at < '2020-01-01T00:00:00.123456Z' and 5 <> n or span = '{"days":1}' or city != x'00ff' or true`,
  ];
  const pieces = seeds.flatMap((seed) => seed.split(' '));
  const random = new Random(1);
  let accepted = 0;
  for (let i = 0; i < 4000; i++) {
    let text = random.pick(seeds);
    for (let edits = random.int(1, 3); edits > 0; edits--) {
      const at = random.int(0, text.length);
      const added = random.pick([
        '',
        random.pick(pieces),
        ` ${random.pick(pieces)} `,
        random.pick([...'\'"`().,%-e9\0😀']),
      ]);
      text = text.slice(0, at) + added + text.slice(at + random.pick([0, 0, 1, 5, 99]));
    }
    try {
      accepted += Number(table.filter(text).numRows <= 1);
    } catch (error) {
      assert.ok(error instanceof InlayError, `${text}: ${error.stack}`);
    }
  }
  assert.ok(accepted > 100 && accepted < 3900, String(accepted));
});

test('the furthest timestamps are operands, as they are read and as text', async () => {
  const file = await toBytes([{ at: -(2n ** 63n) }, { at: 0n }, { at: 2n ** 63n - 1n }], {
    schema: { at: 'timestamp' },
  });
  const [first, , last] = (await readRows(file)).map((row) => row.at);
  const matching = async (at) => (await readRows(file, { where: { at }, timestamps: 'bigint' })).map((row) => row.at);
  assert.deepEqual(await matching(last), [2n ** 63n - 1n]);
  assert.deepEqual(await matching({ gt: first, lt: last.toISOString() }), [0n]);
  assert.deepEqual(await matching({ in: [first, '1970-01-01T00:00:00.000000001Z'] }), [-(2n ** 63n)]);
  await assert.rejects(matching({ in: [last, 'soon'] }), { code: 'invalid-option', message: /"soon" is not a Date/ });
});
