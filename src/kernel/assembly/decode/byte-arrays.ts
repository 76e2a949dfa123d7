// Plain byte arrays, as views: an address, then a length.

/** False if the values run past the end. */
export function plainViews(at: usize, size: u32, count: u32, views: usize): bool {
  let left = <i64>size;
  for (const last = views + (count << 3); views < last; views += 8) {
    const length = load<u32>(at);
    left -= <i64>length + 4;
    if (left < 0) return false;
    store<u32>(views, at + 4);
    store<u32>(views, length, 4);
    at += length + 4;
  }
  return true;
}
