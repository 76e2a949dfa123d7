// Loops that make a value for each slot.
import { InlayError } from '../../errors.js';
import { copyIn } from '../../kernel/memory.js';
import { type Cells, newText, rounded, wordsOf } from '../cells/cells.js';
import type { Element } from '../config/element.js';
import { type Context, numberType, type Producer } from '../producer.js';
import type { Batch } from '../run/batch.js';
import { Random } from '../run/random.js';

/** `row` counts from 0. */
export type Draw = (random: Random, row: number) => number;

export function drawing({ key, scope }: Context, draw: Draw): (batch: Batch) => Float64Array {
  const random = new Random(key);
  return (batch) => {
    const { ids, rows, length } = scope.slots(batch);
    const values = new Float64Array(length);
    const { start } = batch;
    for (let slot = 0; slot < length; slot++) values[slot] = draw(random.at(ids[slot]), start + rows[slot]);
    return values;
  };
}

/** Numbers drawn in floating point, held within `min` and `max`, and printed at so many places. */
export function measuring(gen: Element, context: Context, places: number, draw: Draw, min = -Infinity, max = Infinity): Producer {
  const drawAll = drawing(context, draw);
  const cells = (batch: Batch): Cells => {
    const values = drawAll(batch);
    for (let slot = 0; slot < values.length; slot++) {
      values[slot] = Math.min(Math.max(values[slot], min), max);
      if (Number.isFinite(values[slot])) continue;
      const { reason } = gen.error(`this ${gen.label} made a number that is too large; change its parameters`);
      throw new InlayError('invalid-value', reason, { row: batch.start + context.scope.slots(batch).rows[slot] + 1 });
    }
    return rounded(values, places);
  };
  return { cells, type: numberType(places) };
}

/** Whole numbers from `low`, of `size` kinds, times `unit`. Its own loop makes the commonest draw the quickest. */
export function uniformly({ key, scope }: Context, low: number, size: number, unit = 1): (batch: Batch) => Float64Array {
  const random = new Random(key);
  return (batch) => {
    const { ids, length } = scope.slots(batch);
    const values = new Float64Array(length);
    for (let slot = 0; slot < length; slot++) values[slot] = (low + random.at(ids[slot]).below(size)) * unit;
    return values;
  };
}

/** Text that `spell` writes as at most `mostBytes` of UTF-8 at `at`. It returns where they end. */
export function spelling(
  { key, scope }: Context,
  mostBytes: number,
  spell: (random: Random, bytes: Uint8Array, at: number) => number,
): (batch: Batch) => Cells {
  const random = new Random(key);
  const slotsInPiece = Math.ceil(2 ** 16 / (mostBytes + 1));
  const piece = new Uint8Array(slotsInPiece * mostBytes);
  const ends = new Int32Array(slotsInPiece + 1);
  return (batch) => {
    const { ids, length } = scope.slots(batch);
    const cells = newText(length);
    for (let first = 0; first < length; first += slotsInPiece) {
      const count = Math.min(slotsInPiece, length - first);
      for (let i = 0; i < count; i++) ends[i + 1] = spell(random.at(ids[first + i]), piece, ends[i]);
      const text = copyIn(piece.subarray(0, ends[count]));
      const words = wordsOf(cells).subarray(first * 2);
      for (let i = 0; i < count; i++) {
        words[i * 2] = text + ends[i];
        words[i * 2 + 1] = ends[i + 1] - ends[i];
      }
    }
    return cells;
  };
}
