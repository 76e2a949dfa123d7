// Finds slots, and moves values between them.

import { columnsKernel } from '../../../kernel/generated/columns.js';
import { generateKernel } from '../../../kernel/generated/generate.js';
import { type BatchArray, batchArray, filledBy, onArrays } from './arena.js';

export const takeBytes = (values: Uint8Array, slots: Int32Array): Uint8Array =>
  filledBy(Uint8Array, slots.length, columnsKernel().gather, values, 1, slots, slots.length);
export const takeInts = (values: Int32Array, slots: Int32Array): Int32Array =>
  filledBy(Int32Array, slots.length, columnsKernel().gather, values, 4, slots, slots.length);
export const takeFloats = (values: Float64Array, slots: Int32Array): Float64Array =>
  filledBy(Float64Array, slots.length, columnsKernel().gather, values, 8, slots, slots.length);

/** Puts each value in its slot of `target`. */
export function placeFloats(target: Float64Array, slots: Int32Array, values: Float64Array): void {
  if (slots.length === target.length) target.set(values);
  else onArrays(generateKernel().scatter, values, slots, slots.length, target);
}

/** The same for words, each of which gains `shift`. */
export function placeInts(target: Int32Array, slots: Int32Array, values: Int32Array, shift = 0): void {
  onArrays(generateKernel().scatterWords, values, shift, slots, slots.length, target);
}

export function slotsWhere(marks: BatchArray, wanted: number): Int32Array {
  const slots = batchArray(Int32Array, marks.length);
  const { length, BYTES_PER_ELEMENT: width } = marks;
  return slots.subarray(0, onArrays(generateKernel().findSlots, marks, width, length, wanted, slots));
}
