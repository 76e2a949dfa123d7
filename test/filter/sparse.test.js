// Filters that keep few rows, for which dictionary indices are picked from their runs, and the first stage is freed.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readRows, readTable, Table, toBytes } from 'inlay';
import {
  concat,
  dictionaryPage,
  Encoding,
  fileOf,
  int32s,
  leaf,
  packedRun,
  page,
  repeatedRun,
} from '../support/handmade.js';
import { Random } from '../support/random.js';

/** Packed and repeated runs by turns, of `count` indices below `entries`. */
function randomRuns(random, count, entries, width) {
  const [indices, runs] = [[], [Uint8Array.of(width)]];
  while (indices.length < count) {
    const isPacked = random.chance(0.5);
    const length = Math.min(count - indices.length, isPacked ? 8 * random.int(1, 4) : random.int(1, 40));
    const first = random.int(0, entries - 1);
    const some = random.array(length, () => (isPacked ? random.int(0, entries - 1) : first));
    runs.push(isPacked ? packedRun(some, width) : repeatedRun(first, length, width));
    indices.push(...some);
  }
  return { indices, values: concat(runs) };
}

/** A column of keys, and one of lists whose pages end anywhere, also inside a row. */
function splitLists(random) {
  const width = random.pick([0, 1, 3, 8, 9, 17, 31, 32]);
  const entries = Math.min(2 ** width, 300);
  const sizes = random.array(400, () => random.int(0, random.chance(0.02) ? 150 : 3));
  const reps = sizes.flatMap((size) => random.array(Math.max(size, 1), (i) => Number(i > 0)));
  const defs = sizes.flatMap((size) => random.array(Math.max(size, 1), () => Number(size > 0)));
  const pages = [dictionaryPage(entries, int32s(...random.array(entries, (i) => i * 7)))];
  const elements = [];
  for (let from = 0, to; from < reps.length; from = to) {
    to = from + random.int(1, random.pick([5, 300]));
    const levels = { reps: reps.slice(from, to), defs: defs.slice(from, to) };
    const { indices, values } = randomRuns(random, levels.defs.filter(Boolean).length, entries, width);
    pages.push(page({ ...levels, values, encoding: Encoding.dictionary }));
    elements.push(...indices.map((index) => index * 7));
  }
  const rows = sizes.map((size) => ({ key: random.int(0, 99), list: elements.splice(0, size) }));
  const keys = [page({ values: int32s(...rows.map(({ key }) => key)), count: rows.length })];
  const fields = [leaf('required', 'int32', 'key'), leaf('repeated', 'int32', 'list')];
  return { rows, bytes: fileOf(fields, [{ rows: rows.length, chunks: [keys, pages] }]) };
}

test('kept rows are whole where pages split them, at every width of index', async () => {
  for (let seed = 0; seed < 40; seed++) {
    const random = new Random(seed);
    const { rows, bytes } = splitLists(random);
    for (const lt of [1, 5, 50, 97]) {
      const offset = random.int(0, 2);
      const expected = rows.filter(({ key }) => key < lt).slice(offset);
      assert.deepEqual(await readRows(bytes, { where: { key: { lt } }, offset }), expected, `seed ${seed}`);
    }
  }
});

test('a returned filter column outlives the first stage of a long window', async () => {
  const random = new Random(1);
  const rows = random.array(20_000, (id) => ({
    id,
    tag: random.chance(0.1) ? null : `tag ${random.int(0, 50)}`,
    user: random.chance(0.1) ? null : { age: random.int(0, 99), name: `name ${id % 9}` },
  }));
  const bytes = await toBytes(rows);
  const filters = [
    [{ tag: 'tag 7' }, ({ tag }) => tag === 'tag 7'],
    [{ 'user.age': { lt: 3 } }, ({ user }) => user?.age < 3],
    // Statistics cannot prove this one, and every row passes it.
    [{ OR: [{ tag: { ne: 'tag 7 ' } }, { tag: null }] }, () => true],
  ];
  for (const [where, keeps] of filters) {
    assert.deepEqual((await readTable(bytes, { where })).toRows(), rows.filter(keeps));
  }
});

test('a range of int32s may end at or beyond either limit', () => {
  const values = [-(2 ** 31), 1 - 2 ** 31, -1, 0, 2 ** 31 - 2, 2 ** 31 - 1];
  const rows = Array.from({ length: 37 }, (_, i) => ({ n: values[i % values.length] }));
  const table = Table.fromRows(rows);
  const bounds = [-1 - 2 ** 31, ...values, 2 ** 31];
  for (const gte of bounds) {
    for (const lte of bounds) {
      const isInside = ({ n }) => n >= gte && n <= lte;
      assert.deepEqual(table.filter({ n: { gte, lte } }).toRows(), rows.filter(isInside));
      assert.deepEqual(
        table.filter({ NOT: { n: { gte, lte } } }).toRows(),
        rows.filter((row) => !isInside(row)),
      );
    }
  }
});
