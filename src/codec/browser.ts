// gzip and brotli from libraries, since a browser's own streams cannot be called synchronously.
import type { Deflate, Inflate } from './library.js';

/** A step of this size inflates to 16 MB at most. */
const GZIP_STEP_BYTES = 16384;

export async function loadGzipDecoder(): Promise<Inflate> {
  const { Gunzip } = await import('fflate');
  return (bytes, size) => {
    const result = new Uint8Array(size);
    let written = 0;
    const stream = new Gunzip((part) => {
      result.set(part, written);
      written += part.length;
    });
    for (let at = 0; at < bytes.length; at += GZIP_STEP_BYTES) {
      stream.push(bytes.subarray(at, at + GZIP_STEP_BYTES), at + GZIP_STEP_BYTES >= bytes.length);
    }
    return result.subarray(0, written);
  };
}

export async function loadGzipEncoder(): Promise<Deflate> {
  const { gzipSync } = await import('fflate');
  return (bytes, level) => gzipSync(bytes, { level: level as 0, mtime: 0 });
}

export async function loadBrotliDecoder(): Promise<Inflate> {
  const { brotliDecode } = await import('brotli-lib/decode');
  return (bytes, size) => brotliDecode(bytes, { maxOutputSize: size });
}

export async function loadBrotliEncoder(): Promise<Deflate> {
  const { brotliEncode } = await import('brotli-lib/encode-no-dict');
  return (bytes, quality) => brotliEncode(bytes, { quality });
}
