// Draws from the values of a file: one of them, or a number that is distributed like them.
import { show } from '../../../base/show.js';
import { type Cells, rounded } from '../cells/cells.js';
import { takeInts } from '../cells/slots.js';
import type { Element } from '../config/element.js';
import type { Context, Generator } from '../context.js';
import { isNumeric, parseDecimal, rescale } from '../decimal.js';
import { DOUBLE, decimalsOf, INT64, type Producer } from '../producer.js';
import type { Batch } from '../run/batch.js';
import { Scope } from '../run/scope.js';
import { inShares, shuffled } from '../run/shares.js';
import { drawEach } from './draw.js';
import { atRandom, inOrder, isSequential, ORDER_ATTRIBUTES, optionProducer, type Picker } from './options.js';

function quantiles(gen: Element, values: string[], context: Context): Producer {
  const word = values.find((value) => !isNumeric(value) || !(Math.abs(Number(value)) < 1e300));
  if (word) {
    const reason = `read="quantile" needs numbers, but ${gen.text('src')} holds ${show(word)}; remove it, or skip a header with column`;
    throw gen.error(reason, 'read');
  }
  const sorted = Float64Array.from(values, Number).sort();
  const decimals = decimalsOf(gen);
  const places = decimals ?? values.reduce((most, value) => Math.max(most, parseDecimal(value).places), 0);
  const { key, scope } = context;
  const evenly = (batch: Batch): Float64Array => {
    const { total } = scope.ranks(batch);
    return shuffled(key, scope, batch).map((position) => (position + 0.5) / total);
  };
  const fractions = gen.text('sample') === 'exact' ? evenly : drawEach(context, (random) => random.fraction());
  const last = sorted.length - 1;
  const cells = (batch: Batch): Cells => {
    const values = fractions(batch);
    for (let slot = 0; slot < values.length; slot++) {
      const position = Math.min(Math.max(values[slot] * sorted.length - 0.5, 0), last);
      const below = Math.floor(position);
      values[slot] = sorted[below] + (sorted[Math.ceil(position)] - sorted[below]) * (position - below);
    }
    return rounded(values, places);
  };
  return { cells, type: decimals === 0 ? INT64 : DOUBLE };
}

const WEIGHT_PLACES = 20;

const weightsIn = (gen: Element, { recipe }: Context): bigint[] | undefined =>
  recipe.fileWeights[gen.at]?.map((text) => BigInt(rescale(parseDecimal(text), WEIGHT_PLACES)));

function picker(gen: Element, count: number, context: Context): Picker {
  if (isSequential(gen)) return inOrder(gen, count, context);
  const weights = weightsIn(gen, context);
  if (!weights) return atRandom(count, context);
  if (weights.some((weight) => weight > 0n)) return inShares(weights, context.key, context.scope);
  throw gen.error(`all the weights in ${gen.text('src')} are 0; raise one`, 'weight');
}

/** Picks for every row of the run, by the row's name alone, so that generators agree whatever their parents. */
function linkedPicker(gen: Element, count: number, context: Context): Picker {
  const { recipe, passes, scope } = context;
  const key = `${recipe.seed}\n\nrow ${gen.text('row')}`;
  const pickAll = picker(gen, count, { ...context, key, scope: Scope.ofRun(recipe.count, passes) });
  return (batch) => takeInts(pickAll(batch), scope.slots(batch).rows);
}

export const file: Generator = {
  attributes: [
    'src',
    'column',
    'delimiter',
    'header',
    'read',
    'sample',
    'decimals',
    'row',
    'weight',
    ...ORDER_ATTRIBUTES,
  ],
  compile(gen, context) {
    gen.need('src');
    const values = context.recipe.fileValues[gen.at];
    if (gen.choice('sample', ['random', 'exact']) === 'exact') gen.needBeside('sample', 'read');
    gen.needBeside('decimals', 'read');
    const isWalk = isSequential(gen);
    if (isWalk) gen.exclude('order', 'read', 'weight');
    gen.exclude('read', 'row', 'weight');
    gen.exclude('row', 'repeat');
    if (gen.choice('read', ['quantile'])) return quantiles(gen, values, context);
    if (!gen.has('row')) return optionProducer(values, picker(gen, values.length, context), weightsIn(gen, context));
    // It has no domain, since `uniq` would then part its cell from the others of the line.
    return { ...optionProducer(values, linkedPicker(gen, values.length, context)), domain: undefined };
  },
};
