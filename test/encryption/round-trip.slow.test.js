import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { InlayError, open, readMetadata, readRows, readSchema, readTable, Table, toBytes, verify, write } from 'inlay';
import { temporaryFolder } from '../support/cli.js';
import { columns, footerKey, KEYS, keys, longRows, MODES, nameOf, only, rowsOf } from './support.js';

const folder = temporaryFolder();
const rows = rowsOf(3000);
const LAYOUT = { rowGroupSize: 1000, pageSize: 1024, columns: { name: { bloomFilter: true } } };

for (const [mode, encryption] of Object.entries(MODES)) {
  test(`${mode}: rows come back, and indexes, bloom filters and dictionaries skip`, async () => {
    for (const pageVersion of [1, 2]) {
      const path = join(folder, 'one.parquet');
      const options = { ...LAYOUT, encryption, pageVersion };
      await write(path, rows, options);
      for (const source of [path, await toBytes(rows, options)]) {
        assert.deepEqual(await readRows(source, { keys }), rows);
        assert.deepEqual(await readRows(source, { keys, offset: 1700, limit: 500 }), rows.slice(1700, 2200));
        assert.deepEqual(await readRows(source, { keys, where: { name: rows[1501].name } }), [rows[1501]]);
        const dataset = await open(source, { keys });
        const skipped = async (where) =>
          (await dataset.explain({ where })).details[0].groups.map((group) => group.skippedBy);
        assert.deepEqual(await skipped({ name: 'SECRET-003001' }), ['statistics', 'bloomFilter', 'statistics']);
        assert.equal((await skipped({ 'pay.grade': 'SECRET-1' }))[0], 'dictionary');
        assert.ok((await dataset.explain({ where: { name: rows[1501].name } })).rows.read < 200);
        await dataset.close();
      }
    }
    assert.deepEqual(
      await readRows(await toBytes([], { schema: await readSchema(await toBytes(rows)), encryption }), { keys }),
      [],
    );
  });

  test(`${mode}: a changed byte is an error, or changes no row`, async () => {
    const few = rowsOf(4);
    const file = await toBytes(few, { encryption, ...LAYOUT });
    const chunks = (await readMetadata(file, { keys })).rowGroups[0].columns;
    for (let at = Object.keys(MODES).indexOf(mode); at < file.length; at += 7) {
      const changed = file.with(at, file[at] ^ (1 << (at % 8)));
      const result = await readRows(changed, { keys: (id) => keys(id) ?? KEYS.footer }).catch((error) => error);
      if (result instanceof InlayError) continue;
      assert.deepEqual(result, few, `byte ${at}`);
      assert.ok(
        !chunks.some(({ offset, compressedSize }) => at >= offset && at < offset + compressedSize),
        `byte ${at}`,
      );
    }
  });
}

test('each key is asked for once, and only for what is read', async () => {
  const target = join(folder, 'many/');
  const encryption = { footerKey, columns };
  await write(target, rows, { ...LAYOUT, encryption });
  await write(target, rows, { encryption, mode: 'append' });
  async function asked(source, options) {
    const names = [];
    await readRows(source, { ...options, keys: async (id) => names.push(nameOf(id)) && keys(id) });
    return names.sort();
  }
  for (const source of [target, await toBytes(rows, { ...LAYOUT, encryption })]) {
    assert.deepEqual(await asked(source), ['footer', 'names', 'pay']);
    assert.deepEqual(await asked(source, { columns: ['id'] }), ['footer']);
    assert.deepEqual(await asked(source, { columns: ['id'], where: { name: null } }), ['footer', 'names']);
  }
  assert.deepEqual(await readRows(target, { keys }), [...rows, ...rows]);
});

test('splits hold no key, and read with one', async () => {
  const target = join(folder, 'split/');
  await write(join(folder, 'lone.parquet.encrypted'), rows, { encryption: { footerKey } });
  assert.equal((await readRows(join(folder, '*.encrypted'), { keys })).length, rows.length);
  await write(
    target,
    rows.map((row) => ({ ...row, half: row.id < 1500 ? 1 : 2 })),
    { ...LAYOUT, encryption: { footerKey, columns }, partitionBy: 'half' },
  );
  const dataset = await open(target, { keys });
  const splits = JSON.stringify(await dataset.splits({ splitSize: 1 }));
  await dataset.close();
  assert.doesNotMatch(splits, /SECRET|"keys"/);
  const parts = await Promise.all(
    JSON.parse(splits).map((split) => readRows(split, { keys, columns: ['id', 'name', 'pay'] })),
  );
  assert.deepEqual(parts.flat(), rows);
});

test('keys without metadata, or with the same in several files, are told apart by their use', async () => {
  const file = await toBytes(rows, {
    encryption: { footerKey: KEYS.footer.buffer, columns: { name: new DataView(KEYS.names.buffer) } },
  });
  assert.deepEqual(await readRows(file, { keys: (_, { column }) => (column ? KEYS.names : KEYS.footer) }), rows);
  const paths = ['pay', 'names'].map((name) => join(folder, name));
  for (const name of ['pay', 'names'])
    await write(join(folder, name), [{ name }], {
      encryption: { footerKey: { key: KEYS[name], metadata: Uint8Array.of(255) } },
    });
  const found = await readRows(paths, { keys: (_, use) => (use.file === paths[0] ? KEYS.pay : KEYS.names) });
  assert.deepEqual(found, [{ name: 'pay' }, { name: 'names' }]);
});

test('a missing or wrong key says so', async () => {
  const file = await toBytes(rows, { encryption: { footerKey, columns } });
  await assert.rejects(readSchema(file), {
    code: 'invalid-option',
    message: /file is encrypted: give the key "footer"/,
  });
  await assert.rejects(readRows(file, { keys: only('footer', 'pay') }), {
    column: 'name',
    message: /does not give the key "names"/,
  });
  await assert.rejects(readRows(file, { keys: () => KEYS.pay }), {
    code: 'invalid-file',
    message: /footer does not decrypt/,
  });
  await assert.rejects(readRows(file, { keys: () => KEYS.footer }), /column does not decrypt/);
  await assert.rejects(readRows(file, { keys: () => new Uint8Array(5) }), /must be 16, 24 or 32 bytes, not 5/);
  await assert.rejects(readRows(file, { keys: () => Promise.reject(new Error('denied')) }), new Error('denied'));
  const [id, name] = (await readMetadata(file, { keys: only('footer'), pageIndex: true })).rowGroups[0].columns;
  assert.deepEqual(
    [id.statistics.max, name.statistics, nameOf(name.encryption.keyMetadata)],
    [2999, undefined, 'names'],
  );
  await assert.rejects(toBytes(rows, { encryption: { footerKey, columns: ['nmae'] } }), /did you mean "name"/);
});

test('plain columns under a signed footer need no key, and the signature is checked when one is at hand', async () => {
  const file = await toBytes(rows, {
    encryption: { footerKey, columns, plaintextFooter: true },
    keyValues: { owner: 'alice' },
  });
  assert.deepEqual(await readRows(file, { columns: ['id'], where: { id: 7 } }), [{ id: 7 }]);
  await assert.rejects(readRows(file), /column is encrypted/);
  assert.deepEqual(await (await open(file)).table({ keys }).then((table) => table.toRows()), rows);
  assert.deepEqual(await readRows(file, { keys: only('names', 'pay'), allowPlaintext: true }), rows);
  assert.equal((await readMetadata(file)).encryption.footer, 'unverified');
  assert.equal((await readMetadata(file, { keys })).encryption.footer, 'verified');
  const forged = file.with(Buffer.from(file).indexOf('alice'), 65);
  for (const read of [readRows, readSchema, readMetadata])
    await assert.rejects(read(forged, { keys }), /does not match its signature/);
});

test('an AAD prefix is stored or supplied, and binds the file', async () => {
  const fileWith = (more) => toBytes(rows.slice(0, 9), { encryption: { footerKey, ...more } });
  const [stored, supplied] = [
    await fileWith({ aadPrefix: 'may' }),
    await fileWith({ aadPrefix: 'may', storeAadPrefix: false }),
  ];
  for (const file of [stored, supplied])
    assert.equal((await readRows(file, { keys, aadPrefix: () => Buffer.from('may') })).length, 9);
  assert.equal(nameOf((await readMetadata(stored, { keys })).encryption.aadPrefix), 'may');
  await assert.rejects(readRows(supplied, { keys }), /does not store its AAD prefix/);
  for (const file of [stored, supplied, await fileWith()])
    await assert.rejects(readRows(file, { keys, aadPrefix: 'june' }), /AAD prefix/);
});

test('pages cannot change places, and no two files are alike', async () => {
  const table = Table.fromColumns({ x: Float64Array.from({ length: 200 }, (_, i) => i) });
  const options = { encryption: { footerKey }, pageSize: 400, compression: 'none', dictionary: false };
  const file = await toBytes(table, options);
  assert.notDeepEqual(await toBytes(table, options), file);
  const [a, b] = (await readMetadata(file, { keys, pageIndex: true })).rowGroups[0].columns[0].pages;
  assert.equal(a.size, b.size);
  await assert.rejects(readRows(file.copyWithin(a.offset, b.offset, b.offset + b.size), { keys }), {
    code: 'corrupt-data',
    page: 0,
  });
});

test('pages are joined to stay within 32,767, and more row groups than that are refused', async () => {
  const table = Table.fromColumns({ x: Int32Array.from({ length: 32768 }, (_, i) => i) });
  const file = await toBytes(table, { encryption: { footerKey }, pageSize: 1 });
  assert.equal((await readMetadata(file, { keys, pageIndex: true })).rowGroups[0].columns[0].pages.length, 16384);
  assert.ok((await readTable(file, { keys })).equals(table));
  const { EncryptedAssembler } = await import('../../build/parquet/crypto/assembler.js');
  const assembler = new EncryptedAssembler({ elements: [], leaves: [], keyValues: {} }, { footerKey });
  assert.doesNotThrow(() => assembler.encryptionOf(32766, 0));
  assert.throws(() => assembler.encryptionOf(32767, 0), { code: 'limit', message: /raise the option `rowGroupSize`/ });
});

test('threads encrypt and decrypt', async () => {
  const column = () => Float64Array.from({ length: 2 ** 20 }, (_, i) => Math.sqrt(i));
  const table = Table.fromColumns({ a: column(), b: column(), c: column(), d: column() });
  const path = join(folder, 'large.parquet');
  for (let round = 0; round < 2; round++) {
    await write(path, table, { encryption: { footerKey }, jobs: 2 });
    assert.ok((await readTable(path, { keys, jobs: 2 })).equals(table));
  }
});

test('a chunk whose pages are made in several jobs is encrypted throughout', async () => {
  const long = longRows();
  for (const encryption of [{ footerKey }, { footerKey, algorithm: 'AES_GCM_CTR_V1', plaintextFooter: true }]) {
    const bytes = await toBytes(long, { encryption, jobs: 2 });
    assert.ok(!Buffer.from(bytes).includes('SECRET'));
    assert.deepEqual(await readRows(bytes, { keys }), long);
    assert.deepEqual(await readRows(bytes, { keys, offset: 25_000, limit: 2 }), long.slice(25_000, 25_002));
    assert.deepEqual((await verify(bytes, { keys })).problems, []);
  }
});
