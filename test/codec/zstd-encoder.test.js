import assert from 'node:assert/strict';
import { test } from 'node:test';
import reference from '@foxglove/wasm-zstd';
import { alloc, copyIn, copyOut, heap, viewAt, withScratch } from '../../build/kernel/memory.js';
import { compressor } from '../../build/parquet/codec/zstd-encode.js';
import { assertBytes } from '../support/compare.js';
import { join, pack, sample, samples, seeded } from './support.js';

await reference.isLoaded;

const ROUNDS = Number(process.env.FUZZ_ROUNDS ?? 150);
/** One level of each kind of search. */
const LEVELS = [-3, 1, 3, 9, 13];
const BLOCK = 2 ** 17;

/** Compresses in memory that is full of `stale` bytes, and checks that nothing is written past the bound. */
function packAmid(stale, bytes, level) {
  return withScratch(() => {
    const room = 50 * Math.min(bytes.length, BLOCK) + 7 * bytes.length + 2 ** 12;
    const start = withScratch(() => alloc(room));
    heap.fill(stale, start, start + room);
    const bound = compressor.bound(bytes.length);
    const source = copyIn(bytes);
    const target = alloc(bound);
    const size = compressor.compress(source, bytes.length, target, level);
    assert.ok(viewAt(target + bound, 64).every((byte) => byte === stale));
    return copyOut(target, size);
  });
}

function check(bytes, level, name) {
  const packed = packAmid(0, bytes, level);
  const message = `${name} at level ${level}`;
  assertBytes(reference.decompress(packed, bytes.length), bytes, message);
  assertBytes(packAmid(0xa7, bytes, level), packed, message);
  return packed;
}

test('the reference library reads random mixes of data, whose bytes do not depend on stale memory', () => {
  const random = seeded(5);
  const pieces = samples([40000]).map(({ bytes }) => bytes);
  for (let round = 0; round < ROUNDS; round++) {
    const parts = Array.from({ length: 1 + random(2 ** random(6)) }, () => {
      const start = random(2) * random(20000);
      const part = pieces[random(pieces.length)].subarray(start, start + random(2 ** random(16)));
      const [mask, shift] = [random(3) ? 255 : random(256), random(2) * random(256)];
      return part.map((byte) => (byte & mask) + shift);
    });
    const bytes = join(...parts);
    check(bytes, random(bytes.length < 20000 ? 30 : 21) - 7, `round ${round}`);
  }
});

test('sizes at the edges of each header are written', () => {
  const text = sample('text', BLOCK + 20);
  const nibbles = sample('nibbles', BLOCK + 20);
  const sizes = [0, 16, 31, 255, 1023, 4095, 16383, 65791, BLOCK, BLOCK + 16].flatMap((size) => [size, size + 1]);
  for (const size of sizes)
    for (const bytes of [text, nibbles]) for (const level of [-7, 1, 4]) check(bytes.subarray(0, size), level, size);
});

function shuffled(bytes, random) {
  for (let at = bytes.length - 1; at > 0; at--) {
    const other = random(at + 1);
    [bytes[at], bytes[other]] = [bytes[other], bytes[at]];
  }
  return bytes;
}

const random = seeded(9);
const noise = sample('noise', 2 * BLOCK);
const alike = (count, each) => Uint8Array.from({ length: count * each }, (_, at) => at % count);
const everyFourth = (size) => Uint8Array.from({ length: size }, (_, at) => (at % 4 === 0 ? noise[at] : at % 4));
const HARD_CASES = {
  'counts that would give codes of over 11 bits': shuffled(
    join(...Array.from({ length: 22 }, (_, byte) => Buffer.alloc(Math.round(1.62 ** byte), 100 + 5 * byte))),
    random,
  ),
  'equal weights for up to 128 bytes': shuffled(alike(64, 100), random),
  'equal weights for more bytes': shuffled(join(alike(192, 50), Buffer.alloc(3200, 192)), random),
  'the bytes 0 and 1': noise.subarray(0, 100).map((byte) => byte & 1),
  'over 32,512 sequences in a block': everyFourth(BLOCK),
  'a match as long as a block': new Uint8Array(3 * BLOCK),
  'a long literal before a long match': join(noise.subarray(0, 70000), noise.subarray(0, 60000)),
  'a raw block, whose one match must not count as a recent offset': join(
    noise.subarray(0, 40),
    noise.subarray(20, BLOCK - 20),
    Buffer.alloc(5000, 'twenty bytes of text'),
  ),
};

for (const [name, bytes] of Object.entries(HARD_CASES)) {
  test(`the reference library reads ${name}`, () => {
    for (const level of LEVELS) check(bytes, level, name);
  });
}

test('a page over 8 MiB is one frame, whose window every decoder accepts', () => {
  const bytes = Buffer.alloc(2 ** 23 + 300000, sample('text', 100003));
  for (const level of [1, 6]) {
    const packed = check(bytes, level, 'a large page');
    assert.deepEqual([...packed.subarray(4, 6)], [0x80, (23 - 10) << 3]);
    assert.ok(packed.length < bytes.length / 4);
  }
});

test('each level makes about as few bytes as that of the reference library', () => {
  const inputs = samples([1200, 30000]).map(({ bytes }) => bytes);
  const total = (compress) => inputs.reduce((sum, bytes) => sum + compress(bytes).length, 0);
  for (const level of [1, 3, 9, 19]) {
    const [ours, theirs] = [
      total((bytes) => pack(compressor, bytes, level)),
      total((bytes) => reference.compress(bytes, level)),
    ];
    assert.ok(ours <= 1.02 * theirs, `level ${level}: ${ours} bytes against ${theirs}`);
  }
});
