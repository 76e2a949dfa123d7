import { copyLiteral } from '../shared/match';
import { encodeSequences } from '../shared/match-finder';

const FAR_OFFSET: usize = 16384;

let blockStart: usize = 0;

/** Writes an opcode with a length that starts in its `mask` bits. @inline */
function writeOpcode(out: usize, opcode: usize, mask: usize, length: usize): usize {
  if (length <= mask) {
    store<u8>(out, opcode | length);
  } else {
    store<u8>(out++, opcode);
    for (length -= mask; length > 255; length -= 255) store<u8>(out++, 0);
    store<u8>(out, length);
  }
  return out + 1;
}

/** @inline */
function writeLiteral(out: usize, literal: usize, size: usize): usize {
  if (size > 3) out = writeOpcode(out, 0, 15, size - 3);
  // Up to three literals are counted in the last match; at the start, in a byte of their own.
  else if (out !== blockStart) store<u8>(out - 2, load<u8>(out - 2) | <u8>size);
  else if (size > 0) store<u8>(out++, 17 + size);
  copyLiteral(out, literal, size);
  return out + size;
}

class Lzo {
  /** @inline */
  maxOffset(): usize {
    return 3 * FAR_OFFSET - 1;
  }

  /** @inline */
  writeSequence(out: usize, literal: usize, literalSize: usize, offset: usize, size: usize): usize {
    out = writeLiteral(out, literal, literalSize);
    if (size <= 8 && offset <= 2048) {
      store<u16>(out, ((size - 1) << 5) | (((offset - 1) & 7) << 2) | (((offset - 1) >> 3) << 8));
    } else if (offset <= FAR_OFFSET) {
      out = writeOpcode(out, 32, 31, size - 2);
      store<u16>(out, (offset - 1) << 2);
    } else {
      out = writeOpcode(out, 16 | (((offset - FAR_OFFSET) >> 11) & 8), 7, size - 2);
      store<u16>(out, offset << 2);
    }
    return out + 2;
  }

  /** @inline */
  writeEnd(out: usize, literal: usize, size: usize): usize {
    out = writeLiteral(out, literal, size);
    store<u32>(out, 17); // a far match with no distance
    return out + 3;
  }
}

/** Writes one LZO1X block and returns its size. */
export function encode(source: usize, size: usize, target: usize, isLong: bool): usize {
  blockStart = target;
  return encodeSequences<Lzo>(source, size, target, isLong) - target;
}
