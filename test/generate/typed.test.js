import assert from 'node:assert/strict';
import { test } from 'node:test';
import { generate } from 'inlay/generate';
import { Random } from '../support/random.js';
import { config, given, NOW, sequence } from './support.js';

const files = { 'sizes.txt': '1\n2' };
const column = (body, type) => `<line><data name="c"${type ? ` type="${type}"` : ''}>${body}</data></line>`;
const valuesOf = async (data) => (await data.table()).toRows().map((row) => row.c);
const parse = async (type, cell) => (await valuesOf(await generate(config('', column(cell, type)), { count: 1 })))[0];

test('a type comes from the generator, never from values', async () => {
  const earlier =
    sequence('I', 'type="number"') +
    sequence('D', 'type="number" value="1..2" decimals="1" missing="0.1"') +
    given('T', '1');
  const typeOf = async (env, body = '${{A}}') =>
    (await generate(config(earlier + env, column(body)), { files })).schema.fields[0].type;
  for (const [gen, type] of Object.entries({
    'type="number" value="001..120"': 'int64',
    'type="number" length="5"': 'int64',
    'type="number" value="1..2" decimals="1"': 'double',
    'type="number" distribution="poisson" lambda="1"': 'int64',
    'type="timeseries"': 'int64',
    'type="timeseries" decimals="2"': 'double',
    'type="pattern" points="0,0 1,1" y_range="0..1"': 'int64',
    'type="pattern" points="0,0 1,1" y_range="0..1" decimals="1"': 'double',
    'type="increment"': 'int64',
    'type="increment" value="0.5"': 'double',
    'type="decrement" step="0.5"': 'double',
    'type="date" format="YYYY-MM-DD"': 'date',
    'type="date"': 'string',
    'type="template" value="common.id.uuid"': 'uuid',
    'type="text" value="1,2"': 'string',
    'type="regex" value="1"': 'string',
    'type="running" of="I" accumulate="sum"': 'int64',
    'type="running" of="I" accumulate="sum" base="0.5"': 'double',
    'type="running" of="D" accumulate="max"': 'double|null',
    'type="running" of="T" accumulate="max"': 'string',
    'type="stat" of="I" op="sum"': 'int64',
    'type="stat" of="D" op="min"': 'double',
    'type="stat" of="I" op="max" decimals="1"': 'double',
    'type="stat" of="D" op="count"': 'int64',
    'type="stat" of="I" op="mean" decimals="0"': 'double',
    'type="stat" of="I" op="median"': 'double',
    'type="stat" of="I" op="stddev"': 'double',
    'type="formula" expr="I"': 'string',
    'type="formula" expr="I" decimals="0"': 'int64',
    'type="formula" expr="D" decimals="1"': 'double|null',
    'type="file" src="sizes.txt"': 'string',
    'type="file" src="sizes.txt" read="quantile"': 'double',
    'type="file" src="sizes.txt" read="quantile" decimals="0"': 'int64',
    'type="number" mask="x"': 'string',
    'type="number" case="upper" missing="0.5"': 'string|null',
    'type="number" missing="0"': 'int64',
    'type="number" missing="0.1"': 'int64|null',
    'type="number" repeat="2"': '[]int64',
    'type="text" value="a" repeat="2" missing="0.1"': '[]string|null',
    '<gen if="I" type="number"/>': 'string',
    '<gen type="number"/><gen type="number"/>': 'string',
  })) {
    assert.equal(await typeOf(sequence('A', gen)), type, gen);
  }
  const mix = (...cases) => `<mix name="A">${cases.map((gen) => `<case>${gen}</case>`).join('')}</mix>`;
  assert.equal(await typeOf(mix('<gen type="number"/>', '<gen type="increment" missing="0.1"/>')), 'int64|null');
  assert.equal(await typeOf(mix('<gen type="number"/>', '<gen type="increment" step="0.5"/>')), 'string');
  assert.equal(await typeOf(mix('<gen type="number"/>', '<data>1</data>')), 'string');
  assert.equal(await typeOf('<mix name="M" flag="A"><case anomaly="true"/></mix>'), 'bool');
  assert.equal(await typeOf(sequence('N', 'type="number" anomaly="0.1" anomaly_flag="A" missing="0.1"')), 'bool');
  assert.equal(await typeOf(sequence('A', 'type="number"', 'parent="T.1"')), 'int64');
  assert.equal(await typeOf(sequence('A', '<gen name="F" type="number"/>'), '${{A.F}}'), 'string');
  for (const body of ['${{_count}}', '${{I | trim}}', '${{I}} ', '${{I}}${{I}}', '5'])
    assert.equal(await typeOf('', body), 'string');
  assert.equal(await typeOf('', '${{ I }}'), 'int64');
});

test('each type accepts its text', async () => {
  for (const [type, cell, expected] of [
    ['bool', 'true', true],
    ['bool', '0', false],
    ['bool', '1', true],
    ['bool|null', '', null],
    ['int32', '-007', -7],
    ['uint8', '255', 255],
    ['uint16', '65535', 65535],
    ['uint32', '4294967295', 4294967295],
    ['int64', '-9223372036854775808', -(2n ** 63n)],
    ['uint64', '18446744073709551615', 2n ** 64n - 1n],
    ['double', '1e-3', 0.001],
    ['float', '0.1', Math.fround(0.1)],
    ['float16', '0.1', 0.0999755859375],
    ['decimal(5,2)', '-1.5', '-1.50'],
    ['decimal(40,1)', '123456789012345678901234567890123456789.1', '123456789012345678901234567890123456789.1'],
    ['date', '2024-02-29', '2024-02-29'],
    ['timestamp', '2024-01-01T10:00:00.5', new Date('2024-01-01T10:00:00.500Z')],
    ['timestamp', '2024-01-01T10:00:00.123999Z', new Date('2024-01-01T10:00:00.123Z')],
    ['timestamp', '2024-01-01T10:00+02:00', new Date('2024-01-01T08:00Z')],
    ['uuid', '0123-4567-89ABCDEF0123456789abcdef', '01234567-89ab-cdef-0123-456789abcdef'],
    ['string', ' é ', ' é '],
    ['string|null', '', null],
    ['enum', 'a', 'a'],
    ['json', '{not json', '{not json'],
    ['[]int32', '', []],
    ['[]int32|null', '1,,3,', [1, null, 3, null]],
    ['([]int32)|null', '', null],
    ['{}string', 'a:1:2,b: x', { a: '1:2', b: ' x' }],
    ['{}bool|null', 'a:,b:1', { a: null, b: true }],
    ['{}double', '', {}],
  ]) {
    assert.deepEqual(await parse(type, cell), expected, `${type} ${cell}`);
  }
});

test('a bad cell names its column, row, text and type', async () => {
  await assert.rejects(parse('int64', 'abc'), {
    code: 'invalid-value',
    column: 'c',
    row: 1,
    message: 'column "c", row 1: "abc" is not an integer (int64)',
  });
  for (const [type, cell, reason] of [
    ['bool', 'yes', 'is not a boolean'],
    ['int32', '2147483648', 'is out of range'],
    ['uint8', '-1', 'is out of range'],
    ['int64', '1.0', 'is not an integer'],
    ['double', 'NaN', 'is not a number'],
    ['double', '0x10', 'is not a number'],
    ['double', '1e999', 'is out of range'],
    ['float', '1e39', 'is out of range'],
    ['float16', '65520', 'is out of range'],
    ['decimal(5,2)', '1.005', 'has more decimal places'],
    ['decimal(5,2)', '1000', 'is out of range'],
    ['date', '01/02/2024', 'is not a calendar day'],
    ['timestamp', 'noon', 'is not a'],
    ['uuid', '123', 'is not a UUID'],
    ['string', '', 'is empty'],
    ['{}int32', 'a', 'has no colon'],
    ['{}int32', ':1', 'has an empty key'],
  ]) {
    await assert.rejects(
      parse(type, cell),
      ({ message }) => message.startsWith(`column "c", row 1: "${cell}" ${reason}`) && message.includes(`(${type})`),
    );
  }
  await assert.rejects(parse('{}int32', 'a:1,b:2,a:3'), /"a:3" repeats a key/);
  await assert.rejects(parse('[]int32', '1,,2'), /"" is empty/);
  const late = await generate(config(sequence('A', 'type="increment"'), column('1,${{A}}', '[]uint16')), {
    count: 70_000,
  });
  await assert.rejects(late.table(), { message: 'column "c", row 65537: "65536" is out of range (uint16)' });
  const gaps = await generate(
    config(given('P', 'a,b') + sequence('A', 'type="number"', 'parent="P.a"'), column('${{A}}')),
  );
  await assert.rejects(gaps.table(), /row 2: "" is empty.*"int64\|null"/);
});

test('columns are the named <data> of the block, and a list is split on its separator', async () => {
  const env = `${sequence('A', 'type="text" value="x" repeat="2" separator=" and "')}<before><line><data name="no">1</data></line></before>`;
  const block =
    '<line><data name="z">${{A}}</data><data>,</data></line><line><data name="a b" type="[]string">${{A|upper}},y</data></line>';
  assert.deepEqual((await (await generate(config(env, block), { count: 1 })).table()).toRows(), [
    { z: ['x', 'x'], 'a b': ['X AND X,y'] },
  ]);
  await assert.rejects(
    (await generate(config('', '<line><data>x</data></line>'))).table(),
    /typed output needs a column/,
  );
});

test('typed output equals the text output, parsed', async () => {
  const random = new Random(11);
  const below = (limit) => random.int(0, limit - 1);
  const oneOf = (...choices) => choices[below(choices.length)];
  const size = () => oneOf(9, 300, 70_000, 5e9, 9e15, 9e18);
  const places = () => `decimals="${oneOf(0, 0, 1, 2, 7)}"`;
  const gens = [
    () => `type="number" value="${oneOf(0, '001', -size())}..${size()}" ${places()}`,
    () => `type="number" distribution="normal" mean="0" sd="${oneOf(0.3, size())}" ${places()}`,
    () => `type="decrement" value="${size()}" step="${oneOf(1, 0.25, 0.1, 1e-9)}"`,
    () => `type="number" length="${oneOf(2, '1-19')}" first_zero="true"`,
    () =>
      `type="date" range="${oneOf('0001', 1969, 2020)}-01-01T00:00..2030-01-01" format="${oneOf('ISO', 'ISO HH:mm', 'ISOTHH:mm:ssZ', 'ISO[T]HH:mm:ss.SSS[Z]', 'YYYYMMDD')}"`,
    () => 'type="template" value="common.id.uuid"',
    () => `type="formula" expr="${oneOf('0 * -N', 'N / 7', 'N * N', 'N > 0')}" ${oneOf('', places())}`,
  ];
  const integer = (bits, signed) => (text) => {
    const value = /^-?\d+$/.test(text) ? BigInt(text) : undefined;
    if (value === undefined || value !== (signed ? BigInt.asIntN(bits, value) : BigInt.asUintN(bits, value)))
      return undefined;
    return bits === 64 ? value : Number(value);
  };
  const decimal = (precision, scale) => (text) => {
    const [, sign, whole, fraction = ''] = /^(-?)0*(\d+)(?:\.(\d*?)0*)?$/.exec(text) ?? [];
    return whole && whole.length <= precision - scale && fraction.length <= scale
      ? `${sign}${whole}.${fraction.padEnd(scale, '0')}`
      : undefined;
  };
  const float = (round) => (text) => (/^-?[\d.]+$/.test(text) ? round(Number(text)) : undefined);
  const readers = Object.entries({
    int8: integer(8, true),
    uint16: integer(16, false),
    int32: integer(32, true),
    uint32: integer(32, false),
    int64: integer(64, true),
    uint64: integer(64, false),
    'decimal(9,2)': decimal(9, 2),
    'decimal(18,7)': decimal(18, 7),
    'decimal(38,9)': decimal(38, 9),
    'decimal(60,2)': decimal(60, 2),
    double: float(Number),
    float: float(Math.fround),
    bool: (text) => ({ true: true, 1: true, false: false, 0: false })[text],
    date: (text) => (/^\d{4}-\d\d-\d\d$/.test(text) ? text : undefined),
    timestamp: (text) =>
      /^\d{4}-/.test(text)
        ? new Date(text.replace(' ', 'T').replace(/:\d\d$/, (end) => (text.includes('+') ? end : `${end}Z`)))
        : undefined,
    uuid: (text) => (text.split('-').length === 5 ? text : undefined),
    string: String,
  });
  let accepted = 0;
  for (let round = 0; round < 70; round++) {
    const gen = oneOf(...gens)();
    const modifiers = gen.includes('formula') ? '' : oneOf('', 'missing="0.3"', 'anomaly="0.3" anomaly_factor="-2.5"');
    const env =
      sequence('N', 'type="number" value="-99999..99999" missing="0.1"') + sequence('A', `${gen} ${modifiers}`);
    for (const [type, read] of readers) {
      const data = await generate(config(env, column('${{A}}', `${type}|null`)), { count: 20, seed: round, now: NOW });
      const expected = (await data.text()).split('\n', 20).map((text) => (text === '' ? null : read(text)));
      if (expected.includes(undefined))
        await assert.rejects(data.table(), { row: expected.indexOf(undefined) + 1 }, `${gen} as ${type}`);
      else {
        assert.deepEqual(await valuesOf(data), expected, `${gen} as ${type}`);
        accepted++;
      }
    }
  }
  assert.ok(accepted > 200, `only ${accepted} were accepted`);
});

test('a typed list equals its text, split', async () => {
  for (const [gen, separator, type, read] of [
    ['type="number" value="-9..9" decimals="1"', ';', 'double', Number],
    ['type="number" value="-9..9" decimals="1"', '.', 'string', String],
    ['type="text" value="a,b c,é"', ', ', 'string', String],
    ['type="text" value="a,b c,é"', ' ', 'string', String],
    ['type="regex" value="[ab]{0,20}"', 'ab', 'string', String],
  ]) {
    const env = sequence('A', `${gen} repeat="0..3" missing="0.3" separator="${separator}"`);
    const data = await generate(config(env, column('${{A}}', `[]${type}|null`)), { count: 500 });
    const split = (cell) => (cell ? cell.split(separator) : []).map((piece) => (piece ? read(piece) : null));
    assert.deepEqual(await valuesOf(data), (await data.text()).split('\n', 500).map(split));
  }
});

const JANUARY = 'type="date" range="2024-01-01T00:00..2024-01-03T23:00"';
const [EARLY, LATE] = ['2024-01-01T18:00', '2024-01-20T18:00'].map((date) => `type="date" value="${date}"`);
const mixOf = (...cases) => `<mix name="A">${cases.map((body) => `<case>${body}</case>`).join('')}</mix>`;
const DATED_SOURCES = [
  `<distinct>${sequence('Z', JANUARY)}${sequence('A', JANUARY)}</distinct>`,
  sequence('A', `<gen if="_count > 20" ${EARLY}/><gen ${LATE}/>`),
  sequence('A', `<gen if="_count > 20" ${EARLY} format="ISO"/><gen ${LATE} format="ISO"/>`),
  mixOf(`<gen ${EARLY}/>`, `<gen ${LATE} format="ISO"/>`, '<data>2024-01-09</data>'),
  `<switch name="A" on="_first"><case is="true"><gen ${EARLY}/></case><default><gen ${LATE}/></default></switch>`,
  sequence('A', `${JANUARY} missing="0.5" missing_as="1900-01-01"`),
];
const inIso = (text) => text.replace(/(\d\d)\/(\d\d)\/(\d{4})/g, '$3-$1-$2');
const isoDays = (days) => days.map((day) => new Date(day).toISOString().slice(0, 10)).join();

test('dates of the default format fill a date column from any construct', async () => {
  const list = sequence('A', `${JANUARY} repeat="0..3"`);
  for (const env of [...DATED_SOURCES, list]) {
    const data = await generate(config(env, column('${{A}}', env === list ? '[]date' : 'date')), { count: 40 });
    const days = (await valuesOf(data)).map((value) => `${isoDays([value].flat())}\n`);
    assert.equal(days.join(''), inIso(await data.text()), env);
  }
});

test('an offset reads the value of a date from any construct, in every shard alike', async () => {
  const offset = sequence('B', 'type="date" of="A" plus="12h" format="YYYY-MM-DD HH:mm"');
  const textOf = async (env, shard) =>
    (await generate(config(env + offset, column('${{B}}')), { count: 40, shard })).text();
  for (const env of DATED_SOURCES)
    assert.equal((await textOf(env, '1/2')) + (await textOf(env, '2/2')), await textOf(env), env);
  const momentsOf = async (env) => [...new Set((await textOf(env)).trim().split('\n'))].sort();
  assert.deepEqual(await momentsOf(DATED_SOURCES[2]), ['2024-01-02 06:00', '2024-01-21 06:00']);
  assert.deepEqual(await momentsOf(DATED_SOURCES[3]), ['2024-01-02 06:00', '2024-01-09 12:00', '2024-01-21 06:00']);
});
