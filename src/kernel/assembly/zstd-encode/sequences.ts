// Writes the sequences section of a block (RFC 8878, 3.1.1.3.2).
import {
  DESCRIBED,
  EXTRA_BITS,
  FIRST_SYMBOLS,
  LITERAL_LENGTHS,
  MATCH_LENGTHS,
  maxAccuracy,
  OFFSETS,
  ONE_SYMBOL,
  PREDEFINED,
  PREDEFINED_COUNTS,
  predefinedAccuracy,
  SYMBOL_COUNTS,
} from '../shared/zstd';
import { clear, endBits, highBit, putBits, startBits } from './bits';
import {
  bitsShed,
  bitsUnderShares,
  buildTable,
  describeShares,
  firstState,
  nextState,
  SHARES,
  shareStates,
  tableAt,
  talliesAt,
  tally,
} from './fse';
import {
  LITERAL_LENGTH,
  MATCH_LENGTH,
  MIN_MATCH,
  OFFSET_VALUE,
  SEQUENCE_BYTES,
  sequencesEnd,
  sequencesStart,
} from './parse';
import { SHORT_LENGTHS } from './tables';

/** `tallySequences` rewrites each sequence as its extra bits, their number, and a symbol for each code. */
const EXTRA: usize = 0;
const EXTRA_WIDTH: usize = 8;
const SYMBOLS: usize = 9;

/** From this length on, each symbol stands for a power of two. */
const LONG: usize = 128;
/** Decoders before 1.3.5 refuse a described table that lies in a block's last three bytes. */
const LEAST_DESCRIBED: u32 = 16;
/** By code: the accuracy of its table. */
const ACCURACIES = memory.data(4);

let hasShortLengths = false;

/** @inline */
export function extraBitsOf(code: usize, symbol: usize): u32 {
  return load<u8>(symbol + (code === MATCH_LENGTHS ? 68 : 0), EXTRA_BITS);
}

function listShortLengths(code: usize): void {
  for (let symbol: usize = 0, length: usize = 0; length < LONG; symbol++) {
    for (let left = 1 << extraBitsOf(code, symbol); left > 0; left--)
      store<u8>(code * LONG + length++, symbol, SHORT_LENGTHS);
  }
}

export function prepareSymbols(): void {
  if (hasShortLengths) return;
  listShortLengths(LITERAL_LENGTHS);
  listShortLengths(MATCH_LENGTHS);
  hasShortLengths = true;
}

/** `length` counts from the least that the code has. @inline */
export function symbolOf(code: usize, length: usize): usize {
  return length < LONG
    ? load<u8>(code * LONG + length, SHORT_LENGTHS)
    : highBit(length) + (code === MATCH_LENGTHS ? 36 : 19);
}

/** Counts the symbols of the three codes. */
export function tallySequences(): void {
  clear(talliesAt(0), talliesAt(3) - talliesAt(0));
  for (let at = sequencesStart, end = sequencesEnd; at < end; at += SEQUENCE_BYTES) {
    const literalLength = load<u32>(at, LITERAL_LENGTH);
    const matchLength = load<u32>(at, MATCH_LENGTH) - MIN_MATCH;
    const offset = load<u32>(at, OFFSET_VALUE);
    const literalSymbol = symbolOf(LITERAL_LENGTHS, literalLength);
    const matchSymbol = symbolOf(MATCH_LENGTHS, matchLength);
    const offsetSymbol = highBit(offset);
    tally(LITERAL_LENGTHS, literalSymbol);
    tally(MATCH_LENGTHS, matchSymbol);
    tally(OFFSETS, offsetSymbol);
    const literalBits = extraBitsOf(LITERAL_LENGTHS, literalSymbol);
    const matchBits = extraBitsOf(MATCH_LENGTHS, matchSymbol);
    const lengths =
      (literalLength & ((1 << literalBits) - 1)) | ((matchLength & ((1 << matchBits) - 1)) << literalBits);
    store<u64>(at, <u64>lengths | ((<u64>(offset ^ (1 << offsetSymbol))) << (literalBits + matchBits)), EXTRA);
    const symbols = literalSymbol | (offsetSymbol << 8) | (matchSymbol << 16);
    store<u32>(at, (literalBits + matchBits + offsetSymbol) | (symbols << 8), EXTRA_WIDTH);
  }
}

function sharePredefined(code: usize): void {
  const counts = PREDEFINED_COUNTS + load<u8>(code, FIRST_SYMBOLS);
  for (let symbol: usize = 0; symbol < load<u8>(code, SYMBOL_COUNTS); symbol += 8)
    v128.store(symbol << 1, v128.load8x8_s(counts + symbol), SHARES);
}

/** Builds the cheapest table for a code, enters its mode in the byte at `modes`, and returns the end of its description. */
function chooseTable(code: usize, count: u32, modes: usize, out: usize): usize {
  const tallies = talliesAt(code);
  let symbols = <i32>load<u8>(code, SYMBOL_COUNTS);
  while (load<u32>(tallies + ((symbols - 1) << 2)) === 0) symbols--;
  let mode = PREDEFINED;
  let accuracy = predefinedAccuracy(code);
  if (count > 2 && load<u32>(tallies + ((symbols - 1) << 2)) === count) {
    mode = ONE_SYMBOL;
    accuracy = 0;
    clear(SHARES, 128);
    store<i16>((symbols - 1) << 1, 1, SHARES);
    store<u8>(out++, symbols - 1);
  } else if (count >= LEAST_DESCRIBED) {
    sharePredefined(code);
    const predefinedBits = bitsUnderShares(tallies, symbols, accuracy);
    const ownAccuracy = shareStates(tallies, symbols, count, maxAccuracy(code));
    const end = describeShares(ownAccuracy, out);
    if (bitsUnderShares(tallies, symbols, ownAccuracy) + 8 * <i32>(end - out) < predefinedBits) {
      mode = DESCRIBED;
      accuracy = ownAccuracy;
      out = end;
    }
  }
  if (mode === PREDEFINED) {
    sharePredefined(code);
    symbols = load<u8>(code, SYMBOL_COUNTS);
  }
  buildTable(tableAt(code), symbols, accuracy);
  store<u8>(code, accuracy, ACCURACIES);
  store<u8>(modes, load<u8>(modes) | (mode << (6 - 2 * code)));
  return out;
}

/** The stream is read backwards, so it starts with the last sequence. Returns its end, or 0 if it passes `limit`. */
export function writeSequenceStream(out: usize, limit: usize): usize {
  const first = sequencesStart;
  let at = sequencesEnd - SEQUENCE_BYTES;
  let literalState = startState(LITERAL_LENGTHS, at);
  let offsetState = startState(OFFSETS, at);
  let matchState = startState(MATCH_LENGTHS, at);
  let bits: u64 = 0;
  let width: u32 = 0;
  for (;;) {
    // A sequence has at most 55 extra bits, since no offset passes the window.
    bits |= load<u64>(at, EXTRA) << width;
    width += load<u8>(at, EXTRA_WIDTH);
    store<u64>(out, bits);
    out += width >> 3;
    bits >>= width & 56;
    width &= 7;
    if (out > limit) return 0;
    if (at === first) break;
    at -= SEQUENCE_BYTES;

    const literalSymbol = load<u8>(at, SYMBOLS + LITERAL_LENGTHS);
    let shed = bitsShed(tableAt(LITERAL_LENGTHS), literalSymbol, literalState);
    let group = literalState & ((1 << shed) - 1);
    let groupWidth = shed;
    literalState = nextState(tableAt(LITERAL_LENGTHS), literalSymbol, literalState, shed);
    const matchSymbol = load<u8>(at, SYMBOLS + MATCH_LENGTHS);
    shed = bitsShed(tableAt(MATCH_LENGTHS), matchSymbol, matchState);
    group = (group << shed) | (matchState & ((1 << shed) - 1));
    groupWidth += shed;
    matchState = nextState(tableAt(MATCH_LENGTHS), matchSymbol, matchState, shed);
    const offsetSymbol = load<u8>(at, SYMBOLS + OFFSETS);
    shed = bitsShed(tableAt(OFFSETS), offsetSymbol, offsetState);
    group = (group << shed) | (offsetState & ((1 << shed) - 1));
    offsetState = nextState(tableAt(OFFSETS), offsetSymbol, offsetState, shed);

    bits |= (<u64>group) << width;
    width += groupWidth + shed;
    store<u64>(out, bits);
    out += width >> 3;
    bits >>= width & 56;
    width &= 7;
  }
  startBits(out);
  putBits(<u32>bits, width);
  putBits(matchState, load<u8>(MATCH_LENGTHS, ACCURACIES));
  putBits(offsetState, load<u8>(OFFSETS, ACCURACIES));
  putBits(literalState, load<u8>(LITERAL_LENGTHS, ACCURACIES));
  putBits(1, 1);
  return endBits();
}

function startState(code: usize, sequence: usize): u32 {
  return firstState(tableAt(code), load<u8>(sequence + code, SYMBOLS), load<u8>(code, ACCURACIES));
}

/** Returns the end of the section, or 0 if it passes `limit`. */
export function writeSequences(isTallied: bool, out: usize, limit: usize): usize {
  const count = (sequencesEnd - sequencesStart) / SEQUENCE_BYTES;
  if (count < 128) store<u8>(out++, count);
  else if (count < 0x7f00) {
    store<u16>(out, bswap<u16>(<u16>(count | 0x8000)));
    out += 2;
  } else {
    store<u32>(out, 255 | ((count - 0x7f00) << 8));
    out += 3;
  }
  if (count === 0) return out;
  if (!isTallied) tallySequences();
  const modes = out++;
  store<u8>(modes, 0);
  for (let code: usize = 0; code < 3; code++) out = chooseTable(code, count, modes, out);
  return writeSequenceStream(out, limit);
}
