import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { convert, createWriter, readRows, toBytes, verify, write } from 'inlay';
import { expectBadInput, located } from '../../build/base/errors.js';

const root = new URL('../../', import.meta.url);
const folder = fs.mkdtempSync(join(tmpdir(), 'inlay-errors-'));
after(() => fs.rmSync(folder, { recursive: true }));
const at = (name) => join(folder, name);
const rows = [{ n: 1 }, { n: 2 }];
await write(at('a.parquet'), rows);
await write(at('secret.parquet'), rows, { encryption: { footerKey: { key: new Uint8Array(16) } } });
fs.writeFileSync(at('notes.csv'), 'A title\n\na,b\n1,2\n3,4\n');

test("what the caller's own code throws comes back as it was thrown", async () => {
  for (const thrown of [new TypeError('mine'), Object.assign(new Error('mine'), { code: 'ENOENT' }), 'mine']) {
    const fail = () => {
      throw thrown;
    };
    async function* failsAfter(first) {
      yield first;
      fail();
    }
    const withGetter = Object.defineProperty({}, 'n', { get: fail, enumerable: true });
    const calls = {
      iterator: () => toBytes(failsAfter(rows)),
      inferredGetter: () => toBytes([withGetter]),
      getter: () => toBytes([{ s: withGetter }], { schema: 's: { n: int32 }' }),
      variantGetter: () => toBytes([{ v: withGetter }], { schema: 'v: variant' }),
      async writerGetter() {
        const writer = createWriter(at('out.parquet'), { schema: 'n: int32' });
        await writer.write(withGetter);
      },
      stream: () => convert(failsAfter('a\n1\n'), at('out.parquet'), { from: 'csv' }),
      readProgress: () => readRows(at('a.parquet'), { onProgress: fail }),
      writeProgress: () => write(at('out.parquet'), rows, { onProgress: fail }),
      datasetProgress: () => write(at('out/'), [{ k: 1, n: 1 }], { partitionBy: 'k', onProgress: fail }),
      convertProgress: () => convert(at('a.parquet'), at('out.csv'), { onProgress: fail }),
      verifyProgress: () => verify(at('a.parquet'), { onProgress: fail }),
      note: () => convert(at('notes.csv'), at('out.parquet'), { onNote: fail }),
      keys: () => readRows(at('secret.parquet'), { keys: fail }),
      verifyKeys: () => verify(at('secret.parquet'), { keys: fail }),
      credentials: () => readRows('s3://b/a.parquet', { storage: { credentials: fail, fetch: assert.fail } }),
    };
    for (const [name, call] of Object.entries(calls)) {
      const caught = await call().then(
        () => 'nothing',
        (error) => error,
      );
      assert.ok(caught === thrown, `${name} gave ${caught?.stack ?? caught} for ${thrown}`);
    }
  }
  const stream = new Readable({ read: () => stream.destroy(new URIError('mine')) });
  await assert.rejects(convert(stream, at('out.parquet'), { from: 'csv' }), URIError);
});

test('a custom source fails as io, and an abort as aborted', async () => {
  const cause = new TypeError('mine');
  await assert.rejects(readRows({ size: 99, read: () => Promise.reject(cause) }), { code: 'io', cause });
  const signal = AbortSignal.abort(cause);
  await assert.rejects(readRows(at('a.parquet'), { signal }), { code: 'aborted', cause });
  await assert.rejects(toBytes(rows, { signal }), { code: 'aborted', cause });
  await assert.rejects(verify(at('a.parquet'), { signal }), { code: 'aborted', cause });
});

test('a bug is not taken for damage', () => {
  const codeOf = (work, ofBadInput) => {
    try {
      work();
    } catch (error) {
      return located(error, {}, ofBadInput).code;
    }
  };
  const readPastEnd = () => new DataView(new ArrayBuffer(1)).getInt32(0);
  assert.equal(
    codeOf(() => rows[2].n, 'corrupt-data'),
    'internal',
  );
  assert.equal(codeOf(readPastEnd), 'internal');
  assert.equal(codeOf(readPastEnd, 'corrupt-data'), 'corrupt-data');
  assert.equal(
    codeOf(() => new ArrayBuffer(2 ** 52), 'corrupt-data'),
    'limit',
  );
  assert.equal(
    codeOf(() => fs.readFileSync(at('absent')), 'corrupt-data'),
    'io',
  );
  assert.throws(() => expectBadInput(new TypeError()), TypeError);
});

test('without WebAssembly, a sound file is unsupported', () => {
  const script = `const { readRows } = await import(${JSON.stringify(import.meta.resolve('inlay'))});
    await readRows(process.argv[1]).catch((error) => console.log(error.code));`;
  const run = (flags, before) =>
    String(
      spawnSync(process.execPath, [...flags, '--input-type=module', '-e', before + script, at('a.parquet')]).stdout,
    );
  assert.equal(run(['--jitless'], ''), 'unsupported\n');
  assert.equal(run([], 'WebAssembly.Module = function () { throw new WebAssembly.CompileError(); };'), 'unsupported\n');
});

test('the library names functions and options where the command names subcommands and flags', async () => {
  const { bin } = JSON.parse(fs.readFileSync(new URL('package.json', root)));
  const command = fileURLToPath(new URL(bin.inlay, root));
  const said = (...args) => String(spawnSync(process.execPath, [command, ...args]).stderr);
  fs.writeFileSync(at('cut.parquet'), fs.readFileSync(at('a.parquet')).subarray(0, -4));
  await assert.rejects(readRows(at('cut.parquet')), /`recover\(\)` saves/);
  assert.match(said('head', at('cut.parquet')), /`inlay recover` saves/);
  await assert.rejects(readRows(at('secret.parquet')), /the option `keys`$/);
  assert.match(said('head', at('secret.parquet')), / --keys\n/);
});

test('no text in the library names a flag or a subcommand', () => {
  const src = fileURLToPath(new URL('src', root));
  const found = fs
    .readdirSync(src, { recursive: true })
    .filter((name) => name.endsWith('.ts') && !/^(tools.(cli|viewer)|kernel)/.test(name))
    .flatMap((name) => fs.readFileSync(join(src, name), 'utf8').split('\n'))
    .filter(
      (line) => !/^\s*(\/\/|\/?\*)/.test(line) && /['"`].*(?<![\w(-])(--[a-z]{2}|inlay (?!version)[a-z])/.test(line),
    );
  assert.deepEqual(found, []);
});
