import { copyLiteral, copyMatch, copyShortSequence } from '../shared/match';
import { WORKSPACE } from '../shared/workspace';

const MAX_SHORT_LITERAL: usize = 60;
const MAX_COPY: usize = 64;
/** What a pair in the fast loops can make. */
const MAX_PAIR: usize = 48;
/** The input is surveyed this much at a time. A running call is never optimised, so each is kept short. */
const STRETCH: usize = 4096;
const TAGS: usize = WORKSPACE;
/** Entry n keeps the low n bytes of a word. */
const MASKS: usize = TAGS + 2048;
const STEPS: usize = MASKS + 2048;
const LITERALS: usize = STEPS + STRETCH + 64;

let hasTables = false;

/** By the tag of a copy: its size, the high bits of its offset, and a mask for the bytes that give the rest. */
function buildTables(): void {
  for (let tag: usize = 0; tag < 256; tag++) {
    const entry = tag << 3;
    const kind = tag & 3;
    store<u16>(entry, kind === 1 ? ((tag >> 2) & 7) + 4 : (tag >> 2) + 1, TAGS);
    store<u16>(entry, kind === 1 ? (tag >> 5) << 8 : 0, TAGS + 2);
    store<u32>(entry, kind === 1 ? 0xff : kind === 2 ? 0xffff : 0, TAGS + 4);
    store<u64>(entry, ((<u64>1) << entry) - 1, MASKS);
  }
  hasTables = true;
}

// Most data is pairs: an optional short literal, then a near copy.
/** The stretch that was surveyed. */
let base: usize = 0;
let surveyed: usize = 0;
/** Where the loops over pairs stopped. */
let at: usize = 0;

/**
 * Takes every byte of a stretch for the tag of a copy, and notes how far off the next copy would be and how long a
 * literal lies between. Finding a tag then waits for one load, and not for the last tag to be taken apart.
 */
function survey(start: usize, size: usize): void {
  const one = i8x16.splat(1);
  const three = i8x16.splat(3);
  for (let i: usize = 0; i < size; i += 16) {
    const isShort = i8x16.eq(v128.and(v128.load(start + i), three), one);
    const next = v128.bitselect(v128.load(start + i, 2), v128.load(start + i, 3), isShort);
    const isLiteral = i8x16.gt_s(one, v128.and(next, three));
    const literal = i8x16.sub(i16x8.shr_u(v128.and(next, isLiteral), 2), isLiteral);
    v128.store(i, literal, LITERALS);
    v128.store(i, i8x16.add(i8x16.sub(literal, isLiteral), i8x16.add(isShort, three)), STEPS);
  }
  base = start;
  surveyed = size;
}

/**
 * Decodes pairs until one is out of the ordinary. The first has its copy at `place` in the stretch. Pairs of int64s and
 * doubles make 8 bytes each, and are fastest as words, since each load then finds one whole earlier store. @inline
 */
function decodeWhile(asWords: bool, place: usize, literal: usize, target: usize, out: usize, outStop: usize): usize {
  const start = base;
  const stop = surveyed;
  while (place < stop) {
    if (out >= outStop) break;
    const copy = start + place;
    const entry = (<usize>load<u8>(copy)) << 3;
    const size = <usize>load<u16>(entry, TAGS);
    const offset = <usize>((load<u32>(copy, 1) & load<u32>(entry, TAGS + 4)) | load<u16>(entry, TAGS + 2));
    if (offset < literal + size) break;
    if (asWords) {
      if (literal + size !== 8) break;
      if (out - offset < target) break;
      const old = load<u64>(out - offset);
      store<u64>(out, old ^ ((old ^ load<u64>(copy - literal)) & load<u64>(literal << 3, MASKS)));
      out += 8;
    } else {
      const match = out + literal;
      if (literal > 16) break;
      if (size > 32) break;
      if (match - offset < target) break;
      copyShortSequence(out, copy - literal, match, offset);
      out = match + size;
    }
    literal = load<u8>(place, LITERALS);
    place += load<u8>(place, STEPS);
  }
  at = start + place - literal - usize(literal > 0);
  return out;
}

// Exported only so that they stay functions of their own, which keeps their values in registers.
export function decodeWords(place: usize, literal: usize, target: usize, out: usize, outStop: usize): usize {
  return decodeWhile(true, place, literal, target, out, outStop);
}

export function decodePairs(place: usize, literal: usize, target: usize, out: usize, outStop: usize): usize {
  return decodeWhile(false, place, literal, target, out, outStop);
}

/** A pair of one new byte and the upper seven of the last word, with a gap for that byte. */
const COUNTER_PAIR: u32 = 0x080d0000;

/** Decodes a run of int64s that differ only in their lowest byte, as ids do, four at a time. Returns their number. @inline */
function decodeCounters(from: usize, most: usize, out: usize): usize {
  const high = i64x2.splat(load<u64>(out - 8) & ~0xff);
  let count: usize = 0;
  for (; count + 4 <= most; count += 4) {
    const gaps = v128.xor(v128.load(from + (count << 2)), i32x4.splat(COUNTER_PAIR));
    if (v128.any_true(v128.and(gaps, i32x4.splat(0xffff00ff)))) break;
    const lows = i32x4.shr_u(gaps, 8);
    v128.store(out + (count << 3), v128.or(high, i64x2.extend_low_i32x4_u(lows)));
    v128.store(out + (count << 3), v128.or(high, i64x2.extend_high_i32x4_u(lows)), 16);
  }
  return count;
}

/** Returns the size written, or -1 for data that is damaged or does not fit. */
export function decode(source: usize, size: usize, target: usize, room: usize): i32 {
  if (!hasTables) buildTables();
  const end = source + size;
  let from = source;
  let claimed: u64 = 0;
  for (let shift: u64 = 0; ; shift += 7) {
    if (from === end || shift > 28) return -1;
    const byte = load<u8>(from++);
    claimed |= (<u64>(byte & 127)) << shift;
    if (byte < 128) break;
  }
  if (claimed > <u64>room) return -1;
  const outEnd = target + <usize>claimed;
  const outStop = outEnd - MAX_PAIR;
  let out = target;
  let misses = 0;
  let nextRun: usize = 0;
  surveyed = 0;
  while (from < end) {
    const tag = <usize>load<u8>(from);
    const operand = <usize>load<u32>(from, 1);
    const kind = tag & 3;
    let length = (tag >> 2) + 1;
    if (kind === 0) {
      from++;
      if (length > MAX_SHORT_LITERAL) {
        from += length - MAX_SHORT_LITERAL;
        length = (operand & (<usize>-1 >> ((64 - length) << 3))) + 1;
      }
      if (from > end || length - 1 >= min(end - from, outEnd - out)) return -1;
      copyLiteral(out, from, length);
      from += length;
      out += length;
      continue;
    }
    let offset = operand;
    if (kind === 1) {
      length = ((tag >> 2) & 7) + 4;
      offset = ((tag >> 5) << 8) | (operand & 0xff);
    } else if (kind === 2) offset &= 0xffff;
    from += kind === 3 ? 5 : kind + 1;
    if (offset - 1 >= out - target || length > outEnd - out) return -1;
    copyMatch(out, offset, length);
    out += length;

    if (from < end && out - target >= 8) {
      const counters = decodeCounters(from, min((end - from) >> 2, (outEnd - out) >> 3), out);
      from += counters << 2;
      out += counters << 3;
      // Only a few odd pairs lie between two runs.
      if (counters >= 16) nextRun = out + 64;
      if (out < nextRun) continue;
    }
    const next = <usize>load<u8>(from);
    const literal = select<usize>(0, (next >> 2) + 1, next & 3);
    const copy = from + literal + usize(literal > 0);
    // What follows a long copy is most likely another.
    if (length === MAX_COPY || literal > 16 || copy >= end) continue;
    if (copy - base >= surveyed) {
      survey(copy, min(STRETCH, end - copy));
      misses = 0;
    }
    if (misses < 4) {
      const before = out;
      out = decodeWords(copy - base, literal, target, out, outStop);
      misses = out - before < 64 ? misses + 1 : 0;
    } else out = decodePairs(copy - base, literal, target, out, outStop);
    from = at;
  }
  return from === end && out === outEnd ? <i32>claimed : -1;
}
