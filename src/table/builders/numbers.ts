// Builders of nulls, booleans and numbers.
import { copyIn, withScratch } from '../../kernel/memory.js';
import type { LeafType } from '../../schema/types.js';
import { fromFloat16, toFloat16 } from '../float16.js';
import { misfit } from '../parse-text.js';
import { bitsOfFlags } from '../scratch.js';
import { type TypedArray, type Vector, valuesOf } from '../vector.js';
import { Builder, nextCapacity, resized } from './builder.js';
import { FixedBuilder } from './fixed.js';

type IntType = Extract<LeafType, { kind: 'int' }>;

export class NullBuilder extends Builder {
  push(value: unknown): void {
    this.pushNull(value);
  }

  protected pushEmpty(): void {
    this.length++;
  }

  protected takeParts(): Partial<Vector> {
    return {};
  }
}

export class BoolBuilder extends Builder {
  private flags = new Uint8Array(0);

  push(value: unknown): void {
    if (typeof value !== 'boolean') this.pushNull(value);
    else {
      if (this.length === this.capacity)
        this.flags = resized(this.flags, (this.capacity = nextCapacity(this.capacity)));
      this.flags[this.length++] = value ? 1 : 0;
    }
  }

  protected pushEmpty(): void {
    this.push(false);
  }

  protected takeParts(): Partial<Vector> {
    return { values: withScratch(() => bitsOfFlags(copyIn(this.flags.subarray(0, this.length)), this.length).bits) };
  }
}

/** For integers of up to 32 bits. */
export class IntBuilder extends Builder<IntType> {
  private values = new Int32Array(0);
  private readonly min = this.type.signed ? -(2 ** (this.type.bits - 1)) : 0;
  private readonly max = this.min + 2 ** this.type.bits - 1;

  push(value: unknown): void {
    if (typeof value === 'number' && value >= this.min && value <= this.max && Math.floor(value) === value) {
      if (this.length === this.capacity)
        this.values = resized(this.values, (this.capacity = nextCapacity(this.capacity)));
      this.values[this.length++] = value;
    } else if (typeof value === 'bigint' && value >= this.min && value <= this.max) this.push(Number(value));
    else if (typeof value === 'bigint' || Number.isInteger(value)) throw this.misfit(value, 'out-of-range');
    else this.pushNull(value);
  }

  protected pushEmpty(): void {
    this.push(0);
  }

  protected takeParts(): Partial<Vector> {
    const values = valuesOf(this.type, new Uint8Array((this.length * this.type.bits) / 8)) as Int32Array;
    values.set(this.values.subarray(0, this.length));
    return { values };
  }
}

export class Int64Builder extends FixedBuilder<IntType> {
  private readonly isSigned = this.type.signed;
  private words = new BigInt64Array(0);

  protected override grow(): void {
    super.grow();
    this.words = new BigInt64Array(this.bytes.buffer);
  }

  push(value: unknown): void {
    if (typeof value === 'bigint') {
      if (this.isSigned ? BigInt.asIntN(64, value) !== value : BigInt.asUintN(64, value) !== value) {
        throw this.misfit(value, 'out-of-range');
      }
      if (this.length === this.capacity) this.grow();
      this.words[this.length++] = value;
    } else if (Number.isSafeInteger(value) && (this.type.signed || (value as number) >= 0)) {
      this.pushSafeInteger(value as number);
    } else if (Number.isInteger(value)) {
      throw this.misfit(value, Number.isSafeInteger(value) ? 'out-of-range' : 'unsafe');
    } else this.pushNull(value);
  }
}

export class FloatBuilder extends Builder<Extract<LeafType, { kind: 'float' }>> {
  private values = new Float64Array(0);

  push(value: unknown): void {
    if (typeof value !== 'number') this.pushNull(value);
    else {
      if (this.length === this.capacity)
        this.values = resized(this.values, (this.capacity = nextCapacity(this.capacity)));
      this.values[this.length++] = value;
    }
  }

  protected pushEmpty(): void {
    this.push(0);
  }

  protected takeParts(): Partial<Vector> {
    const doubles = this.values.subarray(0, this.length);
    if (this.type.bits === 64) return { values: doubles.slice() };
    const outOfRange = (slot: number): Error => misfit(this.type, doubles[slot], 'out-of-range', slot);
    return { values: narrowFloats(doubles, this.type.bits, outOfRange) };
  }
}

/** Rounds doubles to a narrower float, and throws for a finite one that overflows it. */
export function narrowFloats(doubles: Float64Array, bits: 16 | 32, outOfRange: (slot: number) => Error): TypedArray {
  const isHalf = bits === 16;
  const values = isHalf ? Uint16Array.from(doubles, toFloat16) : new Float32Array(doubles);
  for (let slot = 0; slot < values.length; slot++) {
    const fits = Number.isFinite(isHalf ? fromFloat16(values[slot]) : values[slot]);
    if (!fits && Number.isFinite(doubles[slot])) throw outOfRange(slot);
  }
  return values;
}
