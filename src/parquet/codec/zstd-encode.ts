import { zstdEncodeKernel } from '../../kernel/generated/zstd-encode.js';
import { alloc, withScratch } from '../../kernel/memory.js';
import type { Compressor } from './codec.js';

const DEFAULT_LEVEL = 1;
/** What level 0 stands for in every zstd library. */
const USUAL_LEVEL = 3;

export const compressor: Compressor = {
  // A block that does not shrink is stored as it is, after 3 bytes. The rest is room for the attempt.
  bound: (size) => size + (size >>> 15) + 528,
  compress(source, size, target, asked = DEFAULT_LEVEL) {
    const level = asked || USUAL_LEVEL;
    const kernel = zstdEncodeKernel();
    return withScratch(() => kernel.encode(source, size, target, level, alloc(kernel.layOut(size, level, 0))));
  },
};
