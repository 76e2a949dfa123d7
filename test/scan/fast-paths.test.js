// Faster paths that change no result, request or job. V8's count of the calls of each function shows that they run.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { counted } from '../support/calls.js';
import { temporaryFolder } from '../support/cli.js';
import { Random } from '../support/random.js';

const { convert, open, readRows, toBytes, write } = await import('../../build/index.js');
const { filterKernel } = await import('../../build/kernel/generated/filter.js');
const kernel = await import('../../build/kernel/memory.js');

const range = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const folder = temporaryFolder();
const oneThread = { jobs: 1 };

test("a wide file's small chunks are read in runs, without decoding the metadata of each", async () => {
  const path = join(folder, 'wide.parquet');
  const rows = range(100, (row) => Object.fromEntries(range(200, (i) => [`c${i}`, Math.sin(row + i)])));
  await write(path, rows);
  await write(join(folder, 'narrow.parquet'), [{ a: 1, b: 2 }]);
  const [, callsForNarrow] = await counted(() => readRows(join(folder, 'narrow.parquet'), oneThread));
  assert.equal(callsForNarrow('readableChunk'), 2);
  const [found, callsOf] = await counted(() => readRows(path, oneThread));
  assert.deepEqual(found, rows);
  assert.equal(callsOf('readableChunk'), 0);
  assert.equal(callsOf('roomForRun'), 1);
});

/** A kernel's exports cannot be replaced, so the calls are counted on a copy, in a memory that is made for the test. */
function watchFilterKernel(t, name) {
  const renewMemory = () => kernel.withScratch(() => kernel.alloc(2 ** 28));
  const { Instance } = WebAssembly;
  class CopiedInstance {
    constructor(module, imports) {
      this.exports = { ...new Instance(module, imports).exports };
    }
  }
  WebAssembly.Instance = CopiedInstance;
  t.after(() => {
    WebAssembly.Instance = Instance;
    renewMemory();
  });
  renewMemory();
  return t.mock.method(filterKernel(), name);
}

test('only the dictionary indices of a few matching rows are unpacked', async (t) => {
  const pickWords = watchFilterKernel(t, 'pickWords');
  const rows = range(5000, (i) => ({ key: i % 1000, city: `city ${i % 7}` }));
  const bytes = await toBytes(rows, { dictionary: true });
  assert.deepEqual(
    await readRows(bytes, { where: { key: 3 }, ...oneThread }),
    rows.filter(({ key }) => key === 3),
  );
  assert.ok(pickWords.mock.callCount() > 0);
});

test('values of which a filter drops few are copied in blocks', async (t) => {
  const gatherDense = watchFilterKernel(t, 'gatherDense');
  const random = new Random(1);
  const rows = range(5000, (id) => ({
    key: random.int(0, 99),
    id,
    long: random.chance(0.1) ? null : BigInt(id),
    city: `city ${random.int(0, 9)}`,
    name: `name ${id}`,
  }));
  const bytes = await toBytes(rows, {
    schema: { key: 'int32', id: 'int32', long: 'int64|null', city: 'string', name: 'string' },
  });
  for (const [least, widths] of [
    [2, [4, 8, 4, 8]],
    [50, []],
  ]) {
    gatherDense.mock.resetCalls();
    assert.deepEqual(
      await readRows(bytes, { where: { key: { gte: least } }, ...oneThread }),
      rows.filter(({ key }) => key >= least),
    );
    assert.deepEqual(
      gatherDense.mock.calls.map((call) => call.arguments[1]),
      widths,
    );
  }
});

test('a run of wanted pages is read ahead, several pages at a time', async () => {
  const path = join(folder, 'pages.parquet');
  const rows = range(100_000, (i) => ({ x: Math.sin(i) }));
  await write(path, rows, { pageSize: 20_000, compression: 'none', dictionary: false, ...oneThread });
  const [found, callsOf] = await counted(() => readRows(path, oneThread));
  assert.deepEqual(found, rows);
  assert.ok(callsOf('loadBody') >= 40);
  const reads = callsOf('readDescriptor');
  assert.ok(reads > 0 && reads < callsOf('loadBody') / 3, `${reads} reads`);
});

test('rows come from generated code, unless a column is named __proto__', async () => {
  for (const [name, isGenerated] of [
    ['a', true],
    ['__proto__', false],
  ]) {
    const rows = range(100, (i) => ({ [name]: i }));
    const bytes = await toBytes(rows);
    const [found, callsOf] = await counted(() => readRows(bytes, oneThread));
    assert.deepEqual(found, rows);
    assert.equal(callsOf('fillByName') === 0, isGenerated);
  }
});

test('a count that the footer tells starts no scan', async () => {
  const dataset = await open(await toBytes(range(10, (id) => ({ id }))));
  for (const [options, expected, scans] of [
    [{}, 10, 0],
    [{ where: { id: 3 } }, 1, 1],
  ]) {
    const [count, callsOf] = await counted(() => dataset.count(options));
    assert.deepEqual([count, callsOf('scan')], [expected, scans]);
  }
  await dataset.close();
});

test('numbers that the survey of a CSV file has parsed are not parsed again', async () => {
  const path = join(folder, 'numbers.parquet');
  const text = Buffer.from(`n\n${'1234567\n'.repeat(600_000)}`);
  const [{ rows }, callsOf] = await counted(() => convert(text, path, { from: 'csv', ...oneThread }));
  assert.equal(rows, 600_000);
  // Only the blocks that were surveyed before there was a guess at their type are parsed again.
  assert.ok(callsOf('buildScalars') > 0 && callsOf('buildScalars') < callsOf('valuesOfParsed'));
});
