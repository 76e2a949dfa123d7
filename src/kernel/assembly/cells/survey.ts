// Finds what the cells of a column could be read as, and keeps the value that it read from each. See parsed.ts.
import { BARE, endOf, NUMBER, QUOTED, SPACE, STRING, startOf } from '../shared/cell';
import { DASH, digitAt, digitsValue, PLUS, pastDigits } from '../shared/digits';
import { hasZone, nanos, OUT_OF_RANGE, PARSED, parseDate, parseInteger, parseTimestamp } from '../shared/parse';
import {
  exponent,
  first,
  LOST,
  last,
  magnitude,
  nearest,
  placesWritten,
  point,
  power,
  preparePowers,
  readNumber,
  readSignificand,
  roundTripOf,
  significant,
  UNSURE,
} from './number';
import { numberTraits, reformat } from './reformat';
import {
  BOOL,
  DATE,
  DOUBTFUL,
  EMPTY,
  FRACTION,
  INTEGER,
  LOCAL,
  LONG_INTEGER,
  LOSSY,
  MICROS,
  NAMED_FLOAT,
  NANOS,
  PAST_NANOS,
  TEXT,
  UNQUOTED,
  ZONED,
} from './seen';
import { FALSE, isJsonFloat, namedFloat, TRUE, wordAt } from './words';

/** Nanosecond timestamps reach this many days from 1970. */
const NANOS_DAYS = 106751;

/** Once cells of text outnumber the others by this many, the rest of the column is not looked at. */
const TEXT_LEAD: u32 = 8;

/** The words of ParseStats in formats/text/read/survey.ts, in the order that `readAs` takes them. */
const REPORT = memory.data(36);
const REFORMATTED = memory.data(192);

let whole = 0;
let scale = 0;
/** Sets of the numbers written as 3.1, and of those written as 3.10. The digits beside the point choose the bit. */
let tenths: u32 = 0;
let paddedTenths: u32 = 0;

/** `at` is where its text starts. @inline */
function storeDouble(value: usize, at: usize, size: f64): void {
  store<f64>(value, select(-size, size, <u32>load<u8>(at) === DASH));
}

/** For a number that may be beyond a double or an int64. */
function judgeLongNumber(at: usize, end: usize, isWhole: bool, isLossy: bool, value: usize): u32 {
  readSignificand();
  const size = nearest();
  let seen = FRACTION;
  if (isWhole) seen = parseInteger(at, end, true, 8, value) === PARSED ? INTEGER : LONG_INTEGER;
  else storeDouble(value, at, size);
  if (significant > 0) whole = max(whole, significant + power);
  scale = max(scale, placesWritten() - exponent);
  const fate = isLossy ? LOST : roundTripOf(size);
  return seen | (fate === LOST ? LOSSY : fate === UNSURE ? DOUBTFUL : 0);
}

/** After `readNumber`, for a number with an exponent. Programs print 1e5, 4.1E7 and 41e+3, but not 41E0127 or 905512e3. */
function isCodeWithE(end: usize): bool {
  if (point !== last || digitAt(last + 1) > 9) return false;
  return last - first > 1 || (digitAt(first) === 0 && exponent !== 0) || (digitAt(last + 1) === 0 && end - last > 2);
}

/** After `readNumber`. @inline */
function judgeNumber(at: usize, end: usize, kind: u32, isLossy: bool, value: usize): u32 {
  const digits = <i32>(point - first);
  const startsWithZero = digitAt(first) === 0;
  if (<u32>load<u8>(at) === PLUS || (startsWithZero && digits > 1) || last === point + 1) return TEXT;
  if (last !== end || last - first > 15) {
    if (last !== end && kind !== NUMBER && isCodeWithE(end)) return TEXT;
    return judgeLongNumber(at, end, point === end, isLossy, value);
  }
  if (digits > whole) whole = max(whole, digits - i32(startsWithZero));
  // No integer keeps the sign of -0.
  if (point === end && !(startsWithZero && first > at)) {
    const size = <i64>digitsValue(first, end);
    store<i64>(value, select(-size, size, first > at));
    return INTEGER;
  }
  storeDouble(value, at, magnitude());
  if (point === end) return FRACTION;
  if (placesWritten() > scale) scale = placesWritten();
  // Only a column of one or two places is taken for versions.
  if (scale > 2) return FRACTION;
  const bit = u32(digits > 0) << (digitAt(point - 1) * 10 + digitAt(point + 1));
  tenths |= select<u32>(bit, 0, last - point === 2);
  paddedTenths |= select<u32>(bit, 0, (u32(last - point === 3) & u32(digitAt(point + 2) === 0)) !== 0);
  return FRACTION;
}

function judgeInstant(at: usize, end: usize, value: usize): u32 {
  if (end - at === 10) {
    if (parseDate(at, end, value) !== PARSED) return TEXT;
    return abs(load<i32>(value)) < NANOS_DAYS ? DATE : DATE | PAST_NANOS;
  }
  const outcome = parseTimestamp(at, end, 9, 8, value);
  if (outcome !== PARSED && outcome !== OUT_OF_RANGE) return TEXT;
  const unit = <u32>nanos % 1000 !== 0 ? NANOS : <u32>nanos % 1000000 !== 0 ? MICROS : 0;
  return (hasZone ? ZONED : LOCAL) | unit | (outcome === PARSED ? 0 : PAST_NANOS);
}

/** A string of JSON is never a number or a boolean. @inline */
function judge(at: usize, end: usize, kind: u32, isLossy: bool, value: usize): u32 {
  const isString = kind === STRING;
  // The commonest cell is a short whole number.
  const isDigits = !isString && end - at - 1 < 15 && pastDigits(at, end) === end;
  if (isDigits && digitAt(at) !== 0) {
    if (<i32>(end - at) > whole) whole = <i32>(end - at);
    store<u64>(value, digitsValue(at, end));
    return INTEGER;
  }
  if (end - at >= 10 && <u32>load<u8>(at, 4) === DASH && <u32>load<u8>(at, 7) === DASH)
    return judgeInstant(at, end, value);
  if (!isString) {
    // No number starts with a letter, so true and false need not be tried as one.
    if (<u32>load<u8>(at) <= 0x39 && readNumber(at, end)) return judgeNumber(at, end, kind, isLossy, value);
    const word = wordAt(at, end);
    store<u8>(value, word === TRUE);
    if ((u32(word === TRUE) | u32(word === FALSE)) !== 0) return BOOL;
  } else if (!isJsonFloat(at, end)) return TEXT;
  return namedFloat(at, end) === 0 ? TEXT : NAMED_FLOAT;
}

/**
 * With a `cellFormat` it stops at the first cell of text. `doubts` gets the slots of numbers that a double may or may
 * not keep. No cell may be an array or an object. `parsed` has room for 9 bytes a cell.
 */
export function surveyCells(
  views: usize,
  kinds: usize,
  count: u32,
  cellFormat: usize,
  doubts: usize,
  parsed: usize,
): usize {
  preparePowers();
  whole = scale = 0;
  tenths = paddedTenths = 0;
  let seen: u32 = 0;
  let fits: u32 = 0;
  let texts: u32 = 0;
  let doubted: u32 = 0;
  for (let slot: u32 = 0; slot < count; slot++) {
    const kind = <u32>load<u8>(kinds + slot);
    const value = parsed + (slot << 3);
    store<u64>(value, 0);
    if (kind <= BARE) seen |= UNQUOTED;
    if (kind === 0) continue;
    let at = startOf(views, slot);
    let end = endOf(views, slot);
    if (at === end && kind === QUOTED) {
      seen |= EMPTY;
      continue;
    }
    if (kind <= QUOTED) {
      while (<u32>load<u8>(at) === SPACE && at < end) at++;
      while (<u32>load<u8>(end - 1) === SPACE && at < end) end--;
      if (at === end && kind === BARE) continue;
    }
    if (cellFormat !== 0 && kind !== NUMBER) {
      end = reformat(at, end, cellFormat, REFORMATTED);
      at = REFORMATTED;
      seen |= numberTraits;
    }
    const found = end === 0 ? TEXT : judge(at, end, kind, (seen & LOSSY) !== 0, value);
    store<u8>(parsed + (count << 3) + slot, found);
    seen |= found;
    if ((found & DOUBTFUL) !== 0) store<u32>(doubts + (doubted++ << 2), slot);
    if (found !== TEXT) fits++;
    else {
      if (texts++ === 0) store<u32>(REPORT, slot, 20);
      if (cellFormat !== 0 || texts > fits + TEXT_LEAD) {
        texts = count - fits;
        break;
      }
    }
  }
  v128.store(REPORT, i32x4(seen & ~DOUBTFUL, whole, scale, fits));
  store<u32>(REPORT, texts, 16);
  store<u32>(REPORT, doubted, 24);
  store<u32>(REPORT, tenths, 28);
  store<u32>(REPORT, paddedTenths, 32);
  return REPORT;
}
