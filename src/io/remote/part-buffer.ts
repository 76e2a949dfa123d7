import { free } from '#host/memory';

/** Copies a file's bytes into the parts of a multipart upload. */
export class PartBuffer {
  private bytes = new Uint8Array();
  private size = 0;
  /** Until then the buffer grows as it fills, since most files are far smaller than a part. */
  private hasFilledPart = false;

  /** Calls `send`, which must `take`, for each full part. That waits for one more byte, so the last part is never empty. */
  async add(chunks: Uint8Array[], partSize: () => number, send: () => Promise<void>): Promise<void> {
    for (let rest of chunks) {
      for (let room = partSize() - this.size; rest.length > room; room = partSize()) {
        this.hasFilledPart = true;
        this.append(rest.subarray(0, room), partSize());
        rest = rest.subarray(room);
        await send();
      }
      this.append(rest, partSize());
    }
  }

  private append(chunk: Uint8Array, partSize: number): void {
    const size = this.size + chunk.length;
    if (size > this.bytes.length) {
      const larger = new Uint8Array(this.hasFilledPart ? partSize : Math.min(2 * size, partSize));
      larger.set(this.bytes.subarray(0, this.size));
      free([this.bytes.buffer]);
      this.bytes = larger;
    }
    this.bytes.set(chunk, this.size);
    this.size = size;
  }

  /** The caller owns the result's buffer. */
  take(): Uint8Array<ArrayBuffer> {
    const part = this.bytes.subarray(0, this.size);
    this.clear();
    return part;
  }

  clear(): void {
    this.bytes = new Uint8Array();
    this.size = 0;
  }
}
