// Pipes that have a path, temporary files and gzip.
import { readDescriptor, sharesDescriptors } from '#host/files';
import { mapOrdered } from '../../exec/ordered.js';
import { OPEN_DESCRIPTOR, readFifo } from '../../io/node/fifo.js';
import { fileError, pathOf } from '../../io/node/file-source.js';
import type { Spool } from '../../io/spool.js';

const fs = process.getBuiltinModule('node:fs');

/** A local path that can be read only from start to end, such as /dev/stdin. */
export function pipeAt(location: string, signal?: AbortSignal): AsyncIterable<Uint8Array> | undefined {
  try {
    const path = pathOf(location);
    const stats = fs.statSync(path);
    if (stats.isFIFO() && !OPEN_DESCRIPTOR.test(path)) return readFifo(path, signal);
    return stats.isFile() || stats.isDirectory() ? undefined : fs.createReadStream(path);
  } catch (error) {
    throw fileError(error, location);
  }
}

/** Whether what is written to a local path goes out at once, as to a pipe or /dev/stdout, and cannot be taken back. */
export function isDevice(location: string): boolean {
  try {
    const path = pathOf(location);
    const stats = fs.statSync(path, { throwIfNoEntry: false });
    const isOpen = OPEN_DESCRIPTOR.test(process.getBuiltinModule('node:path').resolve(path));
    return stats !== undefined && (isOpen || !(stats.isFile() || stats.isDirectory()));
  } catch (error) {
    throw fileError(error, location);
  }
}

export const hasTemporaryFiles: boolean = true;

/** The file loses its name at once, so it goes when the process does, however that ends. */
export function lastingSpool(): Spool {
  const folder = process.getBuiltinModule('node:os').tmpdir();
  const attempt = <T>(work: () => T): T => {
    try {
      return work();
    } catch (error) {
      throw fileError(error, `a temporary file in ${folder}`);
    }
  };
  const path = process.getBuiltinModule('node:path').join(folder, `inlay-${crypto.randomUUID()}`);
  const descriptor = attempt(() => fs.openSync(path, 'wx+', 0o600));
  attempt(() => fs.unlinkSync(path));
  let total = 0;
  return {
    get size() {
      return total;
    },
    append(bytes) {
      attempt(() => fs.writeFileSync(descriptor, bytes));
      total += bytes.length;
    },
    range(offset, size) {
      if (sharesDescriptors) return { descriptor, offset, size };
      const bytes = new Uint8Array(size);
      attempt(() => readDescriptor(descriptor, offset, size, bytes, 0));
      return { bytes, size };
    },
    close: () => fs.closeSync(descriptor),
  };
}

const HEADER = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];
/** An empty block that is marked as the last. */
const LAST_BLOCK = [3, 0];
const WINDOW_BYTES = 2 ** 15;
/** On text, the usual level of 6 takes nearly twice as long to save 3% to 5%. */
const GZIP_LEVEL = 4;

/** Parts are deflated apart, `threads` at once. Each ends on a byte, and so they join into one member. */
export async function* gzip(parts: AsyncGenerator<Uint8Array>, threads: number): AsyncIterable<Uint8Array> {
  const zlib = process.getBuiltinModule('node:zlib');
  const deflate = process.getBuiltinModule('node:util').promisify(zlib.deflateRaw);
  let dictionary: Uint8Array | undefined;
  let checksum = 0;
  let size = 0;
  async function deflated(part: Uint8Array): Promise<Uint8Array> {
    if (part.length === 0) return part;
    const options = { level: GZIP_LEVEL, dictionary, finishFlush: zlib.constants.Z_SYNC_FLUSH, chunkSize: 2 ** 19 };
    dictionary = part.subarray(-WINDOW_BYTES);
    checksum = zlib.crc32(part, checksum);
    size += part.length;
    return deflate(part, options);
  }
  yield Uint8Array.from(HEADER);
  yield* mapOrdered(parts, deflated, { budget: () => threads });
  const end = Buffer.from([...LAST_BLOCK, ...new Uint8Array(8)]);
  end.writeUInt32LE(checksum, 2);
  end.writeUInt32LE(size % 2 ** 32, 6);
  yield end;
}
