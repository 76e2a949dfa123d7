// A sort in memory gives batches that a writer may free, and never frees what a user can reach.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Sorter } from '../../build/api/sort/sorter.js';
import { sortFieldsOf } from '../../build/compute/sort/order-by.js';
import { convert, readTable, Table, toBytes } from '../../build/index.js';
import { isOwned, release } from '../../build/vector/ownership.js';
import { temporaryFolder } from '../support/cli.js';
import { range } from '../support/compare.js';

const LENGTH = 150_001;
const COLUMNS = {
  rank: ['int32', (i) => (i * 7919) % 1000],
  city: ['string|null', (i) => (i % 9 === 0 ? null : `c${i % 11}`)],
  note: ['string', (i) => `n${i}`],
  flag: ['bool|null', (i) => (i % 5 === 0 ? null : i % 3 === 0)],
  small: ['int16', (i) => i % 30_000],
  money: ['decimal(30,0)', (i) => String(i)],
  code: ['bytes(3)', (i) => Uint8Array.of(i, i >> 8, i >> 16)],
  user: [{ name: 'string' }, (i) => ({ name: `u${i % 3}` })],
};
const order = range(LENGTH, (i) => i).sort((a, b) => COLUMNS.rank[1](a) - COLUMNS.rank[1](b));

function tableOf(rows) {
  const each = (part) => Object.fromEntries(Object.entries(COLUMNS).map(([name, column]) => [name, part(column)]));
  return Table.fromColumns(
    each(([, make]) => rows.map(make)),
    { schema: each(([type]) => type) },
  );
}

const [given, expected] = [range(LENGTH, (i) => i), order].map(tableOf);
const bytes = await toBytes(given);
const FLAT = Object.keys(COLUMNS).filter((name) => name !== 'user');

test('batches of single values are owned, and freeing them harms neither the others nor the source', async () => {
  const stored = await readTable(bytes);
  for (const columns of [FLAT, Object.keys(COLUMNS)]) {
    const { type, batches } = stored.select(columns);
    const sorter = new Sorter(type, sortFieldsOf(type, 'rank'), { jobs: 1 });
    for (const batch of batches) await sorter.add(batch);
    let start = 0;
    for await (const batch of sorter.sorted()) {
      assert.equal(isOwned(batch.vector), columns === FLAT);
      const wanted = expected.select(columns).slice(start, (start += batch.vector.length));
      assert.ok(Table.owning(type, batch).equals(wanted));
      release(batch.vector);
    }
    await sorter.close();
    assert.equal(start, LENGTH);
  }
  assert.ok(stored.equals(given));
});

test('a sorted conversion has the same rows on any number of threads', async () => {
  const path = `${temporaryFolder()}/sorted.parquet`;
  for (const jobs of [1, 3]) {
    await convert(bytes, path, { orderBy: 'rank', columns: FLAT, jobs });
    assert.ok((await readTable(path)).equals(expected.select(FLAT)));
  }
});
