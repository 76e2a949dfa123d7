// The survey takes runs of plainly spelt cells in loops of their own, and judges any other cell alone.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cellsKernel } from '../../build/kernel/generated/cells.js';
import { allocZeroed, copyIn, copyOut, withScratch } from '../../build/kernel/memory.js';
import { Random } from '../support/random.js';
import { column } from './in-support.js';

const random = new Random(5);
const digits = (least, most) => Array.from({ length: random.int(least, most) }, () => random.int(0, 9)).join('');
const two = (most) => String(random.int(0, most)).padStart(2, '0');
const sign = () => random.pick(['', '-']);
const day = () => `${random.pick([1677, 1678, 1900, 2000, 2023, 2261, 2262])}-${two(13)}-${two(32)}`;
const double = () => Number(`${sign()}${random.int(0, 999)}.${digits(17, 17)}`);
const zone = () => random.pick(['', 'Z', '+00', '-05:30', ' UTC', '+24']);

const SPELLINGS = [
  () => sign() + digits(1, 17),
  () => `${sign()}${digits(0, 3)}${random.pick(['.', '.', ''])}${digits(0, 2)}`,
  () => `${sign()}${digits(1, 9)}.${digits(0, 20)}`,
  () => String(double()),
  () => random.pick(['true', 'False', 'TRUE', 'yes']),
  day,
  () => `${day()}${random.pick(['T', ' ', '_'])}${two(24)}:${two(60)}:${two(60)}.${digits(0, 10)}${zone()}`,
];

function withCells(cells, work) {
  return withScratch(() => {
    let at = copyIn(Buffer.from(`${cells.join('')}1`));
    const views = Uint32Array.from(cells.flatMap(({ length }) => [(at += length) - length, length]));
    return work(copyIn(views), copyIn(Uint8Array.from(cells, () => 1)), allocZeroed(cells.length * 9));
  });
}

const survey = (cells) =>
  withCells(cells, (views, kinds, parsed) => {
    const report = cellsKernel().surveyCells(views, kinds, cells.length, 0, allocZeroed(cells.length * 4), parsed);
    return [copyOut(report, 36), copyOut(parsed, cells.length * 9)];
  });

test('a cell in a run is read as it is alone', () => {
  for (let round = 0; round < 20_000; round++) {
    const cells = Array.from({ length: 4 }, random.pick(SPELLINGS)).map((cell) => cell || '0');
    // No run takes a cell with a space before it.
    assert.deepEqual(survey(cells), survey(cells.map((cell) => ` ${cell}`)), cells.join());
  }
});

test('each run takes its spelling', () => {
  for (const [run, cells] of Object.entries({
    integerRun: ['0', '-12', '123456789012345'],
    shortNumberRun: ['7', '-0.5', '1234.5678'],
    longNumberRun: ['0.5322484301784406', '-0.0012345678901234567', '12.5'],
    booleanRun: ['true', 'FALSE'],
    dateRun: ['2024-02-29', '1969-12-31'],
    timestampRun: ['2020-09-13 12:27:36.066+00', '2020-09-13T12:27:36Z', '1900-01-01 00:00:00.123456789'],
  })) {
    survey(['1']);
    const end = withCells([...cells, 'x'], (views, kinds, parsed) =>
      cellsKernel()[run](views, kinds, 0, cells.length + 1, parsed),
    );
    assert.equal(end, cells.length, run);
  }
});

test('runs give the doubles and instants that JavaScript reads', async () => {
  const doubles = Array.from({ length: 5000 }, double);
  assert.deepEqual([...(await column(doubles.map(String))).values], doubles);
  const instants = Array.from({ length: 5000 }, () => new Date(random.int(-9e6, 9e6) * 1e6 + random.int(0, 1e6)));
  assert.deepEqual((await column(instants.map((instant) => instant.toISOString()))).values, instants);
});
