import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Table } from 'inlay';

test('fromRows holds more than 2 GiB of text, in several chunks', () => {
  const text = 'x'.repeat(2 ** 20);
  function* rows() {
    for (let i = 0; i < 2100; i++) yield { text: `${i}${text}` };
  }
  const column = Table.fromRows(rows(), { schema: { text: 'string' } }).column('text');
  assert.ok(column.chunks.length > 1);
  assert.equal(column.length, 2100);
  assert.ok(column.get(2099) === `2099${text}`);
});
