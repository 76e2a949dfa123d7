// Builders of values of a fixed width. Values given as text are parsed together, when the vector is finished.
import { columnsKernel } from '../../kernel/generated/columns.js';
import { alloc, copyIn, copyOut, withScratch } from '../../kernel/memory.js';
import { VIEW_BYTES } from '../../schema/columns.js';
import type { LeafType, Type } from '../../schema/types.js';
import { isBytes, isRecord } from '../js-kinds.js';
import { parseViews } from '../parse-text.js';
import { type Vector, valuesOf, widthOf } from '../vector.js';
import { Builder, nextCapacity, resized } from './builder.js';
import { Strings } from './strings.js';

export abstract class FixedBuilder<T extends Type = Type> extends Builder<T> {
  protected readonly width = widthOf(this.type);
  protected bytes = new Uint8Array(0);
  protected view = new DataView(this.bytes.buffer);
  private readonly texts = new Strings();
  private isText = new Uint8Array(0);

  protected grow(): void {
    this.capacity = this.width > 1024 ? this.capacity * 2 + 1 : nextCapacity(this.capacity);
    this.bytes = resized(this.bytes, this.capacity * this.width);
    this.isText = resized(this.isText, this.capacity);
    this.view = new DataView(this.bytes.buffer);
  }

  /** Takes the next slot, and returns where its bytes start. */
  protected nextSlot(): number {
    if (this.length === this.capacity) this.grow();
    return this.length++ * this.width;
  }

  protected pushEmpty(): void {
    this.nextSlot();
  }

  protected pushText(text: string): void {
    if (this.length === this.capacity) this.grow();
    while (this.texts.count < this.length) this.texts.add('');
    this.texts.add(text);
    this.isText[this.length++] = 1;
  }

  /** For a width of 8. */
  protected pushSafeInteger(value: number): void {
    const at = this.nextSlot();
    this.view.setInt32(at, value | 0, true);
    this.view.setInt32(at + 4, Math.floor(value / 2 ** 32), true);
  }

  protected takeParts(): Partial<Vector> {
    const used = this.bytes.subarray(0, this.length * this.width);
    const values = this.texts.count === 0 ? used.slice() : withScratch(() => this.withTextsParsed(used));
    used.fill(0);
    return { values: valuesOf(this.type, values) };
  }

  private withTextsParsed(bytes: Uint8Array): Uint8Array {
    const { count } = this.texts;
    const { text, offsets } = this.texts.encode();
    const views = alloc(count * VIEW_BYTES);
    columnsKernel().viewsOfOffsets(text, offsets, count, views);
    const values = copyIn(bytes);
    parseViews(this.type, views, copyIn(this.isText.subarray(0, count)), count, values);
    this.isText.fill(0);
    return copyOut(values, bytes.length);
  }
}

/** A double tells apart all numbers of this many digits, and holds powers of ten exactly up to the other. */
const EXACT_DIGITS = 15;
const EXACT_POWER = 22;

export class DecimalBuilder extends FixedBuilder<Extract<LeafType, { kind: 'decimal' }>> {
  private readonly factor = this.type.scale <= EXACT_POWER ? Number(`1e${this.type.scale}`) : Number.NaN;
  private readonly limit = Number(`1e${Math.min(this.type.precision, EXACT_DIGITS)}`);

  push(value: unknown): void {
    if (typeof value === 'string') this.pushText(value);
    else if (typeof value === 'number') {
      // Digits that divide back to the number are its shortest text, which is slow to make.
      const units = Math.round(value * this.factor);
      if (Math.abs(units) < this.limit && units / this.factor === value) this.pushUnits(units);
      else this.pushText(String(value));
    } else if (typeof value === 'bigint') this.pushText(String(value));
    else this.pushNull(value);
  }

  private pushUnits(units: number): void {
    const at = this.nextSlot();
    for (let part = 0, rest = units; part < this.width; part += 4, rest = Math.floor(rest / 2 ** 32)) {
      this.view.setInt32(at + part, rest | 0, true);
    }
  }
}

/** For bytes of a fixed size, and UUIDs. */
export class FixedBytesBuilder extends FixedBuilder {
  push(value: unknown): void {
    if (typeof value === 'string' && this.type.kind === 'uuid') this.pushText(value);
    else if (!isBytes(value)) this.pushNull(value);
    else if (value.length !== this.width) throw this.misfit(value, 'wrong-size');
    else {
      const at = this.nextSlot();
      this.bytes.set(value, at);
      this.load.bytes += value.length;
    }
  }
}

const INTERVAL_PARTS = ['months', 'days', 'milliseconds'];

export class IntervalBuilder extends FixedBuilder {
  push(value: unknown): void {
    if (!isRecord(value)) {
      this.pushNull(value);
      return;
    }
    const parts = INTERVAL_PARTS.map((name) => value[name] ?? 0);
    const isCount = (part: unknown): part is number => typeof part === 'number' && part >>> 0 === part;
    if (!parts.every(isCount) || Object.keys(value).some((key) => !INTERVAL_PARTS.includes(key)))
      throw this.misfit(value);
    const at = this.nextSlot();
    for (const [i, part] of parts.entries()) this.view.setUint32(at + i * 4, part, true);
  }
}
