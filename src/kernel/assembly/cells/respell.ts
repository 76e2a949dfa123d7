// Rewrites dates and numbers from a local spelling to the standard one. A spelling is a program of bytes that ends
// in 0; see convert/in/spelling.ts.
import { endOf, SPACE, setView, startOf } from '../shared/cell';
import { COLON, DASH, digitAt, digitsValue, isAt, POINT, pastDigits, pastSign } from '../shared/digits';
import { wordAt } from './words';

/** A number's program is this, its decimal mark, and its mark between thousands. */
const NUMBER = 1;
/** Steps of a date's program, whose other bytes stand for themselves. The first six name the parts. */
const YEAR: u32 = 2;
const MONTH: u32 = 3;
const DAY: u32 = 4;
const HOUR: u32 = 5;
const MINUTE: u32 = 6;
const SECOND: u32 = 7;
const SHORT_YEAR: u32 = 8;
const MONTH_NAME: u32 = 9;
const HALF_DAY: u32 = 10;
const ANY_MARK: u32 = 11;
/** What follows may be left out, from here to the end. */
const OPTIONAL: u32 = 12;

/** No longer text is respelled. */
const MAX_SPELLED: usize = 128;

const PARTS = memory.data(32);
const MONTH_NAMES = 'january february march april may june july august september october november december ';

/** The size of a mark between thousands at `at`, or 0. A space stands for the no-break kinds too. */
function thousandsAt(at: usize, mark: u32): usize {
  if (mark === SPACE && load<u16>(at) === 0xa0c2) return 2;
  if (mark === SPACE && (load<u32>(at) & 0xffffff) === 0xaf80e2) return 3;
  return usize(mark !== 0 && <u32>load<u8>(at) === mark);
}

function copyText(at: usize, end: usize, target: usize): usize {
  while (at < end) store<u8>(target++, load<u8>(at++));
  return target;
}

function respellNumber(at: usize, end: usize, decimal: u32, thousands: u32, target: usize): usize {
  const first = pastSign(at, end);
  let next = pastDigits(first, end);
  target = copyText(at, next, target);
  if (next - first - 1 < 3 && digitAt(first) !== 0) {
    while (next < end && thousandsAt(next, thousands) > 0) {
      const group = next + thousandsAt(next, thousands);
      next = pastDigits(group, end);
      if (next !== group + 3) return 0;
      target = copyText(group, next, target);
    }
  }
  if (next === end) return target;
  if (<u32>load<u8>(next) !== decimal) return <u32>load<u8>(next) === POINT ? 0 : copyText(next, end, target);
  store<u8>(target, POINT);
  return copyText(next + 1, end, target + 1);
}

/** The month whose English name starts with these three or more letters, or 0. */
function monthNamed(at: usize, end: usize): u32 {
  let month: u32 = 1;
  for (let name = 0; name < MONTH_NAMES.length && end - at >= 3; month++) {
    let same = 0;
    while (at + same < end && <i32>(load<u8>(at + same) | 0x20) === MONTH_NAMES.charCodeAt(name + same)) same++;
    if (at + same === end) return month;
    while (MONTH_NAMES.charCodeAt(name++) !== 0x20);
  }
  return 0;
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

function respellDate(at: usize, end: usize, program: usize, target: usize): usize {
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
      if (step === SECOND && at < end && <u32>load<u8>(at) === POINT) {
        fraction = at;
        at = fractionEnd = pastDigits(at + 1, end);
      }
    } else if (step === MONTH_NAME) {
      while (at < end && <u32>(load<u8>(at) | 0x20) - 0x61 < 26) at++;
      setPart(MONTH, monthNamed(start, at));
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

/** Returns where the standard text ends, or 0 if the text is not spelled so. */
export function respell(at: usize, end: usize, spelling: usize, target: usize): usize {
  if (end - at > MAX_SPELLED) return 0;
  if (load<u8>(spelling) !== NUMBER) return respellDate(at, end, spelling, target);
  return respellNumber(at, end, load<u8>(spelling, 1), load<u8>(spelling, 2), target);
}

/** Respells cells into `target`, which needs 16 bytes more than each. Returns the first that stays as it is, or -1. */
export function respellCells(views: usize, kinds: usize, count: u32, spelling: usize, target: usize): i32 {
  let failed = -1;
  for (let slot: u32 = 0; slot < count; slot++) {
    if (load<u8>(kinds + slot) === 0) continue;
    const end = respell(startOf(views, slot), endOf(views, slot), spelling, target);
    if (end !== 0) {
      setView(views, slot, target, end);
      target = end;
    } else if (failed < 0) failed = slot;
  }
  return failed;
}
