// This is separate from load.ts, so that a program that only reads loads no encoder.
import type { Compressor } from './codec.js';
import { cached, type Loaders } from './load.js';
import * as snappy from './snappy-encode.js';

const COMPRESSORS: Loaders<Compressor> = {
  snappy: async () => snappy.compressor,
  gzip: async () => (await import('./gzip.js')).loadCompressor(),
  lzo: async () => (await import('./lzo.js')).compressor,
  brotli: async () => (await import('./brotli.js')).loadCompressor(),
  zstd: async () => (await import('./zstd-encode.js')).compressor,
  lz4: async () => (await import('./lz4.js')).compressor,
};

export const loadCompressor = /* @__PURE__ */ cached(COMPRESSORS, 'written');
