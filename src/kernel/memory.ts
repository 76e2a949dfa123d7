import { isMemoryScarce } from '#host/memory';
import { bytesOf } from '../base/bytes.js';
import { InlayError } from '../base/errors.js';

/** An address in kernel memory. */
export type Pointer = number;

const PAGE_BYTES = 65536;
/** Holds the kernels' static data; scratch space starts above it. */
const STATIC_BYTES = 4 * 2 ** 20;
const INITIAL_BYTES = STATIC_BYTES + 4 * 2 ** 20;
const MAX_BYTES = 2 ** 32 - PAGE_BYTES;
/** WebAssembly memory cannot shrink, so one that a huge page stretched past this is dropped for a new one. */
const KEPT_BYTES = 192 * 2 ** 20;
/** The memory doubles when it grows, but gains no more than this beyond what is needed. */
const MOST_SPARE_BYTES = isMemoryScarce ? 2 ** 20 : 2 ** 25;
/** Kernels may read and write this far past the end of a block, which lets them move 16 bytes at a time. */
export const SLACK = 64;

let top = STATIC_BYTES;
let depth = 0;
/** Under `withoutGrowing`, whether an `alloc` has found no room. */
let fixedSize: { isExceeded: boolean } | undefined;

/** @internal Programs without the DOM's types have no name for its type. */
export let memory: WebAssembly.Memory;
/** Views of kernel memory. `alloc` may replace them, so never keep one, or a part of one, across a call. */
export let heap: Uint8Array;
export let heapView: DataView;
export let heapBuffer: ArrayBuffer;

function refreshViews(): void {
  heapBuffer = memory.buffer as ArrayBuffer;
  heap = new Uint8Array(heapBuffer);
  heapView = new DataView(heapBuffer);
}

/** For a runtime that has no WebAssembly, or refuses to compile it. */
export function noWebAssembly(cause?: unknown): InlayError {
  const reason =
    "WebAssembly is missing or refused here; a page's Content-Security-Policy must allow 'wasm-unsafe-eval'";
  return new InlayError('unsupported', reason, { cause });
}

function renewMemory(): void {
  if (typeof WebAssembly === 'undefined') throw noWebAssembly();
  memory = new WebAssembly.Memory({ initial: INITIAL_BYTES / PAGE_BYTES });
  refreshViews();
}

/**
 * Scratches must close in the reverse order. So only a job may keep one open while it waits, as a thread runs one job at a
 * time.
 */
export function openScratch(): Pointer {
  if (memory === undefined) renewMemory();
  depth++;
  return top;
}

export function closeScratch(start: Pointer): void {
  top = start;
  if (--depth === 0 && heap.length > KEPT_BYTES) renewMemory();
}

/** Runs synchronous work and frees all that it allocated. */
export function withScratch<T>(work: () => T): T {
  const start = openScratch();
  try {
    return work();
  } finally {
    closeScratch(start);
  }
}

/** A `withScratch` in which views stay valid. It gives up on the work, with undefined, if the memory is too small. */
export function withoutGrowing<T>(work: () => T): T | undefined {
  const outer = fixedSize;
  const size = (fixedSize = { isExceeded: false });
  try {
    return withScratch(work);
  } catch (error) {
    if (size.isExceeded) return undefined;
    throw error;
  } finally {
    fixedSize = outer;
  }
}

/** A 16-byte aligned block with stale contents, which lasts until the enclosing `withScratch` ends. */
export function alloc(size: number): Pointer {
  const start = top;
  const end = start + size + SLACK + (-size & 15);
  if (!(size >= 0 && end <= heap.length)) grow(end, size);
  top = end;
  return start;
}

export function allocZeroed(size: number): Pointer {
  const start = alloc(size);
  heap.fill(0, start, start + size);
  return start;
}

function grow(end: number, size: number): void {
  const refusal = `no room for a block of ${size} bytes in WebAssembly memory`;
  if (fixedSize) {
    fixedSize.isExceeded = true;
    throw new InlayError('internal', refusal);
  }
  if (!(size >= 0 && end <= MAX_BYTES)) throw new InlayError('limit', refusal);
  const wanted = Math.min(MAX_BYTES, end + Math.min(heap.length, MOST_SPARE_BYTES));
  try {
    memory.grow(Math.ceil((wanted - heap.length) / PAGE_BYTES));
  } catch (cause) {
    throw new InlayError('limit', refusal, { cause });
  }
  refreshViews();
}

/** Copies from outside into a new block. */
export function copyIn(view: ArrayBufferView): Pointer {
  const start = alloc(view.byteLength);
  heap.set(bytesOf(view), start);
  return start;
}

/** Where a kernel can read an array, which is copied unless it lies in kernel memory. */
export function addressOf(view: ArrayBufferView): Pointer {
  return view.buffer === heapBuffer ? view.byteOffset : copyIn(view);
}

/** A view that is valid until the next `alloc`. */
export function viewAt(start: Pointer, size: number): Uint8Array {
  return new Uint8Array(heapBuffer, start, size);
}

/** A copy that the garbage collector owns. */
export function copyOut(start: Pointer, size: number): Uint8Array<ArrayBuffer> {
  return heap.slice(start, start + size);
}
