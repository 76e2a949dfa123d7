import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Table } from '../../dist/node/index.js';

test('a column that only `types` names is null, unless its type forbids that', () => {
  const rows = [{ total: 1 }];
  assert.deepEqual(Table.fromRows(rows, { types: { note: 'string|null' } }).toRows(), [{ total: 1, note: null }]);
  assert.throws(() => Table.fromRows(rows, { types: { totl: 'int32' } }), {
    code: 'invalid-option',
    message: /"totl", which no row has.*"total"/,
  });
});
