// Turns a window's decoded leaves into a batch. Under a filter that takes two stages, which is called late
// materialization: first the tested columns are decoded, then the others for just the rows that match.

import { located } from '../base/errors.js';
import type { Predicate } from '../compute/predicate/predicate.js';
import type { DecodeSettings } from '../file/read/decode-leaves.js';
import type { LeafPart } from '../parquet/decode/assemble.js';
import { type Selection, selectedRow } from '../parquet/decode/selection.js';
import type { ColumnNode } from '../schema/columns.js';
import type { Field, StructType, Type } from '../schema/types.js';
import { locatedInBatch } from '../values/rows.js';
import type { Batch } from '../vector/batch.js';
import { own } from '../vector/ownership.js';
import { slotAt, type Vector } from '../vector/vector.js';
import type { Constants } from './catalog.js';

/** How to read the files that share a schema and a filter. It is plain data, so that workers can hold it too. */
export interface ReadPlan extends DecodeSettings {
  /** The stored columns that the rows are made from. */
  columns: ColumnNode;
  /** In the stored types. */
  predicate: Predicate;
  /** Under a predicate, the stored columns that are tested or returned, in the file's order. */
  used?: ColumnNode;
  /** Absent where the stored columns are those asked for. `keys` come from each file's constants, and `converted` is a second cast that a user named. */
  cast?: { type: StructType; keys: readonly Field[]; converted?: StructType };
  /** Whether the files are encrypted, so that no message may show a value. */
  isSecret: boolean;
}

/** The rows of a window that passed the first stage. */
export interface Matches {
  /** One for each row group of the window. */
  selections: Selection[];
  /** The matching rows of the columns that are both tested and returned, if there are any. */
  testedColumns?: Vector;
}

/** Where one row group's rows of a window come from. */
export interface RowGroupOrigin {
  file: string;
  rowGroup: number;
  firstRow: number;
  constants: Constants | undefined;
}

export interface Stages {
  plan: ReadPlan;
  /** The indexes of the leaves that the first stage decodes. */
  tested: readonly number[];
  /** The leaves of the first stage, then those of the second. */
  parts: readonly LeafPart[];
  /** The type of the columns that are both tested and returned. */
  testedColumnsType?: Type;
  match?(predicate: Predicate, decoded: Vector[], candidates: readonly Selection[]): Matches;
  /** The stored columns, from the vectors of the second stage. */
  join(decoded: Vector[], length: number, testedColumns: Vector | undefined): Vector;
  /** `starts` has the first slot of each row group, then the number of slots. */
  cast?(vector: Vector, constants: (Constants | undefined)[], starts: number[]): Vector;
}

export function startsOf(selections: readonly Selection[]): number[] {
  const starts = [0];
  for (const { count } of selections) starts.push(starts.at(-1)! + count);
  return starts;
}

/** A batch that can name the file and row of each slot. It holds on to no reader and no bytes. */
export function locatedBatch(
  vector: Vector,
  origins: readonly RowGroupOrigin[],
  selections: readonly Selection[],
  isSecret: boolean,
): Batch {
  const starts = startsOf(selections);
  function rowOf(slot: number): number {
    const group = slotAt(starts, slot);
    return origins[group].firstRow + selectedRow(selections[group], slot - starts[group]);
  }
  const fileOf = origins.length > 1 ? (slot: number) => origins[slotAt(starts, slot)].file : undefined;
  return { vector: own(vector), file: origins[0].file, fileOf, rowOf, isSecret };
}

/** The last step of reading a window. `decoded` holds the vectors of the second stage. */
export function finishWindow(
  stages: Stages,
  origins: readonly RowGroupOrigin[],
  { selections, testedColumns }: Matches,
  decoded: Vector[],
): Batch {
  const starts = startsOf(selections);
  let vector: Vector;
  try {
    vector = stages.join(decoded, starts.at(-1)!, testedColumns);
  } catch (error) {
    throw located(error, origins.length === 1 ? origins[0] : {});
  }
  const batch = locatedBatch(vector, origins, selections, stages.plan.isSecret);
  if (!stages.cast) return batch;
  try {
    vector = stages.cast(
      vector,
      origins.map(({ constants }) => constants),
      starts,
    );
    return { ...batch, vector: own(vector) };
  } catch (error) {
    throw locatedInBatch(error, batch, 0);
  }
}
