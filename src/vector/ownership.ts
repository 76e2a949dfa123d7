// The one rule on who may free a buffer. A vector is owned while whoever holds it is the only one that can reach its
// buffers, as with a batch that has just been decoded or built. Passing an owned vector on passes that right along, and
// its last holder may `release` it. A vector that a user can reach is kept, and only the garbage collector frees it.
// The mark is on one vector object, so a slice or a selection of an owned vector is not owned.
import { free } from '#host/memory';
import { threshold } from '../base/test-mode.js';
import { heapBuffer } from '../kernel/memory.js';
import { buffersOf, type Vector } from './vector.js';

const owned = new WeakSet<Vector>();
/** Freeing fewer bytes than this costs more than leaving them to the garbage collector. */
const WORTH_FREEING = threshold(2 ** 17);

export function own(vector: Vector): Vector {
  owned.add(vector);
  return vector;
}

export const isOwned = (vector: Vector): boolean => owned.has(vector);

/** Gives up the right to free a vector, so that it can be shared. */
export function keep(vector: Vector): void {
  owned.delete(vector);
}

/** Frees an owned vector's buffers, but for those that `survivor` uses too. It does nothing to any other vector. */
export function release(vector: Vector, survivor?: Vector): void {
  if (!owned.delete(vector)) return;
  const spared = survivor && buffersOf(survivor);
  const buffers = [...buffersOf(vector)].filter((buffer) => buffer !== heapBuffer && !spared?.has(buffer));
  if (buffers.reduce((size, { byteLength }) => size + byteLength, 0) >= WORTH_FREEING) free(buffers);
}
