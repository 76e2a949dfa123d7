// Frees the cipher's output buffers in batches. Each result is a new buffer, and collecting those would cost more than
// the cipher does.
import { free } from '#host/memory';

/** Few enough to be in the processor's cache still when their memory is used again. */
const HELD_BYTES = 2 ** 18;
const LEAST_BYTES = 2 ** 12;

const held: ArrayBufferLike[] = [];
let heldBytes = 0;

/** For a result of the cipher that has been copied to its place. */
export function freeSoon(bytes: Uint8Array): void {
  if (bytes.length < LEAST_BYTES || bytes.length !== bytes.buffer.byteLength) return;
  held.push(bytes.buffer);
  heldBytes += bytes.length;
  if (heldBytes < HELD_BYTES) return;
  free(held.splice(0));
  heldBytes = 0;
}
