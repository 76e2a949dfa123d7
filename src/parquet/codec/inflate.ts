// Deflate data, bare or in the formats of gzip (RFC 1952) and zlib (RFC 1950), for pages in the runtimes that lack
// Node's zlib. io/gunzip.ts reads the headers of gzipped files with it on every runtime.
import { corrupt } from '../../base/errors.js';
import { crc32 } from '../../kernel/checksum.js';
import { inflateKernel } from '../../kernel/generated/inflate.js';
import { alloc, copyIn, copyOut, heap, heapBuffer, heapView, type Pointer, withScratch } from '../../kernel/memory.js';
import { damaged } from './block.js';
import type { Inflate, InflateAtMost } from './library.js';

const NO_ROOM = -2;
/** The two marks of a gzip member, and its method. */
const GZIP_START = 0x088b1f;
const GZIP_FLAG = { headerCrc: 2, extra: 4, name: 8, comment: 16, reserved: 0xe0 };
const GZIP_HEADER_BYTES = 10;
export const GZIP_TRAILER_BYTES = 8;

export const isGzip = (at: Pointer): boolean => (heapView.getUint32(at, true) & 0xffffff) === GZIP_START;

/** The header must name deflate with no preset dictionary, and is a multiple of 31. */
const isZlib = (at: Pointer): boolean =>
  (heapView.getUint16(at) & 0x8f20) === 0x0800 && heapView.getUint16(at) % 31 === 0;

/** Past `end` if the header is cut or damaged. */
export function skipGzipHeader(start: Pointer, end: Pointer): Pointer {
  const flags = heap[start + 3];
  let at = flags & GZIP_FLAG.reserved ? Infinity : start + GZIP_HEADER_BYTES;
  if (flags & GZIP_FLAG.extra && at < end) at += 2 + heapView.getUint16(at, true);
  for (const text of [GZIP_FLAG.name, GZIP_FLAG.comment]) if (flags & text) while (at < end && heap[at++] !== 0);
  return flags & GZIP_FLAG.headerCrc ? at + 2 : at;
}

/** A header may end with the low half of its own CRC-32. */
export function matchesHeaderChecksum(start: Pointer, end: Pointer): boolean {
  const hasChecksum = heap[start + 3] & GZIP_FLAG.headerCrc;
  return !hasChecksum || heapView.getUint16(end - 2, true) === (crc32(start, end - 2 - start) & 0xffff);
}

/** Returns the size written, or -1. As for zlib, zeros may follow the last member. */
function decodeGzip(source: Pointer, end: Pointer, target: Pointer, room: number): number {
  let written = 0;
  for (let at = source; at < end && (at === source || heap[at] !== 0); at += GZIP_TRAILER_BYTES) {
    if (!isGzip(at)) return -1;
    const data = skipGzipHeader(at, end);
    if (data >= end || !matchesHeaderChecksum(at, data)) return -1;
    const size = inflateKernel().inflate(data, end - data, target + written, room - written);
    if (size < 0) return -1;
    at = end - inflateKernel().unreadSize();
    if (at + GZIP_TRAILER_BYTES > end || heapView.getUint32(at + 4, true) !== size) return -1;
    if (heapView.getInt32(at, true) !== crc32(target + written, size)) return -1;
    written += size;
  }
  return written;
}

function decodeZlib(source: Pointer, end: Pointer, target: Pointer, room: number): number {
  const { inflate, unreadSize, adler32 } = inflateKernel();
  const size = inflate(source + 2, end - source - 2, target, room);
  return size >= 0 && unreadSize() >= 4 && heapView.getInt32(end - unreadSize()) === adler32(target, size) ? size : -1;
}

/** No byte of deflate data stands for more bytes than this. */
const MOST_RATIO = 1032;

export const gunzip: Inflate = (bytes, size) =>
  withScratch(() => {
    // A page lies in kernel memory already, and `alloc` may empty its view.
    const { length } = bytes;
    const source = bytes.buffer === heapBuffer ? bytes.byteOffset : copyIn(bytes);
    const room = Math.min(size, length * MOST_RATIO);
    const target = alloc(room);
    const written = (length > 2 && isZlib(source) ? decodeZlib : decodeGzip)(source, source + length, target, room);
    if (written < 0) throw damaged('gzip', size);
    return copyOut(target, written);
  });

export const inflateRaw: InflateAtMost = (bytes, most) => {
  for (let wanted = 8 * bytes.length + 64; ; wanted *= 8) {
    const room = Math.min(wanted, most);
    const result = withScratch(() => {
      const [source, target] = [copyIn(bytes), alloc(room)];
      const size = inflateKernel().inflate(source, bytes.length, target, room);
      if (size < 0 && size !== NO_ROOM) throw corrupt('the deflate data is damaged');
      return size < 0 ? undefined : copyOut(target, size);
    });
    if (result || room === most) return result;
  }
};
