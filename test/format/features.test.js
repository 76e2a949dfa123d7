// The table in docs/format.md, and those of its rows that no other test covers.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { convert, open, readMetadata, readRows, readTable, recover, toBytes } from 'inlay';
import { FileMetaData } from '../../build/metadata/footer.js';
import { decode } from '../../build/metadata/thrift.js';
import { footerOf, replaceFooter } from '../support/footer.js';
import {
  byteArrays,
  Converted,
  columnFile,
  concat,
  group,
  int32s,
  int64s,
  leaf,
  page,
  varint,
} from '../support/handmade.js';

const root = new URL('../../', import.meta.url);
const ONE = [page({ values: int32s(7), count: 1 })];

test('every row of the table names tests that exist', () => {
  const rows = readFileSync(new URL('docs/format.md', root), 'utf8').match(/^\| (?!\*\*|Feature|---).*/gm);
  assert.ok(rows.length > 40);
  for (const row of rows) {
    const paths = row.match(/test\/[\w/.-]+\.test\.js/g);
    assert.ok(
      paths?.every((path) => existsSync(new URL(path, root))),
      row,
    );
  }
});

test('a FILE group reads as a struct, and keeps its annotation', async () => {
  const uri = leaf('optional', 'bytes', 'uri', { converted: Converted.string });
  const field = group('required', 'photo', [uri], { logical: { bson: {} } });
  // Field 13 of the union becomes field 19, whose number follows its header.
  function editBytes(bytes) {
    const at = Buffer.from(bytes).indexOf(Uint8Array.of(0xdc, 0, 0));
    assert.ok(at > 0);
    return concat(bytes.subarray(0, at), Uint8Array.of(0x0c, 19 * 2), bytes.subarray(at + 1));
  }
  const file = columnFile(field, 2, [page({ values: byteArrays('a.jpg'), defs: [1, 0] })], { editBytes });
  const rows = [{ photo: { uri: 'a.jpg' } }, { photo: { uri: null } }];
  assert.deepEqual(await readRows(file), rows);
  const copy = await toBytes(await readTable(file));
  assert.deepEqual(await readRows(copy), rows);
  assert.ok(footerOf(copy).schema[1].logical.file);
});

test('a FILE value that points into its own file is not copied without those bytes', async () => {
  const schema = 'photos: []{ uri: string|null, offset: int64|null, size: int64|null }';
  const rows = ['a.tar', null].map((uri) => ({ photos: [{ uri, offset: 4n, size: 9n }] }));
  const plain = await toBytes(rows, { schema, checksums: false });
  const footer = footerOf(plain);
  footer.schema[3].logical = { file: {} };
  const file = replaceFooter(plain, footer);
  const refusal = { code: 'unsupported', column: 'photos', row: 2 };
  await assert.rejects(convert(file, new WritableStream(), { to: 'parquet' }), refusal);
  const table = await readTable(file);
  await assert.rejects(toBytes(table), refusal);
  assert.ok(footerOf(await toBytes(table.slice(0, 1))).schema[3].logical.file);
  const parts = [];
  await recover(file, new WritableStream({ write: (part) => void parts.push(part) }));
  assert.equal(footerOf(concat(parts)).schema[3].logical, undefined);
  assert.equal(footerOf(await toBytes(table.select('photos.uri'))).schema[3].logical, undefined);
});

test('a copy leaves out an annotation that is not known', async () => {
  const file = columnFile(leaf('required', 'int32', 'v', { logical: {} }), 1, ONE);
  const parts = [];
  await convert(file, new WritableStream({ write: (part) => void parts.push(part) }), { to: 'parquet' });
  assert.equal(footerOf(concat(parts)).schema[1].logical, undefined);
});

test('field IDs go from one file to the next', async () => {
  const file = await toBytes(await readTable(columnFile(leaf('required', 'int32', 'v', { fieldId: 42 }), 1, ONE)));
  const footer = file.subarray(-8 - Buffer.from(file).readUInt32LE(file.length - 8));
  assert.equal(decode(FileMetaData, footer).schema[1].fieldId, 42);
});

test("a chunk's distinct count and key-values are shown", async () => {
  const said = { statistics: { distinctCount: 1 }, keyValues: [{ key: 'a', value: concat('b') }] };
  const file = columnFile(leaf('required', 'int32', 'v'), 1, { pages: ONE, edit: (meta) => Object.assign(meta, said) });
  const [{ statistics, keyValues }] = (await readMetadata(file)).rowGroups[0].columns;
  assert.deepEqual([statistics.distinctCount, keyValues], [1, { a: 'b' }]);
});

test('bounds of INT96 count only under its own order', async () => {
  const epoch = concat(int64s(0n), int32s(2440588));
  const chunk = {
    pages: [page({ values: epoch, count: 1 })],
    edit: (meta) => (meta.statistics = { min: epoch, max: epoch }),
  };
  for (const [order, read] of [
    [{ int96: {} }, 0],
    [{ byType: {} }, 1],
  ]) {
    const file = columnFile(leaf('required', 'int96', 'at'), 1, chunk, {
      edit: (footer) => (footer.columnOrders = [order]),
    });
    const { details } = await (await open(file)).explain({ where: { at: { gt: new Date(5) } } });
    assert.equal(details[0].groups[0].skippedBy === 'statistics' ? 0 : 1, read);
  }
});

test('an extension at the end of the footer is passed over', async () => {
  const editBytes = (bytes) =>
    concat(bytes.subarray(0, -1), Uint8Array.of(0x08, 0xff, 0xff, 0x01), varint(5), 'extra', Uint8Array.of(0));
  assert.deepEqual(await readRows(columnFile(leaf('required', 'int32', 'v'), 1, ONE, { editBytes })), [{ v: 7 }]);
});
