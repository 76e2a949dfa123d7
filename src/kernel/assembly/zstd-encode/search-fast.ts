// The search of the lowest levels. It takes the first match that the last offset or a hash table offers.
import { endOfMatch } from '../shared/match-finder';
import { addSequence, endParse, recent1, recent2 } from './parse';

/** No match starts in a block's last bytes, so that a hash never depends on what lies after the input. */
export const UNSEARCHED_BYTES: usize = 8;

/** The table has the last position of each hash, as u32. */
let table: usize = 0;
export let hashedBytes: usize = 0;
let hashShift: u64 = 0;
let multiplier: u64 = 0;

/** Empties a table of `bits`, in which each position is entered by its first `hashed` bytes. */
export function startHashing(history: usize, start: usize, bits: u32, hashed: u32): void {
  table = start;
  hashedBytes = hashed;
  hashShift = 64 - bits;
  multiplier = (<u64>0x9e3779b97f4a7c15) << (64 - 8 * hashed);
  for (let at = start; at < start + (4 << bits); at += 16) v128.store(at, i32x4.splat(history));
}

/** Enters a position in the table, and returns the one that it replaces. @inline */
export function enter(at: usize): usize {
  const slot = table + ((<usize>((load<u64>(at) * multiplier) >> hashShift)) << 2);
  const before = load<u32>(slot);
  store<u32>(slot, at);
  return before;
}

/** Extends a match back over the literals. One of them stays before a match at the last offset, which is cheaper so. @inline */
export function startOfMatch(history: usize, literal: usize, at: usize, offset: usize): usize {
  const first = max(literal + <usize>(offset === recent1), history + offset);
  while (at > first && load<u8>(at - 1) === load<u8>(at - 1 - offset)) at--;
  return at;
}

/** @inline */
function hasSameHashedBytes(at: usize, other: usize): bool {
  return (load<u64>(at) ^ load<u64>(other)) * multiplier === 0;
}

/** Matches may reach back to `history`. It tries two positions at a time, and then moves on by `stride` or more. */
export function searchFast(history: usize, start: usize, end: usize, stride: usize): void {
  const last = end - UNSEARCHED_BYTES - 2;
  let literal = start;
  let at = max(start, history + 1);
  while (at < last) {
    const first = enter(at);
    const second = enter(at + 1);
    let offset = recent1;
    if (load<u32>(at + 2) === load<u32>(at + 2 - offset)) at += 2;
    else if (hasSameHashedBytes(at, first)) offset = at - first;
    else if (hasSameHashedBytes(at + 1, second)) offset = ++at - second;
    else {
      at += stride + ((at - literal) >> 6);
      continue;
    }
    let stop = endOfMatch(at + 4, offset, end);
    if (stop < last) {
      enter(at + 2);
      enter(stop - 2);
    }
    at = startOfMatch(history, literal, at, offset);
    addSequence(literal, at - literal, offset, stop - at);
    // In a column of values of one width, two offsets often take turns.
    while (stop < last && recent2 <= stop - history && load<u32>(stop) === load<u32>(stop - recent2)) {
      at = stop;
      enter(at);
      stop = endOfMatch(at + 4, recent2, end);
      addSequence(at, 0, recent2, stop - at);
    }
    at = literal = stop;
  }
  endParse(literal, end);
}
