// Codecs as functions on byte arrays, and inputs like the pages of real files.
import { alloc, copyIn, copyOut, withScratch } from '../../build/kernel/memory.js';

export function pack(compressor, bytes, level) {
  return withScratch(() => {
    const target = alloc(compressor.bound(bytes.length));
    return copyOut(target, compressor.compress(copyIn(bytes), bytes.length, target, level));
  });
}

export function unpack(decompress, bytes, size) {
  return withScratch(() => {
    const target = alloc(size);
    decompress(copyIn(bytes), bytes.length, target, size);
    return copyOut(target, size);
  });
}
