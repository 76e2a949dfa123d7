// Split-block bloom filters.
import { xxHash64 } from '../shared/xxhash';

/** A width of 0 stands for views. */
export function hashValues(values: usize, width: u32, count: u32, hashes: usize): void {
  for (let i: u32 = 0; i < count; i++) {
    const view = values + (i << 3);
    const hash = width === 0 ? xxHash64(load<u32>(view), load<u32>(view, 4)) : xxHash64(values + i * width, width);
    store<u64>(hashes + (i << 3), hash);
  }
}

const SALTS = memory.data<u32>([
  0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31,
]);

export function fillBloom(hashes: usize, count: u32, filter: usize, blocks: u32): void {
  for (let i: u32 = 0; i < count; i++) {
    const hash = load<u64>(hashes + (i << 3));
    const block = filter + ((<usize>(((hash >> 32) * <u64>blocks) >> 32)) << 5);
    for (let at: usize = 0; at < 32; at += 4) {
      store<u32>(block + at, load<u32>(block + at) | (1 << ((<u32>hash * load<u32>(SALTS + at)) >> 27)));
    }
  }
}
