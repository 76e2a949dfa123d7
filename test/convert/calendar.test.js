// Days become years, months and days in one kernel function, which serves printing and grouping.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Schema, Table } from '../../build/index.js';
import { makeVector } from '../../build/vector/vector.js';
import { range } from '../support/compare.js';
import { Random } from '../support/random.js';

const DAYS_PER_ERA = 146_097;
const MILLIS_PER_DAY = 86_400_000n;

/** The calendar repeats every 400 years, which takes a Date to any year. */
function isoDate(days) {
  const era = Math.trunc(days / DAYS_PER_ERA);
  const text = new Date((days - era * DAYS_PER_ERA) * 86_400_000).toISOString();
  const year = Number(text.slice(0, 4)) + era * 400;
  const sign = year < 0 ? '-' : year > 9999 ? '+' : '';
  return sign + String(Math.abs(year)).padStart(sign ? 6 : 4, '0') + text.slice(4, 10);
}

function tableOf(type, values) {
  const vector = makeVector(values.length, { children: [makeVector(values.length, { values })] });
  return new Table(Schema.from({ v: type }).struct, [{ vector }]);
}

test('every day of 400 years, and days of every other year, read as a Date spells them', () => {
  const random = new Random(1);
  const days = Int32Array.from([
    ...range(DAYS_PER_ERA, (i) => i - 70_000),
    ...range(10_100, (i) => i * 365 - 730_000),
    ...[-719_529, -719_528, 2_932_896, 2_932_897, -(2 ** 31), 2 ** 31 - 1],
    ...range(5000, () => random.int(-(2 ** 31), 2 ** 31 - 1)),
  ]);
  const wrong = tableOf('date', days)
    .toRows()
    .findIndex(({ v }, i) => v !== isoDate(days[i]));
  assert.equal(days[wrong], undefined);
});

test('instants of the whole range fall in their months, and the greatest never joins the least', () => {
  const random = new Random(2);
  const [least, most] = [-(2n ** 63n), 2n ** 63n - 1n];
  const ends = range(2000, () => random.pick([least, most]));
  const instants = BigInt64Array.from([...ends, ...range(3000, () => random.bigint(least, most))]);
  const expected = new Map();
  for (const instant of instants.toSorted()) {
    const day = instant / MILLIS_PER_DAY - BigInt(instant % MILLIS_PER_DAY < 0n);
    const month = isoDate(Number(day)).slice(0, -3);
    expected.set(month, (expected.get(month) ?? 0n) + 1n);
  }
  const months = tableOf('timestamp', instants).aggregate({
    groupBy: { column: 'v', by: 'month' },
    values: { n: 'count' },
  });
  assert.deepEqual([...months.column('n').toTypedArray()], [...expected.values()]);
});
