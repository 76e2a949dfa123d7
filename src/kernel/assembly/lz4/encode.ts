import { copyLiteral } from '../shared/match';
import { encodeSequences } from '../shared/match-finder';

/** Writes the part of a length that its 4 bits in the token cannot hold. @inline */
function writeLongLength(out: usize, length: usize): usize {
  for (length -= 15; length >= 255; length -= 255) store<u8>(out++, 255);
  store<u8>(out, length);
  return out + 1;
}

/** @inline */
function writeLiteral(out: usize, literal: usize, size: usize, matchBits: usize): usize {
  store<u8>(out++, (min<usize>(size, 15) << 4) | matchBits);
  if (size >= 15) out = writeLongLength(out, size);
  copyLiteral(out, literal, size);
  return out + size;
}

class Lz4 {
  /** @inline */
  maxOffset(): usize {
    return 0xffff;
  }

  /** @inline */
  writeSequence(out: usize, literal: usize, literalSize: usize, offset: usize, size: usize): usize {
    out = writeLiteral(out, literal, literalSize, min<usize>(size - 4, 15));
    store<u16>(out, offset);
    return size < 19 ? out + 2 : writeLongLength(out + 2, size - 4);
  }

  /** @inline */
  writeEnd(out: usize, literal: usize, size: usize): usize {
    return writeLiteral(out, literal, size, 0);
  }
}

/** Writes one block and returns its size. */
export function encode(source: usize, size: usize, target: usize, isLong: bool): usize {
  return encodeSequences<Lz4>(source, size, target, isLong) - target;
}
