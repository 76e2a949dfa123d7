import { Zstd } from '@hpcc-js/wasm-zstd';
import { decompressWith } from './library.js';
import { loadCompressor } from './zstd-encode.js';

await loadCompressor();
const zstd = await Zstd.load();
export const decompress = decompressWith('zstd', (bytes) => zstd.decompress(bytes));
