import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { generate } from 'inlay/generate';
import { config, given, line, sequence, textOf } from './support.js';

const withEnv = (attributes, env, body) => config(env, line(body)).replace('<env', `<env count="2" ${attributes}`);

test('mode and engine are checked, and change no byte', async () => {
  const run = (attributes) => textOf(withEnv(attributes, sequence('A', 'type="number" length="9"'), '${{A}}'));
  for (const attributes of ['mode="memory"', 'mode="disk"', 'mode="stream"', 'engine="1"', 'engine="3" mode="disk"']) {
    assert.equal(await run(attributes), await run(''));
  }
  await assert.rejects(run('mode="dsk"'), /unknown mode "dsk"/);
  await assert.rejects(run('engine="4"'), /unknown engine "4"/);
});

test('inject changes the marks around a name', async () => {
  const run = (pattern, body) => textOf(withEnv(`inject="${pattern}"`, given('A', 'x,y'), body));
  assert.equal(await run('${{%}}', '${{A}}'), 'x\ny\n');
  assert.equal(await run('[%]', '${{A}} [A | upper]'), '${{A}} X\n${{A}} Y\n');
  assert.equal(await run('%{%}%', '%{A}%%'), 'x%\ny%\n');
  assert.equal(await run('@%@', '@A@@_count@ @'), 'x1 @\ny2 @\n');
  for (const pattern of ['%%', '%x', 'none', '[%]-[%]']) await assert.rejects(run(pattern, ''), /inject must be/);
});

const COLUMNS = '<data name="id">${{_count}}</data><data name="day" type="date">${{Day}}</data>';
const DAY = sequence('Day', 'type="date" value="2024-02-03"');

test('bare columns take the format of the target, and a date needs no format', async (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'inlay-'));
  t.after(() => rmSync(folder, { recursive: true }));
  const written = async (name, block) => {
    const path = join(folder, name);
    const { bytes } = await (await generate(config(DAY, `<line>${block}</line>`), { count: 1 })).write(path);
    assert.equal(bytes, readFileSync(path).length);
    return readFileSync(path, 'latin1');
  };
  assert.equal(await written('a.csv', COLUMNS), 'id,day\n1,2024-02-03\n');
  assert.equal(await written('a.jsonl', COLUMNS), '{"id":"1","day":"2024-02-03"}\n');
  assert.match(await written('a.arrow', COLUMNS), /^ARROW1/);
  assert.equal(await written('b.csv', COLUMNS.replace('><data', '><data>;</data><data')), '1;02/03/2024\n');
});

test('shards of bare columns join into the whole file, with one header', async (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'inlay-'));
  t.after(() => rmSync(folder, { recursive: true }));
  const source = config('', '<line><data name="n">${{_count}}</data><data name="of">${{_total}}</data></line>');
  const written = async (name, shard) => {
    await (await generate(source, { count: 2, shard })).write(join(folder, name));
    return readFileSync(join(folder, name), 'utf8');
  };
  assert.equal(await written('a.csv'), 'n,of\n1,2\n2,2\n');
  for (const name of ['a.csv', 'a.tsv', 'a.jsonl']) {
    let joined = '';
    for (const shard of ['1/3', '2/3', '3/3']) joined += await written(name, shard);
    assert.equal(joined, await written(name), name);
  }
});

test('an error lists every fault, each once', async () => {
  const env = `\n${sequence('A', 'type="nmber"')}\n${sequence('B', 'type="formula" expr="A"')}\n${sequence('C', 'type="text"')}`;
  const { faults } = await generate(config(env, `\n${line('${{A}} ${{X}}\n${{Y}}')}`)).catch((error) => error);
  assert.deepEqual(
    faults.map(({ position }) => position.line),
    [2, 4, 5, 6],
  );
});

test('--check prints every fault, and no rows', () => {
  const command = [join(import.meta.dirname, '../../dist/node/cli.js'), 'generate', '-', '--check'];
  const check = (body) => spawnSync(process.execPath, command, { input: config('', line(body)), encoding: 'utf8' });
  const [sound, faulty] = [check('x'), check('${{X}} ${{Y}}')];
  assert.deepEqual([sound.status, sound.stdout, sound.stderr], [0, '', '']);
  assert.equal(faulty.status, 1);
  assert.match(faulty.stderr, /column \d+: no source is named "X".*column \d+: no source is named "Y"/s);
});
