import assert from 'node:assert/strict';
import { createDecipheriv } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { test } from 'node:test';
import { open, readMetadata, readRows } from 'inlay';
import { corpusFiles, corpusPath, needsCorpus } from '../support/corpus.js';
import { nameOf } from './support.js';

const SHORT = { kf: '0123456789012345', kc1: '1234567890123450', kc2: '1234567890123451' };
const LONG = { kf: '01234567890123456789012345678901' };
for (let i = 1; i <= 8; i++) LONG[`kc${i}`] = `1234567890123456789012345678901${i + 1}`;

function unwrap(key, wrapped, aad) {
  const bytes = Buffer.from(wrapped, 'base64');
  const decipher = createDecipheriv('aes-128-gcm', key, bytes.subarray(0, 12));
  decipher.setAAD(aad).setAuthTag(bytes.subarray(-16));
  return Buffer.concat([decipher.update(bytes.subarray(12, -16)), decipher.final()]);
}

function externalKey(metadata, { file }) {
  const materials = JSON.parse(readFileSync(join(dirname(file), `_KEY_MATERIAL_FOR_${basename(file)}.json`)));
  const material = JSON.parse(materials[JSON.parse(nameOf(metadata)).keyReference]);
  const wrapping = unwrap(
    Buffer.from(SHORT[material.masterKeyID]),
    material.wrappedKEK,
    Buffer.from(material.masterKeyID),
  );
  return unwrap(wrapping, material.wrappedDEK, Buffer.from(material.keyEncryptionKeyID, 'base64'));
}

const optionsFor = (name) => ({
  keys: name.startsWith('external')
    ? externalKey
    : (id) => Buffer.from((name.startsWith('aes256') ? LONG : SHORT)[nameOf(id)]),
  aadPrefix: name.includes('disable_aad') ? 'tester' : undefined,
});

for (const name of corpusFiles('data', '.encrypted')) {
  test(name, async () => {
    const [file, options] = [corpusPath('data', name), optionsFor(name)];
    const rows = await readRows(file, options);
    const metadata = await readMetadata(file, { ...options, pageIndex: true });
    assert.equal(rows.length, metadata.numRows);
    const column = 'double_field' in rows[0] ? 'double_field' : 'integers';
    const values = rows.map((row) => row[column]);
    if (column === 'double_field' && !name.includes('bloom'))
      assert.deepEqual(
        values,
        rows.map((_, i) => i * 1.1111111),
      );
    const { min, max } = metadata.rowGroups[0].columns.find((own) => own.name === column).statistics;
    assert.deepEqual([Math.min(...values) + 0, Math.max(...values)], [min + 0, max]);
    assert.deepEqual(await readRows(file, { ...options, where: { [column]: values[7] } }), [rows[7]]);
    await assert.rejects(readRows(file), /is encrypted: give the key/);
  });
}

test("another writer's encrypted bloom filter skips a row group", needsCorpus, async () => {
  const name = 'encrypt_columns_and_footer_bloom_filter.parquet.encrypted';
  const dataset = await open(corpusPath('data', name), optionsFor(name));
  const { details } = await dataset.explain({ where: { double_field: 7.123 } });
  for (let i = 0; i < 2000; i += 19) assert.equal(await dataset.count({ where: { double_field: i + 0.5 } }), 1);
  await dataset.close();
  assert.equal(details[0].groups[0].skippedBy, 'bloomFilter');
});
