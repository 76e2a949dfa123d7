// Finite state entropy coding (RFC 8878, 4.1). A state is its number plus the size of the table.
import { spreadSymbols } from '../shared/zstd';
import { BIT, costOfOneIn, endBits, highBit, putBits, startBits } from './bits';
import { FSE_DRAFT, FSE_TABLE_BYTES, FSE_TABLES, SYMBOL_TALLIES } from './tables';

/** How many states each symbol has, as i16. */
export const SHARES: usize = FSE_DRAFT;
const SPREAD: usize = FSE_DRAFT + 128;
const NEXT_PLACE: usize = SPREAD + 512;

/**
 * A table has 8 bytes for each symbol, and then the states of each symbol in turn, as u16. Added to a state, a symbol's
 * first number has in its upper half how many bits the state sheds. The second finds the next state from what is left.
 */
const STATES: usize = 512;

/** Tables 0 to 2 serve the sequences, and 3 the Huffman weights. @inline */
export function tableAt(index: usize): usize {
  return FSE_TABLES + index * FSE_TABLE_BYTES;
}

/** @inline */
export function talliesAt(index: usize): usize {
  return SYMBOL_TALLIES + (index << 8);
}

/** @inline */
export function tally(index: usize, symbol: usize): void {
  store<u32>(talliesAt(index) + (symbol << 2), load<u32>(talliesAt(index) + (symbol << 2)) + 1);
}

/** How many of a state's low bits are written on the way to a state of `symbol`. @inline */
export function bitsShed(table: usize, symbol: usize, state: u32): u32 {
  return (state + load<u32>(table + (symbol << 3))) >> 16;
}

/** @inline */
export function nextState(table: usize, symbol: usize, state: u32, shed: u32): u32 {
  return load<u16>(load<u32>(table + (symbol << 3), 4) + ((state >> shed) << 1));
}

/** The symbol's state from which a decoder reads the most bits. That is how it finds the end of the Huffman weights. */
export function firstState(table: usize, symbol: usize, accuracy: i32): u32 {
  const shed = (load<u32>(table + (symbol << 3)) + (2 << accuracy) - 1) >> 16;
  return nextState(table, symbol, (shed << 16) - load<u32>(table + (symbol << 3)), shed);
}

/** Fills SHARES in proportion to the tallies, which add up to `total`. Returns the table's accuracy. */
export function shareStates(tallies: usize, symbols: i32, total: u32, maxAccuracy: i32): i32 {
  const accuracy = min(maxAccuracy, max(5, max(highBit(total) - 1, highBit(min<u32>(total, symbols)) + 2)));
  const scale = ((<u64>1) << (accuracy + 32)) / total;
  let spare = 1 << accuracy;
  for (let symbol = 0; symbol < symbols; symbol++) {
    const count = load<u32>(tallies + (symbol << 2));
    const share = max(<i32>((scale * count + 0x80000000) >> 32), <i32>(count > 0));
    store<i16>(symbol << 1, share, SHARES);
    spare -= share;
  }
  // The commonest symbols make up for the rounding, since a state more or less matters least to them.
  while (spare !== 0) {
    let largest = SHARES;
    for (let at = SHARES + 2; at < SHARES + (symbols << 1); at += 2)
      if (load<i16>(at) > load<i16>(largest)) largest = at;
    const change = max(spare, -((<i32>load<i16>(largest) + 6) >> 3));
    store<i16>(largest, load<i16>(largest) + change);
    spare -= change;
  }
  return accuracy;
}

/** The bits that the tallied symbols take under SHARES. Each of them must have a state. */
export function bitsUnderShares(tallies: usize, symbols: i32, accuracy: i32): i32 {
  let cost = 0;
  for (let symbol = 0; symbol < symbols; symbol++) {
    const count = load<i32>(tallies + (symbol << 2));
    if (count > 0) cost += count * (accuracy * BIT - costOfOneIn(abs(<i32>load<i16>(symbol << 1, SHARES))));
  }
  return cost / BIT;
}

/** Writes the description of SHARES, and returns its end. */
export function describeShares(accuracy: i32, out: usize): usize {
  startBits(out);
  putBits(accuracy - 5, 4);
  for (let at = SHARES, remaining = 1 << accuracy; remaining > 0; ) {
    const share = <i32>load<i16>(at);
    const width = <i32>highBit(remaining + 1);
    const shortValues = (2 << width) - remaining - 2;
    const value = share + 1;
    putBits(value >> width ? value + shortValues : value, width + <i32>(value >= shortValues));
    remaining -= share;
    at += 2;
    if (share !== 0) continue;
    let zeros = 0;
    for (; load<i16>(at) === 0; at += 2) zeros++;
    for (; zeros >= 0; zeros -= 3) putBits(min(zeros, 3), 2);
  }
  return endBits();
}

/** Builds a table from SHARES. */
export function buildTable(table: usize, symbols: i32, accuracy: i32): void {
  spreadSymbols(SHARES, symbols, accuracy, SPREAD);
  for (let symbol = 0, place = table + STATES; symbol < symbols; symbol++) {
    const share = abs(<i32>load<i16>(symbol << 1, SHARES));
    const mostShed = accuracy - <i32>highBit(max(share, 1));
    store<i32>(table + (symbol << 3), (mostShed << 16) - (share << mostShed));
    store<u32>(table + (symbol << 3), place - (share << 1), 4);
    store<u32>(symbol << 2, place, NEXT_PLACE);
    place += share << 1;
  }
  for (let state = 0; state < 1 << accuracy; state++) {
    const next = (<usize>load<u8>(state, SPREAD)) << 2;
    store<u16>(load<u32>(next, NEXT_PLACE), state + (1 << accuracy));
    store<u32>(next, load<u32>(next, NEXT_PLACE) + 2, NEXT_PLACE);
  }
}
