// gzip, brotli and zstd from Node's zlib.
import { heap, type Pointer, viewAt } from '../../kernel/memory.js';
import type { Deflate, Inflate, InflateAtMost } from '../../parquet/codec/library.js';
import { free } from './memory.js';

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

/** Below this range Node's decoder takes longer to set up than it saves. Above it, a second copy of the page is too dear. */
const NATIVE_ZSTD_BYTES = { least: 2 ** 17, most: 2 ** 26 };
/** In the fifth byte of a frame. */
const CONTENT_CHECKSUM_FLAG = 4;

type ZstdDecompress = (bytes: Uint8Array, options: object) => { buffer: Buffer; engine: { bytesWritten: number } };

/** Node stops after one frame, and overlooks a checksum that was cut off. So it is trusted with neither. */
export function tryNativeZstd(source: Pointer, size: number, target: Pointer, targetSize: number): boolean {
  const isWorthIt = targetSize >= NATIVE_ZSTD_BYTES.least && targetSize <= NATIVE_ZSTD_BYTES.most;
  if (!isWorthIt || process.versions.bun || process.versions.deno) return false;
  const { zstdDecompressSync } = zlib() as { zstdDecompressSync?: ZstdDecompress };
  if (!zstdDecompressSync || heap[source + 4] & CONTENT_CHECKSUM_FLAG) return false;
  try {
    const { buffer, engine } = zstdDecompressSync(viewAt(source, size), { ...sized(targetSize), info: true });
    if (engine.bytesWritten !== size || buffer.length !== targetSize) return false;
    heap.set(buffer, target);
    // Node gives small buffers from a shared pool, whose size a program can raise.
    if (buffer.buffer.byteLength === sized(targetSize).chunkSize) free([buffer.buffer]);
    return true;
  } catch (error) {
    if (/^(ZSTD_error|ERR_BUFFER_TOO_LARGE)/.test((error as NodeJS.ErrnoException).code ?? '')) return false;
    throw error;
  }
}
