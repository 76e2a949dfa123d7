import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cellsOf, config, distinct, given, line, printed, recordsOf, sequence, tally, textOf } from './support.js';

const linesOf = async (source, options) => (await textOf(source, options)).split('\n').slice(0, -1);

test('each prints a line for every element, with keys that differ across lists and shards', async () => {
  const env = `${given('Kind', 'x,y')}${sequence('A', 'type="text" value="a,b,c" repeat="0..3"', 'parent="Kind.x"')}
    ${sequence('B', 'type="number" value="10..99" repeat="2"')}`;
  const block = `${line('row ${{_count}} ${{A}};${{B}}')}
    <line each="A"><data>A \${{_count}} \${{_item}} \${{_item_id}} \${{A | upper}}</data></line>
    <line each="B" if="_item == 2"><data>B \${{_item_id}} \${{B}}</data><data if="B > 50">!</data></line>`;
  const lines = await linesOf(config(env, block), { count: 40 });
  const expected = lines
    .filter((text) => text.startsWith('row'))
    .flatMap((text, row) => {
      const [a, b] = text
        .split(' ')[2]
        .split(';')
        .map((list) => list.split(',').filter(Boolean));
      const items = a.map((item, i) => `A ${row + 1} ${i + 1} ${row * 5 + i + 1} ${item.toUpperCase()}`);
      return [text, ...items, `B ${row * 5 + 5} ${b[1]}${b[1] > 50 ? '!' : ''}`];
    });
  assert.deepEqual(lines, expected);
  assert.equal(lines.length, 40 + 30 + 40);
  const shards = await Promise.all(
    [1, 2, 3].map((part) => linesOf(config(env, block), { count: 40, shard: `${part}/3` })),
  );
  assert.deepEqual(shards.flat(), lines);
});

test('each keeps an element that holds the separator whole, and line fixtures go around each copy', async () => {
  const env = `${given('K', 'x,y')}${sequence('A', 'type="regex" value="a,b" repeat="2"', 'parent="K.x"')}
    <delimiter_line>${line('-')}</delimiter_line>`;
  assert.equal(await textOf(config(env, '<line each="A"><data>${{A}}</data></line>'), { count: 2 }), 'a,b\n-\na,b\n');
});

test('lengths gives each length of a list its exact share', async () => {
  const cells = await cellsOf('type="text" value="a" repeat="0..2" lengths="50,30,20" separator=""', 200);
  assert.deepEqual(tally(cells), { '': 100, a: 60, aa: 40 });
});

test('accumulate is exact, passes over gaps, and keeps the spelling of a least or greatest element', async () => {
  const walk = (values, operation) =>
    cellsOf(`type="text" value="${values}" order="sequential" repeat="4" accumulate="${operation}"`, 2);
  assert.deepEqual(await walk('19.99,,0.01,1,1,2,3,4', 'sum'), ['19.99,,20.00,21.00', '1,3,6,10']);
  assert.deepEqual(await walk('9,007,8,7.0,,3,,1', 'min'), ['9,007,007,007', ',3,,1']);
  assert.deepEqual(await walk('1,03,2,4', 'max'), ['1,03,03,4', '1,03,03,4']);
  await assert.rejects(walk('1,1,1,1,x', 'sum'), { row: 2, message: /"x" is none/ });
  const prices = 'type="number" value="1..9" decimals="2" repeat="1..3"';
  const [plain, summed] = await Promise.all([prices, `${prices} accumulate="sum"`].map((gen) => cellsOf(gen, 30)));
  const sums = (list) =>
    list.split(',').map((_, i, all) =>
      all
        .slice(0, i + 1)
        .reduce((sum, text) => sum + +text, 0)
        .toFixed(2),
    );
  assert.deepEqual(
    summed,
    plain.map((list) => sums(list).join()),
  );
});

test('the branches of a sequence may share an anomaly flag', async () => {
  const branch = (more) => `<gen ${more} type="number" value="1..9" anomaly="0.5" anomaly_flag="F"/>`;
  const env = given('K', 'x,y,z') + sequence('A', branch('if="K.x"') + branch('if="K.y"'));
  const rows = await recordsOf(env, ['K', 'A', 'F'], 90);
  assert.ok(rows.every(([, value, flag]) => flag === String(value > 9)));
  assert.deepEqual(distinct(rows.map(([kind, , flag]) => kind + flag)), [
    'xfalse',
    'xtrue',
    'yfalse',
    'ytrue',
    'zfalse',
  ]);
});

test('a pair lets a <data> hold its own closing tag', async () => {
  const block = '<line><data pair="p"><data>${{_count}}</data></data pair="p"></line>';
  assert.equal(await textOf(config('', block), { count: 1 }), '<data>1</data>\n');
  assert.deepEqual(await printed(given('A', '1234567'), '${{A | group}} ${{A | csv:;}}', 1), ['1 234 567 "1234567"']);
});
