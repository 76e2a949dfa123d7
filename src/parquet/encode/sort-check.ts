// Checks that rows are in the order that `sortedBy` claims, through the whole file.

import { InlayError } from '../../base/errors.js';
import { optionName } from '../../base/option-hint.js';
import { encodeKernel } from '../../kernel/generated/encode.js';
import { allocZeroed, withScratch } from '../../kernel/memory.js';
import { atOuterSlot } from '../../vector/relocate.js';
import { sliceVector } from '../../vector/reshape.js';
import type { Vector } from '../../vector/vector.js';
import { orderOf } from './order.js';
import { ownCopy } from './own-copy.js';
import type { FilePlan } from './plan.js';
import { shred } from './shred.js';

export class SortCheck {
  /** For each sorting column, its field's value in the last row so far. */
  private readonly last: Vector[][];
  private readonly dictionaries = new WeakSet<Vector>();
  private rows = 0;

  constructor(private readonly plan: FilePlan) {
    this.last = (plan.sortingColumns ?? []).map(() => []);
  }

  add(rows: Vector): void {
    if (this.last.length === 0) return;
    const overlap = this.last[0].length;
    try {
      withScratch(() => this.check(rows, overlap + rows.length));
    } catch (error) {
      throw atOuterSlot(error, (slot) => this.rows - overlap + slot);
    }
    this.rows += rows.length;
  }

  private check(rows: Vector, count: number): void {
    const { leaves, type, sortingColumns } = this.plan;
    const settled = allocZeroed(count);
    let sorted = count;
    let failure: InlayError | undefined;
    for (const [i, { column, descending, nullsFirst }] of sortingColumns!.entries()) {
      const leaf = leaves[column];
      const field = leaf.steps[0].child;
      const { dense, defs } = shred(leaf, [...this.last[i], rows.children[field]]);
      const fieldType = type.fields[field].type;
      // The rows may be freed before the next ones come.
      this.last[i] = [
        ownCopy(
          fieldType,
          sliceVector(fieldType, rows.children[field], rows.length - 1, rows.length),
          this.dictionaries,
        ),
      ];
      const [direction, nulls] = [descending ? -1 : 1, nullsFirst ? -1 : 1];
      const slot = encodeKernel().firstOutOfOrder(
        orderOf(leaf)!,
        dense.width,
        dense.values,
        defs,
        leaf.maxDef,
        sorted,
        direction,
        nulls,
        settled,
      );
      if (slot === sorted) continue;
      sorted = slot;
      const order = `${descending ? 'descending' : 'ascending'}, nulls ${nullsFirst ? 'first' : 'last'}`;
      const reason = `the row is not in the order that ${optionName('sortedBy')} gives (${order})`;
      failure = new InlayError('invalid-value', reason, { column: leaf.name, row: slot + 1 });
    }
    if (failure) throw failure;
  }
}
