// Settles a pattern's weighted choices before it is spelled, so that each has exact shares of the cells that reach it.
import { batchInts } from '../cells/arena.js';
import { placeInts } from '../cells/slots.js';
import type { Element } from '../config/element.js';
import { type Context, partContext } from '../context.js';
import { type Batch, perBatch } from '../run/batch.js';
import { inShares } from '../run/shares.js';
import { atRandom, type Picker } from './options.js';
import type { Pattern } from './regex-parse.js';
import { contains } from './regex-parse.js';

/** The branches of all choices, with repeats written out. The rows of each are counted before the run. */
const MAX_BRANCHES = 1000;
const NOTHING: Pattern = { kind: 'sequence', parts: [], longest: 0, steps: 1 };

const isWeighted = (pattern: Pattern): boolean => contains(pattern, 'weighted');

/** Turns a value for each slot of a branch into one for each slot of the whole pattern. */
type Widen = (batch: Batch, picks: Int32Array) => Int32Array;

/** Every choice that is weighted, or leads to one that is, becomes a `picked` pattern with a picker. */
export function settleChoices(gen: Element, whole: Pattern, root: Context): { pattern: Pattern; pickers: Picker[] } {
  const pickers: Picker[] = [];
  let branches = 0;
  const nextContext = (context: Context): Context => partContext(context, `choice ${pickers.length}`);

  function picked(options: Pattern[], picker: Picker, context: Context, widen: Widen): Pattern {
    branches += options.length;
    if (branches > MAX_BRANCHES)
      throw gen.error(`the regex has over ${MAX_BRANCHES} weighted branches, repeats included; use fewer`, 'value', 0);
    const picks = perBatch(picker);
    const index = pickers.push((batch) => widen(batch, picks(batch))) - 1;
    const parts = options.map((option, branch) => {
      if (!isWeighted(option)) return option;
      const scope = context.scope.where(picks, branch);
      return settle(option, { ...context, scope }, (batch, inner) => {
        const { outer } = scope.slots(batch);
        const wider = batchInts(context.scope.slots(batch).length);
        placeInts(wider, outer, inner);
        return widen(batch, wider);
      });
    });
    return { kind: 'picked', index, parts, longest: 0, steps: 0 };
  }

  function settle(pattern: Pattern, context: Context, widen: Widen): Pattern {
    if (!isWeighted(pattern)) return pattern;
    const { longest, steps } = pattern;
    switch (pattern.kind) {
      case 'weighted':
        return picked(
          pattern.parts,
          inShares(pattern.weights, nextContext(context).key, context.scope),
          context,
          widen,
        );
      case 'either':
        return picked(pattern.parts, atRandom(pattern.parts.length, nextContext(context)), context, widen);
      case 'sequence':
        return { ...pattern, parts: pattern.parts.map((part) => settle(part, context, widen)) };
      case 'group':
        return { ...pattern, part: settle(pattern.part, context, widen) };
      case 'repeat': {
        const { part, least, most } = pattern;
        const extras = perBatch(atRandom(most - least + 1, partContext(nextContext(context), 'repeats')));
        const parts = Array.from({ length: most }, (_, copy) => {
          if (copy < least) return settle(part, context, widen);
          const isReached: Picker = (batch) => extras(batch).map((extra) => +(least + extra > copy));
          return picked([NOTHING, part], isReached, context, widen);
        });
        return { kind: 'sequence', parts, longest, steps };
      }
      default:
        return pattern;
    }
  }

  return { pattern: { ...settle(whole, root, (_, picks) => picks), longest: whole.longest }, pickers };
}
