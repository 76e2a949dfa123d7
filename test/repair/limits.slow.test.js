import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { open, readRows, readTable, Table, toBytes, verify, write } from '../../dist/node/index.js';
import { temporaryFolder } from '../support/cli.js';
import { inSmallHeap } from '../support/small-heap.js';
import { withFooter } from './support.js';

const folder = temporaryFolder();

const claiming = (bytes, rows) =>
  withFooter(bytes, (meta) => {
    meta.numRows = meta.rowGroups[0].numRows = meta.rowGroups[0].columns[0].meta.numValues = rows;
  });

test('few bytes cannot claim many rows, even of no column', async () => {
  const bomb = claiming(await toBytes([{ n: null }], { schema: { n: 'int32|null' } }), 2 ** 40);
  const refusal = { code: 'limit', message: /bytes claim 1099511627776 values.*limits\.valuesPerByte/ };
  for (const columns of [undefined, []]) await assert.rejects(readTable(bomb, { columns }), refusal);
  assert.equal((await verify(bomb)).problems[0].code, 'limit');
  assert.equal(await (await open(bomb, { limits: { valuesPerByte: 2 ** 40 } })).count(), 2 ** 40);
});

test('a filter on a struct without fields is refused by name', async () => {
  const file = withFooter(await toBytes([{ n: 1 }]), ({ schema }) => {
    schema[0].numChildren++;
    schema.push({ name: 'empty', repetition: 1, numChildren: 0 });
  });
  await assert.rejects(readRows(file, { where: { empty: null } }), { code: 'unsupported', column: 'empty' });
});

test('nulls of a huge width are refused', async () => {
  const nulls = await toBytes(Array(1000).fill({ blob: null }), { schema: { blob: 'bytes(4)|null' } });
  const bomb = withFooter(nulls, (meta) => (meta.schema[1].typeLength = 2 ** 20));
  await assert.rejects(readRows(bomb), { code: 'limit', column: 'blob', message: /1000 values of 1048576 bytes/ });
});

test('a Table that cannot fit is refused: from the footer where that tells, else as it grows', async () => {
  const rows = Array.from({ length: 40_000 }, (_, i) => ({ n: i, text: `${i}`.padEnd(100) }));
  const bytes = await toBytes(rows, { rowGroupSize: 5000 });
  const refusal = { code: 'limit', message: /limits\.memory.*rows\(\) or batches\(\)/ };
  const onProgress = () => assert.fail('a row was read');
  await assert.rejects(readTable(bytes, { limits: { memory: 300_000 }, onProgress }), refusal);
  await assert.rejects(readTable(bytes, { limits: { memory: 2_000_000 } }), refusal);
  assert.equal((await readTable(bytes, { limits: { memory: 5_000_000 } })).numRows, 40_000);
});

test('rows that cannot fit the heap are refused, rows that fit are read, and all of them stream', async () => {
  const path = join(folder, 'many.parquet');
  const n = Int32Array.from({ length: 2e6 }, (_, i) => i);
  await write(path, Table.fromColumns({ n, x: Float64Array.from(n, (i) => i + 0.5) }));
  const advice = /^limit .*rows cannot fit in the JavaScript heap of 64 MiB; stream them with open/;
  assert.match(inSmallHeap('await inlay.readRows(path)', path), advice);
  // Neither the footer nor the type shows that these are too many.
  assert.match(inSmallHeap('await inlay.readRows(path, { limit: 1.2e6 })', path), advice);
  assert.match(inSmallHeap('await inlay.readRows(path, { where: "n > 5" })', path), advice);
  assert.match(inSmallHeap('(await inlay.readTable(path, { limit: 1.2e6 })).toRows()', path), advice);
  // Each takes two thirds of the heap, and the first is garbage by the second.
  const read = '(await inlay.readTable(path, { limit: 7e5 }).then((table) => table.toRows().length))';
  assert.equal(inSmallHeap(`${read} + ${read}`, path), '1400000');
  assert.equal(inSmallHeap('(await inlay.readRows(path, { limit: 7e5 })).length', path), '700000');
  const streamed =
    'await (async (count) => { for await (const _ of (await inlay.open(path)).rows()) count++; return count; })(0)';
  assert.equal(inSmallHeap(streamed, path), '2000000');
});

test('rows that would copy one large value from a dictionary past all memory are refused', async () => {
  const bytes = await toBytes(Array(2000).fill({ blob: Uint8Array.of(1) }), { dictionary: true });
  const table = await readTable(bytes);
  const size = 2 ** 30;
  Object.assign(table.column('blob').chunks[0].dictionary, {
    values: new Uint8Array(size),
    offsets: Int32Array.of(0, size),
  });
  assert.throws(() => table.toRows(), { code: 'limit', message: /cannot fit in \d+ MiB of memory/ });
});

test('one row that cannot fit the heap is refused too', async () => {
  const path = join(folder, 'long.parquet');
  await write(path, [{ list: new BigInt64Array(4e6) }], { schema: { list: '[]int64' } });
  assert.match(inSmallHeap('await (await inlay.open(path)).rows().next()', path), /^limit .*read them as Tables/);
});

test("a full heap is met without changing the runtime's settings", async () => {
  const path = join(folder, 'flags.parquet');
  await write(path, Table.fromColumns({ x: Float64Array.from({ length: 2e6 }, (_, i) => i + 0.5) }));
  // The tag is a hash of V8's version and flags.
  const tag = 'process.getBuiltinModule("node:v8").cachedDataVersionTag()';
  const read = 'await inlay.readRows(path, { where: "x > 5" }).catch((error) => error.code)';
  const [before, code, after] = inSmallHeap(`${tag}, ${read}, ${tag}`, path).split(' ');
  assert.deepEqual([code, after], ['limit', before]);
});
