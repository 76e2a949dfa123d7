// The buffers of a vector, filled a page at a time from kernel memory.
import { columnsKernel } from '../kernel/generated/columns.js';
import { alloc, heap, type Pointer } from '../kernel/memory.js';

/** A guess at a size comes from the file's claims, so it is only followed this far. */
const MAX_GUESS = 2 ** 27;

export class ByteBuffer {
  size = 0;
  protected bytes = new Uint8Array(0);

  constructor(private readonly expected: number) {}

  protected reserve(size: number): void {
    if (size <= this.bytes.length) return;
    const guess = this.bytes.length === 0 ? Math.min(Math.ceil(this.expected), MAX_GUESS) : this.bytes.length * 2;
    const grown = new Uint8Array(Math.max(size, Math.min(guess, 2 ** 31)));
    grown.set(this.bytes.subarray(0, this.size));
    this.bytes = grown;
  }

  append(start: Pointer, size: number): void {
    this.reserve(this.size + size);
    this.bytes.set(heap.subarray(start, start + size), this.size);
    this.size += size;
  }

  appendZeros(size: number): void {
    this.reserve(this.size + size);
    this.size += size;
  }

  finish(): Uint8Array {
    const { bytes, size } = this;
    return size < bytes.length / 2 ? bytes.slice(0, size) : bytes.subarray(0, size);
  }
}

/** Takes no memory while every bit is set. */
export class BitBuffer extends ByteBuffer {
  length = 0;
  ones = 0;
  /** The bits that `bytes` holds. Those after them are set. */
  private written = 0;

  appendOnes(count: number): void {
    this.length += count;
    this.ones += count;
  }

  appendFlags(flags: Pointer, count: number, threshold: number): void {
    const shift = this.length & 7;
    const size = Math.ceil((shift + count) / 8);
    const bits = alloc(size);
    const ones = columnsKernel().packFlags(flags, count, threshold, shift, bits);
    if (ones < count) {
      this.writeOnes();
      if (shift > 0) heap[bits] |= this.bytes[--this.size];
      this.append(bits, size);
      this.written += count;
    }
    this.length += count;
    this.ones += ones;
  }

  private writeOnes(): void {
    const { written, length } = this;
    if (written === length) return;
    const size = Math.ceil(length / 8);
    this.reserve(size);
    this.bytes[written >> 3] |= 255 << (written & 7);
    this.bytes.fill(255, (written >> 3) + 1, size);
    if ((length & 7) !== 0) this.bytes[size - 1] &= (1 << (length & 7)) - 1;
    this.size = size;
    this.written = length;
  }

  override finish(): Uint8Array {
    this.writeOnes();
    return super.finish();
  }
}
