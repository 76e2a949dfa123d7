// A browser cannot tell its live objects from garbage, so only what could never fit is refused.
export const tellsMemory: boolean = false;

export function heapLimit(): number {
  return (performance as { memory?: { jsHeapSizeLimit: number } }).memory?.jsHeapSizeLimit ?? Infinity;
}

export const heapUsed = (): number => 0;
export const newCollections = (): number[] => [];
export const LONGEST_HEAP_TEXT: number = Infinity;
export const machineMemory = (): number => Infinity;

export * from '../shared/memory.js';
