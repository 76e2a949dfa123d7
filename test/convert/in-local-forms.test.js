// Numbers and dates as people write them: read where the file has one reading, and otherwise text with a note.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { advisedOptions, column, read, refused } from './in-support.js';

/** A file with these cells in the column v, and `other` in each cell beside them. */
function file(delimiter, cells, other = 'x') {
  const quoted = (cell) => (cell.includes(delimiter) ? `"${cell}"` : cell);
  return `w${delimiter}v\n${cells.map((cell) => `${quoted(other)}${delimiter}${quoted(cell)}\n`).join('')}`;
}
const valuesOf = ({ table }) => table.column('v').toArray();

test('marks between thousands give numbers where the file settles them', async () => {
  for (const [text, values] of [
    [file(';', ['3', '1.500'], '1.219,99'), [3n, 1500n]],
    [file(';', ['1.501'], '5,25'), [1501n]],
    [file('\t', ['1.501'], '1.219,99'), [1501n]],
    [file(';', ['2.155', '987', '12.040']), [2155n, 987n, 12040n]],
    [file(';', ['1.234.567', '12']), [1234567n, 12n]],
    [file(';', ['1.219,99', '-5,25', '1500']), [1219.99, -5.25, 1500]],
    [file(',', ['1.219,99']), [1219.99]],
    [file(',', ['1,219.99', '5.25']), [1219.99, 5.25]],
    [file(',', ['1,501', '7']), [1501n, 7n]],
    [file(',', ['1,501'], '5.25'), [1501n]],
    [file(';', ['1,501'], '1,219.99'), [1501n]],
    [file(';', ["1'219.99", '2’000']), [1219.99, 2000]],
    [file('\t', ['5,05', '12,5']), [5.05, 12.5]],
    ...[' ', '\u00a0', '\u202f'].map((space) => [file(';', [`1${space}219,99`, '5']), [1219.99, 5]]),
    [file('\t', ['1219,99', '5,25']), [1219.99, 5.25]],
    [file(',', ['−88.1', '1,219.99-', '１２．５']), [-88.1, -1219.99, 12.5]],
    [file(',', ['−1.500', '7']), [-1.5, 7]],
    [file(';', ['−5', '1500']), [-5n, 1500n]],
    [file(',', ['1 500', '7']), [1500n, 7n]],
    [file(';', ['1.234.567.890.123.456,78']), ['1234567890123456.78']],
  ]) {
    const found = await read(text);
    assert.deepEqual([valuesOf(found), found.notes], [values, ''], text);
  }
});

test('a point stays decimal between commas, and where the file shows that it is', async () => {
  assert.deepEqual(valuesOf(await read(file(',', ['2.155', '987', '12.040']))), [2.155, 987, 12.04]);
  assert.deepEqual(valuesOf(await read(file(';', ['2.150', '987'], '0.5'))), [2.15, 987]);
  assert.deepEqual(valuesOf(await read(file('\t', ['2.150', '0.987']))), [2.15, 0.987]);
});

test('a doubt gives text, and a note whose every option gives numbers or dates', async () => {
  for (const [delimiter, cells, other] of [
    [';', ['2.155', '12.040']],
    ['\t', ['1.125', '2']],
    [';', ['1.250', '3', '1500']],
    [';', ['1,500', '7']],
    [';', ['1,501'], '2.1'],
    [',', ['100,200']],
    [',', ['1,5']],
    ['\t', ['10,5', '3,12']],
    [';', ['492.168.100.200', '10.100.100.200'], '1,5'],
    [';', ['612 345 678', '698 765 432'], '1,5'],
    [',', ['110 001'], '1.5'],
    [',', ['15-Jan-24']],
    [',', ['01/02/2024']],
  ]) {
    const text = file(delimiter, cells, other);
    const found = await read(text);
    assert.deepEqual(valuesOf(found), cells, text);
    const advised = advisedOptions(found.notes);
    assert.ok(advised.length > 0, text);
    for (const options of advised) assert.notEqual((await read(text, 'csv', options)).types.v, 'string', text);
  }
});

test('marks are settled by the whole file, and in each file by itself', async () => {
  const late = await read(`w;v\n${'x;1.501\n'.repeat(200_000)}x;2,5\n`);
  assert.deepEqual(late.table.slice(0, 1).toRows(), [{ w: 'x', v: 1501 }]);
  const source = [file(';', ['1.500'], '1,5'), file(',', ['2.5'])].map((text) => Buffer.from(text));
  assert.deepEqual(valuesOf(await read({ source })), ['1.500', '2.5']);
});

test('dates with the name of their month are read', async () => {
  for (const cell of [
    '5 Mar 2024',
    '05-MAR-2024',
    '05MAR2024',
    '5. March 2024',
    '"Mar 5, 2024"',
    '"Mar. 5, 2024"',
    '"March 5th, 2024"',
    '"Tuesday, March 5, 2024"',
    '2024-Mar-05',
  ]) {
    assert.deepEqual(await column([cell]), { type: 'date', values: ['2024-03-05'], notes: '' });
  }
  assert.deepEqual((await column(['["5 Mar 2024"]'], {}, 'jsonl')).values, [['2024-03-05']]);
  assert.deepEqual((await column(['5 Mar 2024 1:05 PM'])).values, [new Date('2024-03-05T13:05Z')]);
  for (const cell of ['31 Feb 2024', 'Mar 2024', '5 Marx 2024'])
    assert.deepEqual((await column([cell])).values, [cell]);
});

test('a code with an E in it is text, as no program prints a number so', async () => {
  for (const cell of ['41E0127', '905512e3', '1e05', '0e123']) {
    assert.deepEqual((await column([cell, '12'])).values, [cell, '12']);
  }
  assert.deepEqual((await column(['1e5', '4.1E7', '41e+3', '1e-05', '0E-8'])).values, [1e5, 4.1e7, 41e3, 1e-5, 0]);
  assert.deepEqual((await column(['905512e3'], {}, 'jsonl')).values, [905512e3]);
});

test('3.10 beside 3.1 gets a note whose option keeps them apart', async () => {
  const cells = ['3.9', '3.10', '3.1'];
  const [options] = advisedOptions((await column(cells)).notes);
  assert.deepEqual((await column(cells, options)).values, cells);
  assert.match((await column(['1.9', '1.10'])).notes, /differ only in a last zero/);
  assert.equal((await column(['3.10', '2.50', '7.5'])).notes, '');
});

test('half of a surrogate pair is refused, unless its column is typed json', async () => {
  const cells = ['"fine"', '"cut \\ud83d"'];
  const { message } = await column(cells, {}, 'jsonl').catch((error) => error);
  assert.match(message, /line 2, column "v": .*half of a surrogate pair/);
  assert.deepEqual((await column(cells, advisedOptions(message)[0], 'jsonl')).values, cells);
  await refused(column(['["\\udc00"]'], {}, 'jsonl'), /half of a surrogate pair/);
  await refused(column(['{"\\ud83d":1}'], {}, 'jsonl'), /half of a surrogate pair/);
  await refused(column(['"[""\\ud83d""]"'], { types: { v: '[]string' } }), /half of a surrogate pair/);
  await refused(column(cells, { types: { v: 'variant' } }, 'jsonl'), /surrogate/);
});

test('with a schema, the first rows show decimal commas, or a note tells of the doubt', async () => {
  const schema = { w: 'double', v: 'int32' };
  assert.deepEqual((await read(file(';', ['1.000'], '1.219,99'), 'csv', { schema })).rows, [{ w: 1219.99, v: 1000 }]);
  const text = file(';', ['1.000'], '7');
  const [options] = advisedOptions((await read(text, 'csv', { schema })).notes);
  assert.deepEqual(valuesOf(await read(text, 'csv', { schema, ...options })), [1000]);
});

test('an error quotes a cell as the file has it, and advises no format that is in use', async () => {
  for (const [cell, options, message] of [
    ['19,90', { types: 'v: int64', decimal: ',' }, /"19,90" is not an integer[^;]*$/],
    ['1,505', { types: 'v: decimal(9,2)', decimal: ',' }, /"1,505" has more decimal places[^;]*$/],
    ['1.000', { types: 'v: int8', thousands: '.' }, /"1.000" is out of range[^;]*$/],
    ['70.000,5', { types: 'v: float16', decimal: ',' }, /"70.000,5" is out of range[^;]*$/],
    ['300.0', { types: 'v: int8' }, /"300.0" is out of range/],
    ['31/02/2024', { types: 'v: date', dateFormat: 'DD/MM/YYYY' }, /"31\/02\/2024"/],
  ])
    await refused(read(file(';', [cell]), 'csv', options), message);
});

test('a column of IP addresses is text, with no note', async () => {
  for (const other of ['192.168.101.255', '10.0.0.1']) {
    const { type, notes } = await column(['192.168.100.200', other]);
    assert.deepEqual([type, notes], ['string', '']);
  }
  assert.match((await column(['192.168.100.256'])).notes, /thousands/);
});
