// The search of the middle levels. It follows chains of earlier positions with the same hash, and puts off a match if
// the next position has a better one.
import { endOfMatch } from '../shared/match-finder';
import { BIT, entropy, highBit } from './bits';
import { foundOffset, LONG_ENOUGH, nextLongerMatch, startSearch } from './chains';
import { countBytes } from './literals';
import { addSequence, endParse, recent1, recent2 } from './parse';
import { startOfMatch, UNSEARCHED_BYTES } from './search-fast';
import { BYTE_COUNTS } from './tables';

/** About what the three symbols of a sequence cost. */
const SEQUENCE_COST = 9 * BIT;
const REPEAT_COST = 5 * BIT;

let literalCost = 0;
let bestOffset: usize = 0;
let bestStop: usize = 0;

/** Returns how much the best match at `at` saves, if that is more than `best`. It leaves the match in two globals. */
export function findBest(history: usize, at: usize, end: usize, recent: usize, depth: i32, best: i32): i32 {
  let stop = at + 3;
  if (recent <= at - history && (load<u32>(at) ^ load<u32>(at - recent)) << 8 === 0) {
    stop = endOfMatch(stop, recent, end);
    const saving = <i32>(stop - at) * literalCost - REPEAT_COST;
    if (saving > best) {
      best = saving;
      bestOffset = recent;
      bestStop = stop;
    }
  }
  startSearch(at, depth);
  while ((stop = nextLongerMatch(history, at, end, stop)) !== 0) {
    const saving = <i32>(stop - at) * literalCost - SEQUENCE_COST - <i32>highBit(foundOffset + 3) * BIT;
    if (saving > best) {
      best = saving;
      bestOffset = foundOffset;
      bestStop = stop;
    }
  }
  return best;
}

/** It tries `depth` earlier positions for each, and puts off a match for up to `patience` positions. */
export function searchLazy(history: usize, start: usize, end: usize, depth: i32, patience: usize): void {
  const sampled = countBytes(start, end - start, 256, 2048);
  literalCost = max(<i32>((entropy(BYTE_COUNTS, 256, sampled) * BIT) / sampled), 4 * BIT);
  const last = end - UNSEARCHED_BYTES;
  let literal = start;
  let at = max(start, history + 1);
  while (at < last) {
    let best = findBest(history, at, end, at > literal ? recent1 : recent2, depth, 0);
    if (best === 0) {
      at += 1 + ((at - literal) >> 7);
      continue;
    }
    for (let next = at + 1; next < last && next <= at + patience + 1 && bestStop - at < LONG_ENOUGH; next++) {
      // One position beyond its patience, it still tries the last offset, which is quick.
      const later = findBest(history, next, end, recent1, next > at + patience ? 0 : depth, best);
      if (later === best) continue;
      best = later;
      at = next;
    }
    at = startOfMatch(history, literal, at, bestOffset);
    addSequence(literal, at - literal, bestOffset, bestStop - at);
    at = literal = bestStop;
  }
  endParse(literal, end);
}
