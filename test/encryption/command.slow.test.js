import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { inlay, inlayOutput, temporaryFolder } from '../support/cli.js';

const cwd = temporaryFolder();
const KEYS = JSON.stringify({ footer: `hex:${'ab'.repeat(16)}`, pii: 'text:0123456789012345' });
writeFileSync(join(cwd, 'keys.json'), `\ufeff${KEYS}\r\n`);
writeFileSync(join(cwd, 'in.csv'), 'id,name\n1,Ada\n');
const ROW = '{"id":1,"name":"Ada"}\n';
const run = (line, env) => inlay(line.split(' '), { cwd, env: { ...process.env, ...env } });
const output = (line, env) => inlayOutput(line.split(' '), { cwd, env: { ...process.env, ...env } });

test('keys come from a file or the environment', () => {
  output('convert in.csv -o a.parquet --keys keys.json --encrypt footer --encrypt-column name=pii --plaintext-footer');
  assert.equal(output('cat a.parquet --keys keys.json'), ROW);
  assert.equal(output('head a.parquet', { INLAY_KEYS: KEYS }), ROW);
  assert.match(output('verify a.parquet', { INLAY_KEYS_FILE: 'keys.json' }), /^ok/);
  assert.equal(output('cat a.parquet -c id'), '{"id":1}\n');
  assert.match(run('cat a.parquet').stderr, /encrypted: give the key "pii"/);
  assert.match(output('meta a.parquet --json --keys keys.json'), /"Ada"/);
  assert.match(output('meta a.parquet'), /encrypted/);
  assert.match(run('convert a.parquet -o b.csv --keys keys.json').stderr, /--decrypt/);
  assert.equal(output('convert a.parquet --to jsonl --keys keys.json --decrypt'), ROW);
});

test('--plaintext-columns leaves the named columns open, and no others', () => {
  output(
    'convert in.csv -o open.parquet --keys keys.json --encrypt footer --plaintext-columns name --plaintext-footer',
  );
  assert.equal(output('cat open.parquet --columns name'), output('cat open.parquet --columns name --keys keys.json'));
  assert.match(run('cat open.parquet').stderr, /encrypted: give the key "footer"/);
});

test('generate encrypts, and recover keeps the encryption', () => {
  const column = '<sequence name="N"><gen type="increment" value="1"/></sequence>';
  const line = '<line><data name="n">${{N}}</data></line>';
  writeFileSync(join(cwd, 'a.tdc'), `<tdc><env count="3">${column}</env><block>${line}</block></tdc>`);
  output('generate a.tdc -o made.parquet --keys keys.json --encrypt footer');
  output('recover made.parquet -o saved.parquet --keys keys.json');
  assert.match(run('count saved.parquet').stderr, /file is encrypted/);
  assert.equal(output('count saved.parquet', { INLAY_KEYS: KEYS }), '3\n');
  assert.match(run('generate a.tdc -o made.csv --keys keys.json --encrypt footer').stderr, /encrypt/);
});

test('a faulty key is not echoed', () => {
  for (const [line, env] of [
    ['cat a.parquet --keys hex:5ec2e7'],
    ['cat a.parquet', { INLAY_KEYS: 'pii=5ec2e7' }],
    ['cat a.parquet', { INLAY_KEYS: '{"pii":"5ec2e7"}' }],
    ['convert in.csv -o c.parquet --keys keys.json --encrypt 5ec2e7'],
  ]) {
    const { status, stderr } = run(line, env);
    assert.equal(status, 2);
    assert.doesNotMatch(stderr, /5ec2e7/);
  }
});

test('with keys, plain input needs --allow-plaintext, unless the keys are there to encrypt it', () => {
  output('convert in.csv -o plain.parquet');
  assert.match(run('cat plain.parquet --keys keys.json').stderr, /not encrypted.*--allow-plaintext/);
  assert.equal(run('verify plain.parquet', { INLAY_KEYS: KEYS }).status, 1);
  assert.equal(output('cat plain.parquet --keys keys.json --allow-plaintext'), ROW);
  const encrypt = 'convert plain.parquet -o sealed.parquet --keys keys.json --encrypt footer';
  output(encrypt);
  assert.equal(output('cat sealed.parquet --keys keys.json'), ROW);
  for (const flag of ['--no-allow-plaintext', '--aad-prefix staff'])
    assert.match(run(`${encrypt} ${flag}`).stderr, /not encrypted/);
});
