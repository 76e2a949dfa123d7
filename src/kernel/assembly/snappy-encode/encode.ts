import { copyLiteral } from '../shared/match';
import { encodeSequences } from '../shared/match-finder';

/** @inline */
function writeLiteral(out: usize, literal: usize, size: usize): usize {
  if (size <= 60) {
    store<u8>(out, (size - 1) << 2);
    out += <usize>(size !== 0);
  } else {
    const sizeBytes = (39 - clz(size - 1)) >> 3;
    store<u8>(out, (59 + sizeBytes) << 2);
    store<u32>(out, size - 1, 1);
    out += 1 + sizeBytes;
  }
  copyLiteral(out, literal, size);
  return out + size;
}

/** Writes a copy of 4 to 64 bytes. @inline */
function writeCopy(out: usize, offset: usize, size: usize): usize {
  const isShort = <usize>(size < 12) & <usize>(offset < 2048);
  const short = (size << 2) - 15 + ((offset >> 3) & 0xe0);
  store<u32>(out, select<usize>(short, (size << 2) - 2, isShort) | (offset << 8));
  return out + 3 - isShort;
}

class Snappy {
  /** @inline */
  maxOffset(): usize {
    return 0xffff;
  }

  /** @inline */
  writeSequence(out: usize, literal: usize, literalSize: usize, offset: usize, size: usize): usize {
    out = writeLiteral(out, literal, literalSize);
    while (size > 64) {
      const part = select<usize>(64, 60, size >= 68);
      out = writeCopy(out, offset, part);
      size -= part;
    }
    return writeCopy(out, offset, size);
  }

  /** @inline */
  writeEnd(out: usize, literal: usize, size: usize): usize {
    return writeLiteral(out, literal, size);
  }
}

/** Returns the size written. */
export function encode(source: usize, size: usize, target: usize, isLong: bool): usize {
  let out = target;
  let rest = size;
  for (; rest > 127; rest >>= 7) store<u8>(out++, rest | 128);
  store<u8>(out++, rest);
  return encodeSequences<Snappy>(source, size, out, isLong) - target;
}
