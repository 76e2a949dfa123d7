// Node's own zstd decoder, where it has one. test/interop/runtimes.test.js runs this file on such a release.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import zlib from 'node:zlib';
import { loadDecompressor } from '../../build/parquet/codec/load.js';
import { loadCompressor } from '../../build/parquet/codec/load-compressor.js';
import { assertRefused, join, pack, sample, samples, unpack } from './support.js';

const skip = !zlib.zstdDecompressSync && 'this Node has no zstd';
const decompress = await loadDecompressor('zstd');
const compressor = await loadCompressor('zstd');
const SIZE = 200_000;
const page = sample('text', SIZE);

const assertGives = (frames, bytes, name) =>
  assert.ok(Buffer.from(bytes).equals(unpack(decompress, frames, bytes.length)), name);

test("large pages go to Node's decoder, and small ones do not", { skip }, (t) => {
  const { mock } = t.mock.method(zlib, 'zstdDecompressSync');
  for (const { name, bytes } of samples([1000, SIZE])) {
    mock.resetCalls();
    assertGives(pack(compressor, bytes), bytes, name);
    const decoded = mock.calls.map(({ result }) => result.engine.bytesWritten > 0);
    assert.deepEqual(decoded, bytes.length === SIZE ? [true] : [], name);
  }
});

test('a large page may have several frames, skippable ones, or a checksum', { skip }, () => {
  const frame = pack(compressor, page);
  const skippable = [0x50, 0x2a, 0x4d, 0x18, 1, 0, 0, 0, 9];
  assertGives(join(frame, frame), join(page, page));
  assertGives(join(skippable, frame), page);
  assertGives(join(frame, skippable), page);
  const checked = zlib.zstdCompressSync(page, { params: { [zlib.constants.ZSTD_c_checksumFlag]: 1 } });
  assertGives(checked, page);
  assertRefused(decompress, checked.subarray(0, -4), SIZE);
});

test('a large page that is cut, extended, damaged or of another size is refused', { skip }, () => {
  const frame = pack(compressor, page);
  assertRefused(decompress, frame.subarray(0, -1), SIZE);
  assertRefused(decompress, join(frame, [1, 2, 3]), SIZE);
  assertRefused(decompress, join(frame, frame), SIZE);
  assertRefused(decompress, frame.with(0, 0), SIZE);
  assertRefused(decompress, frame.slice().fill(255, 12, 60), SIZE);
  for (const size of [SIZE - 1000, SIZE - 1, SIZE + 1]) assertRefused(decompress, frame, size);
});
