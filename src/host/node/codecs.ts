// gzip and brotli from Node's zlib.
import type { Deflate, Inflate, InflateAtMost } from '../../parquet/codec/library.js';

const zlib = () => process.getBuiltinModule('node:zlib');

/** One output buffer, with a byte to spare so that zlib does not allocate a second. */
const sized = (size: number) => ({ chunkSize: size + 64, maxOutputLength: size + 1 });

export async function loadGzipDecoder(): Promise<Inflate> {
  return (bytes, size) => zlib().unzipSync(bytes, sized(size));
}

export async function loadRawInflater(): Promise<InflateAtMost> {
  return (bytes, most) => {
    try {
      // A result holds on to its whole chunk, which by default is far larger than a small block needs.
      return zlib().inflateRawSync(bytes, {
        chunkSize: Math.min(bytes.length * 4 + 64, 2 ** 20),
        maxOutputLength: most + 1,
      });
    } catch (error) {
      if ((error as { code?: string }).code === 'ERR_BUFFER_TOO_LARGE') return undefined;
      throw error;
    }
  };
}

export async function loadGzipEncoder(): Promise<Deflate> {
  return (bytes, level) => zlib().gzipSync(bytes, { level });
}

export async function loadBrotliDecoder(): Promise<Inflate> {
  return (bytes, size) => zlib().brotliDecompressSync(bytes, sized(size));
}

export async function loadBrotliEncoder(): Promise<Deflate> {
  const { brotliCompressSync, constants } = zlib();
  return (bytes, level) =>
    brotliCompressSync(bytes, {
      params: { [constants.BROTLI_PARAM_QUALITY]: level, [constants.BROTLI_PARAM_SIZE_HINT]: bytes.length },
    });
}
