// A keyed permutation: a Feistel network on a grid just large enough. A position past the end goes through again.

/** Moves `along` by a hash of `across`, wrapping at `size`. @inline */
function shift(along: u64, across: u64, key: u64, size: u64): u64 {
  const product = (across ^ key) * 0x9e3779b97f4a7c15;
  const hash = ((product ^ (product >> 32)) * 0xd6e8feb86659fd93) >> 32;
  const moved = along + ((hash * size) >> 32);
  return select<u64>(moved - size, moved, moved >= size);
}

/** Where the item in column `x` and row `y` of the grid lands. @inline */
function landing(keys: usize, pairs: u32, x: u64, y: u64, width: u64, height: u64, end: u64): f64 {
  do {
    for (let key = keys; key < keys + (pairs << 4); key += 16) {
      y = shift(y, x, load<u64>(key), height);
      x = shift(x, y, load<u64>(key, 8), width);
    }
  } while (y * width + x >= end);
  return <f64>(<i64>(y * width + x));
}

/** Where `count` items from `first` land among `total`. Each pair of rounds takes 16 bytes of `keys`. */
export function shuffle(keys: usize, pairs: u32, total: f64, first: f64, count: u32, positions: usize): void {
  if (count === 0) return;
  const width = <u64>ceil(sqrt(total));
  const height = (<u64>total + width - 1) / width;
  let column = <u64>first % width;
  let row = <u64>first / width;
  for (let i: u32 = 0; i < count; i++) {
    store<f64>(positions + (i << 3), landing(keys, pairs, column, row, width, height, <u64>total));
    if (++column === width) {
      column = 0;
      row++;
    }
  }
}

/** The same for any items. `total` is at most 2^51. */
export function shuffleItems(keys: usize, pairs: u32, total: f64, items: usize, count: u32, positions: usize): void {
  if (count === 0) return;
  const width = <u64>ceil(sqrt(total));
  const height = (<u64>total + width - 1) / width;
  for (let at: usize = 0; at < count << 3; at += 8) {
    const item = load<f64>(items + at);
    const row = <i64>(item / <f64>width);
    store<f64>(positions + at, landing(keys, pairs, <i64>item - row * width, row, width, height, <u64>total));
  }
}
