// Makes row objects from batches of columns.

import { expectValues } from '../base/compile.js';
import { located, type Place, withoutValue } from '../base/errors.js';
import { keepEmptySpecimen, retentionOf } from '../base/v8-tuning.js';
import { isList, isStruct, type StructType, structOf, type Type } from '../schema/types.js';
import type { Batch } from '../vector/batch.js';
import { atOuterSlot } from '../vector/relocate.js';
import { HeapWatch } from './memory-guard.js';
import type { ValueOptions } from './reader.js';
import { valueReader } from './readers/index.js';
import { type ObjectMaker, objectMaker } from './readers/objects.js';

export type AnyRow = Record<string, unknown>;

/** Values made in one go: few enough to stay in the processor's cache, and for streamed rows to die young. */
const STEP_VALUES = 8000;

/** A guess at the JavaScript values that one value of the type is made of, itself included. */
function likelyValues(type: Type): number {
  let values = isList(type) ? 1 + 2 * likelyValues(type.element) : 1;
  if (isStruct(type)) for (const field of type.fields) values += likelyValues(field.type);
  return values;
}

/** Restates an error from a batch's slots by its file and row. `before` rows precede a batch that has no file. */
export function locatedInBatch(error: unknown, { file, fileOf, rowOf, isSecret }: Batch, before: number): Error {
  const { row = 1 } = error as Place;
  const placed = located(atOuterSlot(error, rowOf ?? ((slot) => before + slot)), { file: fileOf?.(row - 1) ?? file });
  return isSecret ? withoutValue(placed) : placed;
}

export class RowMaker {
  /** The most rows that a call of `make` should ask for. */
  readonly step: number;
  private readonly makeObjects: ObjectMaker;
  readonly heap: HeapWatch;

  /** `keptRows` is for a caller that keeps them all: how many, or 0 if that is not known. */
  constructor(type: StructType, options: ValueOptions, keptRows?: number) {
    const { fields } = type;
    const kept = keptRows !== undefined;
    const values = likelyValues(type);
    const retention = kept ? retentionOf(keptRows * values) : 'streamed';
    if (kept) expectValues(keptRows * values);
    this.heap = new HeapWatch(type, options, kept);
    keepEmptySpecimen(HeapWatch, type, options, kept);
    keepEmptySpecimen(RowMaker, structOf([]), {});
    this.makeObjects = objectMaker(
      fields.map((field) => field.name),
      fields.map((field) => valueReader(field.type, options, retention)),
      retention,
    );
    this.step = Math.min(2048, Math.max(16, Math.floor((STEP_VALUES * (kept ? 2 : 1)) / values)));
  }

  /** One step of rows from `start` on, or as many as the batch has left. */
  makeStep<Row>(batch: Batch, start: number, before = 0): Row[] {
    const rows = new Array<Row>(Math.min(this.step, batch.vector.length - start));
    this.make(batch, start, start + rows.length, rows, 0, before);
    return rows;
  }

  /** Puts the rows from `start` to `end` of a batch into `rows`, from `at` on. */
  make(batch: Batch, start: number, end: number, rows: unknown[], at: number, before = 0): void {
    try {
      for (let from = start; from < end; from += this.step) {
        const to = Math.min(from + this.step, end);
        this.heap.around(batch.vector, from, to, () =>
          this.makeObjects(batch.vector, from, to, rows, at + from - start),
        );
      }
    } catch (error) {
      throw locatedInBatch(error, batch, before);
    }
  }
}
