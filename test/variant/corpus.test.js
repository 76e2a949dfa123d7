import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { readRows, readSchema, readTable, Timestamp, toBytes } from 'inlay';
import { corpusFiles, corpusPath, needsCorpus } from '../support/corpus.js';
import { fileOf, splitVariant } from './support.js';

const read = async (metadata, value) => (await readRows(await fileOf(metadata, value)))[0].v;

test('the encoded examples read as their documented values', needsCorpus, async () => {
  const bytesOf = (name) => readFileSync(corpusPath('variant', name));
  const documented = JSON.parse(String(bytesOf('data_dictionary.json')).replace(/,\s*}\s*$/, '}'));
  const nanos = new Timestamp(1730982834123456789n);
  // What JSON cannot say exactly.
  const expected = {
    ...documented,
    object_primitive: { ...documented.object_primitive, double_field: '1.23456789' },
    primitive_binary: new Uint8Array(Buffer.from(documented.primitive_binary, 'base64')),
    primitive_decimal4: '12.34',
    primitive_decimal8: '12345678.90',
    primitive_decimal16: '12345678912345678.90',
    primitive_float: Math.fround(documented.primitive_float),
    primitive_int64: 1234567890123456789n,
    primitive_time: '12:33:54.123456',
    primitive_timestamp: new Date('2025-04-16T12:34:56.78-04:00'),
    primitive_timestampntz: new Date('2025-04-16T12:34:56.78Z'),
    primitive_timestamp_nanos: nanos,
    primitive_timestampntz_nanos: nanos,
  };
  for (const file of corpusFiles('variant', '.value')) {
    const name = file.slice(0, -'.value'.length);
    const value = await read(bytesOf(`${name}.metadata`), bytesOf(file));
    if (name === 'long_string') assert.ok(bytesOf(file).subarray(5).equals(Buffer.from(value)));
    else assert.deepEqual(value, expected[name], name);
  }
});

test('every shredded case gives its value or an error, and survives another shredding', needsCorpus, async () => {
  const path = (name) => corpusPath('shredded_variant', name);
  const cases = JSON.parse(readFileSync(path('cases.json'), 'utf8')).filter((one) => one.parquet_file);
  assert.ok(cases.length > 130);
  for (const { parquet_file: name, error_message, variant_file, variant_files = [variant_file] } of cases) {
    if (error_message) {
      const message = /conflict/.test(error_message)
        ? /conflict/
        : /non-object/.test(error_message)
          ? /not an object/
          : /shredded as/;
      await assert.rejects(readRows(path(name)), { name: 'InlayError', message, column: 'var' }, name);
      continue;
    }
    const expected = [];
    for (const file of variant_files) expected.push(file && (await read(...splitVariant(readFileSync(path(file))))));
    const valuesIn = async (source) => (await readRows(source)).map((row) => row.var);
    assert.deepEqual(await valuesIn(path(name)), expected, name);
    const table = await readTable(path(name));
    const printed = String(await readSchema(path(name)));
    for (const options of [{}, { schema: printed }, { types: 'var: variant|null' }]) {
      const copy = await toBytes(table, options);
      assert.deepEqual(await valuesIn(copy), expected, name);
      if (!options.types) assert.equal(String(await readSchema(copy)), printed);
    }
  }
});
