// A token is 16 bytes: the view of its text, where it starts in the input, and the address of the token after it and
// all that it holds, plus its kind. The text of a string has no quotes or escapes. A member's key comes just before
// its value. The address 0 stands for a missing value.
import { CR, LF, matches, SPACE, TAB } from '../shared/cell';

export const TOKEN_BYTES: usize = 16;
export const QUOTE: u32 = 0x22;
export const BACKSLASH: u32 = 0x5c;
export const COMMA: u32 = 0x2c;
/** Each closing bracket is two past its opening one. */
export const OPEN_ARRAY: u32 = 0x5b;
export const OPEN_OBJECT: u32 = 0x7b;

/** @inline */
export function kindOf(token: usize): u32 {
  return token === 0 ? 0 : load<u32>(token, 12) & 15;
}

/** @inline */
export function after(token: usize): usize {
  return load<u32>(token, 12) & ~15;
}

/** @inline */
export function isSpace(byte: u32): bool {
  return byte <= SPACE && (byte === SPACE || byte === LF || byte === CR || byte === TAB);
}

/** @inline */
export function pastSpace(at: usize, end: usize): usize {
  while (isSpace(load<u8>(at)) && at < end) at++;
  return at;
}

/** The first quote, backslash or control character, or a place from `end` on. @inline */
export function nextSpecial(at: usize, end: usize): usize {
  while (at < end) {
    const bytes = v128.load(at);
    const controls = i8x16.bitmask(i8x16.lt_u(bytes, i8x16.splat(0x20)));
    const hits = matches(bytes, QUOTE) | matches(bytes, BACKSLASH) | controls;
    if (hits !== 0) return at + ctz(hits);
    at += 16;
  }
  return at;
}

/** From an opening quote to just past the closing one, or past a control character that breaks the string. @inline */
export function pastString(at: usize, end: usize): usize {
  at = nextSpecial(at + 1, end);
  while (at < end && <u32>load<u8>(at) === BACKSLASH) at = nextSpecial(at + 2, end);
  return at + 1;
}
