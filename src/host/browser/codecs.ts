// gzip and brotli without Node's zlib. A browser's own streams cannot be called synchronously.
import type { Deflate, Inflate, InflateAtMost } from '../../parquet/codec/library.js';

export async function loadGzipDecoder(): Promise<Inflate> {
  return (await import('../../parquet/codec/inflate.js')).gunzip;
}

export async function loadRawInflater(): Promise<InflateAtMost> {
  return (await import('../../parquet/codec/inflate.js')).inflateRaw;
}

export async function loadGzipEncoder(): Promise<Deflate> {
  const { gzipSync } = await import('fflate');
  return (bytes, level) => gzipSync(bytes, { level: level as 0, mtime: 0 });
}

export async function loadBrotliDecoder(): Promise<Inflate> {
  return (await import('../../parquet/codec/brotli-decode.js')).loadInflate();
}

export async function loadBrotliEncoder(): Promise<Deflate> {
  const { brotliEncode } = await import('brotli-lib/encode-no-dict');
  return (bytes, quality) => brotliEncode(bytes, { quality });
}
