// Byte arrays as views of 8 bytes (address, then length), which move like any value of a fixed width.
import { copyLoosely } from '../shared/copy';

/** `text` holds the bytes from the first offset on. */
export function viewsOfOffsets(text: usize, offsets: usize, count: u32, views: usize): void {
  let start = load<u32>(offsets);
  const base = text - start;
  for (let i: u32 = 0; i < count; i++) {
    const end = load<u32>(offsets + (i << 2), 4);
    store<u32>(views + (i << 3), base + start);
    store<u32>(views + (i << 3), end - start, 4);
    start = end;
  }
}

export function viewsSize(views: usize, count: u32): f64 {
  let total: u64 = 0;
  for (let i: u32 = 0; i < count; i++) total += <u64>load<u32>(views + (i << 3), 4);
  return <f64>total;
}

/** Joins the bytes, and writes where each value ends, counting from `base`. */
export function joinViews(views: usize, count: u32, text: usize, ends: usize, base: u32): void {
  const origin = text - base;
  for (const last = views + (count << 3); views < last; views += 8) {
    const size = load<u32>(views, 4);
    if (size > 512) memory.copy(text, load<u32>(views), size);
    else copyLoosely(text, load<u32>(views), size);
    text += size;
    store<u32>(ends, text - origin);
    ends += 4;
  }
}
