// Changes cells in place before they are read.
import { BARE, endOf, QUOTED, SPACE, setView, startOf } from '../shared/cell';

/** Makes each cell of this kind that holds just this text null. */
export function nullifyCells(views: usize, kinds: usize, count: u32, kind: u32, text: usize, size: u32): void {
  for (let slot: u32 = 0; slot < count; slot++) {
    const at = startOf(views, slot);
    if (endOf(views, slot) - at !== size || <u32>load<u8>(kinds + slot) !== kind) continue;
    if (memory.compare(at, text, size) !== 0) continue;
    store<u8>(kinds + slot, 0);
    setView(views, slot, at, at);
  }
}

/** Takes the spaces from both ends of the cells of CSV up to the kind `upTo`. What is then empty is null. */
export function trimCells(views: usize, kinds: usize, count: u32, upTo: u32): void {
  for (let slot: u32 = 0; slot < count; slot++) {
    if (<u32>load<u8>(kinds + slot) - 1 >= min(upTo, QUOTED)) continue;
    let at = startOf(views, slot);
    let end = endOf(views, slot);
    if (at < end && <u32>load<u8>(at) !== SPACE && <u32>load<u8>(end - 1) !== SPACE) continue;
    while (at < end && <u32>load<u8>(at) === SPACE) at++;
    while (at < end && <u32>load<u8>(end - 1) === SPACE) end--;
    setView(views, slot, at, end);
    if (at === end) store<u8>(kinds + slot, 0);
  }
}

/** The first bare cell with a space at either end, or -1. */
export function firstPadded(views: usize, kinds: usize, count: u32): i32 {
  for (let slot: u32 = 0; slot < count; slot++) {
    if (<u32>load<u8>(kinds + slot) !== BARE) continue;
    if (<u32>load<u8>(startOf(views, slot)) === SPACE || <u32>load<u8>(endOf(views, slot) - 1) === SPACE) return slot;
  }
  return -1;
}

export function hasEmpty(views: usize, count: u32): bool {
  for (let slot: u32 = 0; slot < count; slot++) if (startOf(views, slot) === endOf(views, slot)) return true;
  return false;
}

/** The first slot whose kind has its bit in `wanted`, among those where `present`, unless 0, has a flag; or -1. */
export function firstOfKind(kinds: usize, count: u32, wanted: u32, present: usize): i32 {
  const none = i8x16.splat(0);
  const bitOfKind = v128.and(i64x2(0x8040201008040201, 0), i8x16.splat(<i8>wanted));
  for (let slot: u32 = 0; slot < count; slot += 16) {
    let hits = i8x16.bitmask(i8x16.ne(i8x16.swizzle(bitOfKind, v128.load(kinds + slot)), none));
    if (present !== 0) hits &= i8x16.bitmask(i8x16.ne(v128.load(present + slot), none));
    if (hits !== 0) return slot + ctz(hits) < count ? slot + ctz(hits) : -1;
  }
  return -1;
}
