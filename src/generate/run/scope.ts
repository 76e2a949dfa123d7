// The slots that a generator fills: all rows, those that a parent, branch or case keeps, or the elements of a list.
import { counting } from '../cells/cells.js';
import { type Batch, type Pass, shared } from './batch.js';

export const MAX_REPEAT = 64;

export interface Slots {
  length: number;
  /** Each slot's row, counting from the batch's first. */
  rows: Int32Array;
  /** Each slot's place among those of the enclosing scope. */
  outer: Int32Array;
  /** Numbers that tell the slots of the whole run apart, to key their random draws. */
  ids: Float64Array;
}

/** Of all the scope's slots in the run: how many come before this batch, and how many there are. */
export interface Ranks {
  first: number;
  total: number;
}

export class Scope {
  readonly slots: (batch: Batch) => Slots;
  readonly ranks: (batch: Batch) => Ranks;

  private constructor(
    private readonly passes: Pass[],
    slots: (batch: Batch) => Slots,
    ranks?: (batch: Batch) => Ranks,
    /** The slots in the run, where that is known before it starts. */
    readonly total?: number,
  ) {
    this.slots = shared(slots);
    this.ranks = ranks ?? this.tally();
  }

  static ofRun(count: number, passes: Pass[]): Scope {
    const slots = ({ start, length }: Batch): Slots => {
      const rows = counting(length);
      const ids = new Float64Array(length);
      for (let i = 0; i < length; i++) ids[i] = start + i;
      return { length, rows, outer: rows, ids };
    };
    return new Scope(passes, slots, ({ start }) => ({ first: start, total: count }), count);
  }

  private tally(): (batch: Batch) => Ranks {
    const pass: Pass<number, number> = {
      initial: 0,
      carries: true,
      summarize: (batch) => this.slots(batch).length,
      fold: (count, more) => count + more,
    };
    this.passes.push(pass);
    return (batch) => {
      const { before, whole } = batch.known(pass);
      return { first: before!, total: whole };
    };
  }

  /** The slots whose mark is `wanted`. */
  where(marksOf: (batch: Batch) => ArrayLike<number>, wanted: number): Scope {
    return new Scope(this.passes, (batch) => select(this.slots(batch), slotsWhere(marksOf(batch), wanted)));
  }

  /** So many elements for each slot. `always` is their number, if it never varies. */
  repeated(lengthsOf: (batch: Batch) => Int32Array, always?: number): Scope {
    const slots = (batch: Batch): Slots => {
      const lengths = lengthsOf(batch);
      let length = 0;
      for (let i = 0; i < lengths.length; i++) length += lengths[i];
      const [rows, outer, ids] = [new Int32Array(length), new Int32Array(length), new Float64Array(length)];
      const own = this.slots(batch);
      for (let i = 0, at = 0; i < lengths.length; i++) {
        for (let element = 0; element < lengths[i]; element++, at++) {
          rows[at] = own.rows[i];
          outer[at] = i;
          ids[at] = own.ids[i] * MAX_REPEAT + element;
        }
      }
      return { length, rows, outer, ids };
    };
    if (always === undefined) return new Scope(this.passes, slots);
    const ranks = (batch: Batch): Ranks => {
      const { first, total } = this.ranks(batch);
      return { first: first * always, total: total * always };
    };
    return new Scope(this.passes, slots, ranks, this.total && this.total * always);
  }
}

export function slotsWhere(marks: ArrayLike<number>, wanted: number): Int32Array {
  const slots = new Int32Array(marks.length + 1);
  let count = 0;
  for (let i = 0; i < marks.length; i++) {
    slots[count] = i;
    count += +(marks[i] === wanted);
  }
  return slots.subarray(0, count);
}

function select(from: Slots, outer: Int32Array): Slots {
  const { length } = outer;
  const [rows, ids] = [new Int32Array(length), new Float64Array(length)];
  for (let i = 0; i < length; i++) {
    rows[i] = from.rows[outer[i]];
    ids[i] = from.ids[outer[i]];
  }
  return { length, rows, outer, ids };
}
