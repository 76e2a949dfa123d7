// The code that browsers use for gzip and brotli must behave as Node's zlib does.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  brotliCompressSync,
  brotliDecompressSync,
  constants,
  crc32,
  deflateRawSync,
  deflateSync,
  gunzipSync,
  gzipSync,
  inflateRawSync,
} from 'node:zlib';
import * as browser from '../../build/host/browser/codecs.js';
import * as node from '../../build/host/node/codecs.js';
import { compressWith, decompressWith } from '../../build/parquet/codec/library.js';
import { assertBytes } from '../support/compare.js';
import { assertRefused, join, mutate, pack, sample, samples, seeded, unpack } from './support.js';

const brotliAt = (quality) => (bytes) =>
  brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: quality } });
const DEFLATE_STYLES = [
  { level: 0 },
  { level: 9, memLevel: 1 },
  ...['Z_FIXED', 'Z_HUFFMAN_ONLY', 'Z_RLE'].map((name) => ({ strategy: constants[name] })),
];
const CODECS = [
  {
    name: 'Gzip',
    encoders: [gzipSync, deflateSync, ...DEFLATE_STYLES.map((style) => (bytes) => gzipSync(bytes, style))],
    decode: gunzipSync,
    levels: [0, 1, 6, 9],
  },
  { name: 'Brotli', encoders: [brotliAt(1), brotliAt(5)], decode: brotliDecompressSync, levels: [0, 1, 4, 9] },
];
const HOSTS = [{ ...browser }, { ...node }];
const inputs = samples([0, 1, 300, 40000]);

for (const { name, encoders, decode, levels } of CODECS) {
  const decompress = decompressWith(name, await HOSTS[0][`load${name}Decoder`]());

  test(`${name} in browsers goes both ways with zlib`, async () => {
    const compressor = compressWith(await HOSTS[0][`load${name}Encoder`](), 1);
    for (const { name: input, bytes } of [...inputs, { name: 'large', bytes: sample('repeats', 600000) }]) {
      for (const encode of encoders) assertBytes(unpack(decompress, encode(bytes), bytes.length), bytes, input);
      for (const level of levels) assertBytes(decode(pack(compressor, bytes, level)), bytes, input);
    }
  });

  test(`${name} in browsers refuses a wrong size and a cut page`, () => {
    for (const encode of encoders) {
      const packed = encode(join(sample('text', 2990), new Uint8Array(10)));
      for (const size of [0, 2999, 3001]) assertRefused(decompress, packed, size);
      for (let size = 0; size < packed.length - 4; size++) assertRefused(decompress, packed.subarray(0, size), 3000);
    }
  });

  test(`${name} gives up on a page that is far larger than claimed`, async () => {
    const packed = encoders[0](new Uint8Array(2 ** 26));
    for (const host of HOSTS) {
      const inflate = await host[`load${name}Decoder`]();
      assert.throws(() => inflate(packed, 1000));
    }
  });
}

test('damaged brotli in browsers is refused, or read as zlib reads it', async () => {
  const decoders = await Promise.all(
    HOSTS.map(async (host) => decompressWith('brotli', await host.loadBrotliDecoder())),
  );
  const pages = [1, 5].map((quality) => brotliAt(quality)(sample('text', 3000)));
  const random = seeded(1);
  let compared = 0;
  for (let round = 0; round < 4000; round++) {
    const damaged = mutate(pages[round % 2], random);
    try {
      assertBytes(...decoders.map((decompress) => unpack(decompress, damaged, 3000)));
      compared++;
    } catch (error) {
      if (error.code !== 'corrupt-data') throw error;
    }
  }
  assert.ok(compared > 0);
});

test('gzip in browsers reads several members, and checks each', async () => {
  const decompress = decompressWith('gzip', await browser.loadGzipDecoder());
  const parts = [sample('noise', 16000), new Uint8Array(), sample('text', 900)];
  assertBytes(unpack(decompress, join(...parts.map((part) => gzipSync(part))), 16900), join(...parts));
  const bytes = sample('text', 2000);
  const packed = join(gzipSync(bytes.subarray(0, 900)), gzipSync(bytes.subarray(900)));
  const random = seeded(5);
  for (let round = 0; round < 1000; round++) {
    try {
      assertBytes(unpack(decompress, mutate(packed, random), bytes.length), bytes);
    } catch (error) {
      if (error.code !== 'corrupt-data') throw error;
    }
  }
});

test("gzip in browsers passes over a header's extra field, name and comment, and zeros at the end", async () => {
  const bytes = sample('text', 900);
  const plain = gzipSync(bytes);
  const fields = Buffer.from('\x03\0a\0bname\0comment\0');
  const packed = join(plain.subarray(0, 10), fields, plain.subarray(10), new Uint8Array(5));
  packed[3] = 4 + 8 + 16;
  for (const host of HOSTS)
    assertBytes(unpack(decompressWith('gzip', await host.loadGzipDecoder()), packed, 900), bytes);
});

test('a gzip page whose header does not match its own checksum is refused on every host', async () => {
  const bytes = sample('text', 900);
  const plain = gzipSync(bytes);
  const header = join(plain.subarray(0, 10).with(3, 2 | 8), Buffer.from('name\0'));
  const packed = join(header, new Uint8Array(Uint16Array.of(crc32(header)).buffer), plain.subarray(10));
  for (const host of HOSTS) {
    const decompress = decompressWith('gzip', await host.loadGzipDecoder());
    assertBytes(unpack(decompress, packed, 900), bytes);
    for (const at of [10, header.length, header.length + 1])
      assertRefused(decompress, packed.with(at, packed[at] ^ 1), 900);
  }
});

test('deflate in browsers reads codes of every length, and stops at the most that it may give', async () => {
  const inflate = await browser.loadRawInflater();
  const random = seeded(2);
  // Each byte is half as likely as the one before.
  const bytes = Uint8Array.from({ length: 300_000 }, () => Math.clz32(random(2 ** 20)));
  for (const style of DEFLATE_STYLES) {
    const packed = deflateRawSync(bytes, style);
    assertBytes(inflate(packed, bytes.length), bytes);
    assert.equal(inflate(packed, bytes.length - 1), undefined);
  }
});

test('damaged deflate data in browsers is refused or read exactly as by zlib', async () => {
  const inflate = await browser.loadRawInflater();
  const streams = ['text', 'repeats'].flatMap((kind) =>
    DEFLATE_STYLES.map((style) => deflateRawSync(sample(kind, 1500), style)),
  );
  const outcome = (decode) => {
    try {
      return Buffer.from(decode()).toString('latin1');
    } catch (error) {
      assert.match(error.code, /^(corrupt-data|Z_DATA_ERROR|Z_BUF_ERROR)$/);
    }
  };
  const random = seeded(3);
  const seen = new Set();
  for (let round = 0; round < (process.env.FUZZ_ROUNDS ?? 1500); round++) {
    const damaged = mutate(streams[round % streams.length], random);
    const expected = outcome(() => inflateRawSync(damaged));
    assert.equal(
      outcome(() => inflate(damaged, 2 ** 24)),
      expected,
      `round ${round}`,
    );
    seen.add(typeof expected);
  }
  assert.equal(seen.size, 2);
});
