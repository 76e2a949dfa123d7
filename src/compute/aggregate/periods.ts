// Groups dates and timestamps by periods of the calendar. Rows get the number of their period, which is small and so
// needs no hashing. Only the result's keys are turned back into dates and timestamps.
import { aggregateKernel } from '../../kernel/generated/aggregate.js';
import { addressOf, alloc, allocZeroed, copyIn, copyOut, type Pointer } from '../../kernel/memory.js';
import { type LeafType, type Type, UNIT_PLACES } from '../../schema/types.js';
import { gather } from '../../vector/scratch.js';
import { isValid, makeVector, type Vector } from '../../vector/vector.js';
import { codesOfIntegers, groupRows } from '../group/group-rows.js';
import { keyRangeOf } from '../predicate/keys.js';
import type { Period } from './options.js';
import { SECONDS_PER_DAY, TimeZone } from './time-zone.js';

export interface Periods {
  period: Period;
  /** Absent for UTC, and for dates and local timestamps, which are on their own clocks already. */
  timeZone?: string;
}

const SECONDS: Partial<Record<Period, number>> = { minute: 60, hour: 3600 };
const MONTHS: Partial<Record<Period, number>> = { month: 1, quarter: 3, year: 12 };
/** Weeks start on Monday, and 1 January 1970 was a Thursday. */
const DAYS_SINCE_MONDAY = 3;
const REMEMBERED_DAYS = 4096;

export const isWithinDay = (period: Period): boolean => period in SECONDS;

/** The type of the instants at which the periods of a type start. */
export function periodStartType(type: Type): Type {
  return type.kind === 'int96' ? { kind: 'timestamp', unit: 'us', local: false, nullable: type.nullable } : type;
}

const unitsPerSecond = (type: Type): number => (type.kind === 'timestamp' ? 10 ** UNIT_PLACES[type.unit] : 1);

function divided(values: Pointer, length: number, divisor: number, shift = 0, target = values): Pointer {
  if (divisor > 1) aggregateKernel().divideAll(values, length, BigInt(shift), BigInt(divisor), target);
  return target;
}

/** The 64-bit numbers at `count` rows. */
export function numbersAt(numbers: Pointer, rows: Pointer, count: number): BigInt64Array {
  return new BigInt64Array(copyOut(gather(numbers, 8, rows, count), count * 8).buffer);
}

/** See `applyZone` in the kernel. */
function applyZone(seconds: Pointer, length: number, zone: TimeZone): void {
  const days = divided(seconds, length, SECONDS_PER_DAY, 0, alloc(length * 8));
  const grouping = groupRows([codesOfIntegers(days, length)], length);
  const rules = [...numbersAt(days, grouping.firstRows, grouping.count)].flatMap((day) => zone.ruleOf(Number(day)));
  aggregateKernel().applyZone(seconds, grouping.groups, length, copyIn(BigInt64Array.from(rules, BigInt)));
}

/** Replaces days by the numbers of their periods. */
function numberDays(days: Pointer, length: number, period: Period): void {
  if (period === 'week') divided(days, length, 7, DAYS_SINCE_MONDAY);
  if (!MONTHS[period]) return;
  aggregateKernel().monthsOfDays(days, length, allocZeroed(REMEMBERED_DAYS * 16), REMEMBERED_DAYS - 1);
  divided(days, length, MONTHS[period]);
}

/** An int64 for each row. Call it inside `withScratch`. */
export function periodNumbers(type: Type, vector: Vector, { period, timeZone }: Periods): Pointer {
  const { length } = vector;
  const [source, numbers] = [addressOf(vector.values), alloc(length * 8)];
  if (type.kind === 'date') aggregateKernel().widenIntegers(source, 4, true, length, numbers);
  else {
    if (type.kind === 'int96') aggregateKernel().secondsOfInt96(source, length, numbers);
    const [units, seconds] = [unitsPerSecond(type), SECONDS[period] ?? SECONDS_PER_DAY];
    const instants = type.kind === 'int96' ? numbers : source;
    divided(instants, length, timeZone === undefined ? units * seconds : units, 0, numbers);
    if (timeZone !== undefined) {
      applyZone(numbers, length, TimeZone.named(timeZone));
      divided(numbers, length, seconds);
    }
  }
  numberDays(numbers, length, period);
  return numbers;
}

function firstDayOf(number: number, period: Period): number {
  if (MONTHS[period]) return aggregateKernel().firstDayOfMonth(number * MONTHS[period]);
  return period === 'week' ? number * 7 - DAYS_SINCE_MONDAY : number;
}

/** A period that starts before the type's range starts at its least value. Call it inside `withScratch`. */
export function periodStarts(type: Type, numbers: Vector, { period, timeZone }: Periods): Vector {
  const zone = timeZone === undefined ? undefined : TimeZone.named(timeZone);
  const [least, most] = keyRangeOf(type as LeafType) as bigint[];
  const units = BigInt(unitsPerSecond(type));
  function startOf(number: bigint): bigint {
    const seconds = SECONDS[period] ?? SECONDS_PER_DAY;
    const day = isWithinDay(period)
      ? Math.floor(Number(number) / (SECONDS_PER_DAY / seconds))
      : firstDayOf(Number(number), period);
    if (type.kind === 'date') return BigInt(day);
    const time = isWithinDay(period) ? (Number(number) - day * (SECONDS_PER_DAY / seconds)) * seconds : 0;
    return (BigInt(day) * BigInt(SECONDS_PER_DAY) + BigInt(time - (zone?.offsetOfClock(day, time) ?? 0))) * units;
  }
  const starts = (numbers.values as BigInt64Array).map((number, row) => {
    const start = isValid(numbers, row) ? startOf(number) : 0n;
    return start < least ? least : start > most ? most : start;
  });
  return makeVector(numbers.length, {
    ...numbers,
    values: type.kind === 'date' ? Int32Array.from(starts, Number) : starts,
  });
}
