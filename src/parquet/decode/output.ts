// Turns a leaf's levels and values into the buffers of every node from the row down to that leaf.
import { columnsKernel } from '../../kernel/generated/columns.js';
import { decodeKernel } from '../../kernel/generated/decode.js';
import { alloc, heapView, type Pointer } from '../../kernel/memory.js';
import type { Leaf, Step } from '../../schema/columns.js';
import { joinViews, VectorOverflow } from '../../vector/scratch.js';
import {
  int32sOf,
  type Layout,
  layoutOf,
  MAX_OFFSET,
  makeVector,
  nullVector,
  type Vector,
  valuesOf,
  widthOf,
} from '../../vector/vector.js';
import { BitBuffer, ByteBuffer } from './buffers.js';
import { convertedWidth } from './convert.js';
import type { KernelValues } from './kernel-values.js';
import type { Levels } from './page.js';

/** How much a chunk is expected to give. */
export interface Expected {
  rows: number;
  entries: number;
  /** Bytes of text. */
  text: number;
}

/** The definition level of each slot of a node; 0 if every slot is there. */
interface Slots {
  levels: Pointer;
  count: number;
}

class NodeOutput {
  readonly validity: BitBuffer;
  private readonly offsets: ByteBuffer;
  private elements = 0;

  constructor(
    readonly step: Step,
    expected: number,
  ) {
    this.validity = new BitBuffer(expected / 8);
    this.offsets = new ByteBuffer((expected + 1) * 4);
  }

  appendSlots({ levels, count }: Slots): void {
    if (this.step.nullable && levels !== 0) this.validity.appendFlags(levels, count, this.step.def);
    else this.validity.appendOnes(count);
  }

  appendLists({ defs, reps, count: entries }: Levels): void {
    const { rep, slotDef, def } = this.step;
    const levels = alloc(entries + 1);
    const offsets = alloc((entries + 1) * 4);
    if (this.elements + entries > MAX_OFFSET) throw new VectorOverflow();
    const count = decodeKernel().listSlots(defs, reps, entries, rep, slotDef, def, this.elements, levels, offsets);
    // The last list may go on in the next page, so its end is written anew each time.
    this.offsets.size = this.validity.length * 4;
    this.offsets.append(offsets, (count + 1) * 4);
    this.elements = heapView.getInt32(offsets + count * 4, true);
    this.appendSlots({ levels, count });
  }

  finish(parts: Partial<Vector> = {}): Vector {
    const { length, ones } = this.validity;
    if (this.step.isList && this.offsets.size === 0) this.offsets.appendZeros(4);
    const offsets = this.step.isList ? int32sOf(this.offsets.finish()) : null;
    const validity = ones < length && parts.validity !== null ? this.validity.finish() : null;
    const { nullCount = length - ones, values, dictionary } = parts;
    return makeVector(length, { nullCount, validity, offsets: parts.offsets ?? offsets, values, dictionary });
  }
}

export class ColumnOutput {
  private readonly nodes: NodeOutput[];
  private readonly layout: Layout | 'indices';
  private readonly width: number;
  private readonly values: ByteBuffer;
  /** Those of the values, or of the dictionary's entries where the values are indices. */
  private readonly offsets: ByteBuffer;
  private readonly dictionaryValues = new ByteBuffer(0);
  /** The slots of the chunks that have ended. */
  private endedSlots = 0;

  /** The nodes before `firstStep` are left to another leaf. With `asIndices`, values are indices into a dictionary. */
  constructor(
    private readonly leaf: Leaf,
    firstStep: number,
    expected: Expected,
    asIndices: boolean,
    private readonly inKernel?: KernelValues,
  ) {
    const { rows, entries, text } = expected;
    this.nodes = leaf.steps.slice(firstStep).map((step) => new NodeOutput(step, step.rep === 0 ? rows : entries));
    this.layout = asIndices ? 'indices' : layoutOf(leaf.type);
    this.width = asIndices ? 4 : convertedWidth(leaf);
    const hasKnownSize = leaf.maxRep === 0 && (asIndices || this.layout === 'fixed');
    const size = this.layout === 'binary' ? text : entries * this.width;
    if (this.layout === 'bits') this.values = new BitBuffer(entries / 8);
    else this.values = (hasKnownSize && inKernel?.bufferOf(size)) || new ByteBuffer(size);
    this.offsets = new ByteBuffer(asIndices ? 0 : (entries + 1) * 4);
    if (asIndices || this.layout === 'binary') this.offsets.appendZeros(4);
  }

  /** Where best to put the values that `append` is about to be given. */
  roomFor({ count }: Levels, present: number): Pointer {
    return present === count ? this.values.roomFor(present * this.width) : alloc(present * this.width);
  }

  /** `values` holds one for each of the `present` entries that are neither null nor empty. */
  append(levels: Levels, values: Pointer, present: number): void {
    let slots: Slots | undefined;
    for (const node of this.nodes) {
      if (node.step.isList) {
        node.appendLists(levels);
        slots = undefined;
      } else node.appendSlots((slots ??= this.slotsOf(node.step, levels, present)));
    }
    this.appendValues(slots!, values, present);
  }

  private slotsOf({ rep, slotDef }: Step, { defs, reps, count }: Levels, present: number): Slots {
    const { maxRep, maxDef } = this.leaf;
    if (maxRep === 0) return { levels: present === count ? 0 : defs, count };
    if (rep === maxRep) {
      const slots = slotDef === maxDef ? present : columnsKernel().countFlags(defs, count, slotDef);
      if (slots === present) return { levels: 0, count: slots };
      if (slots === count) return { levels: defs, count };
    }
    const levels = alloc(count + 1);
    return { levels, count: decodeKernel().slotLevels(defs, reps, count, rep, slotDef, levels) };
  }

  private appendValues({ levels, count }: Slots, dense: Pointer, present: number): void {
    const { layout, width, values } = this;
    if (layout === 'null') return;
    if (present === 0 && (layout === 'fixed' || layout === 'indices')) {
      values.appendZeros(count * width);
      return;
    }
    let spaced = dense;
    if (present < count) {
      spaced = values.roomFor(count * width);
      columnsKernel().spread(dense, width, levels, count, this.leaf.maxDef, spaced);
    }
    if (values instanceof BitBuffer) values.appendFlags(spaced, count, 1);
    else if (layout !== 'binary') values.append(spaced, count * width);
    else {
      const { text, size, ends } = joinViews(spaced, count, values.size);
      values.append(text, size);
      this.offsets.append(ends, count * 4);
    }
  }

  /**
   * Adds a chunk's dictionary after those of the chunks before it, and moves the chunk's indices to match. Only text may
   * have several chunks.
   */
  endChunk(entries: Pointer, count: number): void {
    const width = widthOf(this.leaf.type);
    if (width > 0) this.dictionaryValues.append(entries, count * width);
    else this.endTextChunk(entries, count);
  }

  private endTextChunk(views: Pointer, count: number): void {
    const before = this.offsets.size / 4 - 1;
    const slots = this.values.size / 4;
    if (count > 0) {
      const { text, size, ends } = joinViews(views, count, this.dictionaryValues.size);
      this.dictionaryValues.append(text, size);
      this.offsets.append(ends, count * 4);
      const indices = before > 0 ? this.values.asInt32s() : undefined;
      for (let slot = this.endedSlots; indices && slot < slots; slot++) indices[slot] += before;
    }
    this.endedSlots = slots;
  }

  /** A vector for each node, without its children. */
  finish(): Vector[] {
    const last = this.nodes.at(-1)!;
    const vectors: Vector[] = [];
    for (const node of this.nodes) vectors.push(node.finish(node === last ? this.leafParts(node.validity.length) : {}));
    this.inKernel?.record(vectors.at(-1)!, this.values);
    return vectors;
  }

  private leafParts(length: number): Partial<Vector> {
    if (this.layout === 'null') return { nullCount: length, validity: null };
    const bytes = this.values.finish();
    if (this.layout === 'binary') return { values: bytes, offsets: int32sOf(this.offsets.finish()) };
    if (this.layout !== 'indices') return { values: valuesOf(this.leaf.type, bytes) };
    const { type } = this.leaf;
    const values = valuesOf(type, this.dictionaryValues.finish());
    const offsets = widthOf(type) > 0 ? null : int32sOf(this.offsets.finish());
    const entries = offsets ? offsets.length - 1 : values.byteLength / widthOf(type);
    if (entries > 0) return { values: int32sOf(bytes), dictionary: makeVector(entries, { values, offsets }) };
    // Without a dictionary no page had a value, and index 0 would point nowhere.
    const nulls = nullVector(type, length);
    return { values: nulls.values, offsets: nulls.offsets };
  }
}
