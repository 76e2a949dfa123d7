// Moves the parts of a vector in and out of kernel memory. Call these inside `withScratch`.
import { allocateUnset } from '#host/bytes';
import { InlayError } from '../base/errors.js';
import { columnsKernel } from '../kernel/generated/columns.js';
import { addressOf, alloc, copyIn, copyOut, heap, type Pointer, viewAt, withScratch } from '../kernel/memory.js';
import { VIEW_BYTES } from '../schema/columns.js';
import { MAX_OFFSET, type Vector } from './vector.js';

/** A byte of 1 or 0 for each of `count` bits from `start`. */
export function flagsOfBits(bits: Uint8Array, start: number, count: number): Pointer {
  const shift = start & 7;
  const source = copyIn(bits.subarray(start >> 3, Math.ceil((start + count) / 8)));
  const flags = alloc(count + shift);
  columnsKernel().unpackFlags(source, count + shift, flags);
  return flags + shift;
}

/** A bitmap of the flags that reach `threshold`, and how many do. */
export function bitsOfFlags(flags: Pointer, count: number, threshold = 1): { bits: Uint8Array; ones: number } {
  const size = Math.ceil(count / 8);
  const bits = alloc(size);
  const ones = columnsKernel().packFlags(flags, count, threshold, 0, bits);
  return { bits: copyOut(bits, size), ones };
}

/** A byte for each slot: 1 where it is not null. */
export function validFlags({ length, nullCount, validity }: Vector): Pointer {
  if (validity) return flagsOfBits(validity, 0, length);
  const flags = alloc(length);
  heap.fill(nullCount === 0 ? 1 : 0, flags, flags + length);
  return flags;
}

export function validityOfFlags(flags: Pointer, count: number, threshold = 1): Pick<Vector, 'validity' | 'nullCount'> {
  const { bits, ones } = bitsOfFlags(flags, count, threshold);
  return { validity: ones === count ? null : bits, nullCount: count - ones };
}

/** The values at `indices`, which must be in range. */
export function gather(
  values: Pointer,
  width: number,
  indices: Pointer,
  count: number,
  target = alloc(count * width),
): Pointer {
  columnsKernel().gather(values, width, indices, count, target);
  return target;
}

/** A view for each slot of a vector of text or bytes. */
export function viewsOf({ length, values, offsets, dictionary }: Vector): Pointer {
  if (dictionary) return gather(viewsOf(dictionary), VIEW_BYTES, addressOf(values), length);
  const text = copyIn(values.subarray(offsets![0], offsets![length]));
  const source = copyIn(offsets!);
  const views = alloc(length * VIEW_BYTES);
  columnsKernel().viewsOfOffsets(text, source, length, views);
  return views;
}

/** One vector cannot hold this many bytes or list elements. A reader answers by taking fewer rows at a time. */
export class VectorOverflow extends InlayError {
  /** @internal A bundler renames the class. */
  static override readonly name: string = 'VectorOverflow';
  constructor() {
    super('limit', 'more than 2 GiB of text, bytes or list elements in one piece of a column');
  }
}

/** Joins the bytes of views. `ends` gets where each value ends, counting from `base`. */
export function joinViews(views: Pointer, count: number, base = 0): { text: Pointer; size: number; ends: Pointer } {
  const size = columnsKernel().viewsSize(views, count);
  if (base + size > MAX_OFFSET) throw new VectorOverflow();
  const text = alloc(size);
  const ends = alloc(count * 4);
  columnsKernel().joinViews(views, count, text, ends, base);
  return { text, size, ends };
}

/** Text is joined this many values at a time, so that kernel memory never holds all of it twice. */
const JOINED_AT_ONCE = 2 ** 14;

export function binaryOfViews(views: Pointer, count: number): Pick<Vector, 'values' | 'offsets'> {
  const total = columnsKernel().viewsSize(views, count);
  if (total > MAX_OFFSET) throw new VectorOverflow();
  const [values, offsets] = [allocateUnset(total), new Int32Array(count + 1)];
  for (let start = 0; start < count; start += JOINED_AT_ONCE) {
    withScratch(() => {
      const length = Math.min(JOINED_AT_ONCE, count - start);
      const { text, size, ends } = joinViews(views + start * VIEW_BYTES, length, offsets[start]);
      values.set(viewAt(text, size), offsets[start]);
      offsets.set(new Int32Array(heap.buffer, ends, length), start + 1);
    });
  }
  return { values, offsets };
}
