// Links each position to the last one with the same hash, and finds matches by following those links.
import { endOfMatch } from '../shared/match-finder';
import { enter, hashedBytes, UNSEARCHED_BYTES } from './search-fast';

/** A match of this length is taken without a look at the others. */
export const LONG_ENOUGH: usize = 256;
/** How many of a match's positions are asked for a chain with longer steps. */
const MOST_CHAINS_COMPARED: usize = 24;

/** Where the link of the position at address 0 would lie. */
let links: usize = 0;

/** The state of a search: the offset that was tried last, the position whose chain it follows, and the tries left. */
export let foundOffset: usize = 0;
let followed: usize = 0;
let triesLeft = 0;

/** The last position before `at` with the same hash, or the start of the history. @inline */
function earlier(at: usize): usize {
  return load<u32>(links + (at << 2));
}

/** Links a block's positions, and the last ones of the block before. `chains` has a u32 for each position from `history` on. */
export function linkPositions(history: usize, start: usize, end: usize, chains: usize): void {
  const base = (links = chains - (history << 2));
  for (let at = max(start - UNSEARCHED_BYTES, history); at < end - UNSEARCHED_BYTES; at++)
    store<u32>(base + (at << 2), enter(at));
}

/** @inline */
export function startSearch(at: usize, depth: i32): void {
  foundOffset = 0;
  followed = at;
  triesLeft = depth;
}

/** A longer match repeats every part of this one, so the search goes on along the part that is rarest. @inline */
function followRarest(at: usize, last: usize, offset: usize): void {
  for (let part = at, longestStep: usize = 0; part <= last; part++) {
    const step = part - offset - earlier(part - offset);
    followed = select(part, followed, step > longestStep);
    longestStep = max(step, longestStep);
  }
}

/** Returns the end of the next match at `at` that reaches past `stop`, which is 3 bytes on or more, or else 0. @inline */
export function nextLongerMatch(history: usize, at: usize, end: usize, stop: usize): usize {
  if (stop >= min(end, at + LONG_ENOUGH)) return 0;
  const from = followed;
  let offset = foundOffset;
  for (let left = triesLeft; left > 0; left--) {
    offset = from - earlier(from - offset);
    if (offset >= at - history) return 0;
    if (load<u32>(stop - 3) !== load<u32>(stop - 3 - offset)) continue;
    const reached = endOfMatch(at, offset, end);
    if (reached <= stop) continue;
    foundOffset = offset;
    triesLeft = left - 1;
    if (left > 4)
      followRarest(at, min(min(reached - hashedBytes, at + MOST_CHAINS_COMPARED), end - UNSEARCHED_BYTES - 1), offset);
    return reached;
  }
  return 0;
}
