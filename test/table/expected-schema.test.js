import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readRows, toBytes } from 'inlay';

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
