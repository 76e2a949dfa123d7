import { checksumKernel } from './generated/checksum.js';
import { copyIn, type Pointer, withScratch } from './memory.js';

/** The CRC of zlib, as a signed 32-bit integer, continuing from `previous`. Call it inside `withScratch`. */
export function crc32(start: Pointer, size: number, previous = 0): number {
  return checksumKernel().crc32(start, size, previous);
}

/** Small enough to stay in the processor's cache. */
const PIECE_BYTES = 2 ** 16;

/** The CRC of some bytes outside kernel memory, taken one after another. */
export function crc32Of(parts: readonly Uint8Array[]): number {
  let crc = 0;
  for (const bytes of parts) {
    for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
      const piece = bytes.length > PIECE_BYTES ? bytes.subarray(at, at + PIECE_BYTES) : bytes;
      crc = withScratch(() => crc32(copyIn(piece), piece.length, crc));
    }
  }
  return crc;
}
