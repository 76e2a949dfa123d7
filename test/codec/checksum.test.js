import assert from 'node:assert/strict';
import { test } from 'node:test';
import zlib from 'node:zlib';
import { crc32 } from '../../build/kernel/checksum.js';
import { copyIn, withScratch } from '../../build/kernel/memory.js';
import { sample, seeded } from './support.js';

test('crc32 agrees with zlib at any size, alignment and starting value', () => {
  const bytes = sample('noise', 100000);
  const random = seeded(3);
  withScratch(() => {
    const start = copyIn(bytes);
    for (let size = 1; size < 99000; size += size < 2500 ? 1 : 1 + random(99)) {
      const from = random(64);
      const previous = size % 2 ? random(2 ** 32) : 0;
      const expected = zlib.crc32(bytes.subarray(from, from + size), previous);
      assert.equal(crc32(start + from, size, previous | 0), expected | 0, `${size} bytes`);
    }
    assert.equal(crc32(start, 0, -5), -5);
  });
});
