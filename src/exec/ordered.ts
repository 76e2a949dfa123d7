// The one way in which work runs ahead of its use: results come in order, and only so much is under way at once.
import { isMemoryScarce } from '#host/memory';
import { isTurnDue, yieldToEventLoop } from './event-loop.js';

export interface LookAhead<Item> {
  /** Items start until those in hand cost more than this. It may grow, as threads join the work. */
  budget(): number;
  /** By default each item costs 1. */
  costOf?(item: Item): number;
  /** Is called when the results end, early or not, to stop the work that has not begun. */
  cancel?(): unknown;
}

/** However little they cost, no more items than this are in hand. */
const MOST_ITEMS = 256;
/** However much they cost, this many stay under way while a result is in use. */
const LEAST_AHEAD = isMemoryScarce ? 0 : 1;

/**
 * Gives the result of `work` for each item, in order. A failure, of the work or of `items`, is thrown in its turn, so
 * the first one in the data is reported whichever happens first. No work is still running when the results end.
 */
export async function* mapOrdered<Item, Result>(
  items: AsyncIterable<Item> | Iterable<Item>,
  work: (item: Item) => Promise<Result>,
  { budget, costOf = () => 1, cancel }: LookAhead<Item>,
): AsyncGenerator<Result> {
  const started: { cost: number; result: Promise<Result> }[] = [];
  let costInHand = 0;

  function add(result: Promise<Result>, cost: number): void {
    result.catch(() => {});
    started.push({ cost, result });
    costInHand += cost;
  }

  function takeFirst(): Promise<Result> {
    const { cost, result } = started.shift()!;
    costInHand -= cost;
    return result;
  }

  async function* startEach(): AsyncGenerator<void> {
    try {
      for await (const item of items) {
        yield add(work(item), costOf(item));
        if (isTurnDue()) await yieldToEventLoop();
      }
    } catch (error) {
      add(Promise.reject(error), 0);
    }
  }

  try {
    for await (const _ of startEach()) {
      while (started.length > LEAST_AHEAD && (costInHand > budget() || started.length >= MOST_ITEMS)) yield takeFirst();
    }
    while (started.length > 0) yield takeFirst();
  } finally {
    await cancel?.();
    await Promise.allSettled(started.map(({ result }) => result));
  }
}
