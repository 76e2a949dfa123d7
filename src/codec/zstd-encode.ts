import { Zstd } from '@hpcc-js/wasm-zstd';
import type { Compressor } from './codec.js';
import { compressWith } from './library.js';

const DEFAULT_LEVEL = 1;

interface LibraryHeap {
  heapView(block: unknown): Uint8Array;
  heapToUint8Array(block: unknown): Uint8Array;
}

export async function loadCompressor(): Promise<Compressor> {
  const zstd = await Zstd.load();
  // The library copies a result out through an array of numbers, which takes five times as long as compressing it.
  // Replacing that private step is why package.json names an exact version.
  const heap = (zstd as unknown as { _mainModule: LibraryHeap })._mainModule;
  heap.heapToUint8Array = (block) => heap.heapView(block).slice();
  return compressWith((bytes, level) => zstd.compress(bytes, level), DEFAULT_LEVEL);
}
