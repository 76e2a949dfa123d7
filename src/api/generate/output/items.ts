// The copies of a line with `each`: one for the first elements of all rows, one for the second ones, and so on.
import { InlayError } from '../../../base/errors.js';
import { batchBytes, batchInts } from '../cells/arena.js';
import { type Cells, constant, constantNumber, fromUnits } from '../cells/cells.js';
import { splitIntoLists, startsOf, take } from '../cells/combine.js';
import { add, multiply } from '../decimal.js';
import { ITEM, ITEM_ID } from '../names.js';
import type { Producer } from '../producer.js';
import type { Batch } from '../run/batch.js';
import type { Each } from './lines.js';

export interface Copy {
  /** A 1 for each row whose list is long enough. */
  shown?: Uint8Array;
  read(source: Producer): Cells;
}

export function* copiesOf({ list, offset, stride }: Each, batch: Batch, readRow: Copy['read']): Iterable<Copy> {
  const { start, length } = batch;
  const cells = readRow(list);
  const { lengths, elements } = cells.kind === 'lists' ? cells : splitIntoLists(cells, list.separator!);
  const starts = startsOf(lengths);
  const longest = lengths.reduce((a, b) => Math.max(a, b), 0);
  if (longest > list.longest!) {
    const reason = 'an element of a list for each holds its separator; choose another separator';
    throw new InlayError('invalid-value', reason, { row: start + lengths.indexOf(longest) + 1 });
  }
  // A batch without elements must still ask for all that the line could need.
  for (let item = 0; item < Math.max(longest, 1); item++) {
    const [shown, slots] = [batchBytes(length), batchInts(length)];
    for (let row = 0; row < length; row++) {
      shown[row] = +(item < lengths[row]);
      slots[row] = shown[row] * (starts[row] + item);
    }
    const read = (source: Producer): Cells => {
      if (source === list) return longest === 0 ? constant('', length) : take(elements, slots);
      if (source === ITEM) return constantNumber({ units: item + 1, places: 0 }, length);
      if (source !== ITEM_ID) return readRow(source);
      return fromUnits(length, 0, 0, (row) => add(multiply(start + row, stride), offset + item + 1));
    };
    yield { shown, read };
  }
}
