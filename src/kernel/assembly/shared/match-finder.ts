// The greedy search for repeats that the Snappy, LZ4 and LZO encoders share.
import { workspace } from './workspace';

const MAX_HASH_BITS: usize = 14;
/** No match starts in the last bytes, as LZ4 requires; it also keeps wide loads inside the input. */
const UNSEARCHED_BYTES: usize = 12;
const UNMATCHED_BYTES: usize = 5;
/** The search is judged after each stretch; where it saved next to nothing, more and more input is passed over. */
const STRETCH_BYTES: usize = 4096;
const MAX_SKIP_BYTES: usize = 32768;

/** The first byte that is not written yet. */
let pending: usize = 0;

/** Where the table holds the low 16 bits of the last position at which `word` was seen. @inline */
function slotOf(word: u32, mask: usize): usize {
  return workspace() + (((word * 0x1e35a7bd) >> (31 - <u32>MAX_HASH_BITS)) & mask);
}

/** Writes the sequences whose matches start from `at` to `last`. */
function searchStretch<Format>(source: usize, end: usize, mask: usize, at: usize, last: usize, out: usize): usize {
  const format = changetype<Format>(0);
  let literal = pending;
  while (at < last) {
    const word = load<u64>(at);
    const slot = slotOf(<u32>word, mask);
    const offset = (at - source - load<u16>(slot)) & 0xffff;
    store<u16>(slot, at - source);
    let difference = load<u64>(at - offset) ^ word;
    if (<u32>difference !== 0 || offset - 1 >= format.maxOffset()) {
      at += 1 + (min<usize>(at - literal, 1024) >> 5);
      continue;
    }
    let stop = at;
    while (difference === 0 && stop < end - UNSEARCHED_BYTES) {
      stop += 8;
      difference = load<u64>(stop) ^ load<u64>(stop - offset);
    }
    stop += <usize>(ctz(difference) >> 3);
    if (stop > end - UNMATCHED_BYTES) stop = end - UNMATCHED_BYTES;
    while (load<u8>(at - 1) === load<u8>(at - 1 - offset) && at > literal && at - offset > source) at--;
    out = format.writeSequence(out, literal, at - literal, offset, stop - at);
    store<u16>(slotOf(load<u32>(stop - 1), mask), stop - 1 - source);
    at = literal = stop;
  }
  pending = literal;
  return out;
}

export function encodeSequences<Format>(source: usize, size: usize, target: usize): usize {
  const end = source + size;
  let out = target;
  pending = source;
  if (size > UNSEARCHED_BYTES) {
    const tableBytes: usize = 2 << min<usize>(32 - clz(size), MAX_HASH_BITS);
    memory.fill(workspace(), 0, tableBytes);
    const last = end - UNSEARCHED_BYTES;
    for (let at = source + 1, skip: usize = 0; at < last; ) {
      const saved = pending - out;
      const stop = at + min(STRETCH_BYTES, last - at);
      out = searchStretch<Format>(source, end, tableBytes - 2, at, stop, out);
      skip = <i32>(pending - out - saved) < <i32>(STRETCH_BYTES >> 6) ? min(skip + (skip >> 1) + 1024, MAX_SKIP_BYTES) : 0;
      at = max(pending, stop + min(skip, last - stop));
    }
  }
  return changetype<Format>(0).writeEnd(out, pending, end - pending);
}
