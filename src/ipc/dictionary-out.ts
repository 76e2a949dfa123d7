// One Arrow dictionary for a whole column, whose chunks may each have their own, or none.
import { InlayError } from '../errors.js';
import { bytesOf } from '../kernel/memory.js';
import type { Type } from '../schema/types.js';
import { concatVectors, takeVector } from '../table/reshape.js';
import { resizeIntegers } from '../table/slots.js';
import { int32sOf, isValid, type Vector, widthOf } from '../table/vector.js';
import { type ArrowField, Id } from './model.js';

export class DictionaryEncoder {
  private readonly known = new Map<string, number>();
  /** Gives each byte a character of its own. */
  private readonly keys = new TextDecoder('latin1');
  private readonly mappings = new WeakMap<Vector, Int32Array>();
  private unsent: Vector[] = [];
  isSent = false;

  constructor(
    readonly field: ArrowField,
    readonly type: Type,
  ) {}

  /** Adds values in their order, used or not, as the categories of pandas need. */
  private add(entries: Vector): Int32Array {
    const { offsets, length } = entries;
    const bytes = bytesOf(entries.values);
    const width = widthOf(this.type);
    const indices = new Int32Array(length);
    const added: number[] = [];
    for (let i = 0; i < length; i++) {
      if (!isValid(entries, i)) continue;
      const key = this.keys.decode(
        offsets ? bytes.subarray(offsets[i], offsets[i + 1]) : bytes.subarray(i * width, (i + 1) * width),
      );
      let index = this.known.get(key);
      if (index === undefined) {
        this.known.set(key, (index = this.known.size));
        added.push(i);
      }
      indices[i] = index;
    }
    if (added.length > 0) this.unsent.push(takeVector(this.type, entries, Int32Array.from(added)));
    this.makeRoom();
    return indices;
  }

  private makeRoom(): void {
    const { type } = this.field;
    const { bitWidth, signed } = type.indices!;
    if (this.known.size <= 2 ** (bitWidth! - Number(signed))) return;
    if (this.isSent) {
      throw new InlayError('limit', `there are more categories than Arrow indices of ${bitWidth} bits can count`);
    }
    type.indices = { typeId: Id.int, bitWidth: 32, signed: true };
  }

  indicesOf(vector: Vector): Int32Array {
    const { dictionary } = vector;
    if (!dictionary) return this.add(vector);
    if (!this.mappings.has(dictionary)) this.mappings.set(dictionary, this.add(dictionary));
    const mapping = this.mappings.get(dictionary)!;
    const own = int32sOf(vector.values);
    const isSame = mapping.length <= own.length && mapping.every((index, i) => index === i);
    return isSame ? own : own.map((index) => mapping[index]);
  }

  /** In the width of the field's indices, which is settled once the dictionary has been sent. */
  narrowed(indices: Int32Array): ArrayBufferView {
    const bits = this.field.type.indices!.bitWidth as 8 | 16 | 32 | 64;
    if (bits >= 32) return resizeIntegers(indices, 1, bits / 32);
    return bits === 8 ? new Uint8Array(indices) : new Uint16Array(indices);
  }

  /** The values added since the last call. */
  takeUnsent(): Vector {
    const values = concatVectors(this.type, this.unsent);
    this.unsent = [];
    return values;
  }
}
