// Turns vectors into what a column chunk stores: levels, and the values that are not null.

import { bytesOf } from '../../base/bytes.js';
import { InlayError } from '../../base/errors.js';
import { columnsKernel } from '../../kernel/generated/columns.js';
import { encodeKernel } from '../../kernel/generated/encode.js';
import { alloc, copyIn, heap, type Pointer, withScratch } from '../../kernel/memory.js';
import { Physical } from '../../metadata/constants.js';
import { type Leaf, physicalWidth, VIEW_BYTES } from '../../schema/columns.js';
import { printRequired } from '../../schema/print.js';
import { flagsOfBits, gather, viewsOf } from '../../vector/scratch.js';
import { type Vector, widthOf } from '../../vector/vector.js';
import type { DenseValues } from '../encoding/encode/dense.js';
import type { Dictionary } from '../encoding/encode/dictionary.js';
import { computeLevels, type EntryLevels, spansOf, type VectorRange } from './levels.js';

/** A column in kernel memory. It has `slots` levels of each kind, or 0 in their place where all are the maximum. */
export interface Shredded {
  leaf: Leaf;
  rows: number;
  slots: number;
  defs: Pointer;
  reps: Pointer;
  dense: DenseValues;
  /** The same values as a dictionary and indices, if every input vector was dictionary-encoded. */
  given?: Dictionary;
  /** The entries of the input vectors' dictionaries, even if some vectors had none. */
  givenEntries?: DenseValues;
  /** The size in bytes of the largest dictionary among the input vectors. */
  largestGiven: number;
}

/** Rows shredded in one go, so that the steps in between stay in the processor's cache. */
const PIECE_ROWS = 8192;

const lengthOf = ({ start, end }: VectorRange): number => end - start;

/** `vectors` are those of the leaf's top-level field. An error's row counts from the first of them. */
export function shred(leaf: Leaf, vectors: readonly Vector[]): Shredded {
  const pieces: VectorRange[][] = [];
  const ends: VectorRange[] = [];
  let mostSlots = 0;
  let mostValues = 0;
  for (const vector of vectors) {
    for (let start = 0; start < vector.length; start += PIECE_ROWS) {
      const spans = spansOf(leaf, { vector, start, end: Math.min(start + PIECE_ROWS, vector.length) });
      pieces.push(spans);
      ends.push(spans[spans.length - 1]);
      for (let i = 0; i < spans.length; i++) if (i === 0 || leaf.steps[i - 1].isList) mostSlots += lengthOf(spans[i]);
      mostValues += lengthOf(spans[spans.length - 1]);
    }
  }
  const values = createCollector(leaf, ends, mostValues);
  const isFull = leaf.steps.length === 1 && vectors.every(({ nullCount }) => nullCount === 0);
  const defs = leaf.maxDef > 0 && !isFull ? alloc(mostSlots) : 0;
  const reps = leaf.maxRep > 0 ? alloc(mostSlots) : 0;
  let rows = 0;
  let slots = 0;
  for (const spans of pieces) {
    withScratch(() => {
      const levels = isFull
        ? { count: lengthOf(spans[0]), defs: 0, reps: 0, slots: 0 }
        : computeLevels(leaf, spans, (row) => nullRefused(leaf, rows + row));
      if (defs) heap.copyWithin(defs + slots, levels.defs, levels.defs + levels.count);
      if (reps) heap.copyWithin(reps + slots, levels.reps, levels.reps + levels.count);
      slots += levels.count;
      collect(values, spans[spans.length - 1], levels);
    });
    rows += lengthOf(spans[0]);
  }
  const { dense, given, givenEntries, largestGiven } = values;
  return { leaf, rows, slots, defs, reps, dense, given, givenEntries, largestGiven };
}

function nullRefused(leaf: Leaf, row: number): InlayError {
  const reason = `null is not allowed (${printRequired(leaf.type)}); only a type with "|null" can be null, and never a map's key`;
  return new InlayError('invalid-value', reason, { column: leaf.name, row: row + 1 });
}

/** Gathers the values of a leaf's spans in their physical form. */
interface Collector {
  readonly leaf: Leaf;
  readonly dense: DenseValues;
  given: Dictionary | undefined;
  givenEntries: DenseValues | undefined;
  largestGiven: number;
  /** The views of all dictionaries, one after another, and where each dictionary starts among them. */
  entries: Pointer;
  firstEntry: Map<Vector, number> | undefined;
  text: Pointer;
}

function createCollector(leaf: Leaf, spans: VectorRange[], most: number): Collector {
  const { physical } = leaf;
  const width = physicalWidth(leaf);
  const dense = { physical, width, values: alloc(most * width), count: 0 };
  const collector: Collector = {
    leaf,
    dense,
    given: undefined,
    givenEntries: undefined,
    largestGiven: 0,
    entries: 0,
    firstEntry: undefined,
    text: 0,
  };
  if (physical !== Physical.bytes) return collector;
  const firstEntry = (collector.firstEntry = new Map<Vector, number>());
  let textSize = 0;
  let count = 0;
  for (const { vector, start, end } of spans) {
    const { dictionary, offsets } = vector;
    if (!dictionary) textSize += offsets![end] - offsets![start];
    else if (!firstEntry.has(dictionary)) {
      firstEntry.set(dictionary, count);
      count += dictionary.length;
      const size = dictionary.offsets![dictionary.length] - dictionary.offsets![0] + dictionary.length * VIEW_BYTES;
      collector.largestGiven = Math.max(collector.largestGiven, size);
    }
  }
  collector.text = alloc(textSize);
  const entries = (collector.entries = alloc(count * VIEW_BYTES));
  for (const [dictionary, first] of firstEntry) {
    const views = viewsOf(dictionary);
    heap.copyWithin(entries + first * VIEW_BYTES, views, views + dictionary.length * VIEW_BYTES);
  }
  const givenEntries = (collector.givenEntries = { physical, width, values: entries, count });
  if (spans.every((span) => span.vector.dictionary)) {
    const ids = { physical: Physical.int32, width: 4, values: alloc(most * 4), count: 0 };
    collector.given = { entries: givenEntries, ids };
  }
  return collector;
}

function collect(collector: Collector, span: VectorRange, { defs, slots, count: levelCount }: EntryLevels): void {
  const { dense, given, leaf } = collector;
  const kernel = columnsKernel();
  const count = defs ? kernel.countFlags(defs, levelCount, leaf.maxDef) : levelCount;
  if (count === 0) return;
  const { dictionary } = span.vector;
  const width = dictionary ? 4 : dense.width;
  const end = dense.values + dense.count * dense.width;
  const target = !dictionary ? end : given ? given.ids.values + dense.count * 4 : alloc(lengthOf(span) * 4);
  if (count === lengthOf(span)) convert(collector, span, target);
  else if (!slots && (width === 4 || width === 8) && count * 4 > levelCount) {
    convert(collector, span, target);
    encodeKernel().dropNulls(target, width, defs, levelCount, leaf.maxDef);
  } else {
    const all = alloc(lengthOf(span) * width);
    const positions = alloc(count * 4);
    convert(collector, span, all);
    kernel.flagPositions(defs, levelCount, leaf.maxDef, positions);
    kernel.gather(all, width, slots ? gather(slots, 4, positions, count) : positions, count, target);
  }
  if (dictionary) {
    columnsKernel().addToAll(target, count, collector.firstEntry!.get(dictionary)!);
    kernel.gather(collector.entries, VIEW_BYTES, target, count, end);
  }
  dense.count += count;
  if (given) given.ids.count += count;
}

/** Writes every slot of the span, null or not: its physical value, or its index in the vector's dictionary. */
function convert(collector: Collector, { vector, start, end }: VectorRange, target: Pointer): void {
  const { values, offsets, dictionary } = vector;
  const { type, physical } = collector.leaf;
  const count = end - start;
  const width = dictionary ? 4 : widthOf(type);
  if (physical === Physical.bool) {
    const flags = flagsOfBits(values as Uint8Array, start, count);
    heap.copyWithin(target, flags, flags + count);
  } else if (width === 0) {
    heap.set(bytesOf(values).subarray(offsets![start], offsets![end]), collector.text);
    columnsKernel().viewsOfOffsets(collector.text, copyIn(offsets!.subarray(start, end + 1)), count, target);
    collector.text += offsets![end] - offsets![start];
  } else if (type.kind === 'int' && width < 4) {
    new Int32Array(heap.buffer, target, count).set((values as Int16Array).subarray(start, end));
  } else {
    const bytes = bytesOf(values).subarray(start * width, end * width);
    if (type.kind !== 'decimal' || physical !== Physical.fixed) heap.set(bytes, target);
    else encodeKernel().toBigEndian(copyIn(bytes), width, count, collector.dense.width, target);
  }
}
