// Finds what the cells of a column could be read as, and keeps the value that it read from each. See parsed.ts.
import { BARE, endOf, NUMBER, QUOTED, SPACE, STRING, startOf } from '../shared/cell';
import { DASH, digitAt, digitsValue, PLUS } from '../shared/digits';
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
import { booleanRun, dateRun, integerRun, longNumberRun, shortNumberRun, timestampRun } from './runs';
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
import {
  addSeen,
  countOne,
  DOUBTED,
  FIRST_TEXT,
  FITS,
  raiseTally,
  SCALE,
  SEEN,
  setTally,
  TALLY,
  TEXTS,
  tallied,
  tallyTenths,
  WHOLE,
} from './tally';
import { firstOfKind } from './tidy';
import { FALSE, isJsonFloat, namedFloat, TRUE, wordAt } from './words';

/** Nanosecond timestamps reach this many days from 1970. */
const NANOS_DAYS = 106751;

/** Once cells of text outnumber the others by this many, the rest of the column is not looked at. */
const TEXT_LEAD = 8;

const REFORMATTED = memory.data(192);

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
  if (significant > 0) raiseTally(WHOLE, significant + power);
  raiseTally(SCALE, placesWritten() - exponent);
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
  raiseTally(WHOLE, digits - i32(startsWithZero));
  // No integer keeps the sign of -0.
  if (point === end && !(startsWithZero && first > at)) {
    const size = <i64>digitsValue(first, end);
    store<i64>(value, select(-size, size, first > at));
    return INTEGER;
  }
  storeDouble(value, at, magnitude());
  if (point === end) return FRACTION;
  raiseTally(SCALE, placesWritten());
  if (digits > 0) tallyTenths(point, placesWritten());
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

/** Takes the cells from `slot` on that are spelt much as the one before them, which was `found` to be something. */
function takeRunLike(found: u32, views: usize, kinds: usize, slot: u32, count: u32, parsed: usize): u32 {
  if (found & (LOCAL | ZONED)) return timestampRun(views, kinds, slot, count, parsed);
  if (found & DATE) return dateRun(views, kinds, slot, count, parsed);
  if (found & BOOL) return booleanRun(views, kinds, slot, count, parsed);
  if (!(found & (INTEGER | FRACTION))) return slot;
  if (!(tallied(SEEN) & FRACTION)) return integerRun(views, kinds, slot, count, parsed);
  const isLong = tallied(SCALE) > 2 && tallied(WHOLE) + tallied(SCALE) > 14;
  return isLong ? longNumberRun(views, kinds, slot, count, parsed) : shortNumberRun(views, kinds, slot, count, parsed);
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
  memory.fill(TALLY, 0, 36);
  let next: u32 = 0;
  while (next < count) {
    const slot = next++;
    const kind = <u32>load<u8>(kinds + slot);
    const value = parsed + (slot << 3);
    store<u64>(value, 0);
    if (kind === 0) continue;
    let at = startOf(views, slot);
    let end = endOf(views, slot);
    if (at === end && kind === QUOTED) {
      addSeen(EMPTY);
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
      addSeen(numberTraits);
    }
    const found = end === 0 ? TEXT : judge(at, end, kind, (tallied(SEEN) & LOSSY) !== 0, value);
    store<u8>(parsed + (count << 3) + slot, found);
    addSeen(found & ~DOUBTFUL);
    if ((found & DOUBTFUL) !== 0) store<u32>(doubts + (countOne(DOUBTED) << 2), slot);
    if (found !== TEXT) {
      countOne(FITS);
      if (cellFormat === 0) next = takeRunLike(found, views, kinds, next, count, parsed);
      continue;
    }
    if (countOne(TEXTS) === 0) setTally(FIRST_TEXT, slot);
    if (cellFormat === 0 && tallied(TEXTS) <= tallied(FITS) + TEXT_LEAD) continue;
    setTally(TEXTS, count - tallied(FITS));
    break;
  }
  if (firstOfKind(kinds, next, 1 | (1 << BARE), 0) >= 0) addSeen(UNQUOTED);
  return TALLY;
}
