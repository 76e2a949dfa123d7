// Inlay's own checksums of page indexes and bloom filters. docs/repair.md has their layout.
import { crc32 } from '../kernel/checksum.js';
import { copyIn, withScratch } from '../kernel/memory.js';

export const CRC_BYTES = 4;

/** An index or a bloom filter is followed by a checksum for each piece of this size, so that a part can be read alone. */
export const PIECE_BYTES = 1024;

export const checksumsSize = (size: number): number => Math.ceil(size / PIECE_BYTES) * CRC_BYTES;

export function checksumsOf(bytes: Uint8Array): Uint8Array {
  // Wide files have very many tiny indexes, and a view of a small array costs more than its checksum.
  const sums = new Uint8Array(checksumsSize(bytes.length));
  withScratch(() => {
    const start = copyIn(bytes);
    for (let at = 0, next = 0; at < bytes.length; at += PIECE_BYTES) {
      const crc = crc32(start + at, Math.min(PIECE_BYTES, bytes.length - at));
      for (let shift = 0; shift < 32; shift += 8) sums[next++] = crc >> shift;
    }
  });
  return sums;
}

export function matchesChecksums(bytes: Uint8Array, sums: Uint8Array): boolean {
  return checksumsOf(bytes).every((byte, i) => sums[i] === byte);
}
