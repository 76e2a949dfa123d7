// No small file has a dictionary whose indices use their high bits, so this calls the decoders themselves.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { copyIn, copyOut, withScratch } from '../../build/kernel/memory.js';
import { pickIndices } from '../../build/parquet/decode/picked-rows.js';
import { decodeIndices } from '../../build/parquet/encoding/decode/hybrid.js';
import { concat, packedRun, repeatedRun } from '../support/handmade.js';
import { Random } from '../support/random.js';

const wordsAt = (at, count) => [...new Uint32Array(copyOut(at, count * 4).buffer)];

test('indices keep every bit at every width, whether all are unpacked or a few are picked', () => {
  const random = new Random(1);
  for (let width = 1; width <= 32; width++) {
    const most = 2 ** width - 1;
    const packed = random.array(200, (i) => (i < 8 ? most : random.int(0, most)));
    const bytes = concat([[width]], repeatedRun(most, 3, width), packedRun(packed, width));
    const expected = [most, most, most, ...packed];
    const places = Int32Array.from({ length: 16 }, (_, i) => i * 13);
    withScratch(() => {
      const encoded = { start: copyIn(bytes), size: bytes.length };
      assert.deepEqual(wordsAt(decodeIndices(encoded, 203, 2 ** 32), 203), expected, `width ${width}`);
      const picked = { decoded: 203, skipped: 1, present: 16, positions: copyIn(places) };
      assert.deepEqual(
        wordsAt(pickIndices(encoded, picked, 2 ** 32), 16),
        Array.from(places, (place) => expected[place + 1]),
        `width ${width}`,
      );
    });
  }
});
