// CSV that departs from RFC 4180: it is read with a note, or refused with advice that works.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parse } from 'csv-parse/sync';
import { withWorker } from '../support/workers.js';
import { advisedOptions, read, refused, seeded, streamOf } from './in-support.js';

const cellsOf = ({ rows }) =>
  rows.map((row) =>
    Object.values(row)
      .map((cell) => (cell === null ? '-' : cell))
      .join('|'),
  );

const REFUSED = {
  'short rows': ['id,item,note\n1,bolt,new\n2,nut\n3,pin\n', ['1|bolt|new', '2|nut|-', '3|pin|-'], /padded 2 rows/],
  'a long row': ['id,item\n1,bolt\n2,nut,m4\n3,pin\n', ['1|bolt', '3|pin'], /left out 1 row /],
  'a footer': ['id,item\n1,bolt\n2,nut\n\n2 rows exported\n', ['1|bolt', '2|nut'], /1 line at the end/],
  'a footer of two lines': ['id,a,b\n1,x,y\nRows,1\nEnd of report', ['1|x|y'], /2 lines at the end/],
  comments: ['id,item\n# it\'s "new, ok\n1,bolt\n# end\n', ['1|bolt'], /2 comment lines/],
  'bare quotes': ['"id";"text"\n"1";"Shop "Rose" Ltd"\n"2";"a;b"\n', ['1|Shop "Rose" Ltd', '2|a;b'], /^$/],
  'a quote that is never closed': ['id,text\n1,"Blue\n2,Sky\n', ['1|"Blue', '2|Sky'], /^$/],
  'a stray quote among quoted cells': [
    'id,a\n1,"Blue\n2,"a,b"\n3,"c\nd"\n4,"Sky\n',
    ['1|"Blue', '2|a,b', '3|c\nd', '4|"Sky'],
    /^$/,
  ],
  'a quoted word at the start of a cell': ['id\ttext\n1\t"Blue" Hill\n', ['1|"Blue" Hill'], /^$/],
  'two stray quotes': ['id\ta\tb\n1\t"Blue\t5\n2\tRiver\t6\n3\t12"\t7\n', ['1|"Blue|5', '2|River|6', '3|12"|7'], /^$/],
  'stray quotes in different columns': ['id,a,b\n1,"Blue,x\n2,y,12"\n', ['1|"Blue|x', '2|y|12"'], /^$/],
  'commas in its one column': ['name\nSmith, Jo\nDoe, Al\n', ['Smith, Jo', 'Doe, Al'], /^$/],
  'numbered rows': ['a,b\n1,2,3\n4,5,6\n', ['1|2|3', '4|5|6'], /^$/],
  'faults of three kinds': [
    'id,a,b\n# x\n1,"a "b" c",d\n2,e\n3,f,g\n',
    ['1|a "b" c|d', '2|e|-', '3|f|g'],
    /1 comment.*\npadded 1/,
  ],
  'UTF-16': [Buffer.from('\ufeffa\tb\r\nZoë\t1\r\n', 'utf16le'), ['Zoë|1'], /^$/],
  'Windows-1252': [Buffer.from('a,b\nZoë,1\n', 'latin1'), ['Zoë|1'], /^$/],
};

for (const [name, [text, rows, notes]] of Object.entries(REFUSED)) {
  test(`the refusal of a file with ${name} names options that read it`, async () => {
    const error = await read(text).catch((error) => error);
    assert.equal(error.code, 'invalid-file');
    const [likeliest, ...others] = advisedOptions(error.message);
    for (const source of [text, streamOf(text, 3)]) {
      const found = await read(source, 'csv', likeliest);
      assert.deepEqual(cellsOf(found), rows);
      assert.match(found.notes, notes);
    }
    for (const options of others) assert.ok((await read(text, 'csv', options)).rows.length > 0);
  });
}

test('a comment that has as many fields as a row gets a note whose option passes over it', async () => {
  const text = 'id,a\n1,x\n# so, then\n2,y\n';
  assert.deepEqual(cellsOf(await read(text, 'csv', advisedOptions((await read(text)).notes)[0])), ['1|x', '2|y']);
});

test('with a schema, a refusal names options too', async () => {
  const [text, schema] = ['a,b\n1,"x\\"y"\n2\n', { a: 'int8', b: 'string|null' }];
  const { message } = await read(text, 'csv', { schema }).catch((error) => error);
  assert.deepEqual(cellsOf(await read(text, 'csv', { schema, ...advisedOptions(message)[0] })), ['1|x"y', '2|-']);
  await refused(read(streamOf(text), 'csv', { schema }), /line 2.*`escape: /);
  await refused(read('a,b\n1,x,y\n', 'csv', { schema, ragged: 'pad', skip: 0, rowNames: false }), /has 3 fields/);
});

test('padding adds columns for long rows, however late they come', async () => {
  const { table, notes } = await read(`a,b\n${'1,x\n'.repeat(300_000)}2,y,z\n`, 'csv', { ragged: 'pad' });
  assert.deepEqual(cellsOf({ rows: table.slice(-2).toRows() }), ['1|x|-', '2|y|z']);
  assert.match(notes, /padded 300,000 rows/);
});

test('a footer is found when the last piece of the file starts inside it', async () => {
  const text = `a,b\n${'1,x\n'.repeat(2 ** 18 - 2)}first line\nsecond line\n`;
  const { table, notes } = await read(streamOf(text), 'csv', { skipFooter: 2, schema: { a: 'int8', b: 'string' } });
  assert.deepEqual([table.numRows, notes], [2 ** 18 - 2, 'passed over 2 lines at the end']);
});

test('backslash escapes are tried only where doubled quotes fail', async () => {
  const escaped = await read(`a,b\n${'1,x\n'.repeat(300_000)}"2","Screen 27\\""\n"3","\\"a\\\\b\\", c"\n`);
  assert.deepEqual(escaped.table.slice(-2).column('b').toArray(), ['Screen 27"', '"a\\b", c']);
  assert.equal(escaped.table.numRows, 300_002);
  assert.match(escaped.notes, /a backslash is read as an escape/);
  const path = await read('a,b\n1,"C:\\dir\\"\n2,"\\\\host"\n');
  assert.deepEqual([cellsOf(path), path.notes], [['1|C:\\dir\\', '2|\\\\host'], '']);
  await refused(read('a,b\n1,"x\\"y"\n', 'csv', { escape: '"' }), /text follows the closing quote/);
});

test('escaped cells and comments agree with csv-parse, across pieces and threads', async () => {
  const { below, times, pick } = seeded(5);
  const text = () => times(below(5), () => pick(['a', 'é', ',', '"', '\\', '\n#', '\r\n', 'x'.repeat(70)])).join('');
  const row = () => times(3, () => `"k${text().replace(/["\\]/g, '\\$&')}"`).join();
  const block = times(4000, () => `${below(9) === 0 ? '# "a\n' : ''}${row()}\n`).join('');
  const expected = parse(block, { columns: [...'abc'], escape: '\\', comment: '#', comment_no_infix: true });
  const { table } = await withWorker(() =>
    read(`a,b,c\n${block.repeat(8)}`, 'csv', { escape: '\\', comment: '#', jobs: 2 }),
  );
  assert.deepEqual(table.toRows(), Array(8).fill(expected).flat());
});

test('a header with one name too few stands above row names', async () => {
  for (const text of ['a\tb\ng1\t1.5\t3\ng2\t2.5\t6\n', '"a","b"\n"g1",1.5,3\n"g2",2.5,6\n']) {
    const { rows, notes } = await read(text);
    assert.deepEqual(rows[1], { column1: 'g2', a: 2.5, b: 6n });
    assert.match(notes, /row name/);
  }
  await refused(read('item,price\nbolt,1,5\nnut,2,5\n'), /the row has 3 fields/);
});

test('quotes that seem to join rows of CSV get a note, and an address of two lines does not', async () => {
  const text = 'id,title,year\n1,"Blue Hill,1990\n2,River,1991\n3,The 12",1992\n4,Sky,1993\n';
  const { notes } = await read(text);
  assert.match(notes, /line 2: a quote in .* joins 3 lines/);
  assert.equal((await read(text, 'csv', advisedOptions(notes)[0])).rows.length, 4);
  assert.equal((await read('id,address\n1,"Main St\nAustin, TX"\n')).notes, '');
  assert.equal((await read('id\tcode\n1\t"if x:\n\treturn"\n', 'tsv')).notes, '');
});

test('the refusal of JSON with other lines around it names options that read it', async () => {
  for (const [format, text] of [
    ['json', '```json\n[{"a":1}]\n```\n'],
    ['json', '// exported\n\n// today\n[\n{"a":1}\n]'],
    ['json', '[\n{"a":1}\n]\nDone.\n'],
    ['jsonl', '{"a":1}\n{"a":'],
    ['jsonl', '{"a":1}\nend of export\n'],
  ]) {
    const { message } = await read(text, format).catch((error) => error);
    assert.deepEqual((await read(text, format, advisedOptions(message)[0])).rows, [{ a: 1n }], message);
  }
});
