import { InlayError } from '../errors.js';
import { printType } from '../schema/print.js';
import type { Field } from '../schema/types.js';
import { underField } from './relocate.js';
import { concatVectors } from './reshape.js';
import { type Batch, inBatch } from './rows.js';
import { valueReader } from './values/index.js';
import type { ValueOptions, ValueReader } from './values/reader.js';
import { layoutOf, slotAt, type TypedArray, type Vector } from './vector.js';

/** One column of a Table. */
export class Column<Value = unknown> {
  readonly name: string;
  /** In the type notation. */
  readonly type: string;
  readonly length: number;
  readonly nullCount: number;
  /** The column's pieces, in Arrow's memory layout. */
  readonly chunks: readonly Vector[];
  /** @internal */
  readonly field: Field;
  readonly #batches: readonly Batch[];
  /** The first row of each chunk, then the length. */
  readonly #starts: number[] = [0];
  readonly #read: ValueReader;

  /** @internal */
  constructor(field: Field, index: number, batches: readonly Batch[], values: ValueOptions) {
    this.field = field;
    this.name = field.name;
    this.type = printType(field.type);
    this.chunks = batches.map((batch) => batch.vector.children[index]);
    for (const chunk of this.chunks) this.#starts.push(this.#starts.at(-1)! + chunk.length);
    this.length = this.#starts.at(-1)!;
    this.nullCount = this.chunks.reduce((total, chunk) => total + chunk.nullCount, 0);
    this.#batches = batches;
    this.#read = valueReader(field.type, values, true);
  }

  #values(chunk: number, start: number, end: number): ArrayLike<Value> {
    try {
      return this.#read(this.chunks[chunk], start, end) as ArrayLike<Value>;
    } catch (error) {
      throw inBatch(underField(error, this.name), this.#batches[chunk], this.#starts[chunk]);
    }
  }

  *#pieces(): Generator<ArrayLike<Value>> {
    for (const [chunk, { length }] of this.chunks.entries()) {
      for (let start = 0; start < length; start += 4096)
        yield this.#values(chunk, start, Math.min(start + 4096, length));
    }
  }

  /** Undefined outside the column, as with an array. */
  get(index: number): Value | undefined {
    if (!(Number.isInteger(index) && index >= 0 && index < this.length)) return undefined;
    const chunk = slotAt(this.#starts, index);
    const slot = index - this.#starts[chunk];
    return this.#values(chunk, slot, slot + 1)[0];
  }

  toArray(): Value[] {
    const values = new Array<Value>(this.length);
    let at = 0;
    for (const piece of this.#pieces()) for (let i = 0; i < piece.length; i++) values[at++] = piece[i];
    return values;
  }

  *[Symbol.iterator](): Iterator<Value> {
    for (const piece of this.#pieces()) for (let i = 0; i < piece.length; i++) yield piece[i];
  }

  /** The stored numbers, with no copy if there is one chunk. */
  toTypedArray(): TypedArray {
    const { type } = this.field;
    const refuse = (reason: string): InlayError => new InlayError('invalid-value', reason, { column: this.name });
    if (layoutOf(type) !== 'fixed') throw refuse(`no typed array holds ${this.type}; use toArray()`);
    if (this.nullCount > 0) throw refuse(`a typed array would hide ${this.nullCount} nulls; use toArray()`);
    return concatVectors(type, this.chunks).values;
  }
}
