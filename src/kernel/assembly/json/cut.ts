// Finds where records end, without parsing them. Each function returns `start` if no record is surely whole.
import { CR, LF, matches } from '../shared/cell';
import { COLON } from '../shared/digits';
import { BACKSLASH, COMMA, isSpace, OPEN_OBJECT, QUOTE } from './token';

/** Either kind of opening bracket gives 0, and a closing one 2. @inline */
function bracketOf(byte: u32): u32 {
  return (byte | 0x20) - OPEN_OBJECT;
}

/** Which of 16 bytes follow a backslash that escapes them. Bit 16 is the first of the next 16, as `carried` was. */
function escapedBy(backslashes: u32, carried: u32): u32 {
  let escaped = carried;
  for (; backslashes !== 0; backslashes &= backslashes - 1) escaped |= (backslashes & -backslashes & ~escaped) << 1;
  return escaped;
}

/** Among the elements of an array: just past the last comma between two. */
export function lastElementEnd(start: usize, end: usize): usize {
  let found = start;
  let depth = 0;
  let inString: u32 = 0;
  let escaped: u32 = 0;
  for (let block = start; block + 16 <= end; block += 16) {
    const bytes = v128.load(block);
    const backslashes = matches(bytes, BACKSLASH);
    escaped >>= 16;
    if (backslashes !== 0) escaped = escapedBy(backslashes, escaped);
    // Each bit becomes the parity of the quotes up to it.
    let quoted = (matches(bytes, QUOTE) & ~escaped) ^ inString;
    quoted ^= quoted << 1;
    quoted ^= quoted << 2;
    quoted ^= quoted << 4;
    quoted ^= quoted << 8;
    inString = (quoted >> 15) & 1;
    const folded = v128.or(bytes, i8x16.splat(0x20));
    const brackets = (matches(folded, OPEN_OBJECT) | matches(folded, OPEN_OBJECT + 2)) & ~quoted;
    if (brackets === 0 && depth > 0) continue;
    for (let hits = brackets | (matches(bytes, COMMA) & ~quoted); hits !== 0; hits &= hits - 1) {
      const byte = <u32>load<u8>(block + ctz(hits));
      if (byte !== COMMA) depth += 1 - <i32>bracketOf(byte);
      else if (depth <= 0) found = block + ctz(hits) + 1;
    }
  }
  return found;
}

/** Among values that follow one another. Inside a value, a line never breaks between two things with no mark between. */
export function lastValueEnd(start: usize, end: usize): usize {
  let next: u32 = COMMA;
  let nextAt = end;
  let breaks = false;
  for (let at = end; at > start; at--) {
    const byte = <u32>load<u8>(at - 1);
    if (isSpace(byte)) {
      if (byte === LF || byte === CR) breaks = true;
      continue;
    }
    if (breaks && byte !== COMMA && byte !== COLON && bracketOf(byte) !== 0) {
      if (next !== COMMA && next !== COLON && bracketOf(next) !== 2) return nextAt;
    }
    next = byte;
    nextAt = at - 1;
    breaks = false;
  }
  return start;
}
