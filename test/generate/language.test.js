import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cellsOf, config, distinct, given, line, printed, recordsOf, sequence, tally, textOf } from './support.js';

test('syntax: raw bodies, no entities, comments, and any line ends', async () => {
  const source = `<?xml version="1.0"?>\n<!-- <a> -->\n<tdc version="0.1" comment="\${{x}}">\n<env count = "1">
    <sequence name="A"><gen type="text" value="<&amp;>"></gen></sequence></env>
    <block><line><data> <b><!-- c -->&lt;\n\${{ A }}</data><data/></line><line/></block></tdc >\n<!-- end -->`;
  for (const variant of [source, `\uFEFF${source.replaceAll('\n', '\r\n')}`, source.replaceAll('\n', '\r')]) {
    assert.equal(await textOf(new TextEncoder().encode(variant)), ' <b><!-- c -->&lt;\n<&amp;>\n\n');
  }
});

test('env: ten rows by default, and a random seed', async () => {
  assert.equal(await textOf(`<tdc><block>${line('x')}</block></tdc>`), 'x\n'.repeat(10));
  const unseeded = config(sequence('A', 'type="number" length="20"'), line('${{A}}')).replace(' seed="s"', '');
  assert.notEqual(await textOf(unseeded), await textOf(unseeded));
  assert.equal(await textOf(unseeded, { seed: '' }), await textOf(unseeded, { seed: '' }));
  const long = config(sequence('A', 'type="regex" value="a{40}"'), line('${{A}}')).replace(
    '<tdc',
    '<tdc regex_max_length="40"',
  );
  assert.equal(await textOf(long, { count: 1 }), `${'a'.repeat(40)}\n`);
});

test('a value depends on its seed, source and row, and on no other source', async () => {
  const gen = 'type="number" value="1..1000000"';
  const alone = await cellsOf(gen, 50);
  assert.deepEqual(await printed(sequence('Z', gen) + sequence('A', gen), '${{A}}', 20), alone.slice(0, 20));
  assert.notDeepEqual(await printed(sequence('Z', gen), '${{Z}}', 50), alone);
  assert.notDeepEqual(await cellsOf(gen, 50, { seed: 't' }), alone);
});

test('sequences: joined, compound and conditional', async () => {
  const env = [
    sequence('J', '<data>${{no}}-</data><gen type="increment"/><gen type="text" value="z"/>'),
    sequence(
      'C',
      '<gen name="N" type="increment" value="5"/><data name="K">k</data><gen name="D" type="formula" expr="C.N * 2"/>',
    ),
    sequence(
      'F',
      '<gen if="C.N < 6" type="text" value="a"/><gen type="text" value="c"/><gen if="Later == y" type="increment"/>',
    ),
    sequence('E', '<gen if="_first" type="text" value="first"/>'),
    given('Later', 'y,y,n'),
  ].join('');
  assert.deepEqual(await printed(env, '${{J}} ${{C.N}}${{C.K}}${{C.D}} ${{F}} ${{E}}', 3), [
    '${{no}}-0z 5k10 a first',
    '${{no}}-1z 6k12 1 ',
    '${{no}}-2z 7k14 c ',
  ]);
});

test('parent: shares apply to the kept rows, at any depth', async () => {
  const env = [
    sequence('Plan', 'type="text" value="Pro,Free,1.5" percent="40,50"'),
    sequence('Tier', 'type="text" value="gold,tin" percent="25"', 'parent="Plan.Pro"'),
    '<mix name="Perk" parent="Tier.gold" percent="10"><case><data>x</data></case><case><data>y</data></case></mix>',
    sequence('Dot', '<data>d</data>', 'parent="Plan.1.5"'),
  ].join('');
  assert.deepEqual(tally(await printed(env, '${{Plan}} ${{Tier}}${{Perk}}${{Dot}}', 25_000)), {
    'Free ': 12_500,
    '1.5 d': 2500,
    'Pro tin': 7500,
    'Pro goldx': 250,
    'Pro goldy': 2250,
  });
});

test('parent: shares are exact under a sampled parent and in a branch, and walks skip the other rows', async () => {
  const env = [
    sequence('Bit', 'type="number" value="bit"'),
    sequence('A', 'type="text" value="a,b"', 'parent="Bit.1"'),
    sequence('B', '<gen if="Bit == 1" type="text" value="a,b"/>'),
    sequence('W', 'type="text" value="0,1,2" order="sequential"', 'parent="Bit.1"'),
  ].join('');
  const kept = (await recordsOf(env, ['Bit', 'A', 'B', 'W'], 25_000)).filter(([bit]) => bit === '1');
  for (const column of [1, 2]) assert.equal(tally(kept.map((row) => row[column])).b, kept.length >> 1);
  assert.ok(kept.every((row, i) => row[3] === String(i % 3)));
});

test('mix: cases, nesting and the flag', async () => {
  const env = `<mix name="M" percent="70" flag="Odd"><case><data>n</data><gen type="text" value="1,2"/></case>
    <case anomaly="true"><data>o</data><mix percent="10"><case><data>a</data></case><case/></mix></case></mix>`;
  assert.deepEqual(tally(await printed(env, '${{M}} ${{Odd}}', 1000)), {
    'n1 false': 350,
    'n2 false': 350,
    'oa true': 30,
    'o true': 270,
  });
  const under = `${given('P', 'a,b')}<mix name="M" parent="P.a" flag="F"><case anomaly="true"><data>x</data></case></mix>`;
  assert.deepEqual(await printed(under, '${{M}} ${{F}}', 2), ['x true', ' false']);
});

test('interpolation: built-ins, one pass, and braces around it', async () => {
  assert.deepEqual(await printed('', '${{_count}}/${{_total}} ${{_first}} ${{_last}}', 2), [
    '1/2 true false',
    '2/2 false true',
  ]);
  assert.deepEqual(await printed(sequence('A', '<data>${{_count}} $& `x`</data>'), '{"a":{${{A}}}}', 1), [
    '{"a":{${{_count}} $& `x`}}',
  ]);
});

test('filters, on options and on text that was made', async () => {
  for (const [cell, filters, expected] of [
    ['Austin', ' slice:0,3 | upper ', 'AUS'],
    ['aZ@[`{ É', 'lower', 'az@[`{ é'],
    ['aZ@[`{', 'upper', 'AZ@[`{'],
    ['aZ@[`{', 'lower', 'az@[`{'],
    ['de la cruz', 'capitalize', 'De la cruz'],
    ['de la cRuz', 'title', 'De La CRuz'],
    ['12345', 'mask:xx-*', '12-345'],
    ['ann lee bo', 'mask:w·x\\x*!', 'ann·lxee bo!'],
    ['é1', 'mask:x-x-x', 'é-1-'],
    ['  a b ', 'trim', 'a b'],
    ['a😀cde', 'slice:1', '😀cde'],
    ['abcde', 'slice:-3,-1', 'cd'],
    ['a.b.c', 'replace:.,$&,', 'a$&,b$&,c'],
    ['a b', 'replace: ,_', 'a_b'],
    ['a-b', 'replace:-,', 'ab'],
    ['-1234567.8912', 'group:3', '-1 234 567.8912'],
    ['123456', 'group:3,,', '123,456'],
    ['abcde', 'group:2,-', 'a-bc-de'],
    ['say "é"', 'csv', '"say ""é"""'],
    ['', 'csv', '""'],
    ["o'b'", 'sql', "o''b''"],
  ]) {
    const [option, made] = [`<data>${cell}</data>`, `<data>${cell}</data><gen type="regex" value="^"/>`];
    assert.deepEqual(
      await printed(sequence('A', option) + sequence('B', made), `\${{A|${filters}}}~\${{B|${filters}}}`, 1),
      [`${expected}~${expected}`],
    );
  }
});

const CELLS = {
  Five: '05',
  One: '1',
  Real: '1.0',
  Zero: '0',
  No: 'false',
  Plan: 'Pro',
  Big: '9007199254740993',
  Empty: '',
};
const SOURCES = Object.entries(CELLS)
  .map(([name, cell]) => given(name, cell))
  .join('');
const formula = async (expr, more = '') =>
  (await printed(SOURCES + sequence('F', `type="formula" expr="${expr}" ${more}`), '${{F}}', 1))[0];
const holds = async (test) => (await textOf(config(SOURCES, `<line if="${test}"></line>`), { count: 1 })) === '\n';

test('expressions: what is true', async () => {
  const truths = `Plan == Pro; Plan.Pro; !Plan.Free; Plan == 'Pro'; Plan != pro; Five == 5; Five == '5'; Real == 1; Real != One;
    Real == One + 0; Five !== 5; Five === '05'; Real === 1.0; One === 1; Five > 4.5; Five <= 5; Five >= 5; -Five < 0; Zero; !0; !No; !Empty;
    Plan; !(Plan < 1) && !(Plan >= 1); !(Empty < 1); Empty != 0; Empty == ''; Five in [1, 5]; Plan in [Free, 'Pro']; !(Plan in []);
    Big != 9007199254740992; Big > 9007199254740992; 1 || 0 && 0; 1 < 2 == true; _first && _last && _count == _total; No == false;
    is_empty(Empty); !is_empty(Zero); contains(Plan, r); starts_with(Plan, 'Pr'); ends_with(Five, 5); !(Empty * 2 > 0);
    Zero == 0 || 1 / Zero > 1; constructor == 'constructor'; Zürich == 'Zürich'`;
  for (const truth of truths.split(';')) {
    assert.equal(await holds(truth.trim()), true, truth);
    assert.equal(await holds(`!(${truth.trim()})`), false, truth);
  }
});

test('expressions: values', async () => {
  for (const [expr, expected] of Object.entries({
    '1 + 2 * 3 - -1': '8',
    '(1 + 2) * +Five': '15',
    '10 - 4 - 3': '3',
    '7 / 2': '3.5',
    '-7 % 3': '2',
    '7 % -3': '1',
    '0.1 + 0.2': '0.30000000000000004',
    'One / 10000000': '0.0000001',
    '1e21 * 10': '10000000000000000000000',
    '0 * -1': '0',
    'Five + One': '6',
    "Plan + '-' + Five": 'Pro-05',
    'Big + 2': '9007199254740995',
    '-Big % 10': '7',
    '3037000499 * 3037000499': '9223372030926249001',
    '-9223372036854775807 - 1': '-9223372036854775808',
    'Five > 1': 'true',
    'No ? a : Zero ? b : c': 'b',
    'Zero == 0 ? 0 : 1 / Zero': '0',
    'abs(-Big)': '9007199254740993',
    "ceil(-1.5) + ' ' + floor(-1.5) + ' ' + trunc(-1.5) + ' ' + round(-2.5)": '-1 -2 -1 -3',
    'min(Five, 7, 6) * max(1, 2)': '10',
    'sqrt(16) + pow(2, 10) + log10(1000)': '1031',
    'pow(3, 39)': '4052555153018976267',
    'exp(0) + log(1) + sin(0) + cos(0) + tan(0)': '2',
    "len('é😀') + len(Five)": '4',
    'lower(Plan) + upper(Plan)': 'proPRO',
    'Empty + 1': '',
    'Empty > 1': '',
    'is_empty(Empty) ? 0 : Empty * 2': '0',
  })) {
    assert.equal(await formula(expr), expected, expr);
  }
  for (const [expr, expected] of Object.entries({
    '1 / 8': '0.13',
    '-1 / 8': '-0.13',
    Five: '5.00',
    Big: '9007199254740993.00',
    Empty: '',
  })) {
    assert.equal(await formula(expr, 'decimals="2"'), expected);
  }
});

test('expressions: what stops the run', async () => {
  for (const [expr, reason] of Object.entries({
    'Plan * 2': '"Pro" is not a number',
    'abs(Plan)': '"Pro" is not a number',
    '1 / Zero': 'division by zero',
    'Big % Zero': 'division by zero',
    '9223372036854775807 + One': 'integer overflow',
    'Big * Big': 'integer overflow',
    'sqrt(-1)': 'the result is not a finite number',
  })) {
    await assert.rejects(
      formula(expr),
      (error) => error.message.startsWith(`row 1: ${reason}`) && error.message.includes(expr),
    );
  }
});

test('fixtures', async () => {
  const tags = 'before after before_block after_block delimiter_block before_line after_line delimiter_line'.split(' ');
  const env = tags.map((tag) => `<${tag}>${line(`${tag}\${{_count}}`)}</${tag}>`).join('');
  const block = `<line if="_last"><data>a</data></line><line><data>b</data><data if="_first">!</data></line>`;
  const expected = `before1 before_block1 before_line1 b! after_line1 after_block1 delimiter_block1
    before_block2 before_line2 a after_line2 delimiter_line2 before_line2 b after_line2 after_block2 after2 `;
  assert.equal(await textOf(config(env, block), { count: 2 }), expected.replace(/\s+/g, '\n'));
});

test('fixtures: with no rows, and over many batches', async () => {
  const env = `${sequence('N', 'type="increment" value="1"')}${sequence('Sum', 'type="stat" of="N" op="sum"')}
    <before>${line('{"total":${{_total}},"rows":[')}</before><delimiter_block>${line(',')}</delimiter_block>
    <after>${line('],"sum":"${{Sum}}"}')}</after>`;
  const json = async (count) => JSON.parse(await textOf(config(env, line('${{N}}')), { count }));
  assert.deepEqual(await json(0), { total: 0, rows: [], sum: '' });
  const { total, rows, sum } = await json(30_000);
  assert.deepEqual(
    [total, distinct(rows.map((value, i) => value - i)), rows.length, sum],
    [30_000, [1], 30_000, '450015000'],
  );
});
