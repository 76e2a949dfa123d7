import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { Readable } from 'node:stream';
import { test } from 'node:test';
import * as flechette from '@uwdata/flechette';
import * as arrow from 'apache-arrow';
import { InlayError, Table } from 'inlay';
import { fromArrow, fromIPC, readIPC, toIPC, writeIPC } from 'inlay/arrow';
import { collect } from '../support/compare.js';

const schema = {
  id: 'int64',
  flag: 'bool|null',
  name: 'string|null',
  price: 'decimal(9,2)|null',
  at: 'timestamp(us)',
  tags: '([]string|null)|null',
  user: '{ age: uint8|null, ok: bool }|null',
  scores: '{}double',
  key: 'uuid',
  level: 'enum',
};
const rows = Array.from({ length: 21 }, (_, i) => ({
  id: BigInt(i) << 55n,
  flag: i % 3 === 0 ? null : i % 2 === 0,
  name: i % 4 === 0 ? null : `é${i}`,
  price: i % 5 === 0 ? null : `-${i}.25`,
  at: new Date(i * 1e9),
  tags: i % 7 === 0 ? null : [`t${i}`, null].slice(0, i % 3),
  user: i % 6 === 0 ? null : { age: i % 2 ? i : null, ok: i % 5 < 2 },
  scores: i % 2 ? { a: i / 2 } : {},
  key: `00000000-0000-0000-0000-0000000000${i + 10}`,
  level: 'LOW',
}));
const table = Table.fromRows(rows, { schema });
const categories = (values) =>
  fromArrow(
    new arrow.Table({ v: arrow.vectorFromArray(values, new arrow.Dictionary(new arrow.Utf8(), new arrow.Int8())) }),
  );

test('a table comes back the same in each format and codec', async () => {
  for (const format of ['stream', 'file']) {
    for (const compression of ['none', 'lz4', 'zstd']) {
      const back = fromIPC(await toIPC(Table.concat(table.slice(0, 5), table.slice(5)), { format, compression }));
      assert.deepEqual(back.toRows(), rows);
      assert.equal(String(back.schema), String(table.schema));
    }
  }
  assert.equal(String(fromIPC(toIPC(table.slice(0, 0))).schema), String(table.schema));
  assert.ok(
    createRequire(import.meta.url)('inlay/arrow')
      .fromIPC(toIPC(table).buffer)
      .equals(table),
  );
});

test('buffers are shared, and copied only when they are not aligned', () => {
  const bytes = toIPC(table);
  const back = fromIPC(bytes);
  assert.equal(back.column('id').toTypedArray().buffer, bytes.buffer);
  assert.equal(back.column('name').chunks[0].values.buffer, bytes.buffer);
  assert.ok(fromIPC(Buffer.concat([Buffer.of(0), bytes]).subarray(1)).equals(table));
  const x = Float64Array.of(1, 2);
  for (const foreign of [arrow.tableFromArrays({ x }), flechette.tableFromArrays({ x })]) {
    assert.equal(fromArrow(foreign).column('x').toTypedArray().buffer, x.buffer);
  }
});

test('apache-arrow and flechette read our bytes, and their tables come in, sliced or not', () => {
  const theirs = arrow.tableFromIPC(toIPC(table, { format: 'file' }));
  assert.deepEqual([...theirs.getChild('name')], table.column('name').toArray());
  assert.equal(String(theirs.schema.fields[3].type), 'Decimal[9e+2]');
  for (let start = 0; start < 12; start++) {
    assert.deepEqual(fromArrow(theirs.slice(start, 19).slice(1)).toRows(), rows.slice(start + 1, 19));
  }
  assert.deepEqual(fromArrow(theirs.batches[0]).toRows(), rows);
  assert.deepEqual(fromArrow(flechette.tableFromIPC(toIPC(table), { useDate: true })).toRows(), rows);
  const plain = [
    { s: 'a', n: 1.5, o: { b: true }, l: [1.5] },
    { s: null, n: null, o: { b: null }, l: [null, 2.5] },
  ];
  assert.deepEqual(fromArrow(arrow.tableFromJSON(plain)).toRows(), plain);
  assert.deepEqual(fromIPC(arrow.tableToIPC(arrow.tableFromJSON(plain), 'file')).toRows(), plain);
  const built = flechette.tableFromArrays({ s: ['a', null, 'a'], n: [1, 2, null] }, { maxBatchRows: 2 });
  assert.deepEqual(fromArrow(built).toRows(), built.toArray());
});

test('chunks with different dictionaries get one, with wider indices if need be', async () => {
  const names = (from) => Array.from({ length: 100 }, (_, i) => `n${from + i}`);
  const [a, b] = [fromIPC(toIPC(categories(names(0)))), fromIPC(toIPC(categories(names(50))))];
  const vector = arrow.tableFromIPC(toIPC(Table.concat(a, b), { format: 'file' })).getChild('v');
  assert.equal(String(vector.type), 'Dictionary<Int32, Utf8>');
  assert.deepEqual([...vector], [...names(0), ...names(50)]);
  for (const format of ['stream', 'file']) {
    const bytes = Buffer.concat(await collect(writeIPC([categories(['x', null]), categories(['y', 'x'])], { format })));
    assert.deepEqual([...arrow.tableFromIPC(bytes).getChild('v')], ['x', null, 'y', 'x']);
    const steady = Buffer.concat(await collect(writeIPC([categories(['x', 'y']), categories(['y'])], { format })));
    assert.deepEqual([...flechette.tableFromIPC(steady).getChild('v')], ['x', 'y', 'y']);
    assert.deepEqual(fromIPC(bytes).column('v').toArray(), ['x', null, 'y', 'x']);
  }
});

test('batches stream in from a pipe or a file, and the pipe is closed on leaving', async () => {
  for (const format of ['stream', 'file']) {
    const bytes = Buffer.concat(await collect(writeIPC([table.slice(0, 8), table.slice(8)], { format })));
    const pipe = () =>
      Readable.from(Array.from({ length: bytes.length / 3 + 1 }, (_, i) => bytes.subarray(i * 3, i * 3 + 3)));
    const file = { size: bytes.length, read: async (offset, length) => bytes.subarray(offset, offset + length) };
    for (const source of [pipe(), file]) {
      const batches = (await collect(readIPC(source))).map((batch) => batch.toRows());
      assert.deepEqual(batches, [rows.slice(0, 8), rows.slice(8)]);
    }
    const left = pipe();
    for await (const _ of readIPC(left)) break;
    assert.ok(left.destroyed);
    const cut = readIPC(Readable.from([bytes.subarray(0, -20)]), { name: 'cut.arrow' });
    await assert.rejects(collect(cut), { file: 'cut.arrow', message: /cut short/ });
  }
});

test('wrong arguments are named', () => {
  for (const [call, message] of [
    [() => toIPC(rows), /must be a Table/],
    [() => toIPC(table, { format: 'feather' }), /one of stream, file/],
    [() => fromIPC('a.arrow'), /takes a Uint8Array/],
    [() => fromIPC(new Uint8Array(0)), /not Arrow IPC/],
    [() => fromIPC(Buffer.from('PAR1....')), /this is Parquet/],
    [() => fromIPC(Buffer.from('id,name\n1,a\n')), /not Arrow IPC/],
    [() => fromArrow(table), /takes a table of apache-arrow/],
  ]) {
    assert.throws(call, { name: 'InlayError', message });
  }
});

test('damage gives an InlayError, or a table that is safe to use', () => {
  const sample = Table.concat(table.slice(0, 3), table.slice(3, 5)).select('name', 'tags', 'price', 'user');
  const files = [toIPC(sample), toIPC(categories(['a', null, 'b']), { format: 'file', compression: 'lz4' })];
  let refused = 0;
  for (const file of files) {
    for (let at = 0; at < file.length; at++) {
      try {
        const back = fromIPC(file.with(at, file[at] ^ [0x01, 0x40, 0xff][at % 3]));
        assert.ok(fromIPC(toIPC(back)).equals(back) || back.schema.fields.length === 0);
        back.toRows();
      } catch (error) {
        assert.ok(error instanceof InlayError, `byte ${at}: ${error.stack}`);
        const { cause } = error;
        assert.ok(!cause || /header is damaged/.test(error.message), `byte ${at}: ${cause?.stack}`);
        refused++;
      }
    }
  }
  assert.ok(refused > 500);
});

test('a dictionary changes neither equality nor the least and greatest value', () => {
  const values = ['m', null, 'b', 'x', 'b'];
  const encoded = categories(['a', ...values, 'z']).slice(1, -1);
  assert.equal(encoded.column('v').chunks[0].dictionary.length, 5);
  assert.ok(encoded.equals(Table.fromColumns({ v: values })));
  assert.ok(!encoded.equals(categories(values.with(4, 'm'))));
  assert.deepEqual([encoded.column('v').min(), encoded.column('v').max()], ['b', 'x']);
});

test('an int96 goes out in nanoseconds, or in microseconds where its range needs them', () => {
  const back = (...v) => fromIPC(toIPC(Table.fromColumns({ v }, { schema: 'v: int96' }))).column('v');
  assert.equal(back('2020-01-01T00:00:00.000000001Z').type, 'timestamp(ns,local)');
  assert.equal(back('9999-12-31T00:00:00.000001Z').get(0).toISOString(), '9999-12-31T00:00:00.000001Z');
  assert.throws(() => back('9999-12-31T00:00:00Z', '2020-01-01T00:00:00.000000001Z'), /column "v", row 2: .*in us/);
});
