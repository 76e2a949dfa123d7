// Builders of dates, times and timestamps.
import { UNIT_PLACES } from '../../schema/types.js';
import { isDate } from '../js-kinds.js';
import { floorDivide, JULIAN_EPOCH, NANOS_PER_DAY, Timestamp } from '../timestamp.js';
import { FixedBuilder } from './fixed.js';

export function nanosOf(date: Date): bigint | undefined {
  if (date instanceof Timestamp) return date.epochNanoseconds;
  return Number.isNaN(date.getTime()) ? undefined : BigInt(date.getTime()) * 1_000_000n;
}

export class DateBuilder extends FixedBuilder {
  push(value: unknown): void {
    if (typeof value === 'string') this.pushText(value);
    else if (!isDate(value)) this.pushNull(value);
    else {
      let days = value.getTime() / 86_400_000;
      if (value instanceof Timestamp) {
        const nanos = value.epochNanoseconds;
        days = nanos % NANOS_PER_DAY === 0n ? Number(nanos / NANOS_PER_DAY) : Number.NaN;
      }
      if ((days | 0) !== days) throw this.misfit(value, Number.isInteger(days) ? 'out-of-range' : 'not-midnight');
      const at = this.nextSlot();
      this.view.setInt32(at, days, true);
    }
  }
}

export class TimeBuilder extends FixedBuilder {
  push(value: unknown): void {
    if (typeof value === 'string') this.pushText(value);
    else this.pushNull(value);
  }
}

/** For timestamps and int96. */
export class InstantBuilder extends FixedBuilder {
  private readonly nanosPerUnit = this.type.kind === 'timestamp' ? 10 ** (9 - UNIT_PLACES[this.type.unit]) : 1;

  push(value: unknown): void {
    if (typeof value === 'string') this.pushText(value);
    else if (typeof value === 'bigint') this.pushUnits(value, value);
    else if (value === null || !isDate(value)) this.pushNull(value);
    else {
      const finer = value instanceof Timestamp ? value.nanoseconds / this.nanosPerUnit : 0;
      if (Math.floor(finer) !== finer) throw this.misfit(value, 'too-precise');
      const whole = value.getTime() * (1_000_000 / this.nanosPerUnit);
      if (this.width === 8 && Math.abs(whole) < 2 ** 53 - 1_000_000) this.pushSafeInteger(whole + finer);
      else {
        const nanos = nanosOf(value);
        if (nanos === undefined) throw this.misfit(value);
        this.pushUnits(nanos / BigInt(this.nanosPerUnit), value);
      }
    }
  }

  private pushUnits(units: bigint, value: unknown): void {
    const days = this.width === 12 ? floorDivide(units, NANOS_PER_DAY) : 0n;
    const rest = units - days * NANOS_PER_DAY;
    const julianDay = Number(days + JULIAN_EPOCH);
    if (BigInt.asIntN(64, rest) !== rest || (julianDay | 0) !== julianDay) throw this.misfit(value, 'out-of-range');
    const at = this.nextSlot();
    this.view.setBigInt64(at, rest, true);
    if (this.width === 12) this.view.setInt32(at + 8, julianDay, true);
  }
}
