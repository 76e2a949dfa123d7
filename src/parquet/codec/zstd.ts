import { zstdKernel } from '../../kernel/generated/zstd.js';
import { alloc, withScratch } from '../../kernel/memory.js';
import { type DecodeBlock, exactly } from './block.js';

const MAX_BLOCK_BYTES = 128 * 1024;

export const decodeBlock: DecodeBlock = (source, size, target, room) =>
  withScratch(() => zstdKernel().decode(source, size, target, room, alloc(Math.min(room, MAX_BLOCK_BYTES))));

export const decompress = exactly('zstd', decodeBlock);
