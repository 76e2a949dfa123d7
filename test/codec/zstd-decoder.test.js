import { test } from 'node:test';
import reference from '@foxglove/wasm-zstd';
import { decompress } from '../../build/parquet/codec/zstd.js';
import { assertBytes } from '../support/compare.js';
import { join, seeded, unpack } from './support.js';

await reference.isLoaded;

test('sequences with long literals, long matches and far offsets decode, whose bits fill more than a word', () => {
  const random = seeded(3);
  const noise = (size) => Uint8Array.from({ length: size }, () => random(256));
  const far = noise(2 ** 20);
  const repeat = (size) => far.subarray(2 ** 16 + random(2 ** 16)).subarray(0, size);
  // Short sequences follow each long one in its block, so that the states after it are used.
  const sizes = [30_000, 40, 30, 60_000, 20, 50, 9000];
  const parts = Array.from({ length: 70 }, (_, i) => sizes[i % sizes.length]).flatMap((size) => [
    noise(size + random(size)),
    repeat(size + random(size)),
  ]);
  const bytes = join(far, ...parts);
  assertBytes(unpack(decompress, reference.compress(bytes, 9), bytes.length), bytes);
});
