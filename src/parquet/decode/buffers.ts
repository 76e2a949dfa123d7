// The buffers of a vector, filled a page at a time from kernel memory.
import { allocateUnset } from '#host/bytes';
import { columnsKernel } from '../../kernel/generated/columns.js';
import { alloc, heap, type Pointer, viewAt } from '../../kernel/memory.js';
import { NO_BYTES } from '../../vector/vector.js';

/** A guess at a size comes from the file's claims, so it is only followed this far. */
const MAX_GUESS = 2 ** 27;

export class ByteBuffer {
  size = 0;
  protected bytes: Uint8Array = NO_BYTES;

  constructor(private readonly expected: number) {}

  protected reserve(size: number): void {
    if (size <= this.bytes.length) return;
    const guess = this.bytes.length === 0 ? Math.min(Math.ceil(this.expected), MAX_GUESS) : this.bytes.length * 2;
    const grown = allocateUnset(Math.max(size, Math.min(guess, 2 ** 31)));
    if (this.size > 0) grown.set(this.bytes.subarray(0, this.size));
    this.bytes = grown;
  }

  /** Where a kernel can best put the next bytes, which `append` is then given. */
  roomFor(size: number): Pointer {
    return alloc(size);
  }

  append(start: Pointer, size: number): void {
    this.reserve(this.size + size);
    this.bytes.set(viewAt(start, size), this.size);
    this.size += size;
  }

  appendZeros(size: number): void {
    this.reserve(this.size + size);
    this.bytes.fill(0, this.size, (this.size += size));
  }

  /** A view that lasts until more is appended. */
  asInt32s(): Int32Array {
    return new Int32Array(this.bytes.buffer, this.bytes.byteOffset, this.size / 4);
  }

  finish(): Uint8Array {
    const { bytes, size } = this;
    if (size === bytes.length) return bytes;
    // The bytes past the end may be old memory of the process, which a user could reach through the buffer.
    return size < bytes.length / 2 ? bytes.slice(0, size) : bytes.fill(0, size).subarray(0, size);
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
