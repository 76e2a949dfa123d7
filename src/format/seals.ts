// Inlay's own checksums, for the parts of a file that the format's leave out. docs/repair.md has their layout.
import { corrupt } from '../errors.js';
import { crc32, crc32Of } from '../kernel/checksum.js';
import { heapView, type Pointer } from '../kernel/memory.js';
import type { PageHeader } from './page-header.js';

export const CRC_BYTES = 4;
/** A sealed structure ends with its checksum and Thrift's stop byte. */
const ENDING = CRC_BYTES + 1;

const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** An index or a bloom filter is followed by a checksum for each piece of this size, so that a part can be read alone. */
export const PIECE_BYTES = 1024;

export const checksumsSize = (size: number): number => Math.ceil(size / PIECE_BYTES) * CRC_BYTES;

export function checksumsOf(bytes: Uint8Array): Uint8Array {
  const sums = new Int32Array(Math.ceil(bytes.length / PIECE_BYTES));
  for (let i = 0; i < sums.length; i++) sums[i] = crc32Of([bytes.subarray(i * PIECE_BYTES, (i + 1) * PIECE_BYTES)]);
  return new Uint8Array(sums.buffer);
}

export function matchesChecksums(bytes: Uint8Array, sums: Uint8Array): boolean {
  return checksumsOf(bytes).every((byte, i) => sums[i] === byte);
}

/** Holds the seal's place while a header is encoded. */
export const BLANK_SEAL = new Uint8Array(CRC_BYTES);

/** The last page of a chunk has the checksum's bits inverted, which shows where chunks end when the footer is gone. */
export function sealPageHeader(encoded: Uint8Array, isLast: boolean): void {
  const size = encoded.length - ENDING;
  const crc = crc32Of([encoded.subarray(0, size)]);
  for (let i = 0; i < CRC_BYTES; i++) encoded[size + i] = (isLast ? ~crc : crc) >> (8 * i);
}

export type PageSeal = 'none' | 'inner' | 'last';

/** `start` and `size` are those of the header's bytes. With `isRequired`, a header without a seal is damaged. */
export function checkPageSeal(header: PageHeader, start: Pointer, size: number, isRequired: boolean): PageSeal {
  if (header.seal?.length === CRC_BYTES) {
    const difference = crc32(start, size - ENDING) ^ heapView.getInt32(start + size - ENDING, true);
    const isWhole = heapView.getUint8(start + size - 1) === 0;
    if (isWhole && (difference === 0 || difference === -1)) return difference === 0 ? 'inner' : 'last';
  } else if (!isRequired) return 'none';
  throw corrupt("the page's header does not match its checksum");
}

/** What a sealed footer vouches for. Each index and bloom filter of its file is followed by its checksums. */
export interface FooterSeal {
  /** False where some chunks were copied from another writer's file. */
  hasSealedPages: boolean;
  hasBloomFilters: boolean;
  /** The page indexes, which end where the footer starts. */
  indexSize: number;
  indexCrc: number;
}

const NOTHING: FooterSeal = { hasSealedPages: false, hasBloomFilters: false, indexSize: 0, indexCrc: 0 };
const TAG = Uint8Array.from('InlaySum', (letter) => letter.charCodeAt(0));
/** Flags, the indexes' size and checksum, the tag, and the footer's checksum. */
const SEAL_BYTES = 9 + TAG.length + CRC_BYTES;
/** Field 20, of bytes, after field 7. Some readers cannot skip a field whose number is more than 15 past the last. */
const FIELD_HEADER = 0xd8;

/**
 * `footer` must end with its column orders. The seal is no part of `FileMetaData`, so that whatever decodes a footer
 * and writes another, here or in any other tool, leaves it behind.
 */
export function sealFooter(footer: Uint8Array, seal: FooterSeal = NOTHING): Uint8Array {
  const sealed = new Uint8Array(footer.length + 2 + SEAL_BYTES);
  const start = footer.length + 1;
  sealed.set(footer);
  sealed.set([FIELD_HEADER, SEAL_BYTES, Number(seal.hasSealedPages) | (Number(seal.hasBloomFilters) << 1)], start - 2);
  viewOf(sealed).setUint32(start + 1, seal.indexSize, true);
  viewOf(sealed).setInt32(start + 5, seal.indexCrc, true);
  sealed.set(TAG, start + 9);
  viewOf(sealed).setInt32(sealed.length - ENDING, crc32Of([sealed.subarray(0, -ENDING)]), true);
  return sealed;
}

/** Undefined for a footer without a seal. It is found by its place, as damage could hide it from a parser. */
export function checkFooterSeal(footer: Uint8Array): FooterSeal | undefined {
  const start = footer.length - 1 - SEAL_BYTES;
  // A tag with a damaged byte or two is still ours.
  if (start < 0 || TAG.filter((byte, i) => footer[start + 9 + i] !== byte).length > 2) return undefined;
  if (
    footer.at(-1) !== 0 ||
    viewOf(footer).getInt32(footer.length - ENDING, true) !== crc32Of([footer.subarray(0, -ENDING)])
  ) {
    throw corrupt('the footer does not match its checksum');
  }
  return {
    hasSealedPages: (footer[start] & 1) !== 0,
    hasBloomFilters: (footer[start] & 2) !== 0,
    indexSize: viewOf(footer).getUint32(start + 1, true),
    indexCrc: viewOf(footer).getInt32(start + 5, true),
  };
}
