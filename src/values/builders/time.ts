// Builders of dates, times and timestamps.

import { isDate } from '../../base/js-kinds.js';
import { UNIT_PLACES } from '../../schema/types.js';
import { isoText, isTemporal, isTemporalInstant } from '../foreign-values.js';
import { floorDivide, isTimestamp, JULIAN_EPOCH, MILLIS_PER_DAY, NANOS_PER_DAY, type Timestamp } from '../timestamp.js';
import { FixedBuilder, setSafeInteger } from './fixed.js';

export function nanosOf(date: Date): bigint | undefined {
  if (isTimestamp(date)) return date.epochNanoseconds;
  return Number.isNaN(date.getTime()) ? undefined : BigInt(date.getTime()) * 1_000_000n;
}

export class DateBuilder extends FixedBuilder {
  push(value: unknown): void {
    if (this.length === this.capacity) this.grow();
    if (typeof value === 'string') this.setText(value);
    else if (value === null || !isDate(value)) {
      if (isTemporal(value, 'PlainDate')) this.setText(isoText(value));
      else this.nulls.add(value, this.length);
    } else {
      let days = isTimestamp(value) ? wholeDaysOf(value) : value.getTime() / MILLIS_PER_DAY;
      if (!Number.isInteger(days)) days = localDayStartedBy(value);
      if ((days | 0) !== days) throw this.misfit(value, Number.isInteger(days) ? 'out-of-range' : 'not-midnight');
      this.ints[this.length] = days;
    }
    this.length++;
  }
}

function wholeDaysOf({ epochNanoseconds: nanos }: Timestamp): number {
  return nanos % NANOS_PER_DAY === 0n ? Number(nanos / NANOS_PER_DAY) : Number.NaN;
}

/**
 * Database drivers give a date as the first instant of that day in the local time zone, which is 01:00 where daylight
 * saving skips midnight. Any other instant gives NaN.
 */
function localDayStartedBy(date: Date): number {
  const time = date.getTime();
  if ((isTimestamp(date) && date.nanoseconds !== 0) || new Date(time).setHours(0, 0, 0, 0) !== time) return Number.NaN;
  return new Date(0).setUTCFullYear(date.getFullYear(), date.getMonth(), date.getDate()) / MILLIS_PER_DAY;
}

export class TimeBuilder extends FixedBuilder {
  push(value: unknown): void {
    if (this.length === this.capacity) this.grow();
    if (typeof value === 'string' || isTemporal(value, 'PlainTime')) this.setText(String(value));
    else this.nulls.add(value, this.length);
    this.length++;
  }
}

/** A count that is nearer to 1970 than March 1973 could be of seconds, and one past the year 9999 of microseconds. */
const LEAST_EPOCH_MILLIS = 1e11;
const MOST_EPOCH_MILLIS = 253_402_300_799_999;

/** For timestamps and int96. */
export class InstantBuilder extends FixedBuilder {
  private readonly nanosPerUnit = this.type.kind === 'timestamp' ? 10 ** (9 - UNIT_PLACES[this.type.unit]) : 1;

  push(value: unknown): void {
    if (this.length === this.capacity) this.grow();
    if (typeof value === 'string') this.setText(value);
    else if (typeof value === 'bigint') this.setUnits(value, value);
    else if (value === null) this.nulls.add(value, this.length);
    else if (!isDate(value)) this.setOther(value);
    else {
      const finer = isTimestamp(value) ? value.nanoseconds / this.nanosPerUnit : 0;
      if (Math.floor(finer) !== finer) throw this.misfit(value, 'too-precise');
      const whole = value.getTime() * (1_000_000 / this.nanosPerUnit);
      if (this.width === 8 && Math.abs(whole) < 2 ** 53 - 1_000_000)
        setSafeInteger(this.ints, this.length, 2, whole + finer);
      else this.setDistant(value);
    }
    this.length++;
  }

  private setOther(value: unknown): void {
    // An int96 does not say whether it is local, so it takes both kinds of Temporal value.
    const isLocal = this.type.kind === 'timestamp' ? this.type.local : undefined;
    if (Number.isInteger(value)) this.setEpochMillis(value as number);
    else if (isTemporalInstant(value)) {
      if (isLocal) throw this.refusal(value, 'is an instant, but the column has no time zone; give a PlainDateTime');
      const [nanos, nanosPerUnit] = [value.epochNanoseconds, BigInt(this.nanosPerUnit)];
      if (nanos % nanosPerUnit !== 0n) throw this.misfit(value, 'too-precise');
      this.setUnits(nanos / nanosPerUnit, value);
    } else if (isTemporal(value, 'PlainDateTime')) {
      if (isLocal === false) throw this.refusal(value, 'has no time zone, so it needs a type with ",local"');
      this.setText(isoText(value));
    } else this.nulls.add(value, this.length);
  }

  private setEpochMillis(millis: number): void {
    const size = Math.abs(millis);
    if (this.nanosPerUnit !== 1_000_000 || size < LEAST_EPOCH_MILLIS || size > MOST_EPOCH_MILLIS)
      throw this.refusal(millis, "could count more than one unit; give a Date, or a bigint in the column's unit");
    setSafeInteger(this.ints, this.length, 2, millis);
  }

  private setDistant(date: Date): void {
    const nanos = nanosOf(date);
    if (nanos === undefined) throw this.misfit(date);
    this.setUnits(nanos / BigInt(this.nanosPerUnit), date);
  }

  private setUnits(units: bigint, value: unknown): void {
    const days = this.width === 12 ? floorDivide(units, NANOS_PER_DAY) : 0n;
    const rest = units - days * NANOS_PER_DAY;
    const julianDay = Number(days + JULIAN_EPOCH);
    if (BigInt.asIntN(64, rest) !== rest || (julianDay | 0) !== julianDay) throw this.misfit(value, 'out-of-range');
    const at = this.length * (this.width >> 2);
    WORD[0] = rest;
    this.ints[at] = HALVES[0];
    this.ints[at + 1] = HALVES[1];
    if (this.width === 12) this.ints[at + 2] = julianDay;
  }
}

const WORD = new BigInt64Array(1);
const HALVES = new Int32Array(WORD.buffer);
