// Joins and splits cells of text. A cell is a view of 8 bytes: its address, then its length.
import { append, storeView } from '../shared/views';

/** Runs pieces together, row by row. A piece is the address of its views, then their stride: 8, or 0 for a constant. */
export function joinPieces(pieces: usize, pieceCount: u32, count: u32, at: usize, views: usize): void {
  const last = pieces + (pieceCount << 3);
  for (let row: u32 = 0; row < count; row++) {
    const start = at;
    for (let piece = pieces; piece < last; piece += 8) {
      const view = load<u32>(piece) + row * load<u32>(piece, 4);
      at = append(at, load<u32>(view), load<u32>(view, 4));
    }
    storeView(views, row, start, at);
  }
}

/** Joins `lengths[row]` elements for each row, with the text of the view `separator` between them. */
export function joinLists(
  elements: usize,
  lengths: usize,
  count: u32,
  separator: usize,
  at: usize,
  views: usize,
): void {
  for (let row: u32 = 0; row < count; row++) {
    const start = at;
    for (let left = load<u32>(lengths + (row << 2)); left > 0; left--) {
      at = append(at, load<u32>(elements), load<u32>(elements, 4));
      if (left > 1) at = append(at, load<u32>(separator), load<u32>(separator, 4));
      elements += 8;
    }
    storeView(views, row, start, at);
  }
}

/** Where the `size` bytes of `wanted` first occur, or `end`. @inline */
function find(at: usize, end: usize, wanted: usize, size: u32): usize {
  const first = v128.load8_splat(wanted);
  while (at < end) {
    const skipped = ctz(i8x16.bitmask(i8x16.eq(v128.load(at), first)) | 0x10000);
    at += skipped;
    if (skipped === 16) continue;
    if (at + size > end) break;
    if (size === 1 || memory.compare(at, wanted, size) === 0) return at;
    at++;
  }
  return end;
}

/** Cuts each cell that is not empty at `separator`. Writes `count + 1` offsets, and the elements unless given 0. */
export function splitLists(views: usize, count: u32, separator: usize, offsets: usize, elements: usize): u32 {
  const size = load<u32>(separator, 4);
  let total: u32 = 0;
  store<u32>(offsets, 0);
  for (let row: u32 = 0; row < count; row++) {
    let at: usize = load<u32>(views + (row << 3));
    const end = at + load<u32>(views + (row << 3), 4);
    for (let goesOn = at < end; goesOn; total++) {
      const stop = find(at, end, load<u32>(separator), size);
      if (elements !== 0) storeView(elements, total, at, stop);
      goesOn = stop < end;
      at = stop + size;
    }
    store<u32>(offsets + (row << 2), total, 4);
  }
  return total;
}

/** @inline */
function isSameText(first: usize, second: usize): bool {
  const size = load<u32>(first, 4);
  return size === load<u32>(second, 4) && memory.compare(load<u32>(first), load<u32>(second), size) === 0;
}

/** Cuts entries at their first `colon`. Returns the first with no colon, no key or a key that its row has had, or -1. */
export function splitEntries(
  entries: usize,
  offsets: usize,
  count: u32,
  colon: usize,
  keys: usize,
  values: usize,
): i32 {
  for (let row: u32 = 0; row < count; row++) {
    const first = load<u32>(offsets + (row << 2));
    for (let entry = first; entry < load<u32>(offsets + (row << 2), 4); entry++) {
      const at: usize = load<u32>(entries + (entry << 3));
      const end = at + load<u32>(entries + (entry << 3), 4);
      const stop = find(at, end, load<u32>(colon), 1);
      if (stop === end || stop === at) return entry;
      storeView(keys, entry, at, stop);
      storeView(values, entry, stop + 1, end);
      for (let other = first; other < entry; other++) {
        if (isSameText(keys + (other << 3), keys + (entry << 3))) return entry;
      }
    }
  }
  return -1;
}

/** A byte of 1 for each cell that is not empty. */
export function markText(views: usize, count: u32, flags: usize): void {
  for (let row: u32 = 0; row < count; row++) store<u8>(flags + row, u8(load<u32>(views + (row << 3), 4) > 0));
}

/** Empties the cells whose flag is 0. */
export function keepCells(cells: usize, flags: usize, count: u32, views: usize): void {
  for (let row: u32 = 0; row < count; row++) {
    store<u32>(views + (row << 3), load<u32>(cells + (row << 3)));
    store<u32>(views + (row << 3), load<u32>(cells + (row << 3), 4) * load<u8>(flags + row), 4);
  }
}

/** Writes the length of each cell. Returns whether all are ASCII. */
export function measureCells(views: usize, count: u32, lengths: usize): bool {
  let beyond: u32 = 0;
  for (let row: u32 = 0; row < count; row++) {
    let at = load<u32>(views + (row << 3));
    let left = load<u32>(views + (row << 3), 4);
    store<u32>(lengths + (row << 2), left);
    for (; left > 16; left -= 16, at += 16) beyond |= i8x16.bitmask(v128.load(at));
    beyond |= i8x16.bitmask(v128.load(at)) & ((1 << left) - 1);
  }
  return beyond === 0;
}

/** The byte at `index` in the cell of each of `rows`. */
export function takeBytes(views: usize, index: u32, rows: usize, count: u32, bytes: usize): void {
  for (let i: u32 = 0; i < count; i++) {
    store<u32>(bytes + (i << 2), load<u8>(load<u32>(views + (load<u32>(rows + (i << 2)) << 3)) + index));
  }
}

const DIGITS = memory.data<f64>([0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);

/** The same as the value of a digit. Gives up, with false, at any other byte. */
export function takeDigits(views: usize, index: u32, rows: usize, count: u32, digits: usize): bool {
  for (let i: u32 = 0; i < count; i++) {
    const digit = <u32>load<u8>(load<u32>(views + (load<u32>(rows + (i << 2)) << 3)) + index) - 0x30;
    if (digit > 9) return false;
    store<u64>(digits + (i << 3), load<u64>(DIGITS + (digit << 3)));
  }
  return true;
}

/**
 * Follows each cell's digits from the first state, and writes the total of the state that they end in. A state has ten
 * `steps` of 16 bits, each of which says where those of the next state start. Returns 0, or gives up with -1 at a byte
 * that is no digit, or with the length of a cell that is longer than `depth`.
 */
export function followDigits(views: usize, count: u32, depth: u32, steps: usize, totals: usize, results: usize): i32 {
  for (let row: u32 = 0; row < count; row++) {
    let at: usize = load<u32>(views + (row << 3));
    const size = load<u32>(views + (row << 3), 4);
    if (size > depth) return size;
    let state: u32 = 0;
    for (const end = at + size; at < end; at++) {
      const digit = <u32>load<u8>(at) - 0x30;
      if (digit > 9) return -1;
      state = load<u16>(steps + (digit << 1) + (state << 1));
    }
    store<u64>(results + (row << 3), load<u64>(totals + ((state / 10) << 3)));
  }
  return 0;
}
