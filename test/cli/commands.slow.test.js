import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { readMetadata, readRows, write } from 'inlay';
import { inlay, inlayOutput, temporaryFolder } from '../support/cli.js';

const cwd = temporaryFolder();
const run = (line, input) => inlay(line.split(' '), { cwd, input });
const output = (line, ...more) => inlayOutput([...line.split(' '), ...more], { cwd });

const schema = { id: 'int64', total: 'decimal(20,2)', 'a,b': 'string|null', user: { age: 'int32', name: 'string' } };
const rows = Array.from({ length: 25 }, (_, i) => ({
  id: 2n ** 62n + BigInt(i),
  total: `${i - 5}.50`,
  'a,b': ['東京', null, '', 'null', '=1+1'][i % 5],
  user: { age: i, name: 'x' },
}));
before(() => write(join(cwd, 'a.parquet'), rows, { schema, rowGroupSize: 10, keyValues: { owner: 'shop' } }));

test('a printed schema can be given back, as a file or as text', async () => {
  const text = output('schema a.parquet');
  writeFileSync(join(cwd, 'a.schema'), text);
  writeFileSync(join(cwd, 'windows.schema'), `\ufeff${text}`, 'utf16le');
  output('convert a.parquet -o a.csv');
  for (const given of ['a.schema', 'windows.schema', text, output('schema a.parquet --json')]) {
    output('convert a.csv -o back.parquet --schema', given);
    assert.deepEqual(await readRows(join(cwd, 'back.parquet')), rows);
  }
  assert.deepEqual(JSON.parse(output('schema a.parquet --json')).fields[1], { name: 'total', type: 'decimal(20,2)' });
});

test('advice names flags that read the file', () => {
  const text = 'id,a,b\n# note\n1,"x "y" z",2\n3,w\n';
  const { stderr } = run('cat - --from csv', text);
  assert.match(stderr, /--comment "#" --escape none --ragged pad /);
  const { stdout } = run('cat - --from csv --comment # --escape none --ragged pad --format csv --excel de', text);
  assert.equal(stdout, '\ufeffid;a;b\r\n1;"x ""y"" z";2\r\n3;w;\r\n');
});

test('a Parquet file inside gzip is read like any other, also by a glob or from a pipe', () => {
  writeFileSync(join(cwd, 'packed.parquet.gz'), gzipSync(readFileSync(join(cwd, 'a.parquet'))));
  // Some writers name a file so for the codec of its pages.
  writeFileSync(join(cwd, 'plain.parquet.gz'), readFileSync(join(cwd, 'a.parquet')));
  const expected = run('cat a.parquet').stdout;
  assert.notEqual(expected, '');
  for (const name of ['packed.parquet.gz', 'plain.parquet.gz', 'pack*.parquet.gz'])
    assert.equal(run(`cat ${name}`).stdout, expected);
  assert.equal(run('cat - --from parquet', readFileSync(join(cwd, 'packed.parquet.gz'))).stdout, expected);
  assert.equal(run('cat packed.parquet.gz packed.parquet.gz').stdout, run('cat a.parquet a.parquet').stdout);
  assert.equal(run('verify packed.parquet.gz').stdout, run('verify a.parquet').stdout);
  writeFileSync(join(cwd, 'cut.parquet.gz'), readFileSync(join(cwd, 'packed.parquet.gz')).subarray(0, -20));
  assert.match(run('cat cut.parquet.gz').stderr, /cut.parquet.gz: the gzip data is damaged/);
});

test('count', () => {
  assert.equal(output('count a.parquet'), '25\n');
  assert.equal(output('count a.parquet --row-groups 0,2'), '15\n');
  assert.deepEqual(JSON.parse(output('count a.parquet --json --where', 'user.age >= 21')), { numRows: 4 });
  assert.equal(run('count - --from csv', 'a\n1\n2\n').stdout, '2\n');
});

test('--explain says what would be skipped, and writes nothing', () => {
  const text = output('convert a.parquet -o x.csv --explain --row-groups 1');
  assert.match(text, /^row groups +1 +2 +3$[\s\S]*^2 row groups skipped by row groups$/m);
  assert.deepEqual(JSON.parse(output('head a.parquet --explain --json')).rowGroups, { read: 1, skipped: 2, total: 3 });
});

test('tail and sample refuse --explain, whose plan would be of other rows than they read', () => {
  for (const command of ['tail', 'sample']) assert.equal(run(`${command} a.parquet --explain`).status, 2);
});

test('head and cat give JSON Lines to a pipe, with every digit', () => {
  const lines = output('head a.parquet').split('\n');
  assert.equal(lines.length, 11);
  assert.equal(lines[0], '{"id":4611686018427387904,"total":-5.50,"a,b":"東京","user":{"age":0,"name":"x"}}');
  assert.equal(JSON.parse(output('cat a.parquet --json')).length, 25);
  assert.equal(
    output('head a.parquet -n 2 --offset 1 -f csv -c "a,b",user.age'),
    '"a,b",user\n,"{""age"":1}"\n"","{""age"":2}"\n',
  );
});

test('a table aligns wide characters, and tells null from text', () => {
  const expected = ['a,b             total', 'string  decimal(20,2)', '──────  ─────────────'];
  expected.push(
    '東京            -5.50',
    'null            -4.50',
    '""              -3.50',
    '"null"          -2.50',
    '=1+1            -1.50',
    '',
  );
  assert.equal(output('head a.parquet -n 5 --format table --columns "a,b",total'), expected.join('\n'));
});

test('meta', async () => {
  const page = output('meta a.parquet');
  assert.match(page, /25 rows, 4 columns, 3 row groups/);
  assert.match(page, /^id +int64 +\d+ B +█+/m);
  assert.match(page, /^total +0 +-5\.50 +19\.50$/m);
  assert.match(page, /^ +2 +5 +\d+ B +█/m);
  assert.match(page, /^owner +shop$/m);
  assert.match(output('meta a.parquet --chunks'), /Row group 2[\s\S]*total +0 +15\.50 +19\.50/);
  const json = run('meta - --json', readFileSync(join(cwd, 'a.parquet'))).stdout;
  assert.match(json, /"max": 4611686018427387913,[\s\S]*"min": -5\.50,/);
  const { rowGroups } = await readMetadata(join(cwd, 'a.parquet'));
  assert.equal(JSON.parse(json).rowGroups[1].compressedSize, rowGroups[1].compressedSize);
});

test('write flags reach the file', async () => {
  const flags =
    '--compression zstd --level 5 --row-group-size 20 --page-size 1K --key-values a=b=c --bloom-filter total';
  output(`convert a.parquet -o b.parquet ${flags} --no-page-index --column-options id:encoding=delta,compression=gzip`);
  const { rowGroups, keyValues } = await readMetadata(join(cwd, 'b.parquet'));
  const [id, total] = rowGroups[0].columns;
  assert.deepEqual(
    [rowGroups.length, id.codec, total.codec, total.hasBloomFilter, id.hasPageIndex],
    [2, 'gzip', 'zstd', true, false],
  );
  assert.match(id.encodings.join(), /delta/i);
  assert.deepEqual(keyValues, { owner: 'shop', a: 'b=c' });
});

test('notes go to stderr', () => {
  assert.match(run('convert a.parquet -o g.csv').stderr, /^guarded 5 cells .*--raw/);
  assert.equal(run('convert a.parquet -o g.csv --raw').stderr, '');
  assert.equal(JSON.parse(output('convert a.parquet -o g.csv --json')).guardedCells, 5);
  const { stdout, stderr } = run('convert - --from csv --to jsonl', 'zip\n007\n');
  assert.equal(stdout, '{"zip":"007"}\n');
  assert.match(stderr, /zip: string/);
  assert.equal(run('convert - --from csv --to jsonl -q', 'zip\n007\n').stderr, '');
});

test('Parquet and Arrow pass through pipes', () => {
  for (const format of ['parquet', 'arrow']) {
    const { bytes } = run(`convert a.parquet -o - --to ${format}`);
    assert.equal(run('cat -', bytes).stdout, output('cat a.parquet'));
  }
});

test('failures exit with 1 and wrong usage with 2, with a message and no trace or output', () => {
  writeFileSync(join(cwd, 'junk.parquet'), 'this is something else');
  const cases = [
    ['cat missing.parquet', 1, /missing\.parquet: no such file/],
    ['meta junk.parquet', 1, /not a Parquet file/],
    ['cat a.parquet -c totl', 1, /did you mean "total"/],
    ['haed a.parquet', 2, /Did you mean head/],
    ['head', 2, /missing required argument/],
    ['head a.parquet -n many', 2, /whole number/],
    ['head a.parquet --limit -1', 2, /--limit must be/],
    ['convert a.parquet', 2, /-o/],
    ['convert a.parquet -o -', 2, /--to/],
    ['convert a.parquet -o x.xlsx', 2, /\.xlsx/],
    ['convert a.parquet -o x.parquet --compression zstf', 2, /did you mean "zstd"/],
    ['convert a.parquet -o x.csv --row-group-size 5', 2, /--row-group-size is only for Parquet output/],
    ['convert a.parquet -o x.parquet --schema none.txt', 2, /none\.txt/],
    ['cat - --from csv --types a:int65', 2, /int64/],
  ];
  for (const [line, status, message] of cases) {
    const result = run(line, 'a\n1\n');
    assert.deepEqual([result.status, result.stdout], [status, ''], `${line}: ${result.stderr}`);
    assert.match(result.stderr, message);
    assert.doesNotMatch(result.stderr, /^\s+at /m);
  }
  assert.deepEqual(
    readdirSync(cwd).filter((name) => name.startsWith('x.')),
    [],
  );
});

test('help files the flags for types under every input, and not under text alone', () => {
  for (const name of ['convert', 'head', 'schema']) {
    const input = output(`${name} --help`)
      .split('\n\n')
      .find((group) => group.startsWith('Input:'));
    assert.match(input, /--schema <.*--types </s);
  }
});

test('every command has help with examples', () => {
  const names = [...output('--help').matchAll(/^ {2}(\w+) [<[]/gm)]
    .map(([, name]) => name)
    .filter((name) => name !== 'help');
  assert.ok(names.length >= 6);
  for (const name of names) assert.match(output(`${name} --help`), new RegExp(`Examples:[\\s\\S]*inlay ${name} `));
  assert.equal(
    output('--version').trim(),
    JSON.parse(readFileSync(new URL('../../package.json', import.meta.url))).version,
  );
});

test('errors name flags, where the library names options', () => {
  output('convert a.parquet -o full/');
  writeFileSync(join(cwd, 'n.csv'), 'n\n2\n1\n');
  for (const [line, message] of [
    ['convert a.parquet -o full/', /already holds data.*--mode append or --mode overwrite/],
    ['convert n.csv -o a.parquet --mode create', /the file exists; --mode overwrite replaces it/],
    ['convert n.csv --to parquet --mode append', /--mode append adds to what is stored/],
    ['convert n.csv -o parts --partition-by n', /--partition-by names every column/],
    ['convert n.csv -o n.parquet --sorted-by n', /the order that --sorted-by gives/],
    ['convert n.csv -o n.parquet --schema n:int32 --types n:int32', /--schema for all columns or --types for some/],
    ['cat n.csv --where n>', /--where has a mistake/],
    ['cat n.csv --types m:int32', /--types names "m"/],
    ['cat n.csv --decimal , --thousands ,', /--decimal and --thousands must be different/],
    ['cat a.parquet --limits columns=1', /past the limit of 1 \(--limits columns=N\)/],
  ])
    assert.match(run(line).stderr, message);
});
