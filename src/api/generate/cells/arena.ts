// Arrays that last for one batch. They lie in kernel memory where they can, so that kernels work on them without a
// copy and the garbage collector has nothing to free. Nothing that leaves a batch may be one of them.

import { addressOf, alloc, heapBuffer, type Pointer, withoutGrowing, withScratch } from '../../../kernel/memory.js';

/** Further arrays of a batch are ordinary ones, which the garbage collector can free before the batch ends. */
const ARRAY_BYTES = 2 ** 24;
/** Most rows take less kernel memory than this, and only what is used is ever touched. */
const ROW_BYTES = 512;

/** The bytes of kernel memory that arrays may still take. */
let room = 0;

export type BatchArray = Float64Array | Int32Array | Uint8Array;

interface ArrayKind<Result> {
  new (length: number): Result;
  new (buffer: ArrayBuffer, offset: number, length: number): Result;
  BYTES_PER_ELEMENT: number;
}

function withRoom<Result>(bytes: number, work: () => Result): Result {
  const before = room;
  room = bytes;
  try {
    return work();
  } finally {
    room = before;
  }
}

/**
 * A `withScratch` for the work on a batch of so many rows. Growing the memory would empty the arrays in it, so work
 * that needs more starts over with ordinary arrays, and leaves the memory large enough for the next batch.
 */
export function withArrays<Result extends object>(rows: number, work: () => Result): Result {
  withScratch(() => alloc(rows * ROW_BYTES));
  return (
    withoutGrowing(() => withRoom(ARRAY_BYTES, work)) ??
    withScratch(() => {
      alloc(ARRAY_BYTES);
      return work();
    })
  );
}

/** A `withScratch` whose arrays outlast it. */
export const withLastingArrays = <Result>(work: () => Result): Result => withRoom(0, () => withScratch(work));

/** With stale contents. Like any block, it ends with the `withScratch` around it. */
export function batchArray<Result>(Kind: ArrayKind<Result>, length: number): Result {
  const size = length * Kind.BYTES_PER_ELEMENT;
  if (size >= room) return new Kind(length);
  room -= size;
  return new Kind(heapBuffer, alloc(size), length);
}

/** These three are filled with zeros. */
export const batchFloats = (length: number): Float64Array => batchArray(Float64Array, length).fill(0);
export const batchInts = (length: number): Int32Array => batchArray(Int32Array, length).fill(0);
export const batchBytes = (length: number): Uint8Array => batchArray(Uint8Array, length).fill(0);

type Arguments<Parameters> = { [Index in keyof Parameters]: Parameters[Index] | BatchArray | Uint16Array };

/** Calls a kernel with the addresses of arrays. It may change them, if no array is given twice. */
export function onArrays<Parameters extends unknown[], Result>(
  kernel: (...parameters: Parameters) => Result,
  ...given: Arguments<Parameters>
): Result {
  return withScratch(() => {
    const parameters = given.map((value) => (ArrayBuffer.isView(value) ? addressOf(value) : value));
    const result = kernel(...(parameters as Parameters));
    given.forEach((value, index) => {
      if (!ArrayBuffer.isView(value) || value.buffer === heapBuffer) return;
      const copy = new Uint8Array(heapBuffer, parameters[index] as Pointer, value.byteLength);
      new Uint8Array(value.buffer, value.byteOffset, value.byteLength).set(copy);
    });
    return result;
  });
}

/** A new array, which a kernel gets as its last parameter and fills. */
export function filledBy<Result extends BatchArray, Parameters extends unknown[]>(
  Kind: ArrayKind<Result>,
  length: number,
  kernel: (...parameters: [...Parameters, target: Pointer]) => unknown,
  ...given: NoInfer<Arguments<Parameters>>
): Result {
  const target = batchArray(Kind, length);
  onArrays(kernel as (...parameters: unknown[]) => unknown, ...given, target);
  return target;
}
