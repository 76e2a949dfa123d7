// The greedy search for repeats that the Snappy, LZ4 and LZO encoders share.
import { WORKSPACE } from './workspace';

const MAX_HASH_BITS: usize = 14;
/** No match starts in the last bytes, as LZ4 requires; it also keeps wide loads inside the input. */
const UNSEARCHED_BYTES: usize = 16;
const UNMATCHED_BYTES: usize = 5;
/** The search is judged after each stretch; where it saved next to nothing, more and more input is passed over. */
const STRETCH_BYTES: usize = 4096;
const MAX_SKIP_BYTES: usize = 32768;
/** Before each stretch, this many bytes are tested for rising integers. */
const RISING_BYTES: usize = 64;

/** The first byte that is not written yet. */
let pending: usize = 0;

/** Its low zero bits leave all but the first few bytes of a word out of the hash. */
let multiplier: u64 = 0;

/** Where the table holds the low 16 bits of the last position at which the bytes at `at` were seen. @inline */
function slotOf(at: usize, mask: usize): usize {
  return <usize>((load<u64>(at) * multiplier) >> (63 - <u64>MAX_HASH_BITS)) & mask;
}

/** Enters the last position of a match in the table. @inline */
function remember(stop: usize, mask: usize): usize {
  store<u16>(slotOf(stop - 1, mask), stop - 1, WORKSPACE);
  return stop;
}

/** Where the bytes from `at` first differ from those `offset` before them, or `limit`. @inline */
export function endOfMatch(at: usize, offset: usize, limit: usize): usize {
  for (; at < limit; at += 16) {
    const differences = i8x16.bitmask(i8x16.eq(v128.load(at), v128.load(at - offset))) ^ 0xffff;
    if (differences !== 0) return min(at + ctz(differences), limit);
  }
  return limit;
}

/** Writes the sequences whose matches start from `at` to `last`. */
function searchStretch<Format>(source: usize, end: usize, mask: usize, at: usize, last: usize, out: usize): usize {
  const format = changetype<Format>(0);
  let literal = pending;
  let misses: usize = 32;
  while (at < last) {
    const word = load<u32>(at);
    const slot = slotOf(at, mask);
    const offset = (at - load<u16>(slot, WORKSPACE)) & 0xffff;
    store<u16>(slot, at, WORKSPACE);
    if (load<u32>(at - offset) !== word) {
      at += misses++ >> 5;
      continue;
    }
    if (offset - 1 >= format.maxOffset()) {
      at++;
      continue;
    }
    const same = <usize>ctz(~i8x16.bitmask(i8x16.eq(v128.load(at, 4), v128.load(at - offset, 4))));
    let stop = min(at + 4 + same, end - UNMATCHED_BYTES);
    if (same === 16) stop = endOfMatch(stop, offset, end - UNMATCHED_BYTES);
    for (const first = max(literal, source + offset); at > first; at--) {
      if (load<u8>(at - 1) !== load<u8>(at - 1 - offset)) break;
    }
    out = format.writeSequence(out, literal, at - literal, offset, stop - at);
    misses = 32;
    // The same steps on both sides: in a column of 8-byte values the processor predicts this branch, and so starts on
    // the next value before `stop` is known.
    if (stop - literal === 8) at = literal = remember(literal + 8, mask);
    else at = literal = remember(stop, mask);
  }
  pending = literal;
  return out;
}

/** How many upper bytes the 8-byte integer at `at` shares with the one before, or 0 unless it is greater. @inline */
function sharedByRise(at: usize): usize {
  const word = load<u64>(at);
  const before = load<u64>(at - 8);
  return select<usize>(<usize>clz(word ^ before) >> 3, 0, word > before);
}

/** Whether the next values rise in small steps. */
function areRising(at: usize): bool {
  for (const end = at + RISING_BYTES; at < end; at += 8) if (sharedByRise(at) < 4) return false;
  return true;
}

/**
 * Among rising integers, such as ids and times, the best match for each is the one before. So these are written without
 * a search, from `pending` until one does not rise or has been seen whole.
 */
function writeRising<Format>(source: usize, mask: usize, last: usize, out: usize): usize {
  let at = pending;
  for (; at < last; at += 8) {
    const shared = sharedByRise(at);
    const slot = slotOf(at, mask);
    const offset = (at - load<u16>(slot, WORKSPACE)) & 0xffff;
    if (shared < 4 || (load<u64>(at - offset) === load<u64>(at) && offset - 1 < at - source)) break;
    store<u16>(slot, at, WORKSPACE);
    out = changetype<Format>(0).writeSequence(out, at, 8 - shared, 8, shared);
  }
  pending = at;
  return out;
}

/** It looks for repeats of 4 bytes, or `isLong` of 6: in prose, a shorter one mostly hides a longer one. */
export function encodeSequences<Format>(source: usize, size: usize, target: usize, isLong: bool): usize {
  multiplier = isLong ? 0x79b97f4a7c150000 : 0x1e35a7bd00000000;
  const end = source + size;
  let out = target;
  pending = source;
  if (size > UNSEARCHED_BYTES) {
    const tableBytes: usize = 2 << min<usize>(32 - clz(size), MAX_HASH_BITS);
    for (let slot: usize = 0; slot < tableBytes; slot += 16) v128.store(slot, i16x8.splat(<i16>source), WORKSPACE);
    const last = end - UNSEARCHED_BYTES;
    for (let at = source + 1, skip: usize = 0; at < last; ) {
      if (at - pending < 8 && last - at > RISING_BYTES && pending - source >= 8 && areRising(pending)) {
        out = writeRising<Format>(source, tableBytes - 2, last, out);
        at = max(at, pending);
        if (at >= last) break;
      }
      const saved = pending - out;
      const stop = at + min(STRETCH_BYTES, last - at);
      out = searchStretch<Format>(source, end, tableBytes - 2, at, stop, out);
      skip =
        <i32>(pending - out - saved) < <i32>(STRETCH_BYTES >> 5) ? min(skip + (skip >> 1) + 1024, MAX_SKIP_BYTES) : 0;
      at = max(pending, stop + min(skip, last - stop));
    }
  }
  return changetype<Format>(0).writeEnd(out, pending, end - pending);
}
