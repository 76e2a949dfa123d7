import { Schema, Table, Timestamp, toBytes } from 'inlay';

/** A file whose one variant has exactly these bytes. */
export function fileOf(metadata, value) {
  const row = { v: { metadata: Uint8Array.from(metadata), value: Uint8Array.from(value) } };
  const { batches } = Table.fromRows([row], { schema: 'v: { metadata: bytes, value: bytes }' });
  return toBytes(new Table(Schema.from('v: variant').struct, batches));
}

/** Parts metadata from the value that follows it. */
export function splitVariant(bytes) {
  const size = (bytes[0] >> 6) + 1;
  const count = bytes.readUIntLE(1, size);
  const end = 1 + size * (count + 2) + bytes.readUIntLE(1 + size * (count + 1), size);
  return [bytes.subarray(0, end), bytes.subarray(end)];
}

export const VALUES = [
  ...[null, true, false, 0, -0, 127, -129, 40000, -(2 ** 31), 2 ** 31, 0.1, 1.5, 1e300, Number.NaN, -Infinity],
  ...[0n, 2n ** 63n - 1n, -(2n ** 63n), '', 'a', '\ufeffé😀', 'x'.repeat(63), 'x'.repeat(64), 'é'.repeat(40000)],
  ...['19.90', '19.9', '-0.00', '019.90', '2020-05-14', '2020-02-30', '12:30:00.000123', '12:30:00'],
  ...['f24f9b64-81fa-49d1-b74e-8c09a6e31c56', 'F24F9B64-81FA-49D1-B74E-8C09A6E31C56'],
  ...[
    new Date(-1),
    new Date(8.64e15),
    new Timestamp(-1000n),
    new Timestamp(-1n),
    Uint8Array.of(),
    Uint8Array.of(0, 255),
  ],
  ...[
    [],
    {},
    [[], [null], {}],
    [['s']],
    [1, 'a', null],
    { a: null },
    { a: 1, b: { c: [1n, 2] }, d: 'x' },
    { b: 'text' },
  ],
  JSON.parse('{"__proto__":{"x":1},"constructor":2,"":3,"😀":4,"\uffff":5}'),
  Array.from({ length: 300 }, (_, i) => i),
  Object.fromEntries(Array.from({ length: 300 }, (_, i) => [`key${i}`, i])),
];
