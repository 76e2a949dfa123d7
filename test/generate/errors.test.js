import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { InlayError } from 'inlay';
import { ConfigError, generate } from 'inlay/generate';
import { Random } from '../support/random.js';
import { config, given, line, sequence } from './support.js';

const files = {
  'words.txt': 'a\nb',
  'blank.txt': '\n',
  'table.csv': 'name,age\nAl,3',
  'latin.txt': Uint8Array.of(0xe9),
  'open.csv': 'a\n"b',
};
const inEnv = (env) => config(given('P', '1,2') + env, line('x'));
const gen = (attributes) => inEnv(sequence('A', attributes));
const body = (text) => config(given('P', '1,2'), line(text));
const block = (lines) => config(given('P', '1,2'), lines);

/** No row is asked for, so the fault is found by the check alone. */
async function refused(source, expected, code = 'invalid-schema') {
  const error = await generate(source, { files }).then(
    () => assert.fail(`accepted: ${source}`),
    (error) => error,
  );
  const [reason] = error.message.split('\n');
  assert.ok(error instanceof ConfigError, error.stack);
  assert.ok(reason.includes(expected), `${reason} lacks ${expected}`);
  assert.equal(error.code, code, reason);
  assert.equal(reason.includes('not supported'), code === 'unsupported', reason);
}

test('an error gives the line, the column, the source line and a suggestion', async () => {
  const source =
    '<tdc>\n  <env>\n    <sequence name="A"><gen type="number" vlaue="1..2"/></sequence>\n  </env>\n<block/></tdc>';
  await assert.rejects(generate(source, { path: 'a.tdc' }), {
    file: 'a.tdc',
    position: { line: 3, column: 43 },
    message: `a.tdc: line 3, column 43: unknown attribute "vlaue" on <gen type="number">; did you mean "value"?
  3 |     <sequence name="A"><gen type="number" vlaue="1..2"/></sequence>
    |                                           ^`,
  });
  await assert.rejects(generate('<tdc><block><line><data>\n😀 ${{ _count | uper }}</data></line></block></tdc>'), {
    position: { line: 2, column: 16 },
  });
});

test('what Inlay lacks is refused by name', async () => {
  const each = (names, source) => names.split(' ').map((name) => [source(name), name]);
  for (const [source, name] of [
    ...each('http', (type) => gen(`type="${type}" alphabet="x"`)),
    ...each('location.city person.firstName', (path) => gen(`type="template" value="${path}"`)),
    ...each('hh h: yyyy dd Do DDD DDDD', (token) => gen(`type="date" format="${token}"`)),
    ...each('* + {2,} ?? {1,2}? (?= (?! (?<= (?<! \\b', (part) => gen(`type="regex" value="a${part}{b})"`)),
    ...each('running stat formula', (type) => gen(`type="${type}" missing="0.1"`)),
    ...each('anomaly mask case repeat', (name) => gen(`type="formula" expr="1" ${name}="1"`)),
    ...each('increment decrement timeseries pattern', (type) => gen(`type="${type}" repeat="2"`)),
    [gen('type="text" value="${{P}}"'), '${{...}}'],
    [gen('type="formula" expr="besselj(1, 2)"'), 'besselj'],
    [gen('type="formula" expr="P.constructor(1)"'), 'constructor'],
    ['<tdc v="1.1"><block/></tdc>', '1.1'],
    ['<!DOCTYPE tdc><tdc/>', 'DOCTYPE'],
    [inEnv('<![CDATA[x]]>'), 'CDATA'],
    ['<tdc xmlns:a="b"/>', 'namespace'],
    ...each('[][]int32 {}[]int32 variant', (type) => block(`<line><data name="a" type="${type}">1</data></line>`)),
  ]) {
    await refused(source, name, 'unsupported');
  }
});

test('faults of syntax and structure', async () => {
  for (const [source, expected] of [
    ['<tdc><env/><block/></tdc>', '<env> may not close itself'],
    ["<tdc v='1'/>", 'double quotes'],
    ['<tdc v="1\n"/>', 'stays on one line'],
    ['<tdc v="1" v="1"/>', 'given twice'],
    ['<TDC/>', 'did you mean "tdc"'],
    ['<block/>', 'starts with <tdc>'],
    ['<tdc></tdc>', 'needs a <block>'],
    ['<tdc><block/><block/></tdc>', 'only one <block>'],
    ['<tdc><block/></tdc>x', 'nothing after'],
    ['<tdc>text</tdc>', 'text belongs inside <data>'],
    ['<tdc><block></tdc>', 'does not close the <block>'],
    ['<tdc><!-- ', 'never closed'],
    ['<tdc><env count="-1"></env><block/></tdc>', 'count must be a whole number'],
    ['<tdc><env locale="es"></env><block/></tdc>', 'did you mean "local"'],
    [block('<line><gen type="text" value="a"/></line>'), '<gen> may not appear in <line>'],
    [inEnv('<before><line><gen type="text"/></line></before>'), '<gen> may not appear'],
    [inEnv(given('P', 'a')), 'already declared'],
    [inEnv(given('_count', 'a')), 'built-in'],
    [gen('type="number" anomaly="1" anomaly_flag="P"'), 'already declared'],
    [inEnv('<sequence><gen type="number"/></sequence>'), 'needs the attribute name'],
    [inEnv('<sequence name="A"></sequence>'), 'is empty'],
    [inEnv(sequence('A', 'type="number"', 'parent="Z.1"') + given('Z', '1')), 'declared later'],
    [inEnv(sequence('A', 'type="number"', 'parent="Nope.1"')), 'no source is named "Nope"'],
    [inEnv(sequence('A', 'type="formula" expr="Z"') + given('Z', '1')), 'declared later'],
    [inEnv(sequence('A', 'type="stat" op="sum" of="Z"') + given('Z', '1')), 'declared later'],
    [inEnv(sequence('A', 'type="running" accumulate="sum" of="P" reset="Z"') + given('Z', '1')), 'declared later'],
    [gen('type="formula" expr="A + 1"'), 'depends on itself'],
    [gen('<gen if="P" type="number"/><data>x</data>'), 'only unnamed <gen>s'],
    [gen('<gen if="P" type="number"/><gen type="number"/><gen type="number"/>'), 'only one branch'],
    [gen('<data>x</data><gen type="number" anomaly="1" anomaly_flag="F"/>'), 'anomaly_flag is only for'],
    [config(sequence('C', '<data name="F">x</data>'), line('${{C}}')), 'such as "C.F"'],
    [inEnv('<mix name="M"></mix>'), 'is empty'],
    [inEnv('<mix name="M" flag="F"><case/></mix>'), 'flag needs'],
    [inEnv('<mix name="M"><case anomaly="true"/></mix>'), 'anomaly needs a flag'],
    [body('${{p}}'), 'did you mean "P"'],
    [body('${{P | uper}}'), 'did you mean "upper"'],
    [body('${{P | slice:a}}'), 'slice:from'],
    [body('${{P | trim:x}}'), 'trim alone'],
    [inEnv('<mix name="M" repeat="2"><case/></mix>'), 'a <mix> picks one case'],
    [block('<line each="P"/>'), 'whose generator has repeat'],
    [block('<line each="Q"/>'), 'no source is named "Q"'],
    [block('<line if="_item == 1"/>'), 'only in a <line each'],
    [config(sequence('L', 'type="number" repeat="2"'), '<line each="L"><data name="a"/></line>'), 'takes no each'],
    [block('<line><data pair="a"></data></line>'), 'end it with </data pair="a">'],
    [block('<line><data pair="a"></data pair="a"><data pair="a"></data pair="a"></line>'), 'used twice'],
    [
      gen(
        '<compute><choose><when><test><equals><str v="a"/><int v="1"/></equals></test><then/></when><otherwise/></choose></compute>',
      ),
      'compares integers',
    ],
    [body('${{P'), 'never closed'],
    [block('<line if="P = 1"/>'), 'compare with =='],
    [block('<line if="P &lt; 1"/>'), 'entities'],
    [block('<line if="(P"/>'), 'expected ")"'],
    [block(`<line if="${'('.repeat(9999)}"/>`), 'nested too deeply'],
    [block(`<line if="${'1+'.repeat(9999)}1"/>`), 'nested too deeply'],
    [block('<line><data type="int32">1</data></line>'), 'type needs name'],
    [block('<line><data name="a" if="P">1</data></line>'), 'takes no if'],
    [block('<line if="P"><data name="a">1</data></line>'), 'takes no if'],
    [block('<line><data name="a">1</data><data name="a">1</data></line>'), 'named twice'],
    [block('<line><data name="a" type="int46">1</data></line>'), 'did you mean'],
    [block('<line><data name="a" type="decimal(2,3)">1</data></line>'), 'is not a type'],
  ]) {
    await refused(source, expected);
  }
});

test('faults in a generator', async () => {
  for (const [attributes, expected] of Object.entries({
    'type="nubmer"': 'did you mean "number"',
    'value="a"': 'needs the attribute type',
    'type="text"': 'needs the attribute value',
    'type="text" value="a,b" percent="60,30"': 'totals 90',
    'type="text" value="a,b,c" percent="60,50"': 'totals 110',
    'type="text" value="a" percent="50,50"': '2 entries for 1',
    'type="text" value="a,b" percent="-5"': '0 or more',
    'type="text" value="a" percent="100" order="sequential"': 'cannot be combined',
    'type="text" value="a" separator=";"': 'separator needs repeat',
    'type="text" value="a" repeat="1..3" lengths="50,50"': 'one share for each of the 3 lengths',
    'type="text" value="a" repeat="1..2" lengths="50,40"': 'lengths totals 90',
    'type="text" value="a" lengths="100"': 'lengths needs repeat',
    'type="number" accumulate="sum"': 'accumulate needs repeat',
    'type="number" value="0..5" length="3" first_zero="false"': 'padded with a zero',
    'type="number" distribution="poisson" lambda="PP"': 'did you mean "P"',
    'type="pattern" y_range="0..1"': 'needs a shape',
    'type="pattern" points="0,0 1,1" y_range="0..1" fit="0..1"': 'fit needs src',
    'type="pattern" points="0,0 1,1" y_range="0..1" mode="density" spread="1"': 'remove spread',
    'type="pattern" src="words.txt" y_range="0..1"': 'neither a PNG nor an SVG',
    'type="formula" expr="at(split(P, 1), -1)"': 'whole number from 0',
    'type="template" value="usa.docs.ssn" format="L"': 'format is for dates',
    'type="text" value="a" repeat="65"': 'at most 64',
    'type="text" value="a" repeat="3..1"': 'low first',
    'type="text" value="a" missing="10"': 'from 0 to 1',
    'type="text" value="a" case="camel"': 'one of upper',
    'type="number" anomaly_flag="F"': 'anomaly_flag needs anomaly',
    'type="number" value="5"': '"5..5"',
    'type="number" value="9..1"': '"1..9"',
    'type="number" value="0.5..2"': 'range of integers',
    'type="number" value="1..2" decimals="11"': 'from 0 to 10',
    'type="number" value="1..2" decimals="1" length="3"': 'cannot be combined',
    'type="number" value="1..2" order="sequential"': 'unknown attribute "order"',
    'type="number" length="0"': 'number of digits',
    'type="number" value="1..2" distribution="normal"': 'cannot be combined',
    'type="number" distribution="normal" mean="1"': 'needs the attribute sd',
    'type="number" distribution="poisson" lambda="701"': 'to 700',
    'type="number" min="1" max="9"': 'for a plain range, write value=',
    'type="number" distribution="exponential" rate="0"': 'above 0',
    'type="increment" step="x"': 'must be a number',
    'type="date" range="2023-02-29..2024-01-01"': 'real dates',
    'type="date" range="2024-01-02..2024-01-01"': 'ends before it starts',
    'type="date" from="2024-01-01"': 'from needs to',
    'type="date" from="2024-01-01" order="sequential" step="1mo2d"': 'not both',
    'type="date" step="1d"': 'step needs order',
    'type="date" value="birth" youngest="90"': 'above oldest',
    'type="date" local="qq"': 'has no date formats',
    'type="template" value="qq.person.lastName"': 'unknown locale "qq"',
    'type="template" value="location.country" local="en_US"': 'has no location.country',
    'type="regex" value="a{33}"': 'regex_max_length is 32',
    'type="regex" value="(a{17})\\1"': 'can make 34',
    'type="regex" value="(){99999999}"': 'empty parts',
    'type="regex" value="\\1(a)"': 'names no group',
    'type="regex" value="[z-a]"': 'no range',
    'type="regex" value="(a"': 'never closed',
    'type="timeseries" peak_at="3"': 'peak_at needs period',
    'type="pattern" points="0,0 1,1"': 'needs the attribute y_range',
    'type="pattern" points="0,0" y_range="0..1"': 'two or more',
    'type="running" of="P" accumulate="avg"': 'one of sum, min, max',
    'type="stat" of="P"': 'needs the attribute op',
    'type="formula" expr="PP * 2"': 'did you mean "P"',
    'type="formula" expr="pow(2)"': 'takes 2 arguments',
    'type="file" src="absent.txt"': 'no such file',
    'type="file" src="latin.txt"': 'not UTF-8',
    'type="file" src="blank.txt"': 'has no values',
    'type="file" src="open.csv" column="a"': 'line 2 of open.csv',
    'type="file" src="table.csv" column="nmae"': 'did you mean "name"',
    'type="file" src="table.csv" column="3"': 'no values in column 3',
    'type="file" src="words.txt" read="quantile"': 'needs numbers',
    'type="file" src="words.txt" read="quantile" order="sequential"': 'cannot be combined',
  })) {
    await refused(gen(attributes), expected);
  }
});

test('a config is data: names that JavaScript treats specially are only names', async () => {
  const source = config(
    given('__proto__', "');process.exit(1);//") + given('constructor', 'c'),
    '<line><data name="__proto__">${{__proto__}}${{constructor}}</data></line>',
  );
  const [row] = (await (await generate(source, { count: 1 })).table()).toRows();
  assert.deepEqual(Object.entries(row), [['__proto__', "');process.exit(1);//c"]]);
  await refused(gen('type="toString"'), 'unknown type');
  await refused(body('${{valueOf}}'), 'no source');
  await refused(body('${{P | constructor}}'), 'unknown filter');
});

test('a damaged config works, or fails with an InlayError', async () => {
  const originals = ['everything', 'constructs'].map((name) =>
    readFileSync(new URL(`${name}.tdc`, import.meta.url), 'utf8'),
  );
  const random = new Random(7);
  const below = (limit) => random.int(0, limit - 1);
  const scraps = [
    '"',
    '<',
    '>',
    '/',
    '..',
    ',',
    '-',
    '0',
    '9999999999',
    '1e999',
    '(',
    ']',
    '\\',
    '|',
    '${{',
    '\n',
    'é',
    '\ud83d',
    ' ',
    '.5',
  ];
  let accepted = 0;
  for (let round = 0; round < 600; round++) {
    const original = originals[round % 2];
    const values = [...original.matchAll(/(?<==")[^"]*/g)];
    const value = values[below(values.length)];
    const at = round % 3 ? value.index + below(value[0].length + 1) : below(original.length);
    const [from, to, insert] =
      round % 3 === 1
        ? [value.index, value.index + value[0].length, values[below(values.length)][0]]
        : [at, at + below(3), scraps[below(scraps.length)]];
    try {
      const data = await generate(original.slice(0, from) + insert + original.slice(to), {
        count: 7,
        files: { 'sizes.txt': '1\n2.5' },
        locale: 'en',
      });
      await data.text();
      await data.table();
      accepted++;
    } catch (error) {
      const cause = error.cause instanceof Error && !error.cause.code ? error.cause : error;
      assert.ok(cause instanceof InlayError, `round ${round}: ${cause.stack}`);
    }
  }
  assert.ok(accepted > 50 && accepted < 550, `${accepted} were accepted`);
});

test('a chain of sources works up to its limit', async () => {
  const chain = (length) => {
    const links = Array.from({ length }, (_, i) => sequence(`A${i}`, `if="A${i + 1}" type="text" value="a,a"`));
    return config(links.join('') + given(`A${length}`, 'x'), line('${{A0}}'));
  };
  assert.equal(await (await generate(chain(149), { count: 2 })).text(), 'a\na\n');
  await refused(chain(5000), 'more than 150 sources');
});

test('faults of every kind but syntax are found together, in order', async () => {
  const source = `<tdc><env count="x" sede="1">
    <sequnce name="A"></sequnce>
    <sequence name="B"><gen type="file" src="absent.txt"/></sequence>
    <sequence name="B"><gen type="number"/></sequence>
    <sequence name="C"><gen type="number" vlaue="1..2" lenght="2"/></sequence>
    </env><block><gen type="text"/>
    <line iff="C"/>
    <line><data>\${{B}} \${{C}} \${{D}}</data></line></block></tdc>`;
  const { faults } = await generate(source).catch((error) => error);
  assert.deepEqual(
    faults.map(({ position }) => position.line),
    [1, 1, 2, 3, 4, 5, 5, 6, 7, 8],
  );
});

test('what runs, but is probably a mistake, gets a warning at its place', async () => {
  for (const [source, expected] of [
    [inEnv('<switch name="S" on="P"><map>1:a, b</map></switch>'), /column 134: "b" is left out/],
    [inEnv(given('_mine', 'a')), /built-ins/],
    [inEnv(sequence('A', 'type="number"', 'parent="P.3"')), /never holds "3"/],
    [inEnv(`<uniq>${sequence('A', 'type="increment"')}</uniq>`), /fewer than two/],
    [inEnv(`<pool name="X" count="1">${given('a', 'b')}</pool>`), /nothing draws/],
    [gen('type="text" value="a,b" anomaly="0.5"'), /no option is one/],
    [gen('type="text" value="a,b,c" percent="50,50"'), /never come up/],
    [body('${{P | slice:5,2}}'), /keeps nothing/],
    [block('<line if="PP == 1"/>'), /just that word; did you mean "P"/],
  ]) {
    const { warnings } = await generate(source);
    assert.equal(warnings.length, 1, source);
    assert.match(warnings[0].message, expected);
  }
  assert.deepEqual((await generate(block('<line if="P == word && P.1"/>'))).warnings, []);
});
