import type { GCProfiler, GCProfilerResult } from 'node:v8';
import { free as freeThroughPort } from '../shared/memory.js';

const MIB = 2 ** 20;
/** Node keeps a string of more characters than this outside the heap. Deno and Bun do not. */
export const LONGEST_HEAP_TEXT: number = process.versions.deno || process.versions.bun ? Infinity : 1_031_913;

/** The part of the heap in which lasting objects live. V8 reports it only together with the nursery. */
export function heapLimit(): number {
  // Bun's heap has no limit of its own, and what it reports as one follows the size of the heap so far.
  if (process.versions.bun) return machineMemory();
  const whole = process.getBuiltinModule('node:v8').getHeapStatistics().heap_size_limit;
  const flags = `${process.env.NODE_OPTIONS} ${process.execArgv.join(' ')}`;
  const named = Number([...flags.matchAll(/--max[-_]old[-_]space[-_]size[= ](\d+)/g)].at(-1)?.[1]) * MIB;
  return named > 0 && named < whole ? named : whole - Math.min(Math.max(48 * MIB, whole / 22), 192 * MIB, whole / 2);
}

/** Garbage included, and the gaps between lasting objects too, since V8 counts their pages against its limit. */
export function heapUsed(): number {
  // Bun would walk its whole heap to answer.
  if (process.versions.bun) return process.memoryUsage.rss();
  const spaces = process.getBuiltinModule('node:v8').getHeapSpaceStatistics();
  return spaces.reduce(
    (total, space) => total + (space.space_name === 'old_space' ? space.space_size : space.space_used_size),
    0,
  );
}

/** How long collections are recorded after the last question about them. */
const RECORDING_MS = 1000;
let recording: { profiler: GCProfiler; timer: NodeJS.Timeout } | undefined;

function stopRecording(): GCProfilerResult['statistics'] {
  clearTimeout(recording?.timer);
  const statistics = recording?.profiler.stop().statistics ?? [];
  recording = undefined;
  return statistics;
}

/** The bytes left in the heap by each full collection since the last call. It only watches, and only Node tells. */
export function newCollections(): number[] {
  if (process.versions.bun || process.versions.deno) return [];
  const collections = stopRecording().filter(({ gcType }) => gcType === 'MarkSweepCompact');
  const profiler = new (process.getBuiltinModule('node:v8').GCProfiler)();
  profiler.start();
  recording = {
    profiler,
    timer: process.getBuiltinModule('node:timers').setTimeout(stopRecording, RECORDING_MS).unref(),
  };
  return collections.map(({ afterGC }) => afterGC.heapStatistics.usedHeapSize);
}

/** That of the machine, or of the container. */
export function machineMemory(): number {
  return Math.min(process.getBuiltinModule('node:os').totalmem(), process.constrainedMemory() || Infinity);
}

export const tellsMemory: boolean = true;

/**
 * glibc keeps for reuse up to twice the largest block that it has seen freed. A scan frees several blocks at once, and
 * would otherwise give them back to the system after each window, only to fault them in again for the next.
 */
const REUSED_BLOCK = 16 * MIB;
let hasFreed = false;

export function free(given: ArrayBufferLike[]): void {
  const buffers = (hasFreed ? given : [new ArrayBuffer(REUSED_BLOCK), ...given]) as ArrayBuffer[];
  hasFreed = true;
  // Node 20 lacks `transfer`. Elsewhere it spares loading Node's streams, which message ports need.
  if (!ArrayBuffer.prototype.transfer) freeThroughPort(buffers);
  else for (const buffer of buffers) if (!buffer.detached) buffer.transfer(0);
}

export { budget, isMemoryScarce } from '../shared/memory.js';
