// Groups rows by the values of their partition keys. Only the first row of each group is turned into text.

import { InlayError } from '../../base/errors.js';
import { groupRows, keyColumn, sizesOfGroups, sortByGroup } from '../../compute/group/group-rows.js';
import { copyIn, copyOut, type Pointer, withScratch } from '../../kernel/memory.js';
import { printRequired } from '../../schema/print.js';
import type { Field, Type } from '../../schema/types.js';
import { valueReader } from '../../values/readers/index.js';
import { atOuterSlot, underField } from '../../vector/relocate.js';
import { takeVector } from '../../vector/reshape.js';
import { gather } from '../../vector/scratch.js';
import { int32sOf, isValid, type Vector } from '../../vector/vector.js';
import { keyText } from '../hive/keys.js';

export interface KeyGroups {
  /** For each partition, in the order of their first rows, each key's value. */
  texts: (string | null)[][];
  /** The rows of one partition after another, each in their own order. */
  order: Int32Array;
  /** Where each partition ends in `order`. */
  ends: Int32Array;
}

const int32sAt = (start: Pointer, count: number): Int32Array => int32sOf(copyOut(start, count * 4));

/** Floats are grouped by their bits, since -0 has a folder of its own. The many forms of NaN meet again as one text. */
const asBits = (type: Type): Type => (type.kind === 'float' ? { ...type, kind: 'int', signed: true } : type);

function textsAt({ name, type }: Field, column: Vector, rows: Int32Array): (string | null)[] {
  try {
    const taken = takeVector(type, column, rows);
    if (taken.nullCount > 0 && !type.nullable) {
      const row = rows.findIndex((_, slot) => !isValid(taken, slot)) + 1;
      const reason = `the value is null, but the column is required (${printRequired(type)})`;
      throw new InlayError('invalid-value', reason, { row });
    }
    return Array.from(valueReader(type, {})(taken, 0, rows.length), keyText);
  } catch (error) {
    throw underField(
      atOuterSlot(error, (slot) => rows[slot]),
      name,
    );
  }
}

/** `columns` are those of the keys, and have `rows` slots, which is one or more. */
export function groupByKeys(keys: readonly Field[], columns: readonly Vector[], rows: number): KeyGroups {
  return withScratch(() => {
    const codes = columns.map((column, i) => keyColumn(asBits(keys[i].type), [column]).codes);
    const grouping = groupRows(codes, rows);
    const firstRows = int32sAt(grouping.firstRows, grouping.count);
    const byFirstRow = firstRows.map((_, group) => group).sort((a, b) => firstRows[a] - firstRows[b]);
    const shownRows = byFirstRow.map((group) => firstRows[group]);
    const textsByKey = keys.map((key, i) => textsAt(key, columns[i], shownRows));
    const texts: KeyGroups['texts'] = [];
    const known = new Map<string, number>();
    const partitionOfGroup = new Int32Array(grouping.count);
    for (const [place, group] of byFirstRow.entries()) {
      const own = textsByKey.map((all) => all[place]);
      const id = JSON.stringify(own);
      if (!known.has(id)) known.set(id, texts.push(own) - 1);
      partitionOfGroup[group] = known.get(id)!;
    }
    const [groups, count] = [gather(copyIn(partitionOfGroup), 4, grouping.groups, rows), texts.length];
    const { order, ends } = sortByGroup({ groups, count, sizes: sizesOfGroups(groups, rows, count) }, rows);
    return { texts, order: int32sAt(order, rows), ends: int32sAt(ends, count) };
  });
}
