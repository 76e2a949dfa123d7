// Finds where records end, without parsing them. Each function returns `start` if no record is surely whole.
import { COLON } from '../shared/digits';
import { COMMA, isSpace, OPEN_OBJECT, pastString, QUOTE } from './token';

/** Either kind of opening bracket gives 0, and a closing one 2. @inline */
function bracketOf(byte: u32): u32 {
  return (byte | 0x20) - OPEN_OBJECT;
}

/** Among the elements of an array: just past the last comma between two. */
export function lastElementEnd(start: usize, end: usize): usize {
  let found = start;
  let depth = 0;
  for (let at = start; at < end; ) {
    const byte = <u32>load<u8>(at);
    if (byte === QUOTE) {
      at = pastString(at, end);
      continue;
    }
    at++;
    depth += i32(bracketOf(byte) === 0) - i32(bracketOf(byte) === 2);
    found = select(at, found, (u32(byte === COMMA) & u32(depth <= 0)) !== 0);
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
      if (byte === 10 || byte === 13) breaks = true;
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
