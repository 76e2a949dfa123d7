// Loops that make a value for each slot.

import { InlayError } from '../../../base/errors.js';
import { generateKernel } from '../../../kernel/generated/generate.js';
import { alloc, copyIn, type Pointer, viewAt, withScratch } from '../../../kernel/memory.js';
import { batchBytes, batchFloats, filledByKernel } from '../cells/arena.js';
import { type Cells, rounded, type Uuids } from '../cells/cells.js';
import type { Element } from '../config/element.js';
import type { Context } from '../context.js';
import { numberType, type Producer } from '../producer.js';
import type { Batch } from '../run/batch.js';
import { keyWords, Random } from '../run/random.js';

/** `row` counts from 0. */
export type Draw = (random: Random, row: number) => number;

export function drawing({ key, scope }: Context, draw: Draw): (batch: Batch) => Float64Array {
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
export function measured(
  gen: Element,
  context: Context,
  places: number,
  drawAll: (batch: Batch) => Float64Array,
  min = -Infinity,
  max = Infinity,
): Producer {
  const cells = (batch: Batch): Cells => {
    const values = drawAll(batch);
    let slot = -1;
    filledByKernel(values, (target) => (slot = generateKernel().clampAll(target, values.length, min, max)), values);
    if (slot < 0) return rounded(values, places);
    const { reason } = gen.error(`this ${gen.label} made a number that is too large; change its parameters`);
    throw new InlayError('invalid-value', reason, { row: batch.start + context.scope.slots(batch).rows[slot] + 1 });
  };
  return { cells, type: numberType(places) };
}

/** The same for a draw of one cell at a time. */
export const measuring = (
  gen: Element,
  context: Context,
  places: number,
  draw: Draw,
  min?: number,
  max?: number,
): Producer => measured(gen, context, places, drawing(context, draw), min, max);

/** Has a kernel draw for all slots at once. It gets `width` bytes for each, and returns how many it filled, if not all. */
function inBulk(
  { key, scope }: Context,
  width: number,
  kernel: (key: Pointer, ids: Pointer, count: number, target: Pointer) => unknown,
): (batch: Batch) => Uint8Array {
  const words = keyWords(key, 4);
  return (batch) => {
    const { ids, length } = scope.slots(batch);
    return withScratch(() => {
      const target = alloc(length * width);
      const bytes = batchBytes(Number(kernel(copyIn(words), copyIn(ids), length, target) ?? length) * width);
      bytes.set(viewAt(target, bytes.length));
      return bytes;
    });
  };
}

/** Whole numbers from `low`, of `size` kinds, times `unit`. */
export function uniformly(context: Context, low: number, size: number, unit = 1): (batch: Batch) => Float64Array {
  const draw = inBulk(context, 8, (key, ids, count, values) =>
    generateKernel().drawWholeNumbers(key, ids, count, low, size, unit, values),
  );
  return (batch) => {
    const { buffer, byteOffset, length } = draw(batch);
    return new Float64Array(buffer, byteOffset, length / 8);
  };
}

/** The slots that a draw with this probability hits. */
export function sampling(context: Context, probability: number): (batch: Batch) => Int32Array {
  const draw = inBulk(context, 4, (key, ids, count, slots) =>
    generateKernel().drawHits(key, ids, count, probability, slots),
  );
  return (batch) => {
    const { buffer, byteOffset, length } = probability > 0 ? draw(batch) : batchBytes(0);
    return new Int32Array(buffer, byteOffset, length / 4);
  };
}

export function drawingUuids(context: Context): (batch: Batch) => Uuids {
  const draw = inBulk(context, 16, (...parameters) => generateKernel().drawUuids(...parameters));
  return (batch) => {
    const bytes = draw(batch);
    return { kind: 'uuids', length: bytes.length / 16, bytes };
  };
}
