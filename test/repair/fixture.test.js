// The layout of checkpoints and checksums is a stored format. If this fails, files that users hold have been broken.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { readMetadata, readRows, verify } from '../../dist/node/index.js';
import { flipped, footerOf, footerStart, groupEnds, orders, recovered } from './support.js';

const bytes = readFileSync(new URL('../fixtures/checkpoints-v1.parquet', import.meta.url));
const rows = orders(30);
const crc32 = (...parts) => gzipSync(Buffer.concat(parts)).subarray(-8, -4);

function checkpointCrc(file, offset) {
  const end = offset + 11 + file.readUInt32LE(offset + 7);
  return [end, crc32(Buffer.from(BigUint64Array.of(BigInt(offset)).buffer), file.subarray(offset, end))];
}

test('the stored file reads, and its checksums still guard it', async () => {
  assert.deepEqual(await readRows(bytes), rows);
  assert.deepEqual((await verify(bytes)).problems, []);
  for (const offset of [groupEnds(bytes)[0].end - 1, footerStart(bytes) - 1, bytes.length - 50]) {
    await assert.rejects(readRows(flipped(bytes, offset)), /not match its checksum/);
  }
});

test('its checkpoints give back the rows, key-values, order and bloom filters', async () => {
  const { saved, file, basis } = await recovered(bytes.subarray(0, footerStart(bytes)));
  assert.deepEqual([saved, basis], [rows, 'checkpoints']);
  assert.deepEqual((await readMetadata(file)).keyValues, { owner: 'me' });
  const [group] = footerOf(file).rowGroups;
  assert.ok(group.sortingColumns[0].column === 0 && group.columns.at(0).meta.bloomFilterLength > 0);
  assert.deepEqual((await recovered(bytes.subarray(0, groupEnds(bytes)[1].end))).saved, rows.slice(0, 20));
});

test('its bytes are as docs/repair.md says', () => {
  for (const offset of [4, ...groupEnds(bytes).map(({ end }) => end)]) {
    assert.equal(bytes.toString('latin1', offset, offset + 7), '\xffINLAY\x01');
    const [end, crc] = checkpointCrc(bytes, offset);
    assert.deepEqual(bytes.subarray(end, end + 4), crc);
  }
  assert.equal(bytes.toString('latin1', bytes.length - 22, bytes.length - 14), 'InlaySum');
  const stored = bytes.subarray(-14, -9).reduceRight((value, digit) => value * 128 + digit, 0);
  assert.equal(stored, crc32(bytes.subarray(footerStart(bytes), -14)).readUInt32LE());
  const { offsetIndexOffset: start, offsetIndexLength: length } = footerOf(bytes).rowGroups[0].columns.at(0);
  assert.deepEqual(bytes.subarray(start + length, start + length + 4), crc32(bytes.subarray(start, start + length)));
});

test('a later version of checkpoints is refused by name', async () => {
  const later = Buffer.from(bytes.subarray(0, -1));
  later[10] = 2;
  const [end, crc] = checkpointCrc(later, 4);
  later.set(crc, end);
  await assert.rejects(recovered(later), { code: 'unsupported', message: /version 2/ });
});
