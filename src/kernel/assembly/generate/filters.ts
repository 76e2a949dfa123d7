// Rewrites cells of UTF-8. Each filter reads `count` views at `cells`, writes any new text at `at`, and fills `views`.
import { append, storeView } from '../shared/views';

/** @inline */
function startOf(cells: usize, row: u32): usize {
  return load<u32>(cells + (row << 3));
}

/** @inline */
function endOf(cells: usize, row: u32): usize {
  return startOf(cells, row) + load<u32>(cells + (row << 3), 4);
}

/** The bytes of the character at `from`. @inline */
function widthAt(from: usize): u32 {
  // A branch, so that the next character's place does not wait for this one's byte.
  if (load<i8>(from) >= 0) return 1;
  return clz<u32>(~((<u32>load<u8>(from)) << 24));
}

function countCharacters(from: usize, end: usize): i32 {
  let count = 0;
  for (; from < end; from++) count += i32(load<i8>(from) >= -64);
  return count;
}

/** @inline */
function skipCharacters(from: usize, end: usize, count: i32): usize {
  for (; count > 0 && from < end; count--) from += widthAt(from);
  return from;
}

/** White space as JavaScript's `trim` knows it. */
function isSpaceAt(from: usize): bool {
  const byte = <u32>load<u8>(from);
  if (byte < 0x80) return byte === 0x20 || byte - 9 < 5;
  const bytes = bswap<u32>(load<u32>(from)) >> 8;
  if (bytes >> 8 === 0xc2a0 || bytes - 0xe28080 <= 10 || bytes - 0xe280a8 <= 1) return true;
  return bytes === 0xe19a80 || bytes === 0xe280af || bytes === 0xe2819f || bytes === 0xe38080 || bytes === 0xefbbbf;
}

function pastDigits(from: usize, end: usize): usize {
  while (from < end && <u32>load<u8>(from) - 0x30 < 10) from++;
  return from;
}

/** Doubles each `mark`, and puts one at both ends if `wraps`. */
export function escapeQuotes(cells: usize, count: u32, at: usize, views: usize, mark: u32, wraps: bool): void {
  for (let row: u32 = 0; row < count; row++) {
    const start = at;
    store<u8>(at, mark);
    at += usize(wraps);
    for (let from = startOf(cells, row), end = endOf(cells, row); from < end; from++) {
      const byte = <u32>load<u8>(from);
      store<u16>(at, byte * 0x101);
      at += 1 + usize(byte === mark);
    }
    store<u8>(at, mark);
    at += usize(wraps);
    storeView(views, row, start, at);
  }
}

/**
 * Changes the case of the 26 letters from `first`: at a cell's start, and also after spaces or after other characters if
 * told so. Gives up, with false, at any text that is not ASCII.
 */
export function flipAsciiCase(
  cells: usize,
  count: u32,
  at: usize,
  views: usize,
  first: u32,
  afterSpace: u32,
  afterOther: u32,
): bool {
  const letters = i8x16.splat(<i8>first);
  const afterSpaces = i8x16.splat(<i8>(afterSpace << 5));
  const afterOthers = i8x16.splat(<i8>(afterOther << 5));
  for (let row: u32 = 0; row < count; row++) {
    const from = startOf(cells, row);
    const size = <u32>(endOf(cells, row) - from);
    for (let done: u32 = 0; done < size; done += 16) {
      const bytes = v128.load(from + done);
      if (<u32>ctz(i8x16.bitmask(bytes)) < min<u32>(size - done, 16)) return false;
      const before = v128.load(from + done - 1);
      const areSpaces = v128.or(
        i8x16.eq(before, i8x16.splat(0x20)),
        i8x16.lt_u(i8x16.sub(before, i8x16.splat(9)), i8x16.splat(5)),
      );
      let flips = v128.bitselect(afterSpaces, afterOthers, areSpaces);
      if (done === 0) flips = i8x16.replace_lane(flips, 0, 0x20);
      const areLetters = i8x16.lt_u(i8x16.sub(bytes, letters), i8x16.splat(26));
      v128.store(at + done, v128.xor(bytes, v128.and(flips, areLetters)));
    }
    storeView(views, row, at, at + size);
    at += size;
  }
  return true;
}

/** A mask has `stepCount` words: a byte to copy, or one of the signs x, w and * negated. */
export function maskCells(cells: usize, count: u32, at: usize, views: usize, steps: usize, stepCount: u32): void {
  for (let row: u32 = 0; row < count; row++) {
    const start = at;
    let from = startOf(cells, row);
    const end = endOf(cells, row);
    for (let next = steps; next < steps + (stepCount << 2); next += 4) {
      const step = load<i32>(next);
      if (step >= 0) store<u8>(at++, step);
      while (step < 0 && from < end) {
        const width = widthAt(from);
        from += width;
        if (step === -0x77 && isSpaceAt(from - width)) break;
        store<u32>(at, load<u32>(from - width));
        at += width;
        if (step === -0x78) break;
      }
    }
    storeView(views, row, start, at);
  }
}

/** Stands for each byte that an index has read. UTF-8 has no such byte. */
const TAKEN: u32 = 0xff;

/** @inline */
function isGapAt(from: usize): bool {
  return load<u8>(from) <= 0x20 || (load<u8>(from) > 0x7f && isSpaceAt(from));
}

/** Writes a view of each character, or of each word, and returns how many they are. */
function listParts(from: usize, end: usize, areWords: bool, parts: usize): i32 {
  let count = 0;
  while (from < end) {
    const start = from;
    if (areWords) while (from < end && !isGapAt(from)) from += widthAt(from);
    const isPart = !areWords || from > start;
    storeView(parts, count, start, areWords ? from : start + widthAt(start));
    count += i32(isPart);
    if (from < end) from += widthAt(from);
  }
  return count;
}

/**
 * The same for a mask that also names characters or words by their place. A step is three words: that of `maskCells`,
 * or X or W negated for an index, and the first and last place. An index reads the original text, and what it reads is
 * no longer there for a later x, w or *. `left` has room for any cell, and `parts` for a view of each of its bytes.
 */
export function maskByPlace(
  cells: usize,
  count: u32,
  at: usize,
  views: usize,
  steps: usize,
  stepCount: u32,
  left: usize,
  parts: usize,
): void {
  for (let row: u32 = 0; row < count; row++) {
    const start = at;
    const text = startOf(cells, row);
    const end = endOf(cells, row);
    const shift = left - text;
    append(left, text, <u32>(end - text));
    let from = text;
    let listed = 0;
    let partCount = 0;
    for (let next = steps; next < steps + stepCount * 12; next += 12) {
      const step = load<i32>(next);
      if (step >= 0) store<u8>(at++, step);
      else if (step === -0x58 || step === -0x57) {
        const areWords = step === -0x57;
        if (listed !== step) partCount = listParts(text, end, areWords, parts);
        listed = step;
        const first = load<i32>(next, 4) + (load<i32>(next, 4) < 0 ? partCount : 0);
        const last = load<i32>(next, 8) + (load<i32>(next, 8) < 0 ? partCount : 0);
        // A range that is written forwards, as 1..-1 is, holds nothing where the text is too short for it.
        if (load<i32>(next, 4) >= 0 && load<i32>(next, 8) < 0 && first > last) continue;
        const low = max(min(first, last), 0);
        const high = min(max(first, last), partCount - 1);
        for (let done = 0; done <= high - low; done++) {
          const part = parts + ((first > last ? high - done : low + done) << 3);
          let taken = <usize>load<u32>(part);
          let stop = taken + load<u32>(part, 4);
          if (areWords && done > 0) store<u8>(at++, 0x20);
          at = append(at, taken, load<u32>(part, 4));
          // A word takes one space along: the one after it, or else the one before.
          if (areWords && stop < end) stop += widthAt(stop);
          else if (areWords) while (taken > text && load<i8>(--taken) < -64) {}
          for (; taken < stop; taken++) store<u8>(taken + shift, TAKEN);
        }
      } else {
        while (from < end) {
          const character = from;
          from += widthAt(character);
          if (<u32>load<u8>(character + shift) === TAKEN) continue;
          if (step === -0x77 && isGapAt(character)) break;
          store<u32>(at, load<u32>(character));
          at += from - character;
          if (step === -0x78) break;
        }
      }
    }
    storeView(views, row, start, at);
  }
}

const SPELLED = memory.data(80);

/** Rewrites each integer in a base, and copies any other cell. Gives up, with false, at one of over 18 digits. */
export function compactCells(cells: usize, count: u32, at: usize, views: usize, base: u32): bool {
  for (let row: u32 = 0; row < count; row++) {
    const start = at;
    const first = startOf(cells, row);
    const end = endOf(cells, row);
    const digits = first + usize(<u32>load<u8>(first) === 0x2d);
    if (digits >= end || pastDigits(digits, end) < end) at = append(at, first, <u32>(end - first));
    else {
      if (end - digits > 18) return false;
      let value: u64 = 0;
      for (let from = digits; from < end; from++) value = value * 10 + <u64>load<u8>(from) - 0x30;
      if (digits > first && value > 0) store<u8>(at++, 0x2d);
      let spelled = SPELLED + 64;
      do {
        const rest = value / base;
        const digit = <u32>(value - rest * base);
        store<u8>(--spelled, digit + select<u32>(0x30, 0x57, digit < 10));
        value = rest;
      } while (value > 0);
      at = append(at, spelled, <u32>(SPELLED + 64 - spelled));
    }
    storeView(views, row, start, at);
  }
  return true;
}

/**
 * Replaces each byte by its view in `table`, of up to 16 bytes, and drops the first `skipped` bytes of each result. Returns -1, or gives
 * up with the first byte whose view has no address.
 */
export function translateCells(cells: usize, count: u32, at: usize, views: usize, table: usize, skipped: u32): i32 {
  for (let row: u32 = 0; row < count; row++) {
    const start = at;
    for (let from = startOf(cells, row), end = endOf(cells, row); from < end; from++) {
      const view = table + ((<u32>load<u8>(from)) << 3);
      if (load<u32>(view) === 0) return load<u8>(from);
      v128.store(at, v128.load(load<u32>(view)));
      at += load<u32>(view, 4);
    }
    storeView(views, row, min(start + skipped, at), at);
  }
  return -1;
}

/** Keeps the characters from `first` up to `last`. Either counts from the end if negative. */
export function sliceCells(cells: usize, count: u32, views: usize, first: i32, last: i32): void {
  for (let row: u32 = 0; row < count; row++) {
    const from = startOf(cells, row);
    const end = endOf(cells, row);
    const length = first < 0 || last < 0 ? countCharacters(from, end) : 0;
    const skipped = first < 0 ? max(first + length, 0) : first;
    const start = skipCharacters(from, end, skipped);
    storeView(views, row, start, skipCharacters(start, end, (last < 0 ? last + length : last) - skipped));
  }
}

export function trimCells(cells: usize, count: u32, views: usize): void {
  for (let row: u32 = 0; row < count; row++) {
    let from = startOf(cells, row);
    let end = endOf(cells, row);
    while (from < end && isSpaceAt(from)) from += widthAt(from);
    for (let last = end; last > from; ) {
      if (load<i8>(--last) < -64) continue;
      if (!isSpaceAt(last)) break;
      end = last;
    }
    storeView(views, row, from, end);
  }
}

/** Puts the view `separator` between groups of `size` characters, from the right. A number's sign and fraction stay out. */
export function groupCells(cells: usize, count: u32, at: usize, views: usize, size: i32, separator: usize): void {
  for (let row: u32 = 0; row < count; row++) {
    const start = at;
    const first = startOf(cells, row);
    const last = endOf(cells, row);
    let from = first + usize(<u32>load<u8>(first) === 0x2b || <u32>load<u8>(first) === 0x2d);
    let end = pastDigits(from, last);
    const hasFraction = end + 1 < last && <u32>load<u8>(end) === 0x2e && pastDigits(end + 1, last) === last;
    if (end === from || (end < last && !hasFraction)) {
      from = first;
      end = last;
    }
    let next = skipCharacters(from, end, ((countCharacters(from, end) - 1) % size) + 1);
    at = append(at, first, next - first);
    while (next < end) {
      from = next;
      next = skipCharacters(from, end, size);
      at = append(append(at, load<u32>(separator), load<u32>(separator, 4)), from, next - from);
    }
    at = append(at, end, last - end);
    storeView(views, row, start, at);
  }
}
