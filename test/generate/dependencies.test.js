import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cellsOf, config, distinct, given, mean, near, printed, recordsOf, sequence, textOf } from './support.js';

const holds = async (condition, env = '') =>
  (await textOf(config(env, `<line if="${condition}"/>`), { count: 1 })) === '\n';

test('a parameter of a distribution may follow the row, and an empty input gives an empty cell', async () => {
  const orders = (lambda) =>
    given('Rate', '2,,60') + sequence('N', `type="number" distribution="poisson" lambda="${lambda}"`);
  const rows = await recordsOf(orders('Rate * 2'), ['Rate', 'N'], 3000);
  const at = (wanted) => rows.filter(([rate]) => rate === wanted).map(([, count]) => count);
  near(mean(at('2').map(Number)), 4, 0.3);
  near(mean(at('60').map(Number)), 120, 1.6);
  assert.deepEqual(distinct(at('')), ['']);
  const normal = (mean) => cellsOf(`type="number" distribution="normal" mean="${mean}" sd="9"`, 20);
  assert.deepEqual(await normal('2 + 3'), await normal('5'));
  await assert.rejects(printed(orders('9 - Rate'), '${{N}}', 3), { row: 3, message: /from 0 to 700, not -51/ });
});

test('a parent and a date offset see a value as it was drawn', async () => {
  const kind = sequence('K', 'type="text" value="a,b" order="sequential" case="upper"');
  for (const parent of ['K.a', 'K.A']) {
    assert.deepEqual(await printed(kind + sequence('C', '<data>+</data>', `parent="${parent}"`), '${{K}}${{C}}', 2), [
      'A+',
      'B',
    ]);
  }
  const env =
    sequence('D', 'type="date" value="2024/01/31" format="MMM" case="upper" missing="0.5" missing_as="-"') +
    sequence('E', 'type="date" of="D" plus="1mo" format="ISO"');
  assert.deepEqual(distinct(await printed(env, '${{D}} ${{E}}', 30)), ['- ', 'JAN 2024-02-29']);
});

test('a condition compares infinities and NaN, which a formula refuses', async () => {
  for (const condition of ['1 / 0 > 100000000000000000000', 'log(0) < -1e300', 'exp(999) >= 1 / 0'])
    assert.ok(await holds(condition));
  assert.ok(!(await holds('sqrt(-1) < 0 || sqrt(-1) >= 0')));
  await assert.rejects(cellsOf('type="formula" expr="sqrt(-1)"', 1), /not a finite number/);
});

test('a word beside == is text, though a sequence of fields has that name', async () => {
  assert.ok(await holds('Sex == Male', given('Sex', 'Male') + sequence('Male', '<data name="a">x</data>')));
});

test('any part of a template path may come from the row', async () => {
  const env = given('Land', 'italy,germany,') + sequence('V', 'type="template" value="${{Land}}.tax.vat"');
  assert.match((await printed(env, '${{V}}', 3)).join(), /^IT\d{11},DE\d{9},$/);
  const names = given('Sex', 'female') + sequence('A', 'type="template" value="de.person.${{Sex}}.firstName"');
  assert.deepEqual(
    await printed(names, '${{A}}', 5),
    await cellsOf('type="template" value="de.person.female.firstName"', 5),
  );
});

test('first_zero="false" draws again only the numbers that would be padded', async () => {
  const [any, full] = await Promise.all(
    ['', 'first_zero="false"'].map((more) => cellsOf(`type="number" value="-20..20" length="2" ${more}`, 300)),
  );
  assert.ok(full.every((cell, row) => (Math.abs(any[row]) > 9 ? cell === any[row] : /^-?[12]\d$/.test(cell))));
});

test('other spellings of dates, steps, lengths and headers', async () => {
  assert.deepEqual(await cellsOf('type="date" from="2024.02.28" order="sequential" step="2" local="spa"', 2), [
    '28/02/2024',
    '01/03/2024',
  ]);
  assert.deepEqual(await cellsOf('type="date" value="2024-03-15" format="MMMM"', 1, { locale: 'qq' }), ['March']);
  assert.deepEqual(await cellsOf('type="number" length="2..4"', 9), await cellsOf('type="number" length="2-4"', 9));
  assert.deepEqual(await cellsOf('type="file" src="f" column="1" header="1"', 1, { files: { f: 'a\nb' } }), ['b']);
});
