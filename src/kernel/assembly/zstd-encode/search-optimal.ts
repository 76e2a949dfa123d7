// The search of the highest levels. It finds the cheapest way to reach each position of a block, at the costs that
// the symbols had in the block's last parse.
import { endOfMatch } from '../shared/match-finder';
import { CODE_BITS, LITERAL_LENGTHS, MATCH_LENGTHS, OFFSETS } from '../shared/zstd';
import { BIT, costOfOneIn, highBit } from './bits';
import { foundOffset, LONG_ENOUGH, nextLongerMatch, startSearch } from './chains';
import { talliesAt } from './fse';
import { countBytes } from './literals';
import {
  addSequence,
  endParse,
  literalsEnd,
  literalsStart,
  MIN_MATCH,
  offsetValue,
  recent1,
  recent2,
  recent3,
  secondAfter,
  startParse,
  thirdAfter,
} from './parse';
import { UNSEARCHED_BYTES } from './search-fast';
import { extraBitsOf, symbolOf, tallySequences } from './sequences';
import { BYTE_COUNTS, COSTS } from './tables';

/** Each position has a node, which tells of the cheapest way to it. */
const NODE_BYTES: usize = 32;
const COST: usize = 0;
/** The literals just before it, and if there are none, the length of the match that ends at it. */
const LITERALS: usize = 4;
const MATCHED: usize = 8;
/** The recent offsets there, of which the first is that of the match. */
const FIRST: usize = 12;
const SECOND: usize = 16;
const THIRD: usize = 20;
/** On the chosen way, the node at which the next match ends. */
const NEXT: usize = 24;

/** In COSTS, the three codes are followed by the bytes. */
const BYTES: usize = 3;

/** Chains find no match of only three bytes, so a table has the block's last position for each hash of three. */
let triples: usize = 0;
let tripleBits: u32 = 0;

/** @inline */
function costOf(code: usize, symbol: usize): i32 {
  return load<i32>((code << 8) + (symbol << 2), COSTS);
}

function setCosts(code: usize, counts: usize, symbols: usize): void {
  // Each symbol is counted a little more than it occurred, so that one which the last parse lacked can still be chosen.
  let total: u32 = symbols;
  for (let symbol: usize = 0; symbol < symbols; symbol++) total += 2 * load<u32>(counts + (symbol << 2));
  for (let symbol: usize = 0; symbol < symbols; symbol++) {
    let cost = costOfOneIn(total) - costOfOneIn(2 * load<u32>(counts + (symbol << 2)) + 1);
    if (code === BYTES) cost = min(max(cost, BIT), CODE_BITS * BIT);
    else cost += BIT * (code === OFFSETS ? symbol : extraBitsOf(code, symbol));
    store<i32>((code << 8) + (symbol << 2), cost, COSTS);
  }
}

/** Takes the costs from some bytes, and from the tallies of the three codes. */
function learnCosts(start: usize, end: usize): void {
  countBytes(start, end - start, end - start, end - start);
  setCosts(BYTES, BYTE_COUNTS, 256);
  setCosts(LITERAL_LENGTHS, talliesAt(LITERAL_LENGTHS), 36);
  setCosts(OFFSETS, talliesAt(OFFSETS), 24);
  setCosts(MATCH_LENGTHS, talliesAt(MATCH_LENGTHS), 53);
}

/** Sets the costs for the first block. They favour matches, since a parse without any would never learn of them. */
export function guessCosts(): void {
  for (let code: usize = 0; code < 3; code++)
    for (let symbol: usize = 0; symbol < 64; symbol++)
      store<u32>(
        talliesAt(code) + (symbol << 2),
        code === OFFSETS ? (symbol === 0 ? 32 : 4) : 64 >> min(symbol >> 1, 7),
      );
  learnCosts(0, 0);
}

/** @inline */
function costOfLength(code: usize, length: usize): i32 {
  return costOf(code, symbolOf(code, length));
}

/** @inline */
function valueFrom(node: usize, offset: usize): usize {
  return offsetValue(
    offset,
    load<u32>(node, LITERALS) > 0,
    load<u32>(node, FIRST),
    load<u32>(node, SECOND),
    load<u32>(node, THIRD),
  );
}

/** Offers the matches of `shortest` to `longest` bytes from a node to the nodes at which they end. */
function offerMatch(node: usize, offset: usize, shortest: usize, longest: usize): void {
  // A node's cost includes the literal length of the sequence that is under way.
  const base = load<i32>(node, COST) + costOf(OFFSETS, highBit(valueFrom(node, offset))) + costOf(LITERAL_LENGTHS, 0);
  for (let length = longest < LONG_ENOUGH ? shortest : longest; length <= longest; length++) {
    const cost = base + costOfLength(MATCH_LENGTHS, length - MIN_MATCH);
    const target = node + length * NODE_BYTES;
    if (cost >= load<i32>(target, COST)) continue;
    store<i32>(target, cost, COST);
    store<u32>(target, 0, LITERALS);
    store<u32>(target, length, MATCHED);
    store<u32>(target, offset, FIRST);
  }
}

/** Offers every match at a position, and returns the length of the longest. */
export function offerMatches(history: usize, at: usize, end: usize, node: usize, depth: i32): usize {
  let longest = MIN_MATCH - 1;
  for (let recent = FIRST; recent <= THIRD; recent += 4) {
    const offset = <usize>load<u32>(node + recent);
    if (offset > at - history || (load<u32>(at) ^ load<u32>(at - offset)) << 8 !== 0) continue;
    const length = endOfMatch(at + MIN_MATCH, offset, end) - at;
    offerMatch(node, offset, MIN_MATCH, length);
    longest = max(longest, length);
  }
  const slot = triples + ((((load<u32>(at) << 8) * 0x9e3779b1) >> (32 - tripleBits)) << 2);
  const offset = at - load<u32>(slot);
  store<u32>(slot, at);
  if (longest < MIN_MATCH && offset > 0 && (load<u32>(at) ^ load<u32>(at - offset)) << 8 === 0) {
    longest = endOfMatch(at + MIN_MATCH, offset, end) - at;
    offerMatch(node, offset, MIN_MATCH, longest);
  }
  startSearch(at, depth);
  for (
    let stop: usize;
    (stop = nextLongerMatch(history, at, end, at + max(longest, MIN_MATCH))) !== 0;
    longest = stop - at
  )
    offerMatch(node, foundOffset, longest + 1, stop - at);
  return longest;
}

/** Gives the node at the end of a match its other recent offsets, now that no cheaper way to it can turn up. */
function settleOffsets(node: usize): void {
  const from = node - load<u32>(node, MATCHED) * NODE_BYTES;
  const hasLiterals = load<u32>(from, LITERALS) > 0;
  const value = valueFrom(from, load<u32>(node, FIRST));
  store<u32>(node, secondAfter(value, hasLiterals, load<u32>(from, FIRST), load<u32>(from, SECOND)), SECOND);
  store<u32>(node, thirdAfter(value, hasLiterals, load<u32>(from, SECOND), load<u32>(from, THIRD)), THIRD);
}

function offerLiteral(node: usize, byte: usize): void {
  const literals = load<u32>(node, LITERALS);
  // A block of nothing but literals has one more than a sequence may.
  const longer =
    costOfLength(LITERAL_LENGTHS, min<u32>(literals + 1, 0x1ffff)) - costOfLength(LITERAL_LENGTHS, literals);
  const cost = load<i32>(node, COST) + costOf(BYTES, byte) + longer;
  const next = node + NODE_BYTES;
  if (cost > load<i32>(next, COST)) return;
  store<i32>(next, cost, COST);
  store<u32>(next, literals + 1, LITERALS);
  v128.store(next, v128.load(node, FIRST), FIRST);
}

export function optimalBytes(blockBytes: usize): usize {
  return (blockBytes + 1) * (NODE_BYTES + 4);
}

/** Replaces the block's parse. `nodes` has the room that `optimalBytes` gives. */
export function searchOptimal(history: usize, start: usize, end: usize, depth: i32, nodes: usize): void {
  startParse();
  const lastNode = nodes + (end - start) * NODE_BYTES;
  for (let node = nodes; node <= lastNode; node += NODE_BYTES) store<i32>(node, i32.MAX_VALUE, COST);
  triples = lastNode + NODE_BYTES;
  tripleBits = highBit(end - start);
  for (let slot = triples; slot < triples + (4 << tripleBits); slot += 4) store<u32>(slot, start);
  store<u64>(nodes, 0, COST);
  store<u32>(nodes, recent1, FIRST);
  store<u32>(nodes, recent2, SECOND);
  store<u32>(nodes, recent3, THIRD);
  for (let at = start; at < end; ) {
    const node = nodes + (at - start) * NODE_BYTES;
    if (at > start && load<u32>(node, LITERALS) === 0) settleOffsets(node);
    const longest = at < end - UNSEARCHED_BYTES ? offerMatches(history, at, end, node, depth) : 0;
    if (longest >= LONG_ENOUGH) at += longest;
    else offerLiteral(node, load<u8>(at++));
  }

  let next: usize = 0;
  for (let node = lastNode; ; node -= load<u32>(node, MATCHED) * NODE_BYTES) {
    node -= load<u32>(node, LITERALS) * NODE_BYTES;
    store<u32>(node, next, NEXT);
    if (node === nodes) break;
    next = node;
  }
  let literal = start;
  for (; next !== 0; next = load<u32>(next, NEXT)) {
    const stop = start + (next - nodes) / NODE_BYTES;
    const length = load<u32>(next, MATCHED);
    addSequence(literal, stop - length - literal, load<u32>(next, FIRST), length);
    literal = stop;
  }
  endParse(literal, end);
  tallySequences();
  learnCosts(literalsStart, literalsEnd);
}
