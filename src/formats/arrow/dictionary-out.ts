// One Arrow dictionary for a whole column, whose chunks may each have their own, or none.

import { bytesOf } from '../../base/bytes.js';
import { InlayError } from '../../base/errors.js';
import type { Type } from '../../schema/types.js';
import { concatVectors, takeVector } from '../../vector/reshape.js';
import { resizeIntegers } from '../../vector/slots.js';
import { int32sOf, isValid, type Vector, widthOf } from '../../vector/vector.js';
import { type ArrowField, canIndex, WIDE_INDICES } from './model.js';

/** The cause of a failure that `wideIndices` avoids. */
export class IndexOverflow extends Error {}

export class DictionaryEncoder {
  private readonly known = new Map<string, number>();
  /** Gives each byte a character of its own. */
  private readonly keys = new TextDecoder('latin1');
  private readonly mappings = new WeakMap<Vector, Int32Array>();
  private readonly added: Vector[] = [];
  /** How many parts of `added` have been sent. */
  private sent: number | undefined;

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
    const fresh: number[] = [];
    for (let i = 0; i < length; i++) {
      if (!isValid(entries, i)) continue;
      const key = this.keys.decode(
        offsets ? bytes.subarray(offsets[i], offsets[i + 1]) : bytes.subarray(i * width, (i + 1) * width),
      );
      let index = this.known.get(key);
      if (index === undefined) {
        this.known.set(key, (index = this.known.size));
        fresh.push(i);
      }
      indices[i] = index;
    }
    if (fresh.length > 0) this.added.push(takeVector(this.type, entries, Int32Array.from(fresh)));
    return indices;
  }

  /** Widens the indices if the values need that and the schema has not been sent yet. */
  makeRoom(isSchemaSent: boolean): void {
    const { type, name } = this.field;
    if (canIndex(type, this.known.size)) return;
    if (isSchemaSent) {
      const reason = `there are more categories than Arrow indices of ${type.indices!.bitWidth} bits can count; set wideIndices`;
      throw new InlayError('limit', reason, { column: name ?? undefined, cause: new IndexOverflow() });
    }
    type.indices = WIDE_INDICES;
  }

  /** Whether values have come since the dictionary was sent. */
  get isStale(): boolean {
    return this.isSent && this.sent !== this.added.length;
  }

  get isSent(): boolean {
    return this.sent !== undefined;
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

  /** In the width of the field's indices, which is settled once the schema has been sent. */
  narrowed(indices: Int32Array): ArrayBufferView {
    const bits = this.field.type.indices!.bitWidth as 8 | 16 | 32 | 64;
    if (bits >= 32) return resizeIntegers(indices, 1, bits / 32);
    return bits === 8 ? new Uint8Array(indices) : new Uint16Array(indices);
  }

  /** The values that have not been sent yet. */
  take(): Vector {
    const unsent = this.added.slice(this.sent);
    this.sent = this.added.length;
    return concatVectors(this.type, unsent);
  }
}
