// An isolate has 128 MB for its heap, buffers and WebAssembly memory together, and does not tell how much is in use.

const ISOLATE_BYTES = 128 * 2 ** 20;

export const tellsMemory: boolean = true;
export const heapLimit = (): number => ISOLATE_BYTES;
export const machineMemory = (): number => ISOLATE_BYTES;
export const heapUsed = (): number => 0;
export const newCollections = (): number[] => [];
export const LONGEST_HEAP_TEXT: number = Infinity;

export const isMemoryScarce: boolean = true;

/**
 * Scales a read-ahead or buffer size down to fit the isolate. A read that feeds a write uses about six such budgets at
 * once.
 */
export const budget = (bytes: number): number => Math.min(bytes / 4, ISOLATE_BYTES / 16);

export function free(buffers: ArrayBufferLike[]): void {
  for (const buffer of buffers) (buffer as ArrayBuffer).transfer?.(0);
}
