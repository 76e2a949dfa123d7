import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readRows, Table, toBytes } from 'inlay';

const NOON = new Date('2020-05-14T12:00Z');
const tableOf = (type, at) => Table.fromRows([{ at }], { schema: `at: ${type}` });
const utc = tableOf('timestamp(us)', NOON);
const local = tableOf('timestamp(us,local)', NOON);

test('a later Table is not given a time zone or a unit that nobody named', async () => {
  for (const tables of [
    [utc, local],
    [local, utc],
    [utc, tableOf('int64', 5n)],
    [utc, tableOf('date', '2020-05-14')],
    [tableOf('[]timestamp', [NOON]), tableOf('[]int64', [5n])],
  ])
    await assert.rejects(toBytes(tables), {
      code: 'invalid-schema',
      column: 'at',
      message: /name this column in the option `types`/,
    });
});

test('it is where the type is named, and other units need no naming', async () => {
  const both = [{ at: NOON }, { at: NOON }];
  assert.deepEqual(await readRows(await toBytes([utc, local], { types: { at: 'timestamp(us)' } })), both);
  assert.deepEqual(await readRows(await toBytes([utc, local], { schema: 'at: timestamp' })), both);
  assert.deepEqual(await readRows(await toBytes([utc, tableOf('timestamp', NOON)])), both);
});
