import { brand } from '../base/brand.js';

/** The most milliseconds that a Date can be from 1970. */
export const MAX_DATE = 8.64e15;
export const NANOS_PER_DAY = 86_400_000_000_000n;
export const MILLIS_PER_DAY = 86_400_000;

/** The Julian day of 1970-01-01, from which an int96 counts. */
export const JULIAN_EPOCH = 2_440_588n;

/** The calendar repeats every 400 years. */
const NANOS_PER_ERA = 146_097n * NANOS_PER_DAY;

export function floorDivide(value: bigint, divisor: bigint): bigint {
  return value / divisor - (value % divisor < 0n ? 1n : 0n);
}

/** `instanceof Timestamp` runs a method, which is slow for every Date of a column. This spares plain ones that call. */
export const isTimestamp = (date: Date): date is Timestamp => date.constructor !== Date && date instanceof Timestamp;

/** A Date with digits below the millisecond, or one outside Date's range, where only its own members have a value. */
export class Timestamp extends Date {
  /** @internal A bundler renames the class. */
  static override readonly name = 'Timestamp';
  static {
    brand(Timestamp, 'Timestamp');
  }
  /** The nanoseconds past `getTime()`, from 0 to 999,999. */
  declare readonly nanoseconds: number;

  constructor(epochNanoseconds: bigint);
  constructor(epochMilliseconds: number, nanoseconds?: number);
  constructor(time: bigint | number, nanoseconds = 0) {
    super(typeof time === 'number' ? time : Number(floorDivide(time, 1_000_000n)));
    this.nanoseconds =
      typeof time === 'number' ? nanoseconds : Number(time - floorDivide(time, 1_000_000n) * 1_000_000n);
    if (typeof time === 'bigint' && Number.isNaN(this.getTime())) {
      Object.defineProperty(this, 'epochNanoseconds', { value: time, enumerable: true });
    }
  }

  get epochNanoseconds(): bigint {
    return BigInt(this.getTime()) * 1_000_000n + BigInt(this.nanoseconds);
  }

  override toISOString(): string {
    const finer = String(this.nanoseconds)
      .padStart(6, '0')
      .replace(/(000)+$/, '');
    if (!Number.isNaN(this.getTime())) return `${super.toISOString().slice(0, -1)}${finer}Z`;
    const eras = floorDivide(this.epochNanoseconds, NANOS_PER_ERA);
    const near = new Timestamp(this.epochNanoseconds - eras * NANOS_PER_ERA).toISOString();
    const year = BigInt(near.slice(0, 4)) + eras * 400n;
    return `${year < 0n ? '' : '+'}${year}${near.slice(4)}`;
  }

  override toJSON(): string {
    return this.toISOString();
  }

  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return this.toISOString();
  }
}
