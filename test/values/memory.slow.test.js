// What reads and writes hold on to, measured in a process with a small heap.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { readRows, readTable, toBytes, write } from 'inlay';
import { CLI, temporaryFolder } from '../support/cli.js';
import { inSmallHeap } from '../support/small-heap.js';

const folder = temporaryFolder();
const rowsOf = (length, row) => Array.from({ length }, (_, i) => row(i));
async function fileOf(name, rows, options) {
  await write(join(folder, name), rows, options);
  return join(folder, name);
}

test('a value that is kept does not keep the text of its neighbours', async () => {
  const row = (i) => {
    const id = `00000000-0000-4000-8000-${String(i).padStart(12, '0')}`;
    return { id, uuid: id, wide: `’${id}`, repeated: `${i >> 1}`.padEnd(36), short: i % 2 ? id : id.repeat(20) };
  };
  const path = await fileOf('ids.parquet', rowsOf(1000, row), { types: { uuid: 'uuid' } });
  const program = `await (async (kept) => {
    const read = async () => kept.push((await inlay.readRows(path))[501]);
    for (let i = 0; i < 10; i++) await read();
    const before = held();
    for (let i = 0; i < 100; i++) await read();
    return JSON.stringify([held() - before, kept.at(-1)]);
  })([])`;
  const [growth, last] = JSON.parse(inSmallHeap(program, path));
  assert.deepEqual(last, row(501));
  assert.ok(growth < 5, `${growth} MiB`);
});

test('too much text is refused, though each character takes two bytes, at any length of value', async () => {
  for (const length of [5000, 45_000, 700_000]) {
    const rows = rowsOf(Math.ceil(4e7 / length), (i) => ({ text: `${i}’`.padEnd(length) }));
    const path = await fileOf('wide.parquet', rows);
    assert.match(inSmallHeap('(await inlay.readRows(path)).length', path), /^limit .*cannot fit/);
  }
  const column = '(await inlay.readTable(path)).column("text").toArray().length';
  assert.match(inSmallHeap(column, join(folder, 'wide.parquet')), /^limit .*cannot fit/);
});

test('rows are read into a heap that is full of garbage, and refused by one that is full of objects', async () => {
  const path = await fileOf(
    'fits.parquet',
    rowsOf(3500, (i) => ({ text: `${i}’`.padEnd(5000) })),
  );
  const fill = (mib) => `globalThis.filler = Array.from({ length: ${mib * 8} }, () => Array(16384).fill(1.5))`;
  const read = '(await inlay.readRows(path)).length';
  assert.equal(inSmallHeap(`(${fill(50)}, globalThis.filler = null, ${read} + ${read})`, path), '7000');
  assert.match(inSmallHeap(`(${fill(30)}, ${read})`, path), /^limit /);
});

test('nothing that ships sets a flag of V8, and a full heap is not collected by force', async () => {
  const shipped = join(CLI, '..');
  for (const name of readdirSync(shipped).filter((name) => name.endsWith('js')))
    assert.ok(!readFileSync(join(shipped, name), 'utf8').includes('setFlagsFromString'), name);
  // Besides `gc`, a program can force a collection by asking for a huge buffer.
  const path = await fileOf(
    'full.parquet',
    rowsOf(12_000, (i) => ({ text: `${i}`.padEnd(5000), n: i })),
  );
  const program = `await (async (largest) => {
    globalThis.gc = undefined;
    globalThis.ArrayBuffer = new Proxy(ArrayBuffer, {
      construct: (Class, args) => ((largest = Math.max(largest, args[0])), new Class(...args)),
    });
    return [await inlay.readRows(path, { columns: ['text'] }).catch((error) => error.code), largest < 2 ** 26].join();
  })(0)`;
  assert.equal(inSmallHeap(program, path), 'limit,true');
});

test('small batches of dictionary text are written without a copy of the dictionary for each', async () => {
  const text = (i) => (i % 11 ? `value ${i % 10_000}`.padEnd(i % 2 ? 30 : 90, 'é') : null);
  const rows = rowsOf(30_000, (i) => ({ text: text(i), list: [text(i + 1)] }));
  const path = await fileOf('dictionary.parquet', rows, { dictionary: true });
  const table = await readTable(path);
  assert.ok(table.column('text').chunks[0].dictionary.length > 5000);
  const program = `await (async (growth) => {
    const table = await inlay.readTable(path);
    await inlay.toBytes((function* (before) {
      for (let at = 0; at < table.numRows; at += 100) yield table.slice(at, at + 100);
      growth = held() - before;
    })(held()));
    return growth;
  })()`;
  const growth = Number(inSmallHeap(program, path));
  assert.ok(growth < 20, `${growth} MiB`);
  const copy = await toBytes(rowsOf(300, (i) => table.slice(i * 100, i * 100 + 100)));
  assert.deepEqual(await readRows(copy), rows);
  assert.deepEqual(copy, await toBytes(table));
});

test('a stream whose every row has a new key takes the memory of its cells', () => {
  const program = `await (async (rows) => {
    const table = await inlay.readTable(await inlay.toBytes(rows.values()));
    return [table.numRows, table.column('k599').get(599), table.column('k0').nullCount].join();
  })(Array.from({ length: 600 }, (_, i) => ({ ['k' + i]: i })))`;
  assert.equal(inSmallHeap(program), '600,599,599');
});

test('the types of a stream widen at any depth, and an earlier value that no longer fits is named', async () => {
  const rows = [
    { n: 1, list: [], map: new Map(), empty: {} },
    { n: null, list: [null, { a: 1 }], late: { at: new Date(5) } },
    { n: 2n, list: [{ a: 3n, b: 'x' }], map: new Map([['k', [1.5]]]), empty: { now: true } },
    { n: 2n ** 63n, late: { more: Uint8Array.of(1) }, map: new Map([['l', null]]) },
  ];
  assert.deepEqual(await readRows(await toBytes(rows.values())), await readRows(await toBytes(rows)));
  const misfit = [{ s: { list: [1] } }, { s: { list: [2, 2.5] } }, { s: { list: [3n] } }];
  await assert.rejects(toBytes(misfit.values()), { code: 'invalid-value', column: 's.list', row: 2 });
});

test('a sparse array, or an object that is shared at every level, is refused before it is spelt out', () => {
  const program = `await (async (codes) => {
    const shared = (wrap) => Array.from({ length: 40 }).reduce(wrap, 1);
    const sparse = new Array(2 ** 31);
    const lists = shared((inner) => [inner, inner]);
    const maps = shared((inner) => new Map([[1, inner], [2, inner]]));
    const objects = shared((inner) => ({ a: inner, b: inner }));
    const cases = [
      [sparse], [sparse, '[](int32|null)'], [sparse, 'json'], [sparse, 'variant'],
      [lists], [lists, '[]'.repeat(40) + 'int32'], [lists, 'json'], [lists, 'variant'],
      [maps], [objects], [objects, 'json'], [objects, 'variant'],
    ];
    for (const [value, type] of cases) {
      const options = type && { schema: { value: type } };
      codes.push(await inlay.toBytes([{ value }], options).catch((error) => error.code + error.row));
    }
    return codes.join();
  })([])`;
  assert.equal(inSmallHeap(program), Array(12).fill('limit1').join());
  assert.match(inSmallHeap('await inlay.toBytes(new Array(2 ** 31))'), /^limit /);
  assert.match(inSmallHeap('inlay.Table.fromColumns({ a: new Array(2 ** 31) })'), /^limit .*array has 2147483648/);
});
