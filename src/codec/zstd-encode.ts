import { Zstd } from '@hpcc-js/wasm-zstd';
import { InlayError } from '../errors.js';
import type { Compressor } from './codec.js';
import { compressWith } from './library.js';

const DEFAULT_LEVEL = 1;

/** When the library fails, it leaves its error code, a small negative number, in `size`. */
interface Block {
  size: number;
}

interface LibraryHeap {
  heapView(block: Block): Uint8Array;
  heapToUint8Array(block: Block): Uint8Array;
}

export async function loadCompressor(): Promise<Compressor> {
  const zstd = await Zstd.load();
  // The library copies a result out through an array of numbers, which takes five times as long as compressing it.
  // Replacing that private step is why package.json names an exact version.
  const heap = (zstd as unknown as { _mainModule: LibraryHeap })._mainModule;
  heap.heapToUint8Array = (block) => {
    if ((block.size | 0) < 0)
      throw new InlayError('limit', 'the zstd encoder has too little memory for this page at this level');
    return heap.heapView(block).slice();
  };
  return compressWith((bytes, level) => zstd.compress(bytes, level), DEFAULT_LEVEL);
}
