import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { parquetReadObjects } from 'hyparquet';
import { readMetadata, readRows, readTable, Table, toBytes, write } from 'inlay';
import { inlayOutput, temporaryFolder } from '../support/cli.js';
import { columnFile, concat, Encoding, int32s, int64s, leaf, packBits, page } from '../support/handmade.js';

const folder = temporaryFolder();
const bytesOf = (array) => Buffer.from(array.buffer, array.byteOffset, array.byteLength);
const ALP = { columns: { x: { encoding: 'alp' } }, compression: 'none' };

function numbers(seed) {
  let state = seed;
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

function pageOf(count, vectors, shift = 10) {
  let offset = vectors.length * 4;
  const offsets = vectors.map((vector) => (offset += vector.length) - vector.length);
  return concat([[0, 0, shift]], int32s(count, ...offsets), vectors);
}

const fileWith = (physical, count, values) =>
  columnFile(leaf('required', physical, 'x'), count, [page({ count, values, encoding: Encoding.alp })]);
const valuesOf = async (file, options) => (await readRows(file, options)).map(({ x }) => x);

const WORKED_EXAMPLE = concat(
  [[4, 3, 1, 0]],
  int64s(3335n),
  [[15]],
  packBits([11665, 11665, 21665, 0], 15),
  [[1, 0]],
  bytesOf(Float64Array.of(NaN)),
);

test("the specification's examples", async () => {
  assert.equal(WORKED_EXAMPLE.length, 31);
  assert.deepEqual(await valuesOf(fileWith('double', 4, pageOf(4, [WORKED_EXAMPLE]))), [1500, NaN, 2500, 333.5]);
  const frame = concat([[0, 0, 0, 0]], int32s(12), [[10]], packBits([111, 444, 777, 0], 10));
  assert.deepEqual(await valuesOf(fileWith('float', 4, pageOf(4, [frame]))), [123, 456, 789, 12]);
  const written = await toBytes(Table.fromColumns({ x: Float64Array.of(1500, NaN, 2500, 333.5) }), ALP);
  const [column] = (await readMetadata(written)).rowGroups[0].columns;
  const vector = written.subarray(0, column.offset + column.compressedSize).slice(-31);
  assert.equal(vector[0] - vector[1], 1);
  assert.deepEqual(vector.subarray(2, 13), WORKED_EXAMPLE.subarray(2, 13));
});

test('every bit width, in vectors of 8, with a frame that wraps around', async () => {
  for (let bits = 0; bits <= 64; bits++) {
    const deltas = Array.from({ length: 11 }, (_, i) => ((1n << BigInt(bits)) - 1n) / BigInt(i + 1));
    const frame = bits === 0 ? 7n : -(1n << BigInt(bits - 1));
    const vectors = [deltas.slice(0, 8), deltas.slice(8)].map((part) =>
      concat([[0, 0, 0, 0]], int64s(frame), [[bits]], packBits(part, bits)),
    );
    const file = fileWith('double', 11, pageOf(11, vectors, 3));
    const expected = deltas.map((delta) => Number(frame + delta));
    assert.deepEqual(await valuesOf(file), expected);
    assert.deepEqual(await valuesOf(file, { offset: 2, limit: 3 }), expected.slice(2, 5));
  }
});

test('a damaged page is refused', async () => {
  const sound = pageOf(4, [WORKED_EXAMPLE]);
  const changes = { mode: [0, 1], size: [2, 2], count: [3, 3], offset: [8, 1], exponent: [11, 19], factor: [12, 5] };
  Object.assign(changes, { exceptions: [13, 2], bits: [23, 65], position: [32, 4] });
  for (const [name, [at, byte]] of Object.entries(changes)) {
    const code = name === 'mode' ? 'unsupported' : 'corrupt-data';
    await assert.rejects(readRows(fileWith('double', 4, sound.with(at, byte))), { code }, name);
  }
  for (let size = 0; size < sound.length; size++)
    await assert.rejects(readRows(fileWith('double', 4, sound.subarray(0, size))), { code: 'corrupt-data' });
});

for (const Floats of [Float32Array, Float64Array]) {
  test(`${Floats.name} comes back bit for bit, and hyparquet reads the same`, async () => {
    const random = numbers(1);
    const makers = [
      () => Math.round(random() * 1e5) / 100,
      () => random(),
      () => [NaN, -0, 0, Infinity, -Infinity, 5e-324, 1.5, 2 ** 63, -(2 ** 63), 2 ** 31][Math.floor(random() * 10)],
      () => Math.round((random() - 0.5) * 2 ** (random() * 66)),
      (i) => Math.round(random() * 1e4) / 10 ** ((i >> 10) % 6),
      () => 42,
    ];
    for (const [make, length] of makers.flatMap((one) => [1, 70, 1024, 1025, 20000].map((size) => [one, size]))) {
      const x = Floats.from({ length }, (_, i) => make(i));
      const file = await toBytes(Table.fromColumns({ x }), { ...ALP, pageVersion: 1 + (length % 2) });
      assert.deepEqual((await readMetadata(file)).rowGroups[0].columns[0].encodings, ['ALP']);
      assert.deepEqual(bytesOf((await readTable(file)).column('x').toTypedArray()), bytesOf(x));
      assert.deepEqual(
        (await parquetReadObjects({ file: file.buffer })).map((row) => row.x),
        [...x],
      );
    }
    // Any bits at all, signalling NaNs among them.
    const words = Uint32Array.from({ length: 4000 }, (_, i) => (random() * 2 ** 32) | (i % 3 ? 0 : 0x7ff00000));
    const file = await toBytes(Table.fromColumns({ x: new Floats(words.buffer) }), ALP);
    assert.deepEqual(bytesOf((await readTable(file)).column('x').toTypedArray()), bytesOf(words));
  });
}

test('prices take well under half their plain size, with nulls and in lists too', async () => {
  const random = numbers(2);
  const rows = Array.from({ length: 30000 }, (_, i) => ({
    x: i % 9 ? [Math.round(random() * 1e5) / 100, null] : null,
  }));
  const file = await toBytes(rows, ALP);
  assert.deepEqual(await readRows(file), rows);
  assert.ok(file.length < (30000 * 8) / 2.5, `${file.length} bytes`);
  assert.deepEqual(await valuesOf(await toBytes([{ x: null }], { ...ALP, schema: { x: 'double|null' } })), [null]);
  await assert.rejects(toBytes([{ x: 1 }], ALP), /ALP does not suit the type int32/);
});

test('the command verifies a file in ALP and the total order', async () => {
  const path = join(folder, 'alp.parquet');
  await write(path, [{ x: 1.5 }, { x: NaN }, { x: NaN }, { x: -0 }], { ...ALP, floatOrder: 'total', pageSize: 8 });
  assert.match(inlayOutput(['verify', path]), /^ok/);
});
