// The kernel that reads page headers must agree with the plain reader, or leave the header to it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { counted } from '../support/calls.js';
import { range } from '../support/compare.js';
import { Random } from '../support/random.js';

const { readRows, toBytes } = await import('../../build/index.js');
const kernel = await import('../../build/kernel/memory.js');
const { PageType } = await import('../../build/metadata/constants.js');
const { PageHeader } = await import('../../build/metadata/page-header.js');
const { pickPageHeader } = await import('../../build/metadata/picked-page-header.js');
const { struct } = await import('../../build/metadata/thrift.js');
const { ThriftReader } = await import('../../build/metadata/thrift-reader.js');
const { encode } = await import('../../build/metadata/thrift-writer.js');

const PARTS = { [PageType.data]: 'data', [PageType.dictionary]: 'dictionary', [PageType.dataV2]: 'dataV2' };
const FIELDS = {
  data: ['numValues', 'encoding', 'definitionEncoding', 'repetitionEncoding'],
  dictionary: ['numValues', 'encoding'],
  dataV2: ['numValues', 'numNulls', 'numRows', 'encoding', 'definitionSize', 'repetitionSize'],
};

/** The plain reader for each type of page. Like the kernel, it skips the parts that belong to the other types. */
const PLAIN = Object.fromEntries(
  Object.entries(PARTS).map(([pageType, part]) => {
    const { type, uncompressedSize, compressedSize, crc, headerChecksum, [part]: own } = PageHeader.fields;
    const required = { type, uncompressedSize, compressedSize, [part]: own };
    return [pageType, struct('a page header', required, { crc, headerChecksum })];
  }),
);

function randomHeader(random) {
  const size = () => random.int(0, 2 ** random.int(0, 31) - 1);
  const type = Number(random.pick(Object.keys(PARTS)));
  const part = Object.fromEntries(FIELDS[PARTS[type]].map((name) => [name, size()]));
  if (type === PageType.dataV2) part.isCompressed = random.pick([true, false, undefined]);
  return {
    type,
    uncompressedSize: size(),
    compressedSize: size(),
    crc: random.pick([undefined, random.int(-(2 ** 31), 2 ** 31 - 1)]),
    [PARTS[type]]: part,
    headerChecksum: random.pick([undefined, random.bytes(5)]),
  };
}

/** The fields that a page of its type uses, without the absent ones. */
function usedFields({ type, uncompressedSize, compressedSize, crc, headerChecksum, ...parts }) {
  const checksum = headerChecksum && [...headerChecksum];
  const used = { type, uncompressedSize, compressedSize, crc, checksum, part: parts[PARTS[type]] };
  // The plain reader is exact only up to 2^53, and no sound header has such a number.
  return JSON.parse(JSON.stringify(used, (_, value) => (Math.abs(value) >= 2 ** 52 ? 'huge' : value)));
}

/** What `read` finds in the bytes, and how many of them it takes. */
function readBy(read, bytes) {
  return kernel.withScratch(() => {
    const start = kernel.copyIn(bytes);
    const reader = new ThriftReader(kernel.heap, start, start + bytes.length);
    const header = read(reader);
    return { header: header && usedFields(header), size: reader.at - start };
  });
}

const DECLINED = { header: undefined, size: 0 };

test('every whole header is read, and none that is cut short', () => {
  const random = new Random(1);
  for (const header of random.array(300, () => randomHeader(random))) {
    const bytes = encode(PageHeader, header);
    const followed = Uint8Array.of(...bytes, ...random.bytes(random.int(0, 9)));
    assert.deepEqual(readBy(pickPageHeader, followed), { header: usedFields(header), size: bytes.length });
    for (let size = 0; size < bytes.length; size++)
      assert.deepEqual(readBy(pickPageHeader, bytes.subarray(0, size)), DECLINED);
  }
});

test('a damaged header is read as the plain reader reads it, or left to that reader', () => {
  const random = new Random(2);
  let [read, declined] = [0, 0];
  for (let i = 0; i < 20_000; i++) {
    const bytes = [...encode(PageHeader, randomHeader(random)), ...random.bytes(8), 0, 0, 0];
    for (let edits = random.int(1, 3); edits > 0; edits--) {
      const at = random.int(0, bytes.length - 12);
      if (random.chance(0.5)) bytes[at] ^= 1 << random.int(0, 7);
      else bytes.splice(at, random.int(0, 1), ...random.bytes(random.int(0, 2)));
    }
    const damaged = Uint8Array.from(bytes);
    const picked = readBy(pickPageHeader, damaged);
    if (picked.header) {
      read++;
      assert.deepEqual(picked, readBy(PLAIN[picked.header.type].read, damaged), Buffer.from(damaged).toString('hex'));
    } else {
      declined++;
      assert.deepEqual(picked, DECLINED);
    }
  }
  assert.ok(read > 2000 && declined > 2000, `${read} read, ${declined} declined`);
});

test('headers are still read after the memory has grown, or has been replaced', () => {
  const header = randomHeader(new Random(3));
  for (const size of [0, 2 ** 25, 2 ** 28]) {
    kernel.withScratch(() => kernel.alloc(size));
    assert.deepEqual(readBy(pickPageHeader, encode(PageHeader, header)).header, usedFields(header));
  }
});

test("the kernel reads all of a file's page headers", async (t) => {
  const rows = range(3000, (id) => ({ id, city: id % 5 === 0 ? null : `city ${id % 7}` }));
  for (const pageVersion of [1, 2]) {
    const bytes = await toBytes(rows, { pageVersion, pageSize: 500 });
    const plainRead = t.mock.method(PageHeader, 'read');
    const [found, callsOf] = await counted(() => readRows(bytes, { jobs: 1 }));
    assert.deepEqual(found, rows);
    assert.ok(callsOf('pickPageHeader') > 20);
    assert.equal(plainRead.mock.callCount(), 0);
    plainRead.mock.restore();
  }
});
