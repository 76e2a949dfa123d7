// Rearranges bytes: the plain form of byte arrays and decimals, and BYTE_STREAM_SPLIT.
import { copyLoosely } from '../shared/copy';

/** Each view's length, then its bytes. */
export function plainOfViews(views: usize, count: u32, target: usize): u32 {
  let out = target;
  for (const end = views + (count << 3); views < end; views += 8) {
    const start = <usize>load<u32>(views);
    const size = load<u32>(views, 4);
    store<u32>(out, size);
    if (size <= 32) {
      v128.store(out, v128.load(start), 4);
      v128.store(out, v128.load(start, 16), 20);
    } else if (size > 512) memory.copy(out + 4, start, size);
    else copyLoosely(out + 4, start, size);
    out += 4 + size;
  }
  return <u32>(out - target);
}

export function viewsOfFixed(values: usize, width: u32, count: u32, views: usize): void {
  for (let i: u32 = 0; i < count; i++) {
    store<u32>(views + (i << 3), values + i * width);
    store<u32>(views + (i << 3), width, 4);
  }
}

/** @inline */
function reversed(bytes: v128): v128 {
  return i8x16.shuffle(bytes, bytes, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
}

/** The low `size` bytes (up to 32) of each little-endian integer, highest first. */
export function toBigEndian(values: usize, width: u32, count: u32, size: u32, target: usize): void {
  for (let i: u32 = 0; i < count; i++) {
    const end = values + i * width + size;
    v128.store(target, reversed(v128.load(end - 16)));
    if (size > 16) v128.store(target, reversed(v128.load(end - 32)), 16);
    target += size;
  }
}

export function splitStreams(values: usize, width: u32, count: u32, target: usize): void {
  for (let stream: u32 = 0; stream < width; stream++) {
    let at = values + stream;
    for (const end = target + count; target < end; at += width) store<u8>(target++, load<u8>(at));
  }
}
