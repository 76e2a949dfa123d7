// Draws for many cells at once. `key` points at 16 bytes, and `ids` at a number for each cell.
import { append, storeView } from '../shared/views';
import { xxHash64 } from '../shared/xxhash';

const GOLDEN: u64 = 0x9e3779b97f4a7c15;

/** SplitMix64's finisher, which is one-to-one. @inline */
function mix(word: u64): u64 {
  word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
  word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
  return word ^ (word >> 31);
}

/** @inline */
function hashOf(key: u64, ids: usize, slot: u32): u64 {
  return mix(<u64>(<i64>load<f64>(ids + (slot << 3))) * GOLDEN + key);
}

/** From 0 up to, but not including, 1. @inline */
function fractionOf(hash: u64): f64 {
  return <f64>(<i64>(hash >> 11)) * 1.1102230246251565e-16;
}

/** Whole numbers from `low`, of `size` kinds, times `unit`. */
export function drawWholeNumbers(
  key: usize,
  ids: usize,
  count: u32,
  low: f64,
  size: f64,
  unit: f64,
  values: usize,
): void {
  const word = load<u64>(key);
  for (let slot: u32 = 0; slot < count; slot++) {
    const hash = hashOf(word, ids, slot);
    // A fraction has too few bits to be fair to more than 2^40 kinds.
    const kind = size > 1099511627776 ? <f64>(<i64>(hash % <u64>size)) : floor(fractionOf(hash) * size);
    store<f64>(values + (slot << 3), (low + kind) * unit);
  }
}

/** Lists the slots that a draw with this probability hits, and returns how many they are. */
export function drawHits(key: usize, ids: usize, count: u32, probability: f64, slots: usize): u32 {
  const word = load<u64>(key);
  const limit = <u64>ceil(probability * 9007199254740992.0);
  let hits: u32 = 0;
  for (let slot: u32 = 0; slot < count; slot++) {
    store<u32>(slots + (hits << 2), slot);
    hits += u32(hashOf(word, ids, slot) >> 11 < limit);
  }
  return hits;
}

/** In memory, since V8 would build each constant anew for every value. */
const WORDS = memory.data<u32>([0x21f0aaad, 0x735a2d97, 0x9e3779b9, 0x3c6ef372]);

/** The mixing of generate/run/random.ts, on four words. @inline */
function scramble(words: v128): v128 {
  words = i32x4.mul(v128.xor(words, i32x4.shr_u(words, 16)), v128.load32_splat(WORDS));
  words = i32x4.mul(v128.xor(words, i32x4.shr_u(words, 15)), v128.load32_splat(WORDS, 4));
  return v128.xor(words, i32x4.shr_u(words, 15));
}

/** The second and then the first word of each cell's stream. */
function drawWords(keyLow: u32, keyHigh: u32, ids: usize, count: u32, words: usize): void {
  for (let at: usize = 0; at < count << 3; at += 8) store<i64>(words + at, <i64>load<f64>(ids + at));
  for (let at = words; at < words + (count << 3); at += 32) {
    const first = v128.load(at);
    const second = v128.load(at, 16);
    const counter = scramble(v128.xor(i32x4.shuffle(first, second, 0, 2, 4, 6), i32x4.splat(keyLow)));
    const salt = scramble(
      i32x4.add(i32x4.add(counter, i32x4.splat(keyHigh)), i32x4.shuffle(first, second, 1, 3, 5, 7)),
    );
    const high = scramble(v128.xor(scramble(i32x4.add(counter, v128.load32_splat(WORDS, 8))), salt));
    const low = scramble(v128.xor(scramble(i32x4.add(counter, v128.load32_splat(WORDS, 12))), salt));
    v128.store(at, i32x4.shuffle(low, high, 0, 4, 1, 5));
    v128.store(at, i32x4.shuffle(low, high, 2, 6, 3, 7), 16);
  }
}

/** @inline */
function fractionOfWords(first: u32, second: u32): f64 {
  return (<f64>(((<i64>(first >> 6)) << 26) | <i64>(second >> 6)) + 0.5) * f64.EPSILON;
}

/** The first `Random.fraction` of each cell. */
export function drawFractions(keyLow: u32, keyHigh: u32, ids: usize, count: u32, values: usize): void {
  drawWords(keyLow, keyHigh, ids, count, values);
  for (let at = values; at < values + (count << 3); at += 8) {
    store<f64>(at, fractionOfWords(load<u32>(at, 4), load<u32>(at)));
  }
}

/** The word of a cell's stream at `place`, which counts from 1. */
function wordAt(keyLow: u32, keyHigh: u32, id: i64, place: u32): i32 {
  const counter = scramble(i32x4.splat(<u32>id ^ keyLow));
  const salt = scramble(i32x4.add(counter, i32x4.splat(keyHigh + <u32>(id >> 32))));
  return i32x4.extract_lane(scramble(v128.xor(scramble(i32x4.add(counter, i32x4.splat(place * 0x9e3779b9))), salt)), 0);
}

/** @inline */
function pointOf(high: i32, low: i32, edge: usize): f64 {
  return <f64>(((<i64>(high >> 7)) << 32) + <i64>low) * 1.3877787807814457e-17 * load<f64>(edge);
}

/** @inline */
function bell(x: f64): f64 {
  return Math.exp((-x * x) / 2);
}

/** All tries of `Random.normal`. NaN where the result would depend on the last digit of a runtime's `exp` or `log`. */
function wholeNormal(keyLow: u32, keyHigh: u32, id: i64, edges: usize): f64 {
  for (let place: u32 = 1; ; place += 4) {
    const word = wordAt(keyLow, keyHigh, id, place);
    const edge = edges + ((word & 127) << 3);
    const x = pointOf(word, wordAt(keyLow, keyHigh, id, place + 1), edge);
    if (abs(x) < load<f64>(edge, 8)) return x;
    if (edge === edges) break;
    const fraction = fractionOfWords(wordAt(keyLow, keyHigh, id, place + 2), wordAt(keyLow, keyHigh, id, place + 3));
    const low = bell(load<f64>(edge));
    const gap = bell(x) - (low + fraction * (bell(load<f64>(edge, 8)) - low));
    if (gap > 1e-12) return x;
    if (gap > -1e-12) break;
  }
  return NaN;
}

/**
 * `Random.normal` for each cell, times `deviation` and plus `mean`. Lists the few slots that it leaves to JavaScript,
 * and returns how many they are.
 */
export function drawNormals(
  keyLow: u32,
  keyHigh: u32,
  ids: usize,
  count: u32,
  edges: usize,
  mean: f64,
  deviation: f64,
  values: usize,
  unsettled: usize,
): u32 {
  drawWords(keyLow, keyHigh, ids, count, values);
  let found: u32 = 0;
  for (let slot: u32 = 0; slot < count; slot++) {
    const high = load<i32>(values + (slot << 3), 4);
    const edge = edges + ((high & 127) << 3);
    let x = pointOf(high, load<i32>(values + (slot << 3)), edge);
    if (!(abs(x) < load<f64>(edge, 8))) {
      x = wholeNormal(keyLow, keyHigh, <i64>load<f64>(ids + (slot << 3)), edges);
      if (isNaN(x)) store<u32>(unsettled + (found++ << 2), slot);
    }
    store<f64>(values + (slot << 3), mean + deviation * x);
  }
  return found;
}

/** A hash of each cell's text, as a number from 1 to 2^52, or 0 for an empty cell. */
export function hashCells(views: usize, count: u32, hashes: usize): void {
  for (let slot: u32 = 0; slot < count; slot++) {
    const size = load<u32>(views + (slot << 3), 4);
    const hash = <i64>(xxHash64(load<u32>(views + (slot << 3)), size) >> 12);
    store<f64>(hashes + (slot << 3), size === 0 ? 0 : <f64>(hash + 1));
  }
}

/** Of version 4, and the variant of RFC 9562. */
export function drawUuids(key: usize, ids: usize, count: u32, values: usize): void {
  for (let slot: u32 = 0; slot < count; slot++) {
    const first = hashOf(load<u64>(key), ids, slot);
    store<u64>(values + (slot << 4), (first & ~0xf0000000000000) | 0x40000000000000);
    store<u64>(values + (slot << 4), (mix(first ^ load<u64>(key, 8)) & ~0xc0) | 0x80, 8);
  }
}

/** The steps of generate/generators/spelling.ts, which also says what words follow each. */
const ASCII_SET: u32 = 0;
const LITERAL: u32 = 1;
const EITHER: u32 = 2;
const JUMP: u32 = 3;
const SET: u32 = 4;
const REPEAT: u32 = 5;
const AGAIN: u32 = 6;
const MARK: u32 = 7;
const REFERENCE: u32 = 8;
const END: u32 = 10;

/** The stream moves on by one draw, unless there is nothing to choose. @inline */
function advanced(stream: u64, limit: u32): u64 {
  return stream + select<u64>(GOLDEN, 0, limit > 1);
}

/** @inline */
function below(stream: u64, limit: u32): u32 {
  return <u32>(((mix(stream) >> 32) * <u64>limit) >> 32);
}

/** @inline */
function writeCodePoint(at: usize, point: u32): usize {
  const more = u32(point >= 0x80) + u32(point >= 0x800) + u32(point >= 0x10000);
  store<u8>(at++, more === 0 ? point : (<u32>0xff80 >> more) | (point >> (6 * more)));
  for (let left = more; left > 0; left--) store<u8>(at++, 0x80 | ((point >> (6 * (left - 1))) & 0x3f));
  return at;
}

/** `picks` has the address of each picked choice's branches, one for each slot. @inline */
function spell(step: usize, stream: u64, groups: usize, picks: usize, slot: u32, at: usize): usize {
  for (let kind = load<u32>(step); kind !== END; kind = load<u32>(step)) {
    const size = load<u32>(step, 8);
    let next = step + load<i32>(step, 4);
    if (kind === LITERAL) at = append(at, step + 12, size);
    else if (kind === ASCII_SET || kind === SET || kind === REPEAT) {
      let left = load<u32>(step, 12);
      const lengths = load<u32>(step, 16);
      if (lengths > 1) left += below((stream += GOLDEN), lengths);
      if (kind === ASCII_SET) {
        const stride = advanced(0, size);
        for (const end = at + left; at < end; at++) store<u8>(at, load<u8>(step + below((stream += stride), size), 20));
      } else if (kind === REPEAT) store<u32>(next, left, 8);
      else {
        for (; left > 0; left--) {
          let index = below((stream = advanced(stream, size)), size);
          let span = step + 20;
          for (; index >= load<u32>(span, 4); span += 8) index -= load<u32>(span, 4);
          at = writeCodePoint(at, load<u32>(span) + index);
        }
      }
    } else if (kind === EITHER) next = step + load<u32>(step + (below((stream += GOLDEN), size) << 2), 12);
    else if (kind === AGAIN) {
      store<u32>(step, size - 1, 8);
      if (size === 0) next = step + 12;
    } else if (kind === MARK) store<u32>(groups + (size << 2), at);
    else if (kind === REFERENCE) {
      const start = load<u32>(groups + (size << 3));
      const length = load<u32>(groups + (size << 3), 4) - start;
      memory.copy(at, start, length);
      at += length;
    } else if (kind !== JUMP) {
      next = step + load<u32>(step + (load<u32>(load<u32>(picks + (size << 2)) + (slot << 2)) << 2), 12);
    }
    step = next;
  }
  return at;
}

/**
 * Spells cells from `slot` on, for as long as they start no later than `last`, and returns the next slot.
 * `groups` has 8 bytes for each group.
 */
export function drawText(
  key: usize,
  ids: usize,
  slot: u32,
  count: u32,
  pattern: usize,
  groups: usize,
  groupCount: u32,
  picks: usize,
  at: usize,
  last: usize,
  views: usize,
): u32 {
  for (; slot < count && at <= last; slot++) {
    for (let group: u32 = 0; group < groupCount; group++) store<u64>(groups + (group << 3), 0);
    const start = at;
    at = spell(pattern, hashOf(load<u64>(key), ids, slot), groups, picks, slot, at);
    storeView(views, slot, start, at);
  }
  return slot;
}
