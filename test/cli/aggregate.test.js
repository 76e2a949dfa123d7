import assert from 'node:assert/strict';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { readRows } from 'inlay';
import { inlay, inlayOutput, temporaryFolder } from '../support/cli.js';

const cwd = temporaryFolder();
const CSV =
  'city,price,qty,at\nDenver,0.10,3,2024-01-31T23:30:00Z\nAustin,19.99,1,2024-02-01T10:00:00Z\nDenver,0.20,4,2024-02-02T10:00:00Z\n';
writeFileSync(join(cwd, 'orders.csv'), CSV);
const run = (...args) => inlayOutput(args, { cwd });
run('convert', 'orders.csv', '-o', 'orders.parquet', '--types', 'price: decimal(9,2)');

test('aggregate prints like cat, or writes a file', async () => {
  const values = 'n=count(), total=sum(price*qty), p=quantile(qty, 0.5), COUNT(distinct qty)';
  const printed = run('aggregate', 'orders.parquet', '--group-by', 'city', '--values', values, '--format', 'csv');
  assert.equal(printed, 'city,n,total,p,COUNT(distinct qty)\nAustin,1,19.99,1.0,1\nDenver,2,1.10,3.5,2\n');
  run('aggregate', 'orders.csv', '-g', 'at:month,at:year', '--time-zone', 'Asia/Tokyo', '-o', 'months.parquet');
  assert.deepEqual(await readRows(join(cwd, 'months.parquet')), [
    { at_month: new Date('2024-01-31T15:00Z'), at_year: new Date('2023-12-31T15:00Z'), count: 3n },
  ]);
});

test('count --by puts the most frequent first, from a pipe too', () => {
  const printed = inlayOutput(['count', '-', '--from', 'csv', '--by', 'city', '--json'], { input: CSV });
  assert.deepEqual(JSON.parse(printed), [
    { city: 'Denver', count: 2 },
    { city: 'Austin', count: 1 },
  ]);
  assert.equal(run('count', 'orders.parquet', '--by', 'qty:2', '-n', '1', '-w', 'qty > 1'), '{"qty":2,"count":1}\n');
});

test('describe shows each column, or gives JSON', () => {
  const screen = run('describe', 'orders.parquet');
  assert.match(screen, /^3 rows, 4 columns\n/);
  assert.match(screen, /\nprice +decimal\(9,2\) +0 +3 +0\.10 +19\.99\n/);
  assert.match(screen, /\nqty +█ ██ +2\.667 +1\.528 +2 +3 +3\.5\n/);
  assert.match(screen, /\ncity +Denver 67%, Austin 33%\n/);
  const [at] = JSON.parse(run('describe', 'orders.csv', '-c', 'at', '--json'));
  assert.deepEqual([at.name, at.count, at.min], ['at', 3, '2024-01-31T23:30:00.000Z']);
});

test('describe shows no digit that it has rounded away, and a list as its type is written', () => {
  writeFileSync(join(cwd, 'huge.jsonl'), '{"id":1234567890123456789,"tags":["a"]}\n{"id":null,"tags":null}\n');
  const screen = run('describe', 'huge.jsonl');
  assert.match(screen, /\nid +█ +1\.235e\+18 /);
  assert.match(screen, /\ntags +\[\]string +1 /);
});

test('mistakes are named', () => {
  for (const [args, message] of [
    [['--values', 'sum price'], /It must be like/],
    [['--values', 'm=avg(qty)'], /did you mean "mean"/],
    [['--group-by', 'at:monht'], /did you mean "month"/],
  ]) {
    const { status, stderr } = inlay(['aggregate', 'orders.parquet', ...args], { cwd });
    assert.match(stderr, message);
    assert.equal(status, 2);
  }
});

test('a result from encrypted input is written in the clear only when that is asked for', async () => {
  const options = { cwd, env: { ...process.env, INLAY_KEYS: JSON.stringify({ main: `hex:${'00'.repeat(16)}` }) } };
  inlayOutput(['convert', 'orders.parquet', '-o', 'secret.parquet', '--encrypt', 'main'], options);
  const args = ['aggregate', 'secret.parquet', '-g', 'city', '-o', 'cities.parquet'];
  assert.match(inlay(args, options).stderr, /--decrypt/);
  assert.equal(existsSync(join(cwd, 'cities.parquet')), false);
  const partly = [...args, '--encrypt', 'main', '--encrypt-column', 'city=main'];
  assert.match(inlay(partly, options).stderr, /"count" may show what the keys protect/);
  assert.equal(existsSync(join(cwd, 'cities.parquet')), false);
  inlayOutput([...partly, '--plaintext-columns', 'count'], options);
  assert.match(inlay(['aggregate', 'secret.parquet', '--encrypt', 'main'], options).stderr, /cannot be encrypted/);
  assert.match(inlay(['aggregate', 'secret.parquet', '--to', 'parquet'], options).stderr, /--decrypt/);
  inlayOutput([...args, '--decrypt'], options);
  assert.equal((await readRows(join(cwd, 'cities.parquet'))).length, 2);
});
