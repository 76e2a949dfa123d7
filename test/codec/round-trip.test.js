import assert from 'node:assert/strict';
import { test } from 'node:test';
import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import { compressors } from 'hyparquet-compressors';
import { alloc, copyOut, heap, withScratch } from '../../build/kernel/memory.js';
import { LEVELS } from '../../build/parquet/codec/codec.js';
import { loadDecompressor } from '../../build/parquet/codec/load.js';
import { loadCompressor } from '../../build/parquet/codec/load-compressor.js';
import { assertBytes } from '../support/compare.js';
import { assertRefused, pack, sample, samples, seeded, unpack } from './support.js';

const INDEPENDENT = {
  snappy: compressors.SNAPPY,
  lz4: compressors.LZ4_RAW,
  zstd: compressors.ZSTD,
  gzip: (bytes) => gunzipSync(bytes),
  brotli: (bytes) => brotliDecompressSync(bytes),
};
const inputs = samples([0, 1, 4, 16, 17, 18, 61, 130, 257, 4100, 20000, 150000]);

for (const name of ['snappy', 'lz4', 'lzo', 'zstd', 'gzip', 'brotli']) {
  const compressor = await loadCompressor(name);
  const decompress = await loadDecompressor(name);

  test(`${name} gives back what it was given, within its bound`, () => {
    for (const { name: input, bytes } of inputs) {
      const packed = pack(compressor, bytes);
      assert.ok(packed.length <= compressor.bound(bytes.length), input);
      assertBytes(unpack(decompress, packed, bytes.length), bytes, input);
      if (INDEPENDENT[name] && bytes.length > 0) assertBytes(INDEPENDENT[name](packed, bytes.length), bytes, input);
    }
  });

  test(`${name} refuses a wrong size and a cut page`, () => {
    const packed = pack(compressor, sample('text', 3000));
    for (const size of [0, 2999, 3001]) assertRefused(decompress, packed, size);
    for (let size = 0; size < packed.length; size += 7) assertRefused(decompress, packed.subarray(0, size), 3000);
  });

  test(`${name} gives equal bytes wherever the input lies and whatever lies around it`, () => {
    for (const { name: input, bytes } of inputs.filter(({ bytes }) => bytes.length > 100)) {
      const moved = withScratch(() => {
        const block = alloc(bytes.length + 70001);
        heap.fill(bytes.at(-1), block, block + bytes.length + 70001 + 64);
        heap.set(bytes, block + 70001);
        const target = alloc(compressor.bound(bytes.length));
        return copyOut(target, compressor.compress(block + 70001, bytes.length, target));
      });
      assertBytes(moved, pack(compressor, bytes), input);
    }
  });

  test(`${name} still finds text that follows a long stretch of noise`, () => {
    const bytes = Buffer.concat([sample('noise', 200000), sample('text', 200000)]);
    assert.ok(pack(compressor, bytes).length < 320000);
  });

  if (compressor.textLevel !== undefined) {
    test(`${name} takes rising integers in any steps, and still finds those that start over`, () => {
      const random = seeded(3);
      let value = 0n;
      const rising = BigUint64Array.from(
        { length: 30000 },
        () => (value += BigInt(random(2 ** (random(500) ? 1 + random(20) : 40)))),
      );
      const cycles = BigUint64Array.from({ length: 30000 }, (_, index) => BigInt(index % 2000));
      for (const [values, share] of [
        [rising, 0.7],
        [cycles, 0.15],
      ]) {
        const bytes = new Uint8Array(values.buffer, 3);
        const packed = pack(compressor, bytes);
        assertBytes(
          (INDEPENDENT[name] ?? ((data, size) => unpack(decompress, data, size)))(packed, bytes.length),
          bytes,
        );
        assert.ok(packed.length < share * bytes.length, `${packed.length} bytes`);
      }
    });

    test(`${name} gives back what it was given at its level for text`, () => {
      for (const { name: input, bytes } of inputs) {
        const packed = pack(compressor, bytes, compressor.textLevel);
        assert.ok(packed.length <= compressor.bound(bytes.length), input);
        assertBytes(unpack(decompress, packed, bytes.length), bytes, input);
      }
    });
  }

  if (LEVELS[name]) {
    test(`${name} works at every level`, () => {
      const bytes = sample('text', 20000);
      const sizes = [];
      for (let level = LEVELS[name].min; level <= LEVELS[name].max; level++) {
        const packed = pack(compressor, bytes, level);
        assertBytes(unpack(decompress, packed, bytes.length), bytes, `level ${level}`);
        sizes.push(packed.length);
      }
      assert.ok(sizes.at(-1) < sizes[0]);
    });
  }
}

test('the deprecated LZ4 is not written', async () => {
  await assert.rejects(loadCompressor('lz4-hadoop'), { code: 'unsupported', message: /lz4-hadoop/ });
});
