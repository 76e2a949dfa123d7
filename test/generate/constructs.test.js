import assert from 'node:assert/strict';
import { test } from 'node:test';
import { generate } from 'inlay/generate';
import { config, distinct, given, line, printed, recordsOf, sequence, tally, textOf } from './support.js';

const tag =
  (name) =>
  (...children) =>
    `<${name}>${children.join('')}</${name}>`;
const int = (value) => `<int v="${value}"/>`;
const str = (value) => `<str v="${value}"/>`;
const A = '<field name="A"/>';
const computed = (cells, body) =>
  printed(given('A', cells) + sequence('C', tag('compute')(body)), '${{C}}', cells.split(',').length);
const words = (name, value, more = '') => sequence(name, `type="text" value="${value}" ${more}`);
const column = (records, index) => records.map((record) => record[index]);

test('compute: each operation', async () => {
  for (const [body, expected] of [
    [tag('subtract')(int(10), int(3), str(2)), '5'],
    [tag('concat')(tag('add')(), tag('multiply')()), '01'],
    [tag('divide')(int(-7), int(2)), '-4'],
    [tag('divide')(int('-9223372036854775807'), int(2)), '-4611686018427387904'],
    [tag('mod')(int(-7), int(-3)), '2'],
    [`<join sep="."><each><over>${A}</over><do><encode as="base36"><current/></encode></do></each></join>`, '10.11.9'],
    [`<pad width="5"><upper><slice from="-2">${A}</slice></upper></pad>`, '000B9'],
    [`<group sep=",">${int(1234567)}</group>`, '1,234,567'],
    [`<mask pattern="x-*"><replace from="9" to="$&">${A}</replace></mask>`, 'a-b$&'],
    [`<length><split sep="|">${str('a||c')}</split></length>`, '3'],
    [`<at default="7"><in><list v="1,2"/></in><index>${int(2)}</index></at>`, '7'],
  ]) {
    assert.deepEqual(await computed('ab9', body), [expected], body);
  }
});

test('compute: a Luhn digit, through let, reduce and choose', async () => {
  const isEven = `<equals><mod><subtract><length>${A}</length><current_index/></subtract>${int(2)}</mod>${int(0)}</equals>`;
  const doubled = '<at><in><list v="0,2,4,6,8,1,3,5,7,9"/></in><index><current/></index></at>';
  const term = `<choose><when><test>${isEven}</test><then><current/></then></when><otherwise>${doubled}</otherwise></choose>`;
  const body = `<let name="sum"><reduce><over>${A}</over><init>${int(0)}</init><do><add><acc/>${term}</add></do></reduce></let>
    <result><mod><multiply><use name="sum"/>${int(9)}</multiply>${int(10)}</mod></result>`;
  assert.deepEqual(await computed('7992739871,411111111111111,37828224631000', body), ['3', '1', '5']);
});

test('compute: faults name their place', async () => {
  await assert.rejects(computed('1,12', tag('add')(A)), { row: 2, message: /to_number.*<add> on line 1/ });
  await assert.rejects(computed('1', tag('add')(int('9223372036854775807'), A)), /overflow/);
  await assert.rejects(computed('1', '<use name="x"/>'), /no <let> before this binds "x"/);
  await assert.rejects(computed('1', '<acc/>'), /only in the <do>/);
  await assert.rejects(computed('1', '<choose></choose>'), /needs <otherwise>/);
});

test('switch: maps come first, and shares are of a branch', async () => {
  const lookup = `<switch name="S" on="A"><case is="a|b"><gen type="text" value="x,y" percent="20"/></case>
    <map> a : 1:2, c|d:3 </map><default><switch on="A"><map>e:inner</map></switch></default></switch>`;
  const rows = await printed(given('A', 'a,b,c,d,e,f') + lookup, '${{A}}=${{S}}', 60);
  const expected = { 'a=1:2': 10, 'b=x': 2, 'b=y': 8, 'c=3': 10, 'd=3': 10, 'e=inner': 10, 'f=': 10 };
  assert.deepEqual(tally(rows), expected);
});

const POOLS = `<pool name="Towns" count="3">${sequence('id', 'type="number" value="1..3"', 'uniq="true"')}</pool>
  <pool name="Shops" count="9">${sequence('n', 'type="increment"')}${given('kind', '01,02,03')}
  ${sequence('town', 'type="pool" value="Towns"')}</pool>${sequence('Wanted', 'type="number" value="1..3"')}`;
const shop = (filter) => POOLS + sequence('S', `type="pool" value="Shops" filter="${filter}"`);

test('pool: a row takes a whole member, among those that pass', async () => {
  const members = await recordsOf(shop('kind == Wanted'), ['Wanted', 'S.kind', 'S.n', 'S.town.id'], 500);
  assert.ok(members.every(([wanted, kind]) => kind === `0${wanted}`));
  assert.equal(distinct(members.map(String)).length, 9);
  const cheap = await printed(shop('Shops.n < Wanted'), '${{Wanted}}${{S.n}}', 500);
  assert.deepEqual(distinct(cheap), ['10', '20', '21', '30', '31', '32']);
  await assert.rejects(printed(shop('n > 9'), '${{S.n}}', 5), { row: 1, message: /no member of the pool "Shops"/ });
});

test('uniq: no value or combination repeats, and shares stay exact', async () => {
  const ids = sequence('A', '<data>#</data><gen type="number" value="[1..50],[71..120]"/>', 'uniq="true"');
  assert.equal(distinct(await printed(ids, '${{A}}', 100)).length, 100);
  await assert.rejects(generate(config(ids, ''), { count: 101 }), /impossible for 101 rows: there are only 100/);
  const even = `<uniq>${words('A', 'a,b,c,d')}${words('B', 'a,b,c,d,e,f')}${words('C', 'a,b')}</uniq>`;
  for (const count of [12, 36, 48]) {
    const rows = await recordsOf(even, ['A', 'B', 'C'], count);
    assert.equal(distinct(rows.map(String)).length, count);
    assert.deepEqual(distinct(Object.values(tally(column(rows, 1)))), [count / 6]);
  }
  const fields = `<gen name="a" type="text" value="x,y" percent="70"/><gen name="b" type="text" value="x,y,z" percent="50"/>
    <gen name="c" type="text" value="p,q"/><gen name="d" type="number" value="1..20"/>`;
  const rows = await recordsOf(sequence('P', fields, 'uniq="true"'), ['P.a', 'P.b', 'P.c', 'P.d'], 100);
  assert.equal(distinct(rows.map(String)).length, 100);
  assert.deepEqual(tally(column(rows, 0)), { x: 70, y: 30 });
  assert.deepEqual(tally(column(rows, 1)), { x: 50, y: 25, z: 25 });
});

test('distinct: only a value that clashes is drawn again', async () => {
  const members = words('A', 'a,b,c') + words('B', 'a,b,c') + words('C', 'a,b,c');
  const plain = await recordsOf(members, ['A', 'B', 'C'], 300);
  const mended = await recordsOf(`<distinct>${members}</distinct>`, ['A', 'B', 'C'], 300);
  assert.ok(mended.every((row) => distinct(row).length === 3));
  assert.ok(plain.every(([a, b], i) => a === mended[i][0] && (a === b || b === mended[i][1])));
  const stuck = '<distinct><gen name="a" type="text" value="x"/><gen name="b" type="text" value="x"/></distinct>';
  await assert.rejects(printed(sequence('P', stuck), '${{P.b}}', 2), /1000 draws/);
});

test('distinct: no element is twice in a list', async () => {
  const lists = await printed(words('A', 'a,b,c,d', 'repeat="4" distinct="true"'), '${{A}}', 200);
  assert.deepEqual(distinct(lists.map((list) => list.split(',').sort().join())), ['a,b,c,d']);
  await assert.rejects(printed(words('A', 'a,b', 'repeat="3" distinct="true"'), 'x', 1), /2 values cannot fill/);
});

test('assert: a failure comes before any row', async () => {
  const env = (that) =>
    `${given('A', '1,2,3')}${sequence('Sum', 'type="stat" of="A" op="sum"')}<assert that="${that}" says="too low"/>`;
  assert.equal((await printed(env('Sum == 2 * _total'), 'x', 3)).length, 3);
  const data = await generate(config(env('Sum > 6'), line('x')), { count: 3 });
  await assert.rejects(data.chunks().next(), /assert failed: too low \(Sum = 6\)/);
  await assert.rejects(printed(env('A > 0'), 'x', 3), /"A" is not the same on every row/);
});

test('all constructs give the same text on several threads, and in shards', async () => {
  const source = new URL('constructs.tdc', import.meta.url);
  const whole = await textOf(source, { jobs: 1 });
  const parts = await Promise.all([1, 2, 3].map((part) => textOf(source, { shard: `${part}/3`, jobs: 2 })));
  assert.ok(parts.join('') === whole);
  const badges = (await (await generate(source)).table()).toRows().map(({ badge }) => badge);
  assert.equal(new Set(badges).size, 25_000);
});

test('min and max keep their spelling, and one float makes a comparison floating point', async () => {
  const least = sequence('M', 'type="stat" of="A" op="min"');
  assert.deepEqual(distinct(await printed(given('A', '12,007,7.0') + least, '${{M}}', 3)), ['007']);
  const holds = async (expr) => (await printed(sequence('F', `type="formula" expr="${expr}"`), '${{F}}', 1))[0];
  assert.equal(await holds('9007199254740993 == 9007199254740992'), 'false');
  assert.equal(await holds('9007199254740993 == 9007199254740992.0'), 'true');
  assert.equal(await holds('9007199254740993 > 9007199254740992.0'), 'false');
});

test('uniq: every text of a regex, symbol or date comes once, however many ways lead to it', async () => {
  const all = (gen, count) => printed(sequence('A', gen, 'uniq="true"'), '${{A}}', count);
  assert.deepEqual((await all('type="regex" value="a?(a|b|ab)?"', 6)).sort(), ['', 'a', 'aa', 'aab', 'ab', 'b']);
  for (const [gen, size, shape] of [
    ['type="regex" value="[a-c]{1,2}[b-d]{1,2}"', 126, /^[a-c]{1,2}[b-d]{1,2}$/],
    ['type="symbol" value="aé😀" length="3"', 27, /^[aé😀]{3}$/u],
    ['type="date" range="2024-02-01..2024-02-29T12:00"', 29, /^02\/\d\d\/2024$/],
    ['type="date" range="2020-01-01..2024-12-31" format="MMM"', 12, /^\w{3}$/],
    ['type="text" value="a,A,b" case="upper"', 2, /^[AB]$/],
  ]) {
    const cells = distinct(await all(gen, size));
    assert.ok(cells.length === size && cells.every((cell) => shape.test(cell)), gen);
    await assert.rejects(all(gen, size + 1), new RegExp(`there are only ${size} `));
  }
  const tokens = await all('type="regex" value="[A-Z]{30}"', 500);
  assert.equal(distinct(tokens).length, 500);
  for (const place of [0, 15, 29]) assert.equal(distinct(column(tokens, place)).length, 26);
  assert.equal(distinct(await all('type="template" value="common.internet.email"', 500)).length, 500);
});

test('uniq: a switch keeps following its subject, in the group or outside it', async () => {
  const sex = words('S', 'f,m');
  const names = `<switch name="N" on="S"><case is="f"><gen type="text" value="a,b,c"/></case>
    <default><gen type="text" value="c,d,e,f"/></default></switch>${words('L', 'x,y')}`;
  for (const [env, keys] of [
    [`<uniq>${sex}${names}</uniq>`, ['S', 'N', 'L']],
    [`${sex}<uniq>${names}</uniq>`, ['N', 'L']],
  ]) {
    assert.equal(distinct((await recordsOf(env, keys, 12)).map(String)).length, 12);
    for (const pair of await printed(env, '${{S}}${{N}}', 12)) assert.match(pair, /^(f[a-c]|m[c-f])$/);
    await assert.rejects(printed(env, '${{N}}', 14), /uniq is impossible/);
  }
  const mapped = `<uniq>${sex}<switch name="N" on="S"><map>f:1,m:2</map></switch>${words('L', 'x,y')}</uniq>`;
  assert.deepEqual((await printed(mapped, '${{S}}${{N}}${{L}}', 4)).sort(), ['f1x', 'f1y', 'm2x', 'm2y']);
});

test('distinct: numbers, dates and text are compared as they print', async () => {
  const fields = `<gen name="a" type="number" value="1..4"/><gen name="b" type="regex" value="[1-4]"/>
    <gen name="c" type="date" range="2024-01-01..2024-04-30" format="M"/><gen name="d" type="number" value="1..4"/>`;
  const rows = await recordsOf(sequence('P', `<distinct>${fields}</distinct>`), ['P.a', 'P.b', 'P.c', 'P.d'], 200);
  assert.deepEqual(distinct(rows.map((row) => row.sort().join(''))), ['1234']);
});

test('pool: a filter that can never pass is refused, and a reference may have its own parent', async () => {
  const pool = `<pool name="X" count="2">${given('a', '1,2')}</pool>${given('K', 'p,q')}`;
  await assert.rejects(
    generate(config(pool + sequence('R', 'type="pool" value="X" filter="a == K"'), '')),
    /no value in common/,
  );
  const cells = await printed(pool + sequence('R', 'type="pool" value="X" parent="K.p"'), '${{K}}${{R.a}}', 40);
  assert.deepEqual(distinct(cells), ['p1', 'p2', 'q']);
});

test('compute: lanes of unequal length, beyond ASCII and beyond 2^53', async () => {
  const reversed = `<reduce><over>${A}</over><init>${str('')}</init><do><concat><current/><acc/></concat></do></reduce>`;
  assert.deepEqual(await computed('ab,,xyz', reversed), ['ba', '', 'zyx']);
  assert.deepEqual(await computed('é😀,a', reversed), ['😀é', 'a']);
  const number = tag('to_number')(A);
  assert.deepEqual(await computed('3,94906267', tag('multiply')(number, number)), ['9', '9007199515875289']);
  assert.deepEqual(await computed('7,-7', `<pad width="3">${number}</pad>`), ['007', '0-7']);
  await assert.rejects(computed('1,0', tag('mod')(int(1), A)), { row: 2, message: /division by zero/ });
});

test('compute: a join of an each serves texts of any length, and names the row of a bad character', async () => {
  const codes = `<each><over>${A}</over><do><encode as="base36"><current/></encode></do></each>`;
  const cells = Array(60).fill('a9,,Z,0bc').join();
  const expected = Array(60).fill(['10-9', '', '35', '0-11-12']).flat();
  const throughList = `<let name="codes">${codes}</let><join sep="-"><use name="codes"/></join>`;
  for (const body of [`<join sep="-">${codes}</join>`, `<join sep="-"><in>${codes}</in></join>`, throughList]) {
    assert.deepEqual(await computed(cells, body), expected);
    await assert.rejects(computed(`${cells},a?`, body), { row: 241, message: /base36 has no "\?"/ });
  }
});

test('uniq: a refusal of values that cannot be listed names the likely causes', async () => {
  const gaps = sequence('A', 'type="number" value="1..999" missing="0.1"', 'uniq="true"');
  await assert.rejects(printed(gaps, '${{A}}', 5), /not supported; use a list, .* without missing/);
});

test('compute: arithmetic on many rows agrees with BigInt, on either side of 2^53', async () => {
  const floored = (a, b) => a / b - BigInt(a % b !== 0n && a < 0n !== b < 0n);
  const rules = {
    add: (a, b) => a + b,
    subtract: (a, b) => a - b,
    multiply: (a, b) => a * b,
    divide: floored,
    mod: (a, b) => a - floored(a, b < 0n ? -b : b) * (b < 0n ? -b : b),
  };
  for (const values of [
    [-15n, -1n, 0n, 6n, 7n],
    [3n, 2n ** 53n - 1n, 1n - 2n ** 53n],
  ]) {
    for (const [name, rule] of Object.entries(rules)) {
      const body = tag(name)(tag('to_number')(A), int(-7));
      assert.deepEqual(
        await computed(values.join(), body),
        values.map((value) => String(rule(value, -7n))),
        name,
      );
    }
  }
  for (const name of ['divide', 'mod'])
    await assert.rejects(computed('2,0', tag(name)(int(0), A)), { row: 2, message: /zero/ });
});
