// Holds the bytes of a stream so that they can be read again.

import { concatBytes } from '../base/bytes.js';
import { type ByteRange, rangeOfBytes } from './byte-range.js';

export interface Spool {
  /** The bytes appended so far. */
  readonly size: number;
  append(bytes: Uint8Array): void;
  range(offset: number, size: number): ByteRange;
  close(): void;
}

/** Unless it `keepsAll`, each read lets go of the bytes before it. */
export function memorySpool(keepsAll: boolean): Spool {
  let parts: { offset: number; bytes: Uint8Array }[] = [];
  let total = 0;
  return {
    get size() {
      return total;
    },
    append(bytes) {
      // The stream may use its buffer again.
      parts.push({ offset: total, bytes: new Uint8Array(bytes) });
      total += bytes.length;
    },
    range(start, size) {
      const later = parts.filter(({ offset, bytes }) => offset + bytes.length > start);
      if (!keepsAll) parts = later;
      const inside = later
        .filter(({ offset }) => offset < start + size)
        .map(({ offset, bytes }) => bytes.subarray(Math.max(start - offset, 0), start + size - offset));
      return rangeOfBytes(concatBytes(inside));
    },
    close() {
      parts = [];
    },
  };
}
