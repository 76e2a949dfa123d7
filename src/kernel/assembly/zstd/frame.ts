// Zstandard's frames (RFC 8878, 3.1).
import { xxHash64 } from '../shared/xxhash';
import { COMPRESSED, MAGIC, MAX_BLOCK_BYTES, ONE_BYTE, RAW, SINGLE_SEGMENT } from '../shared/zstd';
import { decodeBlock, startFrame } from './block';

/** The magic number of a skippable frame, without its last four bits. */
const SKIPPABLE: u32 = 0x184d2a5;
const RESERVED: usize = 0x08;
const CONTENT_CHECKSUM: usize = 0x04;

/** @inline */
function unsignedAt(at: usize, bytes: usize): u64 {
  return bytes === 0 ? 0 : load<u64>(at) & (<u64>-1 >> <u64>(64 - (bytes << 3)));
}

/**
 * Returns the size written, or -1 for data that is damaged, needs a dictionary or does not fit.
 * `buffer` holds a block's literals: 128 KiB, or `room` bytes if that is less.
 */
export function decode(source: usize, size: usize, target: usize, room: usize, buffer: usize): i32 {
  const end = source + size;
  const outEnd = target + room;
  let at = source;
  let out = target;
  while (at < end && end - at >= 8) {
    if (load<u32>(at) >> 4 === SKIPPABLE) {
      if (<usize>load<u32>(at, 4) > end - at - 8) return -1;
      at += 8 + load<u32>(at, 4);
      continue;
    }
    const flags = <usize>load<u8>(at, 4);
    if (load<u32>(at) !== MAGIC || flags & RESERVED) return -1;
    at += flags & SINGLE_SEGMENT ? 5 : 6;
    const dictionaryBytes: usize = (1 << (flags & 3)) >> 1;
    if (unsignedAt(at, dictionaryBytes) !== 0) return -1;
    const sizeBytes: usize = flags >> 6 ? 1 << (flags >> 6) : (flags >> 5) & 1;
    const claimed = unsignedAt(at + dictionaryBytes, sizeBytes) + (sizeBytes === 2 ? 256 : 0);
    at += dictionaryBytes + sizeBytes;

    const content = out;
    startFrame(content);
    for (let header: usize = 0; !(header & 1); ) {
      header = load<u32>(at) & 0xffffff;
      at += 3;
      const kind = <i32>(header >> 1) & 3;
      const length = header >> 3;
      const stored: usize = kind === ONE_BYTE ? 1 : length;
      if (at > end || stored > end - at || kind > COMPRESSED) return -1;
      if (kind === COMPRESSED) {
        out = length > MAX_BLOCK_BYTES ? 0 : decodeBlock(at, at + length, out, outEnd, buffer);
        if (out === 0) return -1;
      } else {
        if (length > outEnd - out) return -1;
        if (kind === RAW) memory.copy(out, at, length);
        else memory.fill(out, load<u8>(at), length);
        out += length;
      }
      at += stored;
    }
    if (sizeBytes !== 0 && claimed !== <u64>(out - content)) return -1;
    if (flags & CONTENT_CHECKSUM) {
      if (load<u32>(at) !== <u32>xxHash64(content, out - content)) return -1;
      at += 4;
    }
  }
  return at === end ? <i32>(out - target) : -1;
}
