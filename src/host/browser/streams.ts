// A browser has no pipes and no temporary files, and gzips with its own streams.
import { memorySpool, type Spool } from '../../io/spool.js';

export function pipeAt(_location: string, _signal?: AbortSignal): AsyncIterable<Uint8Array> | undefined {
  return undefined;
}

export function isDevice(_location: string): boolean {
  return false;
}

export const hasTemporaryFiles: boolean = false;

export function lastingSpool(): Spool {
  return memorySpool(true);
}

export function gzip(parts: AsyncGenerator<Uint8Array>, _threads: number): AsyncIterable<Uint8Array> {
  const source = new ReadableStream({
    async pull(controller) {
      const { done, value } = await parts.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: async () => void (await parts.return(undefined)),
  });
  return source.pipeThrough(new CompressionStream('gzip')) as unknown as AsyncIterable<Uint8Array>;
}
