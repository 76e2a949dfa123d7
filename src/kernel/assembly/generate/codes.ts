// Turns the ASCII of identifiers into the values that check digits are worked out on, and back. 0 to 9 are the digits and
// 10 to 35 the capital letters. Any other character is its code plus 128. Each cell has a row of `stride` bytes, which is a
// multiple of 16.

/** @inline */
function areWithin(bytes: v128, low: i8, kinds: i8): v128 {
  return i8x16.lt_u(i8x16.sub(bytes, i8x16.splat(low)), i8x16.splat(kinds));
}

/** How far each value lies from its code. @inline */
function distances(areDigits: v128, areLetters: v128): v128 {
  return v128.bitselect(i8x16.splat(48), v128.bitselect(i8x16.splat(55), i8x16.splat(-128), areLetters), areDigits);
}

export function valuesOfCodes(views: usize, count: u32, stride: u32, rows: usize): void {
  for (let row: u32 = 0; row < count; row++, rows += stride) {
    const from = load<u32>(views + (row << 3));
    for (let done: u32 = 0; done < load<u32>(views + (row << 3), 4); done += 16) {
      const codes = v128.load(from + done);
      v128.store(rows + done, i8x16.sub(codes, distances(areWithin(codes, 48, 10), areWithin(codes, 65, 26))));
    }
  }
}

/** Changes the rows where they lie, and points the views at them. */
export function codesOfValues(views: usize, count: u32, stride: u32, rows: usize): void {
  for (let at = rows; at < rows + count * stride; at += 16) {
    const values = v128.load(at);
    v128.store(at, i8x16.add(values, distances(areWithin(values, 0, 10), areWithin(values, 10, 26))));
  }
  for (let row: u32 = 0; row < count; row++) store<u32>(views + (row << 3), rows + row * stride);
}
