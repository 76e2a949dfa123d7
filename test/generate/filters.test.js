import assert from 'node:assert/strict';
import { test } from 'node:test';
import { generate } from 'inlay/generate';
import { cellsOf, config, distinct, nearShare, recordsOf, sequence, tally } from './support.js';

const slice = (from, to) => (text) => [...text].slice(from, to).join('');

const group = (size, separator) => (text) => {
  const [, sign, whole, fraction] = /^([+-]?)(\d+)(\.\d+|)$/.exec(text) ?? ['', '', text, ''];
  const grouped = [...whole].map((one, i, all) => (i > 0 && (all.length - i) % size === 0 ? separator + one : one));
  return sign + grouped.join('') + fraction;
};

const FILTERS = {
  trim: (text) => text.trim(),
  upper: (text) => text.toUpperCase(),
  lower: (text) => text.toLowerCase(),
  capitalize: (text) => text.replace(/^./u, (first) => first.toUpperCase()),
  title: (text) => text.replace(/(^|\s)\S/gu, (first) => first.toUpperCase()),
  csv: (text) => `"${text.replaceAll('"', '""')}"`,
  sql: (text) => text.replaceAll("'", "''"),
  'slice:2': slice(2),
  'slice:-3': slice(-3),
  'slice:1,-2': slice(1, -2),
  'slice:-4,3': slice(-4, 3),
  'slice:3,1': slice(3, 1),
  'slice:-99999999999,99999999999': slice(0),
  'replace:a,ééé': (text) => text.replaceAll('a', 'ééé'),
  'replace:11,': (text) => text.replaceAll('11', ''),
  'group:3': group(3, ' '),
  'group:1,’': group(1, '’'),
  'mask:x·w\\x*': (text) => text.replace(/^(.?)(\S*)\s?(.*)$/su, '$1·$2x$3'),
};

test('filters agree with JavaScript, on any characters and any form of cell', async () => {
  const body = Object.keys(FILTERS).map((filter) => `A | ${filter}`);
  for (const gen of [
    String.raw`type="regex" value="[aaZ1 \t'\x22]{0,9}"`,
    String.raw`type="regex" value="[aéß€😀 \u00a0\u1680\u2000\u200a\u200b\u202f\u205f\u3000\ufeff]{0,9}"`,
    'type="regex" value="[+-]?[01]{0,7}(\\.[01]{0,4})?a?"',
    'type="text" value="élan vital,,a 1111,-1234.5678"',
    'type="number" value="-0003..0011" decimals="1" missing="0.1"',
  ]) {
    for (const [cell, ...filtered] of await recordsOf(sequence('A', gen), ['A', ...body], 1500)) {
      const expected = Object.values(FILTERS).map((filter) => filter(cell));
      assert.deepEqual(filtered, expected, JSON.stringify(cell));
    }
  }
});

test('a range of nearly 2^53 numbers reaches odd and even ones, and both halves', async () => {
  const numbers = (await cellsOf('type="number" value="0..8999999999999999"', 4000)).map(Number);
  nearShare(numbers.filter((number) => number % 2 === 1).length, 4000, 0.5);
  nearShare(numbers.filter((number) => number < 4.5e15).length, 4000, 0.5);
});

test('the elements of lists draw apart, whatever lists come before', async () => {
  const cells = await cellsOf('type="number" length="15" repeat="0..3"', 12_000);
  assert.deepEqual(Object.values(tally(cells.map((cell) => cell.length))), [3000, 3000, 3000, 3000]);
  assert.equal(distinct(cells.filter(Boolean).flatMap((cell) => cell.split(','))).length, 18_000);
});

test('a filler that is a number prints as it is written', async () => {
  for (const filler of ['-1.0', '-1', '0.00', '-0.0', '01.0', '1e1']) {
    const gen = `type="number" value="5..5" decimals="1" missing="0.5" missing_as="${filler}"`;
    assert.deepEqual(distinct(await cellsOf(gen, 50)), distinct([filler, '5.0']));
    const data = await generate(config(sequence('A', gen), '<line><data name="a">${{A}}</data></line>'), { count: 50 });
    assert.deepEqual(new Set((await data.table()).toRows().map(({ a }) => a)), new Set([Number(filler), 5]));
  }
});
