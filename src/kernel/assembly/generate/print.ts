// Prints generated values at `at`, with a view for each. NaN prints as an empty cell.
import { civilOfDays, floorDivide } from '../shared/calendar';
import { writeByte, writeDecimal, writeDigits, writeUnsigned, writeUuid } from '../shared/format';
import { append, storeView } from '../shared/views';

/** @inline */
function writePadded(at: usize, value: u64, least: u32): usize {
  if (least === 2 && value < 100) return writeField(at, <u32>value, 2);
  const end = writeUnsigned(at, value);
  return end - at < least ? writeDigits(at, value, least) : end;
}

const UNITS = memory.data(16);

/** Each value counts units of 10^-places, and is under 2^53. Its whole part gets at least `pad` digits. */
export function printNumbers(units: usize, count: u32, places: u32, pad: u32, at: usize, views: usize): void {
  let scale: u64 = 1;
  for (let place = min<u32>(places, 18); place > 0; place--) scale *= 10;
  for (let row: u32 = 0; row < count; row++) {
    const value = load<f64>(units + (row << 3));
    const start = at;
    if (pad <= 1 && places <= 15 && !isNaN(value) && (places > 0 || abs(value) >= 1e8)) {
      store<i64>(UNITS, <i64>value);
      at = writeDecimal(at, UNITS, 8, places);
    } else if (!isNaN(value)) {
      store<u8>(at, 0x2d);
      at += usize(value < 0);
      const magnitude = <u64>(<i64>abs(value));
      if (places === 0) at = writePadded(at, magnitude, pad);
      else at = writeDigits(writeByte(writePadded(at, magnitude / scale, pad), 0x2e), magnitude, places);
    }
    storeView(views, row, start, at);
  }
}

export function printUuids(values: usize, count: u32, at: usize, views: usize): void {
  for (let row: u32 = 0; row < count; row++) {
    const start = at;
    at = writeUuid(at, values + (row << 4));
    storeView(views, row, start, at);
  }
}

/** A word for each of DATE_FIELDS in api/generate/date-format.ts. */
const FIELDS = memory.data(40);
const MILLIS_PER_DAY: i64 = 86400000;

/** The lowest `count` digits, of which there are at most four. @inline */
function writeField(at: usize, value: u32, count: u32): usize {
  const hundreds = value / 100;
  const twos = (hundreds % 100) | ((value - hundreds * 100) << 16);
  const tens = ((twos * 103) >> 10) & 0xf000f;
  store<u32>(at, (0x30303030 | tens | ((twos - tens * 10) << 8)) >> (32 - (count << 3)));
  return at + count;
}

/**
 * A token is three words: a field; the least digits to print it with; and 0, or the address of views that the field
 * picks one from.
 */
export function printDates(millis: usize, count: u32, tokens: usize, tokenCount: u32, at: usize, views: usize): void {
  let lastDays = i64.MIN_VALUE;
  for (let row: u32 = 0; row < count; row++) {
    const value = load<f64>(millis + (row << 3));
    const start = at;
    if (!isNaN(value)) {
      const days = floorDivide(<i64>value, MILLIS_PER_DAY);
      const time = <u32>(<i64>value - days * MILLIS_PER_DAY);
      if (days !== lastDays) {
        const civil = <u32>civilOfDays((lastDays = days));
        store<u32>(FIELDS, civil >> 16, 4);
        store<u32>(FIELDS, (civil >> 16) % 100, 8);
        store<u32>(FIELDS, (civil >> 8) & 255, 12);
        store<u32>(FIELDS, civil & 255, 16);
        store<u32>(FIELDS, <u32>(days + 7000004) % 7, 20);
      }
      store<u32>(FIELDS, time / 3600000, 24);
      store<u32>(FIELDS, (time / 60000) % 60, 28);
      store<u32>(FIELDS, (time / 1000) % 60, 32);
      store<u32>(FIELDS, time % 1000, 36);
      for (let token = tokens; token < tokens + tokenCount * 12; token += 12) {
        const field = load<u32>(FIELDS + (load<u32>(token) << 2));
        const names = load<u32>(token, 8);
        const digits = load<u32>(token, 4);
        if (names !== 0) at = append(at, load<u32>(names + (field << 3)), load<u32>(names + (field << 3), 4));
        else at = writeField(at, field, digits + (u32(digits === 1) & u32(field > 9)));
      }
    }
    storeView(views, row, start, at);
  }
}
