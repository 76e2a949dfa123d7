// Cuts rows into row groups by their logical size, which does not depend on how vectors happen to hold them.
import { type ColumnNode, physicalWidth } from '../../schema/columns.js';
import { isList } from '../../schema/types.js';
import { concatVectors, sliceVector } from '../../vector/reshape.js';
import { isValid, layoutOf, type Vector } from '../../vector/vector.js';
import type { FilePlan } from './plan.js';

export interface RowGroupData {
  /** Rows before this group in the file. */
  firstRow: number;
  numRows: number;
  /** Structs of all columns. */
  vectors: Vector[];
  /** The logical bytes of each leaf, and of all. */
  sizes: Float64Array;
  size: number;
}

/** Adds the logical size of some slots to each leaf's entry in `sizes`. */
type Measure = (vector: Vector, start: number, end: number, sizes: Float64Array) => void;

const OFFSET_BYTES = 4;

/** What a slot takes whether it is null or not. */
function addSlotSizes(node: ColumnNode, count: number, sizes: Float64Array): void {
  if (node.leaf)
    sizes[node.leaf.index] += count * (layoutOf(node.type) === 'binary' ? OFFSET_BYTES : physicalWidth(node.leaf));
  else if (!isList(node.type)) for (const child of node.children) addSlotSizes(child, count, sizes);
  else {
    let first = node;
    while (!first.leaf) first = first.children[0];
    sizes[first.leaf.index] += count * OFFSET_BYTES;
  }
}

/** Measures the text and list elements of slots that are not null. Undefined for a type that has neither. */
function contentMeasure(node: ColumnNode): Measure | undefined {
  if (node.leaf) {
    const { index } = node.leaf;
    if (layoutOf(node.type) !== 'binary') return undefined;
    return (vector, start, end, sizes) => {
      sizes[index] += textSize(vector, start, end);
    };
  }
  const inner = node.children.map(contentMeasure);
  if (isList(node.type)) {
    return overValidRuns(({ offsets, children }, start, end, sizes) => {
      addSlotSizes(node.children[0], offsets![end] - offsets![start], sizes);
      inner[0]?.(children[0], offsets![start], offsets![end], sizes);
    });
  }
  if (!inner.some(Boolean)) return undefined;
  return overValidRuns(({ children }, start, end, sizes) => {
    for (let i = 0; i < inner.length; i++) inner[i]?.(children[i], start, end, sizes);
  });
}

function overValidRuns(measure: Measure): Measure {
  return (vector, start, end, sizes) => {
    let from = start;
    for (let slot = start; vector.nullCount > 0 && slot < end; slot++) {
      if (isValid(vector, slot)) continue;
      if (slot > from) measure(vector, from, slot, sizes);
      from = slot + 1;
    }
    if (end > from) measure(vector, from, end, sizes);
  };
}

function textSize({ validity, offsets, values, dictionary }: Vector, start: number, end: number): number {
  if (validity)
    return validTextSize(
      validity,
      (dictionary ?? { offsets }).offsets!,
      dictionary && (values as Int32Array),
      start,
      end,
    );
  return dictionary
    ? entriesSize(dictionary.offsets!, values as Int32Array, start, end)
    : offsets![end] - offsets![start];
}

function entriesSize(bounds: Int32Array, indices: Int32Array, start: number, end: number): number {
  let size = 0;
  for (let slot = start; slot < end; slot++) size += bounds[indices[slot] + 1] - bounds[indices[slot]];
  return size;
}

/** `indices` are those of a vector with a dictionary. */
function validTextSize(
  validity: Uint8Array,
  bounds: Int32Array,
  indices: Int32Array | null,
  start: number,
  end: number,
): number {
  let size = 0;
  for (let base = start & ~7; base < end; base += 8) {
    for (let bits = validity[base >> 3]; bits !== 0; bits &= bits - 1) {
      const slot = base + 31 - Math.clz32(bits & -bits);
      if (slot < start || slot >= end) continue;
      const entry = indices ? indices[slot] : slot;
      size += bounds[entry + 1] - bounds[entry];
    }
  }
  return size;
}

/** Gives a function for the logical bytes of rows of a plan. */
export function sizeMeasure({ root, leaves }: FilePlan): (rows: Vector) => number {
  const measureContent = contentMeasure(root);
  return (rows) => {
    const sizes = new Float64Array(leaves.length);
    addSlotSizes(root, rows.length, sizes);
    measureContent?.(rows, 0, rows.length, sizes);
    return sizes.reduce((total, size) => total + size, 0);
  };
}

/** This many short vectors in a row are joined, since each costs as much as hundreds of rows. */
const MOST_SHORT = 64;
const SHORT_ROWS = 64;

export class RowGroupCutter {
  private group: RowGroupData;
  private short = 0;
  private readonly measureContent: Measure | undefined;

  constructor(private readonly plan: FilePlan) {
    this.measureContent = contentMeasure(plan.root);
    this.group = this.emptyGroup(0);
  }

  /** The rows that wait for their group to fill, and their logical bytes. */
  get held(): Readonly<RowGroupData> {
    return this.group;
  }

  private emptyGroup(firstRow: number): RowGroupData {
    return { firstRow, numRows: 0, vectors: [], sizes: new Float64Array(this.plan.leaves.length), size: 0 };
  }

  /** Takes the rows, and gives each group that they fill. */
  *add(rows: Vector): Generator<RowGroupData> {
    const { groupRows, groupBytes } = this.plan;
    for (let start = 0; start < rows.length; ) {
      const end = this.fill(rows, start, Math.min(rows.length, start + groupRows - this.group.numRows));
      this.hold(sliceVector(this.plan.type, rows, start, end));
      start = end;
      if (this.group.numRows === groupRows || this.group.size >= groupBytes) yield this.flush()!;
    }
  }

  /** Ends the group early, if it has any rows. */
  flush(): RowGroupData | undefined {
    const { group } = this;
    if (group.numRows === 0) return undefined;
    this.group = this.emptyGroup(group.firstRow + group.numRows);
    this.short = 0;
    return group;
  }

  /** Counts rows into the group up to `end`, or to the row that fills it. Returns where it stopped. */
  private fill(rows: Vector, start: number, end: number): number {
    const { group, plan } = this;
    let at = start;
    for (let step = Math.min(end - start, 2 ** 16); at < end && group.size < plan.groupBytes; ) {
      const count = Math.min(step, end - at);
      const sizes = group.sizes.slice();
      addSlotSizes(plan.root, count, sizes);
      this.measureContent?.(rows, at, at + count, sizes);
      const size = sizes.reduce((total, part) => total + part, 0);
      if (size >= plan.groupBytes && count > 1) step = Math.ceil(count / 4);
      else {
        Object.assign(group, { sizes, size });
        at += count;
      }
    }
    return at;
  }

  private hold(rows: Vector): void {
    const { vectors } = this.group;
    vectors.push(rows);
    this.group.numRows += rows.length;
    // A group's first vector stays apart, since joining could drop its dictionary, which has the order of categories.
    this.short = vectors.length > 1 && rows.length < SHORT_ROWS ? this.short + 1 : 0;
    if (this.short < MOST_SHORT) return;
    vectors.push(concatVectors(this.plan.type, vectors.splice(-MOST_SHORT)));
    this.short = 0;
  }
}
