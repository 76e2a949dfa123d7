// The greedy search for repeats that the Snappy, LZ4 and LZO encoders share.
import { workspace } from './workspace';

const MAX_HASH_BITS = 14;
/** No match starts in the last bytes, as LZ4 requires; it also keeps wide loads inside the input. */
const UNSEARCHED_BYTES: usize = 12;
const UNMATCHED_BYTES: usize = 5;

/** @inline */
function slotOf(word: u32, shift: u32): usize {
  return ((word * 0x9e3779b1) >> shift) << 1;
}

export function encodeSequences<Format>(source: usize, size: usize, target: usize): usize {
  const format = changetype<Format>(0);
  const end = source + size;
  let literal = source;
  let out = target;
  if (size > UNSEARCHED_BYTES) {
    const shift = max<u32>(clz<u32>(<u32>size), 32 - MAX_HASH_BITS);
    memory.fill(workspace(), 0, 2 << (32 - shift));
    const last = end - UNSEARCHED_BYTES;
    let at = source + 1;
    let misses: usize = 32;
    while (at < last) {
      const word = load<u32>(at);
      const slot = workspace() + slotOf(word, shift);
      const offset = (at - source - load<u16>(slot)) & 0xffff;
      store<u16>(slot, at - source);
      if (load<u32>(at - offset) !== word || offset - 1 >= format.maxOffset()) {
        at += misses++ >> 5;
        continue;
      }
      let stop = at + 4;
      while (true) {
        const difference = load<u64>(stop) ^ load<u64>(stop - offset);
        stop += <usize>(ctz(difference) >> 3);
        if (difference !== 0 || stop >= last) break;
      }
      stop = min(stop, end - UNMATCHED_BYTES);
      while (at > literal && at - offset > source && load<u8>(at - 1) === load<u8>(at - 1 - offset)) at--;
      out = format.writeSequence(out, literal, at - literal, offset, stop - at);
      store<u16>(workspace() + slotOf(load<u32>(stop - 1), shift), stop - 1 - source);
      at = literal = stop;
      misses = 32;
    }
  }
  return format.writeEnd(out, literal, end - literal);
}
