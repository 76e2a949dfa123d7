// Huffman-coded literals (RFC 8878, 4.2.2).
import { CODE_BITS } from '../shared/zstd';
import { bitsBelow, endMark } from './bits';
import { LENGTHS, SYMBOLS } from './huffman-table';

/** With a lowest bit that shows how far they are shifted later. @inline */
function markedBitsBelow(start: usize, position: i32): u64 {
  return bitsBelow(start, position) | 1;
}

/** Writes the symbol at the top of `bits`, and shifts it out. @inline */
function decodeSymbol(bits: u64, out: usize, index: usize): u64 {
  const code = <usize>(bits >> (64 - CODE_BITS));
  store<u8>(out + index, load<u8>(code, SYMBOLS));
  return bits << (<u64>load<u8>(code, LENGTHS));
}

/** Decodes what is left of a stream, which must use up its bits exactly. */
function finishStream(start: usize, position: i32, firstByte: usize, out: usize, outEnd: usize): bool {
  for (; out < outEnd && position > 0; out++)
    position -= <i32>ctz(decodeSymbol(markedBitsBelow(start, position), out, 0));
  return out === outEnd && position === (<i32>firstByte) << 3;
}

export function decodeOneStream(start: usize, end: usize, target: usize, count: usize): bool {
  return start < end && finishStream(start, endMark(start, end - start), 0, target, target + count);
}

export function decodeFourStreams(sizes: usize, end: usize, target: usize, count: usize): bool {
  const start = sizes + 6;
  const second = <usize>load<u16>(sizes);
  const third = second + load<u16>(sizes, 2);
  const fourth = third + load<u16>(sizes, 4);
  const part = (count + 3) >> 2;
  if (start >= end || fourth >= end - start || part * 3 > count) return false;
  let positionA = endMark(start, second);
  let positionB = endMark(start, third);
  let positionC = endMark(start, fourth);
  let positionD = endMark(start, end - start);
  let out = target;
  // The streams take turns, so that the processor works on all four at once.
  for (const stop = target + count - part * 3; out + 5 <= stop; out += 5) {
    if ((positionA | positionB | positionC | positionD) < 0) return false;
    let a = markedBitsBelow(start, positionA);
    let b = markedBitsBelow(start, positionB);
    let c = markedBitsBelow(start, positionC);
    let d = markedBitsBelow(start, positionD);
    a = decodeSymbol(a, out, 0);
    b = decodeSymbol(b, out + part, 0);
    c = decodeSymbol(c, out + part * 2, 0);
    d = decodeSymbol(d, out + part * 3, 0);
    a = decodeSymbol(a, out, 1);
    b = decodeSymbol(b, out + part, 1);
    c = decodeSymbol(c, out + part * 2, 1);
    d = decodeSymbol(d, out + part * 3, 1);
    a = decodeSymbol(a, out, 2);
    b = decodeSymbol(b, out + part, 2);
    c = decodeSymbol(c, out + part * 2, 2);
    d = decodeSymbol(d, out + part * 3, 2);
    a = decodeSymbol(a, out, 3);
    b = decodeSymbol(b, out + part, 3);
    c = decodeSymbol(c, out + part * 2, 3);
    d = decodeSymbol(d, out + part * 3, 3);
    a = decodeSymbol(a, out, 4);
    b = decodeSymbol(b, out + part, 4);
    c = decodeSymbol(c, out + part * 2, 4);
    d = decodeSymbol(d, out + part * 3, 4);
    positionA -= <i32>ctz(a);
    positionB -= <i32>ctz(b);
    positionC -= <i32>ctz(c);
    positionD -= <i32>ctz(d);
  }
  return (
    finishStream(start, positionA, 0, out, target + part) &&
    finishStream(start, positionB, second, out + part, target + part * 2) &&
    finishStream(start, positionC, third, out + part * 2, target + part * 3) &&
    finishStream(start, positionD, fourth, out + part * 3, target + count)
  );
}
