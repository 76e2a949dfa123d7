// The two stages of a filtered window: testing its rows, and joining the tested columns with those decoded afterwards.

import { corrupt } from '../base/errors.js';
import { matchingSlots } from '../compute/predicate/evaluate.js';
import { assemble, partsOf } from '../parquet/decode/assemble.js';
import { isOrdinary } from '../parquet/decode/kernel-values.js';
import { type Selection, selectedRow } from '../parquet/decode/selection.js';
import type { ColumnNode } from '../schema/columns.js';
import { childTypes, isStruct, type Type } from '../schema/types.js';
import { loadCodeFor } from '../values/extensions.js';
import { own, release } from '../vector/ownership.js';
import { takeVector } from '../vector/reshape.js';
import { countUpTo, makeVector, nullVector, type Vector } from '../vector/vector.js';
import { prunedColumns } from './prune/leaves.js';
import { type ReadPlan, type Stages, startsOf } from './stages.js';

/** A type and its vector, holding some of a column's leaves. */
type PartialColumn = [Type, Vector];

/** A list's element has no name. */
const namesIn = (type: Type): (string | undefined)[] =>
  isStruct(type) ? type.fields.map((field) => field.name) : [undefined];

function childrenOf([type, vector]: PartialColumn): Map<string | undefined, PartialColumn[]> {
  const types = childTypes(type);
  return new Map(namesIn(type).map((name, i) => [name, [[types[i], vector.children[i]]]]));
}

/** A vector of the type, from parts that hold its leaves between them. */
function joined({ type, leaf, children }: ColumnNode, length: number, parts: PartialColumn[]): Vector {
  if (parts.length === 0) return nullVector(type, length);
  const [[, first]] = parts;
  if (leaf) return first;
  const other = parts.find(([, part]) => part.length !== first.length)?.[1];
  if (other) throw corrupt(`a column has ${other.length} values where its neighbours have ${first.length}`);
  const inner = first.offsets ? first.offsets[length] : length;
  const below = parts.map(childrenOf);
  const vectors = namesIn(type).map((name, i) =>
    joined(
      children[i],
      inner,
      below.flatMap((part) => part.get(name) ?? []),
    ),
  );
  return makeVector(length, { ...first, children: vectors });
}

/** The candidates at `slots`, where the first candidate has the slot `base`. */
function selectionAt(candidates: Selection, slots: Int32Array, base: number): Selection {
  const count = slots.length;
  if (count === 0) return { from: candidates.from, to: candidates.from, kept: undefined, count };
  const from = selectedRow(candidates, slots[0] - base);
  const to = selectedRow(candidates, slots[count - 1] - base) + 1;
  if (count < to - from && base === 0 && !candidates.kept) return { from: candidates.from, to, kept: slots, count };
  const kept = count < to - from ? new Int32Array(count) : undefined;
  for (let i = 0; kept && i < count; i++) kept[i] = selectedRow(candidates, slots[i] - base) - from;
  return { from, to, kept, count };
}

export async function twoStages(
  { used, columns }: ReadPlan,
  tested: readonly number[],
): Promise<Pick<Stages, 'parts' | 'match' | 'join' | 'testedColumnsType'>> {
  const isTested = new Set(tested);
  const first = prunedColumns(used!, (leaf) => isTested.has(leaf.index));
  const second = prunedColumns(columns, (leaf) => !isTested.has(leaf.index));
  const inBoth = prunedColumns(columns, (leaf) => isTested.has(leaf.index));
  await loadCodeFor(first.type);
  return {
    parts: [...partsOf(first), ...partsOf(second)],
    match(predicate, vectors, candidates) {
      const starts = startsOf(candidates);
      const decoded = assemble(first, starts.at(-1)!, vectors);
      const slots = matchingSlots(predicate, first.type, decoded);
      const ends = starts.map((start) => countUpTo(slots, start - 1));
      const selections = candidates.map((rows, i) =>
        selectionAt(rows, slots.subarray(ends[i], ends[i + 1]), starts[i]),
      );
      let testedColumns: Vector | undefined;
      if (inBoth.children.length > 0 && slots.length > 0) {
        const all = joined(inBoth, decoded.length, [[first.type, decoded]]);
        testedColumns = slots.length === all.length && isOrdinary(all) ? all : takeVector(inBoth.type, all, slots);
      }
      // The tested columns would otherwise pile up, and bring on full collections.
      release(own(decoded), testedColumns);
      return { selections, testedColumns };
    },
    join(vectors, length, testedColumns) {
      const parts: PartialColumn[] = [[second.type, assemble(second, length, vectors)]];
      return joined(columns, length, testedColumns ? [...parts, [inBoth.type, testedColumns]] : parts);
    },
    testedColumnsType: inBoth.type,
  };
}
