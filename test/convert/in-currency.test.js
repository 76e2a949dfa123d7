// Amounts with a currency sign, as spreadsheets save them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { advisedOptions, read, refused } from './in-support.js';

const file = (delimiter, cells) => `w${delimiter}v\n${cells.map((cell) => `x${delimiter}"${cell}"\n`).join('')}`;
const valuesOf = async (text, options) => (await read(text, 'csv', options)).table.column('v').toArray();
const types = 'v: decimal(9,2)';
const schema = `w: string, ${types}`;

test('the sign may stand on either side, and brackets or a dash make an amount negative', async () => {
  for (const [currency, delimiter, cells] of [
    ['$', ',', ['$1,234.50', '($12.00)', '$0.05', '7']],
    ['$', ',', [' $ 1,234.50 ', '$(12.00)', '0.05$', '$7']],
    ['$', ',', ['$1234.5', '-$12', '$0.05', '$7']],
    ['£', '\t', ['£1,234.50', '£-12.00', '£0.05', '£7']],
    ['€', ';', ['1.234,50 €', '-12,00\u00a0€', '0,05€', '7 €']],
    ['€', ';', ['1\u202f234,50\u202f€', '(12,00 €)', '€ 0,05', '7']],
    ['EUR', ';', ['1.234,50 EUR', '12,00- EUR', 'EUR 0,05', '7 EUR']],
    ['Fr.', ';', ["Fr. 1'234.50", 'Fr. -12.00', 'Fr. 0.05', 'Fr. 7']],
    ['R$', ';', ['R$ 1.234,50', '-R$ 12,00', 'R$ 0,05', 'R$ 7']],
  ]) {
    const text = file(delimiter, cells);
    assert.deepEqual(await valuesOf(text, { currency }), [1234.5, -12, 0.05, 7], text);
    assert.deepEqual(await valuesOf(text, { currency, types }), ['1234.50', '-12.00', '0.05', '7.00'], text);
  }
});

test('a schema takes amounts, and an error advises the options that are missing', async () => {
  assert.deepEqual(await valuesOf(file(',', ['$5.25']), { schema, currency: '$' }), ['5.25']);
  assert.deepEqual(await valuesOf(file(';', ['1.234,50 €']), { schema, currency: '€' }), ['1234.50']);
  const text = file(',', ['($1,234.50)']);
  const adviceFor = (options) => valuesOf(text, options).catch(({ message }) => advisedOptions(message));
  assert.deepEqual(await adviceFor({ schema }), [{ currency: '$' }]);
  assert.deepEqual(await adviceFor({ schema, currency: '$' }), [{ thousands: ',' }]);
  assert.deepEqual(await adviceFor({ schema, currency: '$', thousands: ',' }), ['-1234.50']);
});

test('without the option, amounts stay text and a note names their sign', async () => {
  for (const [cell, currency] of [
    ['$1,234.50', '$'],
    ['1.234,50 €', '€'],
    ['(R$ 5,00)', 'R$'],
  ]) {
    const { types, notes } = await read(file(';', [cell]));
    assert.deepEqual([types.v, advisedOptions(notes)], ['string', [{ currency }]]);
  }
});

test('what is not an amount in that currency is never read as one', async () => {
  for (const cell of ['€5', 'US$5', '$', '$$5', '$5$', '5$5', '(5)', '($5', '$5)', '($-5)', '-$-5', '$5k', '$007']) {
    assert.deepEqual(await valuesOf(file(',', ['$1', cell]), { currency: '$' }), ['$1', cell]);
  }
  await refused(valuesOf(file(',', ['$1', '€5']), { currency: '$', types }), /line 3, column "v": "€5" is not/);
  await refused(valuesOf(file(',', ['$1', '$']), { currency: '$', types }), /line 3, column "v": "\$" is not/);
});

test('a mark that the file leaves in doubt is still in doubt, and long amounts keep every digit', async () => {
  const doubtful = file(';', ['1.501 €']);
  const { types, notes } = await read(doubtful, 'csv', { currency: '€' });
  assert.deepEqual([types.v, advisedOptions(notes)], ['string', [{ thousands: '.' }]]);
  assert.match((await read(doubtful, 'csv', { currency: '€', types: 'v: decimal(9,3)' })).notes, /between thousands/);
  assert.deepEqual(await valuesOf(file(',', ['EUR 90071992547409.93']), { currency: 'EUR' }), ['90071992547409.93']);
});
