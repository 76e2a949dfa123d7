// Uses each feature that needs no disk, in whatever runtime loads this file. It takes the package's three entries.

const CODECS = ['none', 'snappy', 'gzip', 'zstd', 'brotli', 'lz4', 'lzo'];
const CONFIG = `<tdc><env count="3" seed="a"><sequence name="Id"><gen type="increment"/></sequence></env>
<block><line><data>\${{Id}}</data></line></block></tdc>`;

export const orders = (count) =>
  Array.from({ length: count }, (_, i) => ({
    id: BigInt(i),
    city: ['Austin', 'Oslo', 'São Paulo'][i % 3],
    price: i % 7 === 0 ? null : i / 4,
    at: new Date(i * 1000),
    tags: i % 2 === 0 ? [] : [`tag ${i}`],
  }));

export const EXPECTED = {
  codecs: CODECS.map(() => 'tag 2999'),
  last: { id: '2999', city: 'São Paulo', price: 749.75, at: '1970-01-01T00:49:59.000Z', tags: ['tag 2999'] },
  filtered: ['2995', '2998'],
  sum: '4498500',
  groups: [
    { city: 'Austin', top: 749.25, n: 1000 },
    { city: 'Oslo', top: 749.5, n: 1000 },
    { city: 'São Paulo', top: 749.75, n: 1000 },
  ],
  dearest: [749.75, 749.5],
  variant: { a: [1, 'b'] },
  decrypted: 3000,
  csv: 'id,city\n0,Austin\n1,Oslo\n',
  fromCsv: [{ city: 'Oslo', share: 0.5 }],
  arrowRows: 9,
  isSound: true,
  generated: '0\n1\n2\n',
  refusal: [true, 'invalid-file'],
};

export async function useFeatures(inlay, { fromIPC, toIPC }, { generate }) {
  const { convert, InlayError, open, readRows, readTable, toBytes, verify } = inlay;
  const rows = orders(3000);
  const bytes = await toBytes(rows, { rowGroupSize: 1000 });
  const codecs = [];
  for (const compression of CODECS) codecs.push((await readRows(await toBytes(rows, { compression })))[2999].tags[0]);
  const table = await readTable(bytes);
  const last = (await readRows(bytes)).at(-1);
  const key = new Uint8Array(16).fill(7);
  const encrypted = await toBytes(rows, { encryption: { footerKey: key } });
  const converted = async (source, options) => {
    const parts = [];
    const target = { write: (part, done) => done(void parts.push(...part)), end: (done) => done(), on() {} };
    await convert(source, target, options);
    return Uint8Array.from(parts);
  };
  const question = { groupBy: 'city', values: { top: { max: 'price' }, n: { count: 'id' } } };
  const groups = (await (await open(bytes)).aggregate(question)).toRows();
  const csv = Uint8Array.from('city,share\nOslo,0.5\n', (letter) => letter.charCodeAt(0));
  return {
    codecs,
    last: { ...last, id: String(last.id), at: last.at.toISOString() },
    filtered: (await readRows(bytes, { where: "city = 'Oslo' and id > 2992" })).map(({ id }) => String(id)),
    sum: String(table.column('id').sum()),
    groups: groups.map((group) => ({ ...group, n: Number(group.n) })).sort((a, b) => a.top - b.top),
    dearest: (await readRows(bytes, { orderBy: { column: 'price', descending: true }, limit: 2 })).map(
      ({ price }) => price,
    ),
    variant: (await readRows(await toBytes([{ v: EXPECTED.variant }], { schema: { v: 'variant' } })))[0].v,
    decrypted: (await readRows(encrypted, { keys: () => key })).length,
    csv: String.fromCharCode(...(await converted(bytes, { to: 'csv', columns: ['id', 'city'], limit: 2 }))),
    fromCsv: await readRows(await converted(csv, { from: 'csv', to: 'parquet' })),
    arrowRows: (await fromIPC(await toIPC(table.slice(0, 9)))).numRows,
    isSound: (await verify(bytes)).ok,
    generated: await (await generate(CONFIG)).text(),
    refusal: await readRows(new Uint8Array(20)).catch((error) => [error instanceof InlayError, error.code]),
  };
}

/** Writes a folder of two partitions, one of them in several parts, and counts the rows that globs find. */
export async function useStore({ readRows, write }, root, storage) {
  const rows = [
    { part: 'a', blob: new Uint8Array(1) },
    { part: 'b', blob: new Uint8Array(9 * 2 ** 20).fill(7) },
  ];
  if (!root.startsWith('hf:')) await write(`${root}/`, rows, { storage, partitionBy: 'part', compression: 'none' });
  const sizes = async (path) => (await readRows(root + path, { storage })).map(({ blob }) => blob.length);
  return [await sizes('/'), await sizes('/*=b/*.parquet')];
}

export const EXPECTED_OF_STORE = [[1, 9 * 2 ** 20], [9 * 2 ** 20]];
