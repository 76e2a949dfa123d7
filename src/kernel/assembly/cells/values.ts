// Reads cells as the types whose text form only text input has. Each function returns the first slot that fails, or -1.
import { endOf, setView, startOf } from '../shared/cell';
import { DASH } from '../shared/digits';
import { exponent, last, magnitude, magnitudeToNarrow, point, preparePowers, readNumber } from './number';
import { FALSE, namedFloat, TRUE, wordAt } from './words';

/** `doubts` gets a count, and then the slots that are left for the caller. */
export function parseDoubles(
  views: usize,
  kinds: usize,
  count: u32,
  toNarrow: bool,
  values: usize,
  doubts: usize,
): i32 {
  preparePowers();
  let doubted: u32 = 0;
  for (let slot: u32 = 0; slot < count; slot++) {
    let value: f64 = 0;
    const at = startOf(views, slot);
    if (load<u8>(kinds + slot) === 0) value = 0;
    else if (readNumber(at, endOf(views, slot))) {
      value = toNarrow ? magnitudeToNarrow() : magnitude();
      if (isNaN(value)) store<u32>(doubts + (++doubted << 2), slot);
      value = select(-value, value, <u32>load<u8>(at) === DASH);
    } else {
      value = namedFloat(at, endOf(views, slot));
      if (value === 0) return slot;
    }
    store<f64>(values + (slot << 3), value);
  }
  store<u32>(doubts, doubted);
  return -1;
}

/** Takes true, t, yes, y and 1, and their opposites. */
export function parseBooleans(views: usize, kinds: usize, count: u32, flags: usize): i32 {
  for (let slot: u32 = 0; slot < count; slot++) {
    const word = wordAt(startOf(views, slot), endOf(views, slot));
    let isTrue = word === TRUE;
    if ((u32(isTrue) | u32(word === FALSE)) === 0 && load<u8>(kinds + slot) !== 0) {
      isTrue = word === 0x74 || word === 0x736579 || word === 0x79 || word === 0x31;
      if (!isTrue && word !== 0x66 && word !== 0x6f6e && word !== 0x6e && word !== 0x30) return slot;
      if (<u32>load<u8>(startOf(views, slot)) < 0x30) return slot;
    }
    store<u8>(flags + slot, isTrue);
  }
  return -1;
}

/** Shortens numbers such as 12.0 to their whole part. */
export function dropZeroFractions(views: usize, count: u32): void {
  for (let slot: u32 = 0; slot < count; slot++) {
    if (!readNumber(startOf(views, slot), endOf(views, slot)) || exponent !== 0) continue;
    let at = point + 1;
    while (at < last && load<u8>(at) === 0x30) at++;
    if (at >= last) setView(views, slot, startOf(views, slot), point);
  }
}

/** Above 63 for any other character. Both the standard and the URL alphabets count. @inline */
function sextetOf(byte: u32): u32 {
  if (byte - 0x41 < 26) return byte - 0x41;
  if (byte - 0x61 < 26) return byte - 0x47;
  if (byte - 0x30 < 10) return byte + 4;
  return byte === 0x2b || byte === 0x2d ? 62 : byte === 0x2f || byte === 0x5f ? 63 : 64;
}

/** Writes the bytes to `target`, and their views to `decoded`. A `size` above 0 is the only one allowed. */
export function decodeBase64(views: usize, kinds: usize, count: u32, size: u32, target: usize, decoded: usize): i32 {
  for (let slot: u32 = 0; slot < count; slot++) {
    const start = target;
    let at = startOf(views, slot);
    let end = endOf(views, slot);
    for (let pads = 0; pads < 2 && end > at && load<u8>(end - 1) === 0x3d; pads++) end--;
    let word: u32 = 0;
    let bits: u32 = 0;
    for (; at < end; at++) {
      const sextet = sextetOf(load<u8>(at));
      if (sextet > 63) return slot;
      word = (word << 6) | sextet;
      bits += 6;
      if (bits < 8) continue;
      bits -= 8;
      store<u8>(target++, word >> bits);
    }
    if (bits === 6 || (word & ((1 << bits) - 1)) !== 0) return slot;
    if (size > 0 && load<u8>(kinds + slot) === 0) {
      memory.fill(target, 0, size);
      target += size;
    }
    if (size > 0 && target - start !== size) return slot;
    setView(decoded, slot, start, target);
  }
  return -1;
}
