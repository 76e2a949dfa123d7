import { batchFloats, batchInts, withLastingArrays } from '../cells/arena.js';
import { ascending, type Cells, type Part } from '../cells/cells.js';
import { merge, take } from '../cells/combine.js';
import { asChoice, hashesOf } from '../cells/convert.js';
import { takeInts } from '../cells/slots.js';
import type { Element } from '../config/element.js';
import { type Context, partContext } from '../context.js';
import type { Producer } from '../producer.js';
import { Batch } from '../run/batch.js';
import { MAX_REDRAWS, type Redraw } from '../run/scope.js';

/** Says whether a slot may keep the value with this hash. It is asked about slots in ascending order. */
type Acceptor = (slot: number, hash: number) => boolean;

/** The places among `slots` whose values are accepted, and the slots whose values are not. */
function sift(slots: Int32Array, hashes: Float64Array, accepts: Acceptor): { kept: Int32Array; left: Int32Array } {
  const [kept, left] = [batchInts(slots.length), batchInts(slots.length)];
  let count = 0;
  for (let i = 0; i < slots.length; i++) {
    if (accepts(slots[i], hashes[i])) kept[count++] = i;
    else left[i - count] = slots[i];
  }
  return { kept: kept.subarray(0, count), left: left.subarray(0, slots.length - count) };
}

/** Gives a function that draws again and again for those of its cells that are not accepted. */
function redrawing(element: Element, context: Context, compile: (context: Context) => Producer) {
  const redraws = new WeakMap<Batch, Redraw>();
  const again = compile(
    partContext(
      context,
      'again',
      context.scope.redrawn((batch) => redraws.get(batch)!),
    ),
  );
  return (batch: Batch, cells: Cells, accepts: Acceptor): Cells => {
    const parts: Part[] = [{ cells, slots: ascending(cells.length) }];
    let slots = sift(parts[0].slots, hashesOf(cells), accepts).left;
    // A batch of no rows must still ask for all that a redraw could need.
    for (let attempt = 0; slots.length > 0 || (attempt === 0 && batch.length === 0); attempt++) {
      if (attempt === MAX_REDRAWS) {
        const reason = `${MAX_REDRAWS} draws gave no value that is distinct in its row; add values`;
        throw element.errorInRow(context.scope.rowOf(batch, slots[0]), reason);
      }
      // A batch remembers its cells, so each attempt needs one of its own.
      const fresh = new Batch(batch.start, batch.length, batch.known);
      redraws.set(fresh, { from: context.scope.slots(batch), slots, attempt });
      slots = withLastingArrays(() => {
        const drawn = again.cells(fresh);
        const { kept, left } = sift(slots, hashesOf(drawn), accepts);
        const mended = take(drawn, kept);
        // Text in the kernel's memory ends with the attempt.
        parts.push({ cells: mended.kind === 'text' ? asChoice(mended) : mended, slots: takeInts(slots, kept) });
        return left;
      });
    }
    return merge(cells.length, parts);
  };
}

/** `others` are sources. An empty cell clashes with nothing. */
export function distinctFrom(
  element: Element,
  context: Context,
  compile: (context: Context) => Producer,
  others: Producer[],
): Producer {
  const own = compile(context);
  if (others.length === 0) return own;
  const redraw = redrawing(element, context, compile);
  const cells = (batch: Batch): Cells => {
    const { rows } = context.scope.slots(batch);
    const taken = others.map((other) => hashesOf(other.cells(batch)));
    return redraw(batch, own.cells(batch), (slot, hash) => {
      for (let i = 0; i < taken.length; i++) if (taken[i][rows[slot]] === hash) return hash === 0;
      return true;
    });
  };
  return { cells, type: own.type, separator: own.separator, longest: own.longest };
}

/** The elements of lists that are at most `longest` long, with none twice in a list. */
export function distinctElements(
  gen: Element,
  context: Context,
  compile: (context: Context) => Producer,
  longest: number,
): Producer {
  gen.exclude('distinct', 'percent');
  const own = compile(context);
  const size = own.domain?.()?.size ?? Infinity;
  if (size < longest)
    throw gen.error(`${size} values cannot fill a distinct list of ${longest}; add values or lower repeat`, 'repeat');
  const redraw = redrawing(gen, context, compile);
  const cells = (batch: Batch): Cells => {
    const { outer: lists, length } = context.scope.slots(batch);
    const kept = batchFloats(length).fill(Number.NaN);
    return redraw(batch, own.cells(batch), (slot, hash) => {
      const list = lists[slot];
      for (let other = slot - 1; other >= 0 && lists[other] === list; other--) if (kept[other] === hash) return false;
      for (let other = slot + 1; other < length && lists[other] === list; other++)
        if (kept[other] === hash) return false;
      kept[slot] = hash;
      return true;
    });
  };
  return { cells, type: own.type };
}
