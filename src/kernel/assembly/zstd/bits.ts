// Zstandard's entropy-coded streams are read backwards. A position counts the bits that are still unread.
// A damaged stream may be read up to 12 bytes before its start, where the frame's headers lie.

/** The position of the end mark of the stream that stops `size` bytes after `start`; negative if it has none. @inline */
export function endMark(start: usize, size: usize): i32 {
  const last = <i32>load<u8>(start + size - 1);
  return last === 0 ? -1 : ((<i32>size) << 3) + 23 - clz(last);
}

/** At least 57 bits from `position` upwards. @inline */
export function bitsAt(start: usize, position: i32): u64 {
  return load<u64>(start + <usize>(position >> 3)) >> <u64>(<u32>position & 7);
}

/** The 56 bits below `position`, at the top of a word. @inline */
export function bitsBelow(start: usize, position: i32): u64 {
  return load<u64>(start + <usize>(position >> 3) - 7) << (<u64>(<u32>(8 - (position & 7))));
}

/** @inline */
export function fieldAt(start: usize, position: i32, width: i32): i32 {
  return <i32>bitsAt(start, position) & ((1 << width) - 1);
}
