import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { loadDecompressor } from '../../build/parquet/codec/load.js';
import { loadCompressor } from '../../build/parquet/codec/load-compressor.js';
import * as lz4Frame from '../../build/parquet/codec/lz4-frame.js';
import { assertBytes } from '../support/compare.js';
import { assertRefused, join, pack, sample, seeded, unpack } from './support.js';

const first = sample('text', 5000);
const second = sample('ids', 3000);
const both = join(first, second);
const ascii = (text) => Buffer.from(text);
const bigEndian = (size) => [size >>> 24, (size >>> 16) & 255, (size >>> 8) & 255, size & 255];
const SKIPPABLE_FRAME = [0x53, 0x2a, 0x4d, 0x18, 3, 0, 0, 0, 1, 2, 3];
const ZSTD_MAGIC = [0x28, 0xb5, 0x2f, 0xfd];

test('gzip reads several members', async () => {
  assertBytes(unpack(await loadDecompressor('gzip'), join(gzipSync(first), gzipSync(second)), both.length), both);
});

test('zstd and LZ4 frames may follow each other, with skippable ones between', async () => {
  const zstd = { compressor: await loadCompressor('zstd'), decompress: await loadDecompressor('zstd') };
  for (const { compressor, decompress } of [zstd, lz4Frame]) {
    const frames = [first, new Uint8Array(), second].flatMap((part) => [pack(compressor, part), SKIPPABLE_FRAME]);
    assertBytes(unpack(decompress, join(SKIPPABLE_FRAME, ...frames), both.length), both);
    assertRefused(decompress, join(...frames, [0]), both.length);
  }
});

test('zstd checks a content checksum', async () => {
  const decompress = await loadDecompressor('zstd');
  // XXH64 of "abc" is 44bc2cf5ad770999.
  const frame = (text) => join(ZSTD_MAGIC, [0x24, 3, 0x19, 0, 0], ascii(text), [0x99, 0x09, 0x77, 0xad]);
  assertBytes(unpack(decompress, frame('abc'), 3), ascii('abc'));
  assertRefused(decompress, frame('abd'), 3);
});

test('a zstd match stays inside its own frame, and a dictionary is refused', async () => {
  const decompress = await loadDecompressor('zstd');
  const header = (dictionary) => [...ZSTD_MAGIC, 0x01, 0, dictionary];
  const rawBlock = (isLast) => join([0x20 | isLast, 0, 0], ascii('abcd'));
  // No literals and one sequence, whose codes each have one symbol: three bytes from the second recent offset, 4.
  const matchBlock = [0x3d, 0, 0, 0, 1, 0x54, 0, 0, 0, 1];
  assertBytes(unpack(decompress, join(header(0), rawBlock(0), matchBlock), 7), ascii('abcdabc'));
  assertRefused(decompress, join(header(0), rawBlock(1), header(0), matchBlock), 7);
  assertRefused(decompress, join(header(9), rawBlock(1)), 4);
});

test('zstd reads literals of one byte, and the longest form of a sequence count', async () => {
  const count = 0x7f00 + 5;
  const literals = [0x0d | ((count & 15) << 4), (count >> 4) & 255, count >> 12, 7];
  const frame = join(ZSTD_MAGIC, [0, 0x38, 0x65, 0, 0], literals, [255, 5, 0, 0x54, 1, 0, 0, 1]);
  assertBytes(unpack(await loadDecompressor('zstd'), frame, count * 4), new Uint8Array(count * 4).fill(7));
});

test("the deprecated LZ4 is read in Hadoop's blocks and chunks, or bare", async () => {
  const compressor = await loadCompressor('lz4');
  const decompress = await loadDecompressor('lz4-hadoop');
  const chunk = (bytes) => join(bigEndian(pack(compressor, bytes).length), pack(compressor, bytes));
  const layouts = [
    join(bigEndian(first.length), chunk(first), bigEndian(second.length), chunk(second)),
    join(bigEndian(both.length), chunk(first), chunk(second)),
    pack(compressor, both),
  ];
  for (const layout of layouts) assertBytes(unpack(decompress, layout, both.length), both);
});

test('snappy reads the long forms of literals and copies', async () => {
  const packed = join([9, 63 << 2, 2, 0, 0, 0], ascii('abc'), [(5 << 2) | 3, 3, 0, 0, 0]);
  assertBytes(unpack(await loadDecompressor('snappy'), packed, 9), ascii('abcabcabc'));
});

test('a large zstd page is refused if its frame or its literals do not end where they should', async () => {
  const [compressor, decompress] = [await loadCompressor('zstd'), await loadDecompressor('zstd')];
  const size = 200_000;
  assertRefused(decompress, pack(compressor, sample('noise', size)).subarray(0, -1000), size - 1000);
  // A frame of skewed bytes is nearly all Huffman codes. A flipped bit often changes their number.
  const frame = pack(compressor, sample('skewed', size));
  const random = seeded(5);
  let refused = 0;
  for (let flip = 0; flip < 100; flip++) {
    const at = 1000 + random(frame.length - 1000);
    try {
      unpack(decompress, frame.with(at, frame[at] ^ (1 << random(8))), size);
    } catch (error) {
      assert.equal(error.code, 'corrupt-data');
      refused++;
    }
  }
  assert.ok(refused >= 10, `${refused} of 100 were refused`);
});
