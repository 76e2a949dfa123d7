import assert from 'node:assert/strict';
import { test } from 'node:test';
import { constants, crc32, deflateRawSync, gunzipSync, gzipSync } from 'node:zlib';
import { inflated } from '../../build/io/gzip.js';
import { Random } from '../support/random.js';

const random = new Random(3);
const words = Array.from({ length: 500 }, () => random.int(0, 2 ** 30).toString(36));
const text = (count) => Buffer.from(Array.from({ length: count }, () => random.pick(words)).join());

async function* inChunks(bytes, size) {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

async function inflate(bytes, size = 65536) {
  const parts = [];
  for await (const part of inflated(inChunks(bytes, size))) parts.push(Buffer.from(part));
  return Buffer.concat(parts);
}

const KINDS = [{ level: 0 }, { level: 1 }, { level: 9 }, { strategy: constants.Z_FIXED }, { memLevel: 1 }];

test('every kind of block is inflated, wherever the chunks end', async () => {
  const plain = text(600);
  for (const options of KINDS)
    for (const size of [1, 2, 7, 100]) assert.deepEqual(await inflate(gzipSync(plain, options), size), plain);
});

test('streams of many steps are inflated, several at once', async () => {
  const plain = Buffer.concat([text(200_000), Buffer.alloc(3e6, 'ab'), text(100_000)]);
  for (const found of await Promise.all(KINDS.map((options) => inflate(gzipSync(plain, options), 1e6))))
    assert.ok(found.equals(plain));
});

test('members follow each other, may be empty or named, and may be followed by zeros', async () => {
  const named = gzipSync('b');
  named[3] = 8;
  const members = [gzipSync('a'), gzipSync(''), named.subarray(0, 10), Buffer.from('name.csv\0'), named.subarray(10)];
  for (const size of [1, 1000])
    assert.equal(String(await inflate(Buffer.concat([...members, Buffer.alloc(9)]), size)), 'ab');
  await assert.rejects(inflate(Buffer.concat([...members, Buffer.from('more text')])), /gzip data is damaged/);
});

test("a header's own checksum is checked, as zlib checks it", async () => {
  const member = gzipSync('a');
  const header = Buffer.concat([member.subarray(0, 10).with(3, 2 | 8), Buffer.from('name.csv\0')]);
  const whole = Buffer.concat([header, Buffer.from(Uint16Array.of(crc32(header)).buffer), member.subarray(10)]);
  const renamed = whole.with(10, 0x4e);
  assert.equal(String(gunzipSync(whole)), 'a');
  assert.throws(() => gunzipSync(renamed), /header crc mismatch/);
  for (const size of [1, 1000]) {
    assert.equal(String(await inflate(whole, size)), 'a');
    await assert.rejects(inflate(renamed, size), /a header does not match its checksum/);
  }
});

test('what follows zeros is inflated or refused, although zlib drops it', async () => {
  const [first, second] = [gzipSync('a'), gzipSync('b')];
  for (const size of [1, 1000]) {
    for (const zeros of [1, 5000])
      assert.equal(String(await inflate(Buffer.concat([first, Buffer.alloc(zeros), second]), size)), 'ab');
    const wiped = Buffer.from(second).fill(0, 0, 4);
    await assert.rejects(inflate(Buffer.concat([first, wiped, second]), size), /does not start with a header/);
  }
});

test('thousands of small members are inflated, after a large one', async () => {
  const parts = [text(50_000), ...Array.from({ length: 2000 }, () => text(3))];
  assert.ok((await inflate(Buffer.concat(parts.map((part) => gzipSync(part))), 1e6)).equals(Buffer.concat(parts)));
});

test('small members of every kind of block come out together, not in a chunk each', async () => {
  const parts = Array.from({ length: 3000 }, () =>
    random.int(0, 9) ? text(random.int(0, 80)) : Buffer.alloc(9000, 'ab'),
  );
  const bytes = Buffer.concat(parts.map((part) => gzipSync(part, random.pick(KINDS))));
  for (const size of [333, 1e6]) assert.ok((await inflate(bytes, size)).equals(Buffer.concat(parts)));
  let chunks = 0;
  for await (const _ of inflated(inChunks(bytes, 1e6))) chunks++;
  assert.ok(chunks < 20, `${chunks} chunks`);
});

test('a match cannot reach into the member before', async () => {
  const plain = text(20);
  const whole = gzipSync(plain);
  const reaching = [whole.subarray(0, 10), deflateRawSync(plain, { dictionary: plain }), whole.subarray(-8)];
  await assert.rejects(inflate(Buffer.concat([whole, ...reaching])), /a block cannot be decoded/);
});

test('a stream that is cut or changed is refused, as zlib refuses it', async () => {
  const plain = text(100);
  for (const options of KINDS) {
    const whole = gzipSync(plain, options);
    for (let at = 2; at < whole.length; at++) {
      await assert.rejects(inflate(whole.subarray(0, at)), { code: 'corrupt-data' });
      const changed = whole.with(at, whole[at] ^ (1 << random.int(0, 7)));
      const outcome = async (work) =>
        Promise.resolve(changed)
          .then(work)
          .then(String, () => 'refused');
      assert.equal(await outcome(inflate), await outcome(gunzipSync));
    }
  }
});
