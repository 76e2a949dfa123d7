import { snappyKernel } from '../kernel/generated/snappy.js';
import { exactly } from './block.js';
import type { Compressor } from './codec.js';

export const decompress = /* @__PURE__ */ exactly('snappy', (source, size, target, room) =>
  snappyKernel().decode(source, size, target, room),
);

export const compressor: Compressor = {
  // At worst, a copy that saves one byte follows each 61 literals, which cost two.
  bound: (size) => size + (size >>> 5) + 16,
  compress: (source, size, target, level) => snappyKernel().encode(source, size, target, level === 1),
  textLevel: 1,
};
