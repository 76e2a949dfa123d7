// Large dictionaries whose entries mostly serve one row each, which rows read without making all their strings.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readRows, readTable, toBytes } from 'inlay';
import { Random } from '../support/random.js';

const OPTIONS = { schema: { text: 'string|null' }, compression: 'none', columns: { text: { dictionary: true } } };
const ROWS = 20_000;

function rowsOf(seed, { repeats = 0, nulls = 0 }) {
  const random = new Random(seed);
  return Array.from({ length: ROWS }, (_, i) => {
    const n = random.chance(repeats) ? random.int(0, i) : i;
    return { text: random.chance(nulls) ? null : `${n % 7 ? 'plain' : 'é日🙂'} <${n}>` };
  });
}

test('distinct text reads as it was written, with repeats few or many, with nulls, and in slices', async () => {
  for (const [seed, mix] of [{}, { repeats: 0.005 }, { repeats: 0.03 }, { repeats: 0.3 }, { nulls: 0.1 }].entries()) {
    const rows = rowsOf(seed, mix);
    const bytes = await toBytes(rows, OPTIONS);
    const table = await readTable(bytes);
    assert.ok(table.column('text').chunks[0].dictionary.length > ROWS / 2);
    assert.deepEqual(await readRows(bytes), rows);
    assert.deepEqual([...table.slice(3333, 17_001)], rows.slice(3333, 17_001));
    const isPlain = ({ text }) => text?.startsWith('plain');
    assert.deepEqual(table.filter({ text: { startsWith: 'plain' } }).toRows(), rows.filter(isPlain));
  }
});

test('an entry that is not UTF-8 fails only the row that has it, and names that row', async () => {
  const rows = rowsOf(0, {});
  const bytes = Buffer.from(await toBytes(rows, OPTIONS));
  bytes[bytes.indexOf('<12345>')] = 0xff;
  const table = await readTable(bytes, { checksums: false });
  assert.throws(() => table.toRows(), { code: 'corrupt-data', column: 'text', row: 12_346 });
  const iterator = table[Symbol.iterator]();
  for (let attempt = 0; attempt < 2; attempt++) assert.throws(() => [...iterator], { row: 12_346 });
  assert.deepEqual(table.slice(0, 12_345).toRows(), rows.slice(0, 12_345));
  assert.deepEqual(table.slice(12_346).toRows(), rows.slice(12_346));
});
