// Numbers the periods of the calendar that instants fall in. Every value here has 64 bits.
import { BLOCK_ROWS, hasGreater } from '../shared/blocks';
import { civilOfDays, daysOfCivil, floorDivide, JULIAN_EPOCH, SECONDS_PER_DAY } from '../shared/calendar';

/** Adds `shift`, divides and rounds down. */
export function divideAll(values: usize, count: u32, shift: i64, divisor: i64, target: usize): void {
  const reciprocal = 1 / <f64>divisor;
  // The ends of a period with a smaller quotient do not overflow.
  const safe = (i64.MAX_VALUE >> 1) / divisor;
  let quotient: i64 = 0;
  for (let at: usize = 0, end = count << 3; at < end; ) {
    const past = min(at + BLOCK_ROWS * 8, end);
    // In sorted data, a whole block mostly shares the period of the value before it.
    const least = quotient * divisor - shift;
    const most = least + divisor - 1;
    if (abs(quotient) < safe && !hasGreater<i64>(values + at, 0, most) && !hasGreater<i64>(values + at, -1, ~least))
      for (; at < past; at += 16) v128.store(target + at, i64x2.splat(quotient));
    for (; at < past; at += 8) {
      const value = load<i64>(values + at) + shift;
      // A multiplication nearly always gives what a division would.
      quotient = <i64>floor((<f64>value + 0.5) * reciprocal);
      if (<u64>(value - quotient * divisor) >= <u64>divisor) quotient = floorDivide(value, divisor);
      store<i64>(target + at, quotient);
    }
  }
}

export function secondsOfInt96(values: usize, count: u32, target: usize): void {
  for (let i: u32 = 0; i < count; i++) {
    const days = <i64>load<i32>(values + i * 12, 8) - JULIAN_EPOCH;
    store<i64>(target + (i << 3), days * SECONDS_PER_DAY + floorDivide(load<i64>(values + i * 12), 1000000000));
  }
}

/**
 * Replaces days since 1970 by months since the start of the year 0. `known` starts as zeros, and remembers a day and its
 * month in 16 bytes for each value of the bits in `mask`.
 */
export function monthsOfDays(values: usize, count: u32, known: usize, mask: u32): void {
  for (const end = values + (count << 3); values < end; values += 8) {
    const day = load<i64>(values);
    const entry = known + ((<u32>day & mask) << 4);
    if (load<i64>(entry) !== day || load<i64>(entry, 8) === 0) {
      const civil = civilOfDays(day);
      store<i64>(entry, day);
      store<i64>(entry, (civil >> 16) * 12 + ((civil >> 8) & 255) - 1, 8);
    }
    store<i64>(values, load<i64>(entry, 8));
  }
}

export function firstDayOfMonth(months: f64): f64 {
  const year = floorDivide(<i64>months, 12);
  return <f64>daysOfCivil(year, <u32>(<i64>months - year * 12) + 1, 1);
}

/**
 * Moves seconds since 1970 onto a zone's clocks. `rules` has three numbers for each UTC day that `days` names: the
 * second at which the offset changes, and the offsets before and after it.
 */
export function applyZone(seconds: usize, days: usize, count: u32, rules: usize): void {
  for (let i: u32 = 0; i < count; i++) {
    const rule = rules + load<u32>(days + (i << 2)) * 24;
    const second = load<i64>(seconds + (i << 3));
    const offset = second < load<i64>(rule) ? load<i64>(rule, 8) : load<i64>(rule, 16);
    store<i64>(seconds + (i << 3), second + offset);
  }
}
