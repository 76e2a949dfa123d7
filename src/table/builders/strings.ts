// Collects strings, and turns them into UTF-8 all at once: one call into the runtime, not one for each.
import { writeUtf16 } from '#host/kernel';
import { InlayError } from '../../errors.js';
import { parseKernel } from '../../kernel/generated/parse.js';
import { alloc, copyIn, heapView, type Pointer } from '../../kernel/memory.js';
import { show } from '../../show.js';
import { nextCapacity, resized } from './builder.js';

export class Strings {
  count = 0;
  /** Appending makes a rope, which the runtime flattens faster than it joins an array. */
  private joined = '';
  private offsets = new Int32Array(1);

  add(text: string): void {
    if (++this.count === this.offsets.length) this.offsets = resized(this.offsets, nextCapacity(this.count));
    this.joined += text;
    this.offsets[this.count] = this.joined.length;
  }

  /** Empties the collection into kernel memory. An error's row is the string's number. Call it inside `withScratch`. */
  encode(): { text: Pointer; size: number; offsets: Pointer } {
    const { count, joined } = this;
    this.count = 0;
    this.joined = '';
    const units = alloc(joined.length * 2);
    writeUtf16(joined, units);
    const offsets = copyIn(this.offsets.subarray(0, count + 1));
    const text = alloc(joined.length * 3);
    const bad = parseKernel().utf16ToUtf8(units, offsets, count, text);
    if (bad >= 0) {
      const value = show(joined.slice(this.offsets[bad], this.offsets[bad + 1]));
      throw new InlayError('invalid-value', `${value} holds a lone surrogate, which UTF-8 cannot store`, {
        row: bad + 1,
      });
    }
    return { text, size: heapView.getUint32(offsets + count * 4, true), offsets };
  }
}
