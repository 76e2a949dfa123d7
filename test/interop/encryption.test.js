import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { build } from 'esbuild';
import { readRows, toBytes, verify, write } from 'inlay';
import { chromium } from 'playwright-core';
import { footerKey, KEYS, keys, longRows, named, rowsOf } from '../encryption/support.js';
import { temporaryFolder } from '../support/cli.js';
import { pythonJson } from '../support/python.js';

const folder = temporaryFolder();
const rows = rowsOf(2000).map((row) => ({ ...row, share: row.id / 8 }));

// A key service that only pretends to wrap.
const wrap = (key, master) => `${master}:${Buffer.from(key).toString('hex')}`;
const unwrap = (text, master) => Buffer.from(text.replace(`${master}:`, ''), 'hex');
const SERVICE = `
import json, sys, pyarrow.parquet as pq, pyarrow.parquet.encryption as pe
class Service(pe.KmsClient):
    def __init__(self, config): super().__init__()
    def wrap_key(self, key, master): return master + ':' + bytes(key).hex()
    def unwrap_key(self, text, master): return bytes.fromhex(text.removeprefix(master + ':'))
factory, service = pe.CryptoFactory(Service), pe.KmsConnectionConfig()
`;

const [, RECIPE] = /```js no-run\n(.*?)```/s.exec(
  readFileSync(new URL('../../docs/encryption.md', import.meta.url), 'utf8'),
);
const recipe = await new (async () => {}).constructor('wrap', 'unwrap', `${RECIPE}return { keys, encryption };`)(
  wrap,
  unwrap,
);

const variants = [false, true].flatMap((plaintextFooter) =>
  ['AES_GCM_V1', 'AES_GCM_CTR_V1'].flatMap((algorithm) =>
    [1, 2].map((pageVersion) => {
      const path = join(folder, `${plaintextFooter}-${algorithm}-${pageVersion}.parquet`);
      return { plaintextFooter, algorithm, pageVersion, path };
    }),
  ),
);

test('pyarrow reads a chunk whose pages were encrypted in several jobs', async () => {
  const [path, long] = [join(folder, 'long.parquet'), longRows()];
  await write(path, long, { encryption: { ...recipe.encryption, columns: undefined }, jobs: 2 });
  const read = `${SERVICE}
print(json.dumps(pq.ParquetFile(sys.argv[1], decryption_properties=factory.file_decryption_properties(service)).read().to_pylist()))`;
  assert.deepEqual(pythonJson(read, path), long);
});

test("pyarrow reads Inlay's files, by the recipe in the docs", async () => {
  const paths = [];
  for (const { path, pageVersion, ...mode } of variants) {
    for (const columns of [recipe.encryption.columns, undefined]) {
      const encryption = { ...recipe.encryption, ...mode, columns, aadPrefix: pageVersion === 2 ? 'staff' : undefined };
      paths.push(`${path}${columns ? '' : '-all'}`);
      const layout = { pageVersion, pageSize: 2048, rowGroupSize: 900, columns: { name: { bloomFilter: true } } };
      await write(paths.at(-1), rows, { ...layout, encryption });
    }
  }
  const found = pythonJson(
    `${SERVICE}
def read(path):
    try: return pq.ParquetFile(path, decryption_properties=factory.file_decryption_properties(service), page_checksum_verification=True).read().to_pylist()
    except Exception as error: return path + str(error)
print(json.dumps([read(path) for path in sys.argv[1:]]))`,
    ...paths,
  );
  assert.deepEqual(
    found.filter((result) => typeof result === 'string'),
    [],
  );
  for (const result of found) assert.deepEqual(result, rows);
  const open = 'import sys, pyarrow.parquet as pq; print(pq.ParquetFile(sys.argv[1]).read(columns=["id"]).num_rows)';
  assert.equal(pythonJson(open, variants.at(-1).path), rows.length);
});

test("Inlay reads pyarrow's files, by the recipe in the docs", async () => {
  await write(join(folder, 'plain.parquet'), rows);
  const readable = pythonJson(
    `${SERVICE}
readable = []
table = pq.read_table(sys.argv[1])
for i, v in enumerate(json.loads(sys.argv[2])):
    config = pe.EncryptionConfiguration(footer_key='footer', column_keys={'names': ['name', 'pay.grade']}, double_wrapping=i % 3 > 0,
        encryption_algorithm=v['algorithm'], plaintext_footer=v['plaintextFooter'], data_key_length_bits=[128, 192, 256][i % 3])
    pq.write_table(table, v['path'], encryption_properties=factory.file_encryption_properties(service, config), row_group_size=900,
        data_page_size=512, write_batch_size=100, write_page_index=True, write_page_checksum=True, data_page_version=f"{v['pageVersion']}.0")
    try: readable.append(pq.ParquetFile(v['path'], decryption_properties=factory.file_decryption_properties(service)).read().equals(table))
    except OSError: readable.append(False)
print(json.dumps(readable))`,
    join(folder, 'plain.parquet'),
    JSON.stringify(variants),
  );
  for (const [i, { path, plaintextFooter, algorithm }] of variants.entries()) {
    // Under a signed footer pyarrow names GCM for its pages in CTR, and cannot read them itself.
    if (plaintextFooter && algorithm === 'AES_GCM_CTR_V1' && !readable[i]) continue;
    assert.deepEqual(await readRows(path, { keys: recipe.keys }), rows);
    assert.deepEqual(await readRows(path, { keys: recipe.keys, where: { name: rows[1501].name } }), [rows[1501]]);
    assert.deepEqual((await verify(path, { keys: recipe.keys })).problems, []);
  }
});

test('files go both ways between Node and a browser', async (t) => {
  const contents = "import * as inlay from './dist/browser/index.js'; globalThis.inlay = inlay;";
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: process.cwd() },
    bundle: true,
    format: 'esm',
    write: false,
    logLevel: 'error',
  });
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium' });
  t.after(() => browser.close());
  const page = await browser.newPage();
  const files = {
    '/': { contentType: 'text/html', body: '<script type="module" src="/main.js"></script>' },
    '/main.js': { contentType: 'text/javascript', body: outputFiles[0].text },
  };
  await page.route('**', (route) => route.fulfill(files[new URL(route.request().url()).pathname] ?? { status: 404 }));
  await page.goto('http://localhost/');
  for (const { pageVersion, path: _, ...mode } of variants.filter((_, i) => [0, 3, 5, 6].includes(i))) {
    const encryption = { ...mode, footerKey, columns: { name: named('pay'), pay: true } };
    const options = {
      encryption,
      pageVersion,
      pageSize: 1024,
      rowGroupSize: 900,
      columns: { name: { bloomFilter: true } },
    };
    const found = await page.evaluate(
      async ({ file, KEYS, options, name }) => {
        const { readRows, toBytes } = globalThis.inlay;
        const keys = async (id) => KEYS[new TextDecoder().decode(id)];
        const all = await readRows(file, { keys });
        const failure = await readRows(file.with(file.length >> 1, ~file[file.length >> 1]), { keys }).catch(
          (error) => error.code,
        );
        const some = [
          await readRows(file, { keys, where: { name } }),
          await readRows(file, { keys, where: { 'pay.grade': 'SECRET-1' } }),
        ];
        return { all, failure, some, written: await toBytes(all, options) };
      },
      { file: await toBytes(rows, options), KEYS, options, name: rows[1501].name },
    );
    assert.deepEqual([found.all, found.some, found.failure], [rows, [[rows[1501]], []], 'corrupt-data']);
    assert.deepEqual(await readRows(found.written, { keys }), rows);
  }
  const key = KEYS.names;
  const failures = await page.evaluate(
    ({ file, key }) => {
      const { readRows, toBytes } = globalThis.inlay;
      const calls = [readRows(file, { keys: () => key }), toBytes([{ a: 1 }], { encryption: { footerKey: key } })];
      return Promise.all(calls.map((call) => call.catch(({ code, reason }) => [code, reason])));
    },
    { file: await toBytes([{ a: 1 }], { encryption: { footerKey: key } }), key },
  );
  assert.deepEqual(failures, Array(2).fill(['unsupported', 'this browser has no AES with keys of 192 bits']));
});
