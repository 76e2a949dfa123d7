// A keyed permutation: a Feistel network on a grid just large enough. A position past the end goes through again.

/** How far a round moves along one side of the grid, by a hash of the place on the other. @inline */
function distance(across: u64, key: u64, size: u64): u64 {
  const product = (across ^ key) * 0x9e3779b97f4a7c15;
  return ((((product ^ (product >> 32)) * 0xd6e8feb86659fd93) >> 32) * size) >> 32;
}

/** @inline */
function wrapped(moved: u32, size: u32): u32 {
  return select<u32>(moved - size, moved, moved >= size);
}

/** Room for the distances of a small grid, which has fewer of them than its items would work out. */
const TABLE_BYTES: u32 = 65536;
const TABLE = memory.data(TABLE_BYTES);

/** Gives each of four rounds a word for each column or row. False if that would not pay. */
function fillTable(keys: usize, pairs: u32, width: u32, height: u32, count: u32): bool {
  if (pairs !== 2 || width > count >> 1 || width > TABLE_BYTES >> 4) return false;
  for (let round: u32 = 0, at = TABLE; round < 4; round++) {
    const key = load<u64>(keys + (round << 3));
    const size = round & 1 ? width : height;
    for (let place: u32 = 0; place < width; place++, at += 4) store<u32>(at, <u32>distance(place, key, size));
  }
  return true;
}

/** Where the item in column `x` and row `y` of the grid lands. @inline */
function landing(keys: usize, pairs: u32, hasTable: bool, x: u32, y: u32, width: u32, height: u32, end: u64): f64 {
  let place: u64;
  do {
    if (hasTable) {
      y = wrapped(y + load<u32>(x << 2, TABLE), height);
      x = wrapped(x + load<u32>((y + width) << 2, TABLE), width);
      y = wrapped(y + load<u32>((x + width * 2) << 2, TABLE), height);
      x = wrapped(x + load<u32>((y + width * 3) << 2, TABLE), width);
    } else {
      for (let key = keys; key < keys + (pairs << 4); key += 16) {
        y = wrapped(y + <u32>distance(x, load<u64>(key), height), height);
        x = wrapped(x + <u32>distance(y, load<u64>(key, 8), width), width);
      }
    }
    place = <u64>y * width + x;
  } while (place >= end);
  return <f64>(<i64>place);
}

/** Where `count` items from `first` land among `total`. Each pair of rounds takes 16 bytes of `keys`. */
export function shuffle(keys: usize, pairs: u32, total: f64, first: f64, count: u32, positions: usize): void {
  if (count === 0) return;
  const end = <u64>total;
  const width = <u32>ceil(sqrt(total));
  const height = <u32>((end + width - 1) / width);
  const hasTable = fillTable(keys, pairs, width, height, count);
  let column = <u32>(<u64>first % width);
  let row = <u32>(<u64>first / width);
  for (let at = positions; at < positions + (count << 3); at += 8) {
    store<f64>(at, landing(keys, pairs, hasTable, column, row, width, height, end));
    if (++column === width) {
      column = 0;
      row++;
    }
  }
}

/** The same for any items. `total` is at most 2^51. */
export function shuffleItems(keys: usize, pairs: u32, total: f64, items: usize, count: u32, positions: usize): void {
  if (count === 0) return;
  const end = <u64>total;
  const width = <u32>ceil(sqrt(total));
  const height = <u32>((end + width - 1) / width);
  const hasTable = fillTable(keys, pairs, width, height, count);
  for (let at: usize = 0; at < count << 3; at += 8) {
    const item = load<f64>(items + at);
    const row = <i64>(item / <f64>width);
    const column = <u32>(<i64>item - row * width);
    store<f64>(positions + at, landing(keys, pairs, hasTable, column, <u32>row, width, height, end));
  }
}
