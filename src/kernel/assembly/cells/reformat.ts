// Rewrites dates and numbers from a local format to the standard one. A format is a program of bytes that ends
// in 0; see formats/text/read/cell-format.ts.
import { endOf, SPACE, setView, startOf } from '../shared/cell';
import {
  ANY_MARK,
  DAY,
  GAP,
  HALF_DAY,
  HOUR,
  LONG_MONTH_NAME,
  MINUTE,
  MONTH,
  MONTH_NAME,
  MONTH_NAMES,
  OPTIONAL,
  SECOND,
  SHORT_YEAR,
  WEEKDAY,
  YEAR,
} from '../shared/date-pattern';
import { COLON, DASH, digitAt, digitsValue, isAt, POINT, pastDigits, pastSign } from '../shared/digits';
import {
  GROUP_ENDS_IN_ZERO,
  GROUPED_BY_APOSTROPHE,
  GROUPED_BY_MARK,
  GROUPED_BY_SPACE,
  GROUPED_SHORT,
  UNDER_THOUSAND,
  UNGROUPED,
  ZERO_LED_FRACTION,
} from './seen';
import { wordAt } from './words';

/** A number's program is this, its decimal mark, its mark between thousands, and any currency sign. */
const NUMBER = 1;
/** As the mark between thousands: whichever of the usual ones a number has. */
const ANY_GROUPING: u32 = 1;
const COMMA: u32 = 0x2c;
const APOSTROPHE: u32 = 0x27;
const OPEN_BRACKET: u32 = 0x28;
const CLOSE_BRACKET: u32 = 0x29;

/** A cell that is longer than this is not reformatted. */
const MAX_CELL_BYTES: usize = 128;

const PARTS = memory.data(32);
const WEEKDAY_NAMES = 'monday tuesday wednesday thursday friday saturday sunday ';

/** How the last number was written, as bits of seen.ts. A date leaves it 0. */
export let numberTraits: u32 = 0;

/** The size of a mark between thousands at `at`, or 0. A space stands for the no-break kinds too, and ' for ’. */
function thousandsAt(at: usize, mark: u32): usize {
  const three = load<u32>(at) & 0xffffff;
  if (mark === SPACE && load<u16>(at) === 0xa0c2) return 2;
  if (mark === SPACE ? three === 0xaf80e2 || three === 0x8980e2 : mark === APOSTROPHE && three === 0x9980e2) return 3;
  return usize(<u32>load<u8>(at) === mark);
}

function copyText(at: usize, end: usize, target: usize): usize {
  while (at < end) store<u8>(target++, load<u8>(at++));
  return target;
}

/** Room for a number in ASCII, after one byte for a minus sign. */
const PLAIN = memory.data(176);

/**
 * Copies a number to PLAIN + 1, with ASCII for the minus sign U+2212 and for full-width digits and signs.
 * Returns where the copy ends.
 */
function toAscii(at: usize, end: usize): usize {
  let target = PLAIN + 1;
  for (; at < end; at++) {
    let byte = <u32>load<u8>(at);
    if (byte === 0xe2 && load<u16>(at, 1) === 0x9288) byte = DASH;
    else if (byte === 0xef && load<u8>(at, 1) === 0xbc && <u32>load<u8>(at, 2) - 0x8c < 14)
      byte = <u32>load<u8>(at, 2) - 0x60;
    if (byte !== <u32>load<u8>(at)) at += 2;
    store<u8>(target++, byte);
  }
  return target;
}

/** Room for an amount without its currency sign. */
const AMOUNT = memory.data(144);

/** Where the currency sign that starts at `at` ends, or 0 if it is not there. `sign` ends in 0. */
function pastCurrency(at: usize, end: usize, sign: usize): usize {
  for (; load<u8>(sign) !== 0; sign++) if (at === end || load<u8>(at++) !== load<u8>(sign)) return 0;
  return at;
}

function pastSpaces(at: usize, end: usize): usize {
  while (at < end && thousandsAt(at, SPACE) > 0) at += thousandsAt(at, SPACE);
  return min(at, end);
}

/**
 * Copies an amount to AMOUNT without the currency sign before or after its digits, and without the spaces beside that
 * sign. Returns where the copy ends, or 0 if there is no such sign.
 */
function withoutCurrency(at: usize, end: usize, sign: usize): usize {
  const first = at + usize(isAt(at, end, DASH) || isAt(at, end, OPEN_BRACKET));
  const number = pastCurrency(first, end, sign);
  if (number !== 0) return copyText(pastSpaces(number, end), end, copyText(at, first, AMOUNT));
  let last = end;
  while (last > at && digitAt(last - 1) > 9) last--;
  if (isAt(last, end, CLOSE_BRACKET) || isAt(last, end, DASH)) last++;
  const rest = pastCurrency(pastSpaces(last, end), end, sign);
  if (rest === 0 || rest + usize(isAt(rest, end, CLOSE_BRACKET)) !== end) return 0;
  return copyText(rest, end, copyText(at, last, AMOUNT));
}

function reformatNumber(at: usize, end: usize, decimal: u32, thousands: u32, target: usize): usize {
  if (digitAt(at) > 9 || digitAt(end - 1) > 9) {
    end = toAscii(at, end);
    at = PLAIN + 1;
    // Ledgers write 88.10- for -88.10. Without a fraction, 12- may be an open range.
    if (end - at > 3 && digitAt(at) <= 9 && isAt(end - 1, end, DASH) && pastDigits(at, end) < end - 2) {
      store<u8>(--at, DASH);
      end--;
    }
  }
  const first = pastSign(at, end);
  let next = pastDigits(first, end);
  target = copyText(at, next, target);
  if (thousands === ANY_GROUPING) {
    thousands = decimal === POINT ? COMMA : POINT;
    if (thousandsAt(next, SPACE) > 0) thousands = SPACE;
    else if (thousandsAt(next, APOSTROPHE) > 0) thousands = APOSTROPHE;
  }
  let digits = next - first;
  numberTraits = digits > 3 ? UNGROUPED : digits > 0 ? UNDER_THOUSAND : 0;
  if (digits - 1 < 3 && digitAt(first) !== 0 && next < end && thousandsAt(next, thousands) > 0) {
    do {
      const group = next + thousandsAt(next, thousands);
      next = pastDigits(group, end);
      if (next !== group + 3) return 0;
      target = copyText(group, next, target);
      digits += 3;
    } while (next < end && thousandsAt(next, thousands) > 0);
    numberTraits =
      thousands === SPACE ? GROUPED_BY_SPACE : thousands === APOSTROPHE ? GROUPED_BY_APOSTROPHE : GROUPED_BY_MARK;
    // Postal codes such as "110 001" have six digits, and phone numbers and IP addresses nine or more.
    if (thousands === SPACE ? digits < 6 : thousands !== POINT || digits < 9) numberTraits |= GROUPED_SHORT;
    if (digitAt(next - 1) === 0) numberTraits |= GROUP_ENDS_IN_ZERO;
  }
  if (next === end) return target;
  if (<u32>load<u8>(next) !== decimal) return <u32>load<u8>(next) === POINT ? 0 : copyText(next, end, target);
  if (next + 2 < end && digitAt(next + 1) === 0 && digitAt(next + 2) <= 9) numberTraits |= ZERO_LED_FRACTION;
  store<u8>(target, POINT);
  return copyText(next + 1, end, target + 1);
}

/** The place, from 1, of the name in a list that starts with these three or more letters; or 0. */
function placeAmong(names: string, at: usize, end: usize): u32 {
  let place: u32 = 1;
  for (let name = 0; name < names.length && end - at >= 3; place++) {
    let same = 0;
    while (at + same < end && <i32>(load<u8>(at + same) | 0x20) === names.charCodeAt(name + same)) same++;
    if (at + same === end) return place;
    while (names.charCodeAt(name++) !== 0x20);
  }
  return 0;
}

function pastLetters(at: usize, end: usize): usize {
  while (at < end && <u32>(load<u8>(at) | 0x20) - 0x61 < 26) at++;
  return at;
}

/** Passes over the "th" of "15th", and up to two spaces, commas, dashes, points or slashes. */
function pastGap(at: usize, end: usize): usize {
  const suffix = wordAt(at, pastLetters(at, end));
  if (suffix === 0x7473 || suffix === 0x646e || suffix === 0x6472 || suffix === 0x6874) at += 2;
  const limit = min(at + 2, end);
  while (at < limit && (<u32>load<u8>(at) === SPACE || <u32>load<u8>(at) - COMMA < 4)) at++;
  return at;
}

/** @inline */
function part(step: u32): u32 {
  return load<u32>(PARTS + (step << 2));
}

/** @inline */
function setPart(step: u32, value: u32): void {
  store<u32>(PARTS + (step << 2), value);
}

/** @inline */
function pairOf(value: u32): u32 {
  return 0x3030 + value / 10 + ((value % 10) << 8);
}

function writePair(target: usize, mark: u32, value: u32): usize {
  store<u32>(target, mark | (pairOf(value) << 8));
  return target + 3;
}

function reformatDate(at: usize, end: usize, program: usize, target: usize): usize {
  memory.fill(PARTS, 0, 32);
  const origin = at;
  let hasClock = false;
  let fraction = at;
  let fractionEnd = at;
  for (let step = <u32>load<u8>(program); step !== 0; step = <u32>load<u8>(++program)) {
    const start = at;
    if (step === OPTIONAL) {
      if (at === end) break;
    } else if (step <= SHORT_YEAR) {
      at = min(pastDigits(at, end), at + (step === YEAR ? 4 : 2));
      // Without a mark before it, a part of one digit would make 2024111 either of two days.
      const mayBeShort = step <= HOUR && (start === origin || digitAt(start - 1) > 9);
      if (at - start < <usize>(step === YEAR ? 4 : mayBeShort ? 1 : 2)) return 0;
      const value = <u32>digitsValue(start, at);
      // As in POSIX, 69 is 1969 and 68 is 2068.
      if (step === SHORT_YEAR) setPart(YEAR, value + (value < 69 ? 2000 : 1900));
      else setPart(step, value);
      if (step === HOUR) hasClock = true;
      if (step === SECOND && (isAt(at, end, POINT) || isAt(at, end, COMMA)) && digitAt(at + 1) <= 9) {
        fraction = at;
        at = fractionEnd = pastDigits(at + 1, end);
      }
    } else if (step === MONTH_NAME || step === LONG_MONTH_NAME) {
      at = pastLetters(at, end);
      setPart(MONTH, placeAmong(MONTH_NAMES, start, at));
    } else if (step === GAP) {
      at = pastGap(at, end);
    } else if (step === WEEKDAY) {
      if (placeAmong(WEEKDAY_NAMES, at, pastLetters(at, end)) > 0) at = pastGap(pastLetters(at, end), end);
    } else if (step === HALF_DAY) {
      at += 2;
      const word = wordAt(start, at);
      if ((word !== 0x6d61 && word !== 0x6d70) || part(HOUR) - 1 > 11) return 0;
      setPart(HOUR, (part(HOUR) % 12) + (word === 0x6d70 ? 12 : 0));
    } else if (step === COLON && <u32>load<u8>(program, 1) === SECOND && !isAt(at, end, COLON)) program++;
    else {
      const byte = <u32>load<u8>(at++);
      if (step === ANY_MARK ? byte - DASH > 2 : byte !== step) return 0;
    }
    if (at > end) return 0;
  }
  if (at !== end) return 0;
  store<u32>(target, pairOf(part(YEAR) / 100) | (pairOf(part(YEAR) % 100) << 16));
  target = writePair(writePair(target + 4, DASH, part(MONTH)), DASH, part(DAY));
  if (!hasClock) return target;
  target = writePair(writePair(writePair(target, 0x54, part(HOUR)), COLON, part(MINUTE)), COLON, part(SECOND));
  return copyText(fraction, fractionEnd, target);
}

/** Returns where the standard text ends, or 0 if the text is not in that format. */
export function reformat(at: usize, end: usize, cellFormat: usize, target: usize): usize {
  numberTraits = 0;
  if (end - at > MAX_CELL_BYTES) return 0;
  if (load<u8>(cellFormat) !== NUMBER) return reformatDate(at, end, cellFormat, target);
  const amountEnd: usize = load<u8>(cellFormat, 3) === 0 ? 0 : withoutCurrency(at, end, cellFormat + 3);
  if (amountEnd > AMOUNT) {
    at = AMOUNT;
    end = amountEnd;
    // Accountants write ($12.00) for -$12.00.
    if (isAt(at, end, OPEN_BRACKET) && digitAt(at + 1) <= 9 && isAt(end - 1, end, CLOSE_BRACKET)) {
      store<u8>(at, DASH);
      end--;
    }
  }
  return reformatNumber(at, end, load<u8>(cellFormat, 1), load<u8>(cellFormat, 2), target);
}

/** Reformats cells into `target`, which needs 16 bytes more than each. Returns the first that stays as it is, or -1. */
export function reformatCells(views: usize, kinds: usize, count: u32, cellFormat: usize, target: usize): i32 {
  let failed = -1;
  for (let slot: u32 = 0; slot < count; slot++) {
    if (load<u8>(kinds + slot) === 0) continue;
    const end = reformat(startOf(views, slot), endOf(views, slot), cellFormat, target);
    if (end !== 0) {
      setView(views, slot, target, end);
      target = end;
    } else if (failed < 0) failed = slot;
  }
  return failed;
}
