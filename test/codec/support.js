// Codecs as functions on byte arrays, and inputs like the pages of real files.
import assert from 'node:assert/strict';
import { alloc, copyIn, copyOut, withScratch } from '../../build/kernel/memory.js';

export function pack(compressor, bytes, level) {
  return withScratch(() => {
    const target = alloc(compressor.bound(bytes.length));
    return copyOut(target, compressor.compress(copyIn(bytes), bytes.length, target, level));
  });
}

export function unpack(decompress, bytes, size) {
  return withScratch(() => {
    const target = alloc(size);
    decompress(copyIn(bytes), bytes.length, target, size);
    return copyOut(target, size);
  });
}

/** Returns a seeded source of whole numbers below a limit. */
export function seeded(seed) {
  let state = seed;
  return (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
}

const WORDS = 'the of flight delay origin São Paulo 東京 distance a cancelled international gate 2024 runway'.split(
  ' ',
);

function text(random) {
  const value = Buffer.from(Array.from({ length: 1 + random(9) }, () => WORDS[random(WORDS.length)]).join(' '));
  return [value.length, 0, 0, 0, ...value];
}

/** Literals and repeats of every length and distance. */
function repeats(random, _, bytes) {
  const length = 1 + random(2 ** random(11));
  if (bytes.length === 0 || random(3) === 0) return Array.from({ length }, () => random(256));
  const offset = 1 + random(Math.min(bytes.length, 2 ** random(19)));
  return Array.from({ length }, (_, at) => bytes[bytes.length - offset + (at % offset)]);
}

const SHAPES = {
  zeros: () => [0],
  noise: (random) => [random(256)],
  skewed: (random) => [random(1 + random(1 + random(256)))],
  nibbles: (random) => [random(1 + random(12))],
  ids: (_, index) => new Uint8Array(BigInt64Array.of(BigInt(index)).buffer),
  prices: (random) => new Uint8Array(Float64Array.of(random(100000) / 100).buffer),
  text,
  repeats,
  patchy: (random, _, bytes) => (bytes.length % 50000 < 30000 ? [random(256)] : text(random)),
};

export function sample(shape, size, seed = 1) {
  const random = seeded(seed);
  const bytes = [];
  for (let index = 0; bytes.length < size; index++) bytes.push(...SHAPES[shape](random, index, bytes));
  return Uint8Array.from(bytes).slice(0, size);
}

/** Every shape at every size. */
export function samples(sizes) {
  return Object.keys(SHAPES).flatMap((shape) =>
    sizes.map((size) => ({ name: `${size} bytes of ${shape}`, bytes: sample(shape, size, size) })),
  );
}

/** A copy with a few bytes changed, removed or added, or with its end cut off. */
export function mutate(bytes, random) {
  const result = [...bytes];
  for (let changes = 1 + random(3); changes > 0; changes--) {
    // Headers and tables come first, and deserve more of the changes.
    const at = random(random(2) ? result.length : Math.min(result.length, 48));
    const kind = random(10);
    if (kind < 4) result[at] ^= 1 << random(8);
    else if (kind < 7) result[at] = [0, 255, random(256)][random(3)];
    else if (kind < 9) result.splice(at, random(3), ...Array(random(3)).fill(random(256)));
    else result.length = at;
  }
  return Uint8Array.from(result);
}

export const join = (...parts) => new Uint8Array(Buffer.concat(parts.map((part) => Buffer.from(part))));

export function assertRefused(decompress, bytes, size, message) {
  assert.throws(() => unpack(decompress, bytes, size), { name: 'InlayError', code: 'corrupt-data' }, message);
}
