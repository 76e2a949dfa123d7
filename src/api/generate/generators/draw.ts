// Loops that make a value for each slot.

import { generateKernel } from '../../../kernel/generated/generate.js';
import { batchArray, batchFloats, filledBy, onArrays } from '../cells/arena.js';
import { type Cells, rounded, type Uuids } from '../cells/cells.js';
import type { Element } from '../config/element.js';
import type { Context } from '../context.js';
import { numberType, type Producer } from '../producer.js';
import type { Batch } from '../run/batch.js';
import { keyWords, Random } from '../run/random.js';

const NO_SLOTS = new Int32Array(0);

/** `row` counts from 0. */
export type Draw = (random: Random, row: number) => number;

export function drawEach({ key, scope }: Context, draw: Draw): (batch: Batch) => Float64Array {
  const random = new Random(key);
  return (batch) => {
    const { ids, rows, length } = scope.slots(batch);
    const values = batchFloats(length);
    const { start } = batch;
    for (let slot = 0; slot < length; slot++) values[slot] = draw(random.at(ids[slot]), start + rows[slot]);
    return values;
  };
}

/** Numbers drawn in floating point, held within `min` and `max`, and printed at so many places. */
export function drawnNumbers(
  gen: Element,
  context: Context,
  places: number,
  drawAll: (batch: Batch) => Float64Array,
  min = -Infinity,
  max = Infinity,
): Producer {
  const cells = (batch: Batch): Cells => {
    const values = drawAll(batch);
    const slot = onArrays(generateKernel().clampAll, values, values.length, min, max);
    if (slot < 0) return rounded(values, places);
    const reason = `this ${gen.label} made a number that is too large; change its parameters`;
    throw gen.errorInRow(context.scope.rowOf(batch, slot), reason);
  };
  return { cells, type: numberType(places) };
}

/** The same for a draw of one cell at a time. */
export const drawnOneByOne = (
  gen: Element,
  context: Context,
  places: number,
  draw: Draw,
  min?: number,
  max?: number,
): Producer => drawnNumbers(gen, context, places, drawEach(context, draw), min, max);

/** Whole numbers from `low`, of `size` kinds, times `unit`. */
export function uniformly(
  { key, scope }: Context,
  low: number,
  size: number,
  unit = 1,
): (batch: Batch) => Float64Array {
  const words = keyWords(key, 4);
  return (batch) => {
    const { ids, length } = scope.slots(batch);
    return filledBy(Float64Array, length, generateKernel().drawWholeNumbers, words, ids, length, low, size, unit);
  };
}

/** The slots that a draw with this probability hits. */
export function slotsHit({ key, scope }: Context, probability: number): (batch: Batch) => Int32Array {
  if (probability === 0) return () => NO_SLOTS;
  const words = keyWords(key, 4);
  return (batch) => {
    const { ids, length } = scope.slots(batch);
    const slots = batchArray(Int32Array, length);
    return slots.subarray(0, onArrays(generateKernel().drawHits, words, ids, length, probability, slots));
  };
}

export function drawingUuids({ key, scope }: Context): (batch: Batch) => Uuids {
  const words = keyWords(key, 4);
  return (batch) => {
    const { ids, length } = scope.slots(batch);
    return {
      kind: 'uuids',
      length,
      bytes: filledBy(Uint8Array, length * 16, generateKernel().drawUuids, words, ids, length),
    };
  };
}
