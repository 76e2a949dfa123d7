// A window's rows with their groups, as the states of one argument see them. Use these inside `withScratch`.
import { aggregateKernel } from '../../kernel/generated/aggregate.js';
import { alloc, copyIn, heap, type Pointer } from '../../kernel/memory.js';
import { fillNulls, type Grouping } from '../group/group-rows.js';
import type { Evaluator } from './evaluate.js';
import type { Expression } from './expression.js';

function copyOfBlock(start: Pointer, size: number): Pointer {
  const copy = alloc(size);
  heap.copyWithin(copy, start, start + size);
  return copy;
}

/** A copy of the groups in which each null row is in the group `count`. */
export function groupsWithoutNulls(groups: Pointer, count: number, validity: Uint8Array, length: number): Pointer {
  const copy = copyOfBlock(groups, length * 4);
  fillNulls(copy, 4, validity, length, count);
  return copy;
}

/** A row whose argument is null is in one more group, after the `count` real ones, which is then dropped. */
export class GroupedRows {
  readonly count: number;
  private readonly validity: Uint8Array | null;

  constructor(
    readonly evaluator: Evaluator,
    readonly argument: Expression,
    private readonly all: Grouping,
  ) {
    this.count = all.count;
    this.validity = evaluator.validity(argument);
  }

  /** The group of each row, in 32 bits. */
  groups(): Pointer {
    const { evaluator, all, validity } = this;
    if (!validity) return all.groups;
    return evaluator.once('groups', this.argument, () =>
      groupsWithoutNulls(all.groups, all.count, validity, evaluator.length),
    );
  }

  /** The rows of each group, and of the one for nulls, in 64 bits. */
  sizes(): Pointer {
    const { evaluator, all, validity } = this;
    if (!validity) return all.sizes;
    return evaluator.once('sizes', this.argument, () => {
      const sizes = copyOfBlock(all.sizes, (all.count + 1) * 8);
      aggregateKernel().countNullsApart(all.groups, copyIn(validity), evaluator.length, sizes, all.count);
      return sizes;
    });
  }

  /** Makes the argument's null values zeros, which add nothing to a sum, and gives the groups that keep those rows. */
  groupsForSum(values: Pointer, width: number): Pointer {
    if (this.validity) fillNulls(values, width, this.validity, this.evaluator.length);
    return this.all.groups;
  }
}
