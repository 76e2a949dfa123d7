import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { convert, readRows, write } from '../../dist/node/index.js';
import { temporaryFolder } from '../support/cli.js';

const folder = temporaryFolder();

test('an error in sorted rows names the file and the row that the value came from', async () => {
  const [first, second] = ['first.parquet', 'second.parquet'].map((name) => join(folder, name));
  const rowsOf = (...pairs) => pairs.map(([rank, id]) => ({ rank, id }));
  await write(first, rowsOf([5, 1n], [2, 2n]));
  await write(second, rowsOf([4, 3n], [6, 4n], [1, 2n ** 60n + 1n]));
  await assert.rejects(readRows([first, second], { orderBy: 'rank', int64: 'number' }), {
    file: second,
    column: 'id',
    row: 3,
  });
});

test('the top rows of a long CSV are the first of all its sorted rows, with ties in their order', async () => {
  const rows = Array.from({ length: 400_000 }, (_, id) => ({ id, score: (id * 7919) % 100_003 }));
  const [source, target] = ['scores.csv', 'top.parquet'].map((name) => join(folder, name));
  writeFileSync(source, `id,score\n${rows.map(({ id, score }) => `${id},${score}`).join('\n')}`);
  await convert(source, target, { orderBy: 'score', offset: 3, limit: 20 });
  const expected = rows.toSorted((a, b) => a.score - b.score).slice(3, 23);
  assert.deepEqual(await readRows(target, { int64: 'number' }), expected);
});
