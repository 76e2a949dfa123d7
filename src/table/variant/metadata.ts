// Reads the keys that a variant's metadata lists.
import { corrupt, InlayError } from '../../errors.js';
import { ColumnBytes } from './bytes.js';

const MOST_REMEMBERED = 4096;

export class MetadataColumn extends ColumnBytes {
  /** Rows mostly repeat a few lists of keys. They are found by where they lie, in the bytes that `known` is for. */
  private readonly known = new Map<number, string[]>();
  private knownIn: Uint8Array | undefined = undefined;
  private last: string[] = [];
  private lastStart = 0;
  private lastSize = -1;
  /** One string for each key, so that comparing two is comparing addresses. */
  private readonly interned = new Map<string, string>();

  keysAt(slot: number): string[] {
    this.seek(slot);
    const { bytes, start, end, known } = this;
    if (this.knownIn !== bytes || known.size === MOST_REMEMBERED) {
      known.clear();
      this.knownIn = bytes;
      this.lastSize = -1;
    }
    if (end - start === this.lastSize && start === this.lastStart) return this.last;
    let keys = end > start ? known.get(start) : undefined;
    if (!keys) known.set(start, (keys = this.repeatsLast() ? this.last : this.parse()));
    this.lastStart = start;
    this.lastSize = end - start;
    return (this.last = keys);
  }

  private repeatsLast(): boolean {
    const { bytes, start, lastStart, lastSize } = this;
    if (this.end - start !== lastSize) return false;
    for (let i = 0; i < lastSize; i++) if (bytes[start + i] !== bytes[lastStart + i]) return false;
    return true;
  }

  private parse(): string[] {
    const { bytes, start, end, interned } = this;
    const cutShort = (): InlayError => corrupt("the variant's metadata is cut short");
    const size = (bytes[start] >> 6) + 1;
    if (start + 1 + size > end) throw cutShort();
    if ((bytes[start] & 15) !== 1) {
      throw new InlayError('unsupported', `the variant is of version ${bytes[start] & 15}, and only 1 is known`);
    }
    const count = this.unsigned(start + 1, size);
    const offsets = start + 1 + size;
    const text = offsets + (count + 1) * size;
    if (count > 0 && text > end) throw cutShort();
    if (interned.size > MOST_REMEMBERED) interned.clear();
    const keys: string[] = [];
    for (let i = 0; i < count; i++) {
      const from = text + this.unsigned(offsets + i * size, size);
      const to = text + this.unsigned(offsets + (i + 1) * size, size);
      if (from > to || to > end) throw cutShort();
      const key = this.text(from, to);
      if (!interned.has(key)) interned.set(key, key);
      keys.push(interned.get(key)!);
    }
    return keys;
  }
}
