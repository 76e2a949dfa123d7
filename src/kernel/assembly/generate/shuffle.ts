// A keyed permutation: a Feistel network on a grid just large enough. A position past the end goes through again.

/** Moves `along` by a hash of `across`, wrapping at `size`. @inline */
function shift(along: u64, across: u64, key: u64, size: u64): u64 {
  const product = (across ^ key) * 0x9e3779b97f4a7c15;
  const hash = ((product ^ (product >> 32)) * 0xd6e8feb86659fd93) >> 32;
  const moved = along + ((hash * size) >> 32);
  return select<u64>(moved - size, moved, moved >= size);
}

/** Where `count` items from `first` land among `total`. Each pair of rounds takes 16 bytes of `keys`. */
export function shuffle(keys: usize, pairs: u32, total: f64, first: f64, count: u32, positions: usize): void {
  if (count === 0) return;
  const width = <u64>ceil(sqrt(total));
  const height = (<u64>total + width - 1) / width;
  const end = <u64>total;
  let column = <u64>first % width;
  let row = <u64>first / width;
  for (let i: u32 = 0; i < count; i++) {
    let x = column;
    let y = row;
    do {
      for (let key = keys; key < keys + (pairs << 4); key += 16) {
        y = shift(y, x, load<u64>(key), height);
        x = shift(x, y, load<u64>(key, 8), width);
      }
    } while (y * width + x >= end);
    store<f64>(positions + (i << 3), <f64>(<i64>(y * width + x)));
    if (++column === width) {
      column = 0;
      row++;
    }
  }
}
