import assert from 'node:assert/strict';
import { test } from 'node:test';
import { open, readRows, readTable, Table, toBytes } from 'inlay';

const file = await toBytes(
  [
    { id: 1n, note: 'a', user: { age: 30, tags: ['x'] } },
    { id: 2n, note: null, user: null },
    { id: 3n, note: 'c', user: { age: 31, tags: ['y', null] } },
  ],
  { schema: 'id: int64|null, note: string|null, user: { age: int32|null, tags: []string|null }|null' },
);

test("a read with a schema gives the schema's fields, where the file only allows nulls", async () => {
  assert.deepEqual(await readRows(file, { schema: { user: '{ age: int32 }|null', id: 'int64' } }), [
    { user: { age: 30 }, id: 1n },
    { user: null, id: 2n },
    { user: { age: 31 }, id: 3n },
  ]);
  assert.deepEqual(await readRows(file, { schema: 'id: int64, note: string', columns: ['id'], limit: 1 }), [
    { id: 1n },
  ]);
});

test('a file that departs from the schema is refused, by column and row', async () => {
  for (const [schema, message] of [
    [{ id: 'int32' }, /column "id": the file holds int64\|null, but the schema says int32/],
    [{ user: { aeg: 'int32' } }, /no column "user.aeg".*did you mean "user.age"/],
    [{ note: 'string' }, /column "note", row 2: the value is null/],
    [{ user: '{ tags: []string }|null' }, /column "user.tags", row 3: the value is null/],
    [{ id: 'int46' }, /unknown type "int46"/],
  ]) {
    await assert.rejects(readRows(file, { schema }), { name: 'InlayError', message });
  }
});

const WIDENED = [
  ['int32', 'int64', -5, -5n],
  ['uint32', 'int64', 2 ** 32 - 1, 2n ** 32n - 1n],
  ['int8', 'float16', -128, -128],
  ['int8', 'decimal(5,2)', -128, '-128.00'],
  ['int32', 'decimal(15,5)', -(2 ** 31), '-2147483648.00000'],
  ['float16', 'double', 0.5, 0.5],
  ['uint64', 'decimal(22,2)', 2n ** 64n - 1n, '18446744073709551615.00'],
  ['decimal(5,1)', 'decimal(40,3)', '-1234.5', '-1234.500'],
  ['time(ms)', 'time(us)', '12:30:00.125', '12:30:00.125000'],
  ['timestamp', 'timestamp(ns)', new Date(-1), new Date(-1)],
  ['timestamp', 'int96', new Date(-1), new Date(-1)],
  ['enum', 'string', 'é', 'é'],
  ['bytes(2)', 'bytes', Uint8Array.of(1, 2), Uint8Array.of(1, 2)],
];

test('a schema widens alike for a file, a list of files and a method, as Table.concat does', async () => {
  for (const [narrow, wide, stored, read] of WIDENED) {
    const typed = (type) => ({ schema: `id: int32, v: ${type}|null, all: []{ v: ${type} }|null` });
    const rowsOf = (v) => [
      { id: 1, v, all: [null, { v }] },
      { id: 2, v: null, all: [] },
    ];
    const bytes = await toBytes(rowsOf(stored), { ...typed(narrow), types: { id: 'int32|null' } });
    const expected = Table.fromRows(rowsOf(read), typed(wide));
    const dataset = await open(bytes);
    for (const table of [
      await readTable(bytes, typed(wide)),
      await readTable([bytes], typed(wide)),
      await readTable([bytes, bytes], { ...typed(wide), limit: 2 }),
      await dataset.table(typed(wide)),
      Table.concat(Table.fromRows(rowsOf(stored), typed(narrow)), expected.slice(0, 0)),
    ]) {
      assert.equal(String(table.schema), String(expected.schema));
      assert.deepEqual(table.toRows(), expected.toRows());
    }
    await dataset.close();
  }
});

test("a filter's operands are in the schema's units, and it may leave out the nulls that the schema refuses", async () => {
  const bytes = await toBytes([{ at: 1n }, { at: 2n }, { at: null }], { schema: 'at: timestamp|null' });
  const options = { schema: 'at: timestamp(us)', timestamps: 'bigint' };
  assert.deepEqual(await readRows(bytes, { ...options, where: { at: { gt: 1500n } } }), [{ at: 2000n }]);
  assert.equal((await readRows(bytes, { ...options, where: 'at is not null' })).length, 2);
});

test('a timestamp is exact in a finer unit, up to the ends of its range', async () => {
  const millis = [0n, 1n, -1n, 2n ** 31n, -(2n ** 32n), 2n ** 32n - 1n, 9223372036854n, -9223372036854n];
  const bytes = await toBytes(millis.map((at) => ({ at: new Date(Number(at)) })));
  assert.deepEqual(
    await readRows(bytes, { schema: 'at: timestamp(ns)', timestamps: 'bigint' }),
    millis.map((at) => ({ at: at * 1_000_000n })),
  );
});

test('a value past the range of a finer unit is an error that names its column and row', async () => {
  const rows = Array.from({ length: 9000 }, (_, i) => ({ at: new Date(i === 8500 ? '9999-01-01' : 0) }));
  await assert.rejects(
    readRows(await toBytes(rows), { schema: 'at: timestamp(ns)' }),
    /column "at", row 8501: .*range/,
  );
});

test('Table.concat matches columns by name, and names the tables that conflict', () => {
  const [a, b] = [Table.fromRows([{ x: 1, s: { p: 1 } }]), Table.fromRows([{ s: { q: 'q' }, y: true }])];
  assert.deepEqual(Table.concat(a, b).toRows(), [
    { x: 1, s: { p: 1, q: null }, y: null },
    { x: null, s: { p: null, q: 'q' }, y: true },
  ]);
  assert.throws(
    () => Table.concat(a, b, Table.fromRows([{ x: 'one' }])),
    /"x": it is int32 in table 1 but string in table 3/,
  );
});
