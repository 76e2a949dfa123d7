// The short cuts that make rows give the values that the long way does.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { open, readRows, readTable, toBytes } from '../../dist/node/index.js';
import { collect } from '../support/compare.js';

async function assertReadsBack(rows, options) {
  const bytes = await toBytes(rows, options);
  assert.deepEqual(await readRows(bytes), rows);
  assert.deepEqual(await collect((await open(bytes)).rows()), rows);
  const table = await readTable(bytes);
  assert.deepEqual([...table], rows);
  assert.deepEqual(table.slice(3, 9).toRows(), rows.slice(3, 9));
  return table;
}

test('64-bit integers keep their high half, however small the low one is', async () => {
  const lows = [-1025n, -1024n, -1n, 0n, 1n, 15359n, 15360n];
  const values = [0n, 2n ** 32n, -(2n ** 32n), 2n ** 62n].flatMap((high) => lows.map((low) => high + low));
  const rows = [...values, null, ...values].map((signed) => ({
    signed,
    unsigned: signed === null ? null : BigInt.asUintN(64, signed),
  }));
  await assertReadsBack(rows, { schema: { signed: 'int64|null', unsigned: 'uint64|null' } });
});

test('lists of every short length are arrays of their own', async () => {
  const rows = Array.from({ length: 40 }, (_, row) => {
    const list = (make) => (row % 13 === 12 ? null : Array.from({ length: row % 10 }, (_, i) => make(row + i)));
    return { doubles: list((n) => n / 4), texts: list(String), lists: list((n) => Array(n % 3).fill(BigInt(n))) };
  });
  const schema = { doubles: '([]double)|null', texts: '([]string)|null', lists: '([][]int64)|null' };
  const found = (await assertReadsBack(rows, { schema })).toRows();
  found[0].texts.push('changed');
  assert.deepEqual(found[10].texts, []);
});

test('a large dictionary whose entries serve about one row each', async () => {
  const textOf = (row) => `${'é'.repeat(40)} ${row % 5000}`;
  const rows = Array.from({ length: 9000 }, (_, row) => ({
    text: row % 11 === 0 ? null : textOf(row),
    inner: row % 7 === 0 ? null : { text: textOf(row + 1) },
  }));
  const table = await assertReadsBack(rows, { schema: { text: 'string|null', inner: '{ text: string }|null' } });
  assert.ok(table.column('text').chunks[0].dictionary.length > 4500);
});

test('decimals print every digit at every scale', async () => {
  const unscaled = [0n, 1n, 9n, 10n ** 8n - 1n, 10n ** 8n, 10n ** 18n - 1n, 10n ** 18n, 2n ** 63n - 1n, 2n ** 63n];
  const textOf = (value, scale) =>
    String(value)
      .padStart(scale + 1, '0')
      .replace(RegExp(`(.{${scale}})$`), scale ? '.$1' : '');
  const scales = [0, 1, 7, 8, 9, 16, 17, 18, 19, 37];
  const rows = unscaled.flatMap((value) =>
    (value ? ['', '-'] : ['']).map((sign) => Object.fromEntries(scales.map((s) => [`s${s}`, sign + textOf(value, s)]))),
  );
  await assertReadsBack(rows, { schema: Object.fromEntries(scales.map((s) => [`s${s}`, `decimal(38,${s})`])) });
});

test('rows of any width keep odd names as keys of their own', async () => {
  for (const [first, width] of ['__proto__', 'constructor'].flatMap((name) => [0, 130, 1100].map((n) => [name, n]))) {
    const names = [first, '"};throw 1;//', '7', ...Array.from({ length: width }, (_, i) => `c${i}`)];
    const cellOf = (row, column) => [row + column, `text ${row}`, row % 2 ? null : BigInt(row)][column % 3];
    const rowOf = (_, row) => Object.fromEntries(names.map((name, column) => [name, cellOf(row, column)]));
    await assertReadsBack(Array.from({ length: 40 }, rowOf));
  }
});
