// Parquet is read from its end, so bytes that come from start to end have to be saved first.
import { loadRange } from '../io/byte-range.js';
import { inflated } from '../io/gzip.js';
import type { CustomSource } from '../io/sources.js';
import type { Spool } from '../io/spool.js';
import { copyOut, withScratch } from '../kernel/memory.js';

/** The file that a spool holds from `start` on. */
export function spooledFile(spool: Spool, name: string, start = 0): CustomSource {
  return {
    name,
    size: spool.size - start,
    read: (offset, length) => withScratch(() => copyOut(loadRange(spool.range(start + offset, length)), length)),
  };
}

/** Inflates the bytes if they are gzip. */
export async function saveChunks(
  chunks: AsyncIterable<Uint8Array>,
  name: string,
  spool: Spool,
  onChunk?: () => void,
): Promise<CustomSource> {
  const start = spool.size;
  for await (const chunk of inflated(chunks)) {
    spool.append(chunk);
    onChunk?.();
  }
  return spooledFile(spool, name, start);
}
