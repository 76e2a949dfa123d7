import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cellsOf, distinct, printed, sequence, tally } from './support.js';

const drawn = (path, attributes = '', count = 200) => cellsOf(`type="template" value="${path}" ${attributes}`, count);
const sumOf = (text, weights) =>
  [...text].reduce((sum, digit, i) => sum + (digit === 'X' ? 10 : +digit) * weights[i % weights.length], 0);
const reversed = (text) => [...text].reverse();
const passesLuhn = (text) =>
  sumOf(
    reversed(text)
      .map((digit, i) => digit * (1 + (i % 2)))
      .join(''),
    [1],
  ) %
    10 ===
  0;
const passesGs1 = (text) => sumOf(reversed(text), [1, 3]) % 10 === 0;

test('identifiers have their shapes, and pass their checks', async () => {
  for (const [path, shape, passes = () => true] of [
    ['common.payment.card.pan', /^4\d{15}$/, passesLuhn],
    ['common.device.imei', /^\d{15}$/, passesLuhn],
    ['france.tax.siren', /^\d{9}$/, passesLuhn],
    ['common.book.isbn13', /^97[89]\d{10}$/, passesGs1],
    ['common.product.upc_a', /^\d{12}$/, passesGs1],
    ['common.book.isbn10', /^\d{9}[\dX]$/, (text) => sumOf(text, [10, 9, 8, 7, 6, 5, 4, 3, 2, 1]) % 11 === 0],
    ['common.finance.iban', /^DE\d{20}$/, (text) => BigInt(`${text.slice(4)}1314${text.slice(2, 4)}`) % 97n === 1n],
    ['usa.finance.aba_routing', /^\d{9}$/, (text) => sumOf(text, [3, 7, 1]) % 10 === 0],
    ['poland.tax.nip', /^\d{10}$/, (text) => sumOf(text, [6, 5, 7, 2, 3, 4, 5, 6, 7, -1]) % 11 === 0],
    ['spain.docs.dni', /^\d{8}[A-Z]$/, (text) => 'TRWAGMYFPDXBNJZSQVHLCKE'[text.slice(0, 8) % 23] === text[8]],
    ['usa.docs.ssn', /^(?!000|666|9)\d{3}(?!00)\d\d(?!0000)\d{4}$/],
    ['common.docs.mrz.passport_td3', /^[A-Z\d<]{44}$/],
    ['common.docs.mrz.id_td1', /^[A-Z\d<]{30}$/],
    ['usa.geo.stateAbbr', /^[A-Z]{2}$/],
    ['work.department', /^[A-Z][A-Za-z ]+$/],
  ]) {
    const cells = await drawn(path);
    assert.ok(distinct(cells).length > 10, path);
    for (const cell of cells) assert.ok(shape.test(cell) && passes(cell), `${path}: ${cell}`);
  }
});

test('a parameter pins its part, and the check follows it', async () => {
  assert.deepEqual(await drawn('common.finance.iban', 'bban="370400440532013000"', 1), ['DE89370400440532013000']);
  for (const cell of await drawn('usa.docs.ssn', 'area="078"')) assert.match(cell, /^078\d{6}$/);
  for (const cell of await drawn('common.internet.email', 'domain="a.test"')) assert.match(cell, /^[^@]+@a\.test$/);
  assert.deepEqual(await drawn('common.internet.url', 'domain="a.test" slug="(b|c)?"', 1), ['https://a.test/(b|c)?']);
  await assert.rejects(drawn('usa.docs.ssn', 'area="12"'), /area must be 3 digits/);
  await assert.rejects(drawn('person.lastName', 'domain="x"'), /has no parameter domain/);
});

test('date.range draws days between its ends', async () => {
  const days = await drawn('date.range', 'range="2024.02.28 - 2024.03.01" format="MM-DD"');
  assert.deepEqual(distinct(days), ['02-28', '02-29', '03-01']);
});

test('a keyed path follows the cell of another source', async () => {
  const env =
    sequence('C', 'type="text" value="Japan,Kenya"') +
    sequence('A', 'type="template" value="geo.capitalByCountry.${{C}}"', 'parent="C"');
  assert.deepEqual(tally(await printed(env, '${{C}} ${{A}}', 10)), { 'Japan Tokyo': 5, 'Kenya Nairobi': 5 });
  await assert.rejects(printed(env.replace('Kenya', 'Mars'), '${{A}}', 10), /no list for "Mars"/);
  const { India, Canada } = tally(await drawn('geo.country', '', 1000));
  assert.ok(India > 20 * Canada);
});

test('an unknown path suggests its neighbours', async () => {
  await assert.rejects(drawn('person.firstName'), /did you mean "person.male.firstName" or "person.female.firstName"/);
  await assert.rejects(drawn('location.city'), /did you mean "usa.geo.city"/);
  await assert.rejects(drawn('usa.geo.province'), /usa\.geo\.state/);
});

test('a paragraph is three sentences of five to twelve words', async () => {
  const paragraphs = await drawn('text.paragraph');
  for (const paragraph of paragraphs) assert.match(paragraph, /^(\p{Lu}\S*( \S+){4,11}\.( |$)){3}$/u);
  assert.equal(new Set(paragraphs).size, paragraphs.length);
});
