// Inlay's own checksums, for the parts of a file that the format's leave out. docs/repair.md has their layout.
import { corrupt } from '../base/errors.js';
import { crc32, crc32Of } from '../kernel/checksum.js';
import { heap, type Pointer } from '../kernel/memory.js';
import type { PageHeader } from './page-header.js';

/** In a Thrift field, 32 bits take five bytes of 7 bits: readers written in Rust skip unknown bytes as if they were text. */
export const NUMBER_BYTES = 5;
/** A checksummed structure ends with its checksum and Thrift's stop byte. */
export const ENDING = NUMBER_BYTES + 1;

/** Unsigned. NaN for bytes that `putNumber` never writes. */
function numberAt(bytes: Uint8Array, at: number): number {
  let value = 0;
  for (let i = NUMBER_BYTES - 1; i >= 0; i--) value = bytes[at + i] < 128 ? value * 128 + bytes[at + i] : Number.NaN;
  return value;
}

export type HeaderChecksum = 'none' | 'inner' | 'last';

export const hasHeaderChecksum = (header: PageHeader): boolean => header.headerChecksum?.length === NUMBER_BYTES;
export const headerMismatch = (): Error => corrupt("the page's header does not match its checksum");

/** `start` and `size` locate the header's bytes. With `isRequired`, a header without a checksum is damaged. */
export function verifyHeaderChecksum(
  header: PageHeader,
  start: Pointer,
  size: number,
  isRequired: boolean,
): HeaderChecksum {
  if (hasHeaderChecksum(header)) {
    const crc = crc32(start, size - ENDING);
    const stored = heap[start + size - 1] === 0 && numberAt(heap, start + size - ENDING);
    if (stored === crc >>> 0) return 'inner';
    if (stored === ~crc >>> 0) return 'last';
  } else if (!isRequired) return 'none';
  throw headerMismatch();
}

/**
 * What Inlay's checksum field in a footer says. Each index and bloom filter of its file is followed by its checksums.
 */
export interface FooterChecksums {
  /** False where some chunks were copied from another writer's file. */
  hasHeaderChecksums: boolean;
  hasBloomFilters: boolean;
  /** The page indexes, which end where the footer starts. */
  indexSize: number;
  indexCrc: number;
}

export const TAG = Uint8Array.from('InlaySum', (letter) => letter.charCodeAt(0));
/** Flags, the indexes' size and checksum, the tag, and the footer's checksum. */
export const TAG_AT = 1 + 2 * NUMBER_BYTES;
export const FIELD_BYTES = TAG_AT + TAG.length + NUMBER_BYTES;
/** Field 20, of bytes, after field 7. Some readers cannot skip a field whose number is more than 15 past the last. */
export const FIELD_HEADER = 0xd8;
/** The end of the last column order, and the start of the checksum field. */
const OPENING = Uint8Array.of(0, 0, FIELD_HEADER, FIELD_BYTES);

/**
 * Undefined for a footer without the checksum field. The field is found by its place, as damage could hide it from a
 * parser.
 */
export function verifyFooterChecksum(footer: Uint8Array): FooterChecksums | undefined {
  const start = footer.length - 1 - FIELD_BYTES;
  const differences = (expected: Uint8Array, at: number): number =>
    expected.filter((byte, i) => footer[at + i] !== byte).length;
  // Either the field's header or its tag identifies the field, and the tag does even with a damaged byte or two.
  if (differences(OPENING, start - OPENING.length) > 0 && differences(TAG, start + TAG_AT) > 2) return undefined;
  if (
    footer.at(-1) !== 0 ||
    numberAt(footer, footer.length - ENDING) !== crc32Of([footer.subarray(0, -ENDING)]) >>> 0
  ) {
    throw corrupt('the footer does not match its checksum');
  }
  return {
    hasHeaderChecksums: (footer[start] & 1) !== 0,
    hasBloomFilters: (footer[start] & 2) !== 0,
    indexSize: numberAt(footer, start + 1),
    indexCrc: numberAt(footer, start + 1 + NUMBER_BYTES) | 0,
  };
}
