// What every object store that can be written must do.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { convert, readRows, write } from 'inlay';
import { storesFor } from '../../build/io/stores.js';
import { assertBytes } from '../support/compare.js';
import { AWKWARD_NAMES, assertTail, failureOf, noise, streamed } from './support.js';

const partSize = 5 * 2 ** 20;
export const LARGE = noise(2 * partSize + 7);

export async function put(store, location, bytes, options) {
  const sink = await store.create(location, options);
  await sink.write([bytes]);
  await sink.commit();
}

/** `start(t)` gives `root`, the location of an empty folder, and the `storage` options that reach it. */
export function testObjectStore(title, start) {
  async function setUp(t) {
    const { root, storage } = await start(t);
    return { root, storage, store: await storesFor({ ...storage, partSize })(root) };
  }

  test(`${title}: objects of any name are written, listed, read and removed`, async (t) => {
    const { root, store } = await setUp(t);
    const paths = AWKWARD_NAMES.map((name) => `${name}/f`).sort();
    await Promise.all(paths.map((path) => put(store, `${root}/a b+/${path}`, noise(70, path))));
    await put(store, `${root}/a b+2`, noise(0));
    const listed = await store.list(`${root}/a b+`);
    assert.deepEqual(listed.map(({ path }) => path).sort(), paths);
    for (const { path, size, age, version } of listed) {
      assert.ok(size === 70 && Math.abs(age) < 60_000 && version);
      const source = store.open(store.join(`${root}/a b+`, path));
      await assertTail(source, 8, noise(70, path));
      assertBytes(await source.read(3, 9), noise(70, path).subarray(3, 12));
    }
    await assertTail(store.open(`${root}/a b+2`), 8, noise(0));
    assert.deepEqual(
      (await store.peek(root, ['a b+/', 'x'])).map(({ path }) => path),
      ['a b+/'],
    );
    await store.remove([...paths.map((path) => `${root}/a b+/${path}`), `${root}/never`]);
    assert.deepEqual(await store.list(`${root}/a b+`), []);
    assert.equal((await failureOf(() => store.open(`${root}/never`).tail(8), /no such file/)).cause.code, 'ENOENT');
  });

  test(`${title}: an abort stops a write that is under way`, async (t) => {
    const { root, store } = await setUp(t);
    const sink = await store.create(`${root}/dropped`);
    await Promise.all([assert.rejects(sink.write([LARGE]), { code: 'aborted' }), sink.abort()]);
    await assert.rejects(sink.commit(), { code: 'aborted' });
    assert.deepEqual(await store.list(root), []);
  });

  test(`${title}: a large object goes in parts, and shows only when committed`, async (t) => {
    const { root, store } = await setUp(t);
    const [kept, dropped] = [await store.create(`${root}/kept`), await store.create(`${root}/dropped`)];
    for (const sink of [kept, dropped]) await sink.write([LARGE]);
    assert.deepEqual(await store.list(root), []);
    await Promise.all([kept.commit(), dropped.abort()]);
    assert.deepEqual(
      (await store.list(root)).map(({ path }) => path),
      ['kept'],
    );
    await assertTail(store.open(`${root}/kept`), 100, LARGE);
    assertBytes(await streamed(store.open(`${root}/kept`)), LARGE);
  });

  test(`${title}: an object that must be new replaces none, and of rival swaps one wins`, async (t) => {
    const { root, store } = await setUp(t);
    for (const bytes of [noise(9), LARGE]) {
      const location = `${root}/${bytes.length}`;
      const sink = await store.create(location, { isNew: true });
      await sink.write([bytes]);
      await put(store, location, Buffer.from('first'));
      await failureOf(() => sink.commit(), /another write has made the file/);
      assert.equal(await store.readText(location), 'first');
      await put(store, `${location}-new`, bytes, { isNew: true });
      await assertTail(store.open(`${location}-new`), 8, bytes);
    }
    for (let round = 0, expected; round < 2; round++) {
      const texts = ['a', 'b', 'c', 'd'].map((text) => text + round);
      const wins = await Promise.all(texts.map((text) => store.swap(`${root}/record`, expected, text)));
      expected = await store.readText(`${root}/record`);
      assert.deepEqual(
        texts.filter((_, i) => wins[i]),
        [expected],
      );
    }
  });

  test(`${title}: a commit on a version fails once another has come first`, async (t) => {
    const { root, store } = await setUp(t);
    const location = `${root}/versioned`;
    assert.equal(await store.versionOf(location), undefined);
    for (const bytes of [noise(9), LARGE]) {
      await put(store, location, noise(5));
      const ifVersion = await store.versionOf(location);
      await put(store, location, noise(6), { ifVersion });
      await assert.rejects(put(store, location, bytes, { ifVersion }), /another write has replaced the file/);
      assert.equal((await store.list(root))[0].size, 6);
    }
  });

  test(`${title}: a single file is appended to`, async (t) => {
    const { root, storage, store } = await setUp(t);
    await Promise.all([1, 2, 3].map((n) => write(`${root}/log.parquet`, [{ n }], { storage, mode: 'append' })));
    assert.deepEqual((await readRows(`${root}/log.parquet`, { storage })).map(({ n }) => n).sort(), [1, 2, 3]);
    assert.equal((await store.list(root)).length, 1);
  });

  test(`${title}: a dataset is written, appended to by two at once, overwritten, and read by glob`, async (t) => {
    const { root, storage, store } = await setUp(t);
    const options = { storage, partitionBy: 'k' };
    const numbers = async (source) => (await readRows(source, { storage })).map(({ n }) => n).sort();
    await write(
      `${root}/d`,
      [
        { n: 1, k: 'a' },
        { n: 2, k: 'b' },
      ],
      options,
    );
    await Promise.all([3, 4].map((n) => write(`${root}/d`, [{ n, k: 'b' }], { ...options, mode: 'append' })));
    assert.deepEqual(await numbers(`${root}/d`), [1, 2, 3, 4]);
    await write(`${root}/d`, [{ n: 5, k: 'b' }], { ...options, mode: 'overwrite' });
    assert.deepEqual(await numbers(`${root}/d/`), [1, 5]);
    assert.deepEqual(await numbers(`${root}/d/k=[b-z]/*.parquet`), [5]);
    assert.equal((await store.list(`${root}/d`)).length, 2);
    await convert(`${root}/d`, `${root}/all.csv`, { storage });
    await convert(`${root}/*.csv`, `${root}/all.parquet`, { storage });
    assert.deepEqual((await numbers(`${root}/all.parquet`)).map(Number), [1, 5]);
  });
}
