// Draws from named distributions.

import { batchFloats } from '../cells/arena.js';
import { calculateAll } from '../cells/arithmetic.js';
import type { Cells } from '../cells/cells.js';
import { countedRows } from '../cells/cells.js';
import { merge } from '../cells/combine.js';
import type { Element } from '../config/element.js';
import type { Context } from '../context.js';
import { isNumeric } from '../decimal.js';
import { Expression } from '../expression/expression.js';
import { failure, strictly } from '../expression/values.js';
import { numberType, type Producer } from '../producer.js';
import { type Batch, perBatch } from '../run/batch.js';
import { Random } from '../run/random.js';
import { bucketsOf, firstAbove } from '../run/shares.js';
import { type Draw, drawnNumbers, drawnOneByOne } from './draw.js';

type Sampler = (random: Random) => number;
/** Gives the same for many cells at once. */
type BulkSampler = (random: Random, ids: Float64Array, ...parameters: number[]) => Float64Array;

/** With a scale of 1, by Marsaglia and Tsang's method. It serves shapes from 1. */
function gammaFromOne(shape: number): Sampler {
  const offset = shape - 1 / 3;
  const spread = 1 / Math.sqrt(9 * offset);
  return (random) => {
    for (;;) {
      const x = random.normal();
      const root = 1 + spread * x;
      if (root <= 0) continue;
      const cube = root * root * root;
      const u = random.fraction();
      const isInside =
        u < 1 - 0.0331 * x * x * x * x || Math.log(u) < (x * x) / 2 + offset * (1 - cube + Math.log(cube));
      if (isInside) return offset * cube;
    }
  };
}

/** The logarithm of a gamma draw, which for a small shape is too near 0 to be held as it is. */
function logGamma(shape: number): Sampler {
  const draw = gammaFromOne(shape < 1 ? shape + 1 : shape);
  return (random) => Math.log(draw(random)) + (shape < 1 ? Math.log(random.fraction()) / shape : 0);
}

/** A mean that follows another source mostly takes few values, so the latest tables are kept. */
const poissonTables = new Map<number, Float64Array>();
const KEPT_TABLES = 256;

/** The chance of each count or a lower one. */
function poissonTable(lambda: number): Float64Array {
  if (!poissonTables.has(lambda)) {
    if (poissonTables.size === KEPT_TABLES) poissonTables.clear();
    const table = new Float64Array(Math.ceil(lambda + 12 * Math.sqrt(lambda) + 30));
    for (let count = 0, chance = Math.exp(-lambda), total = 0; count < table.length; chance *= lambda / ++count) {
      table[count] = total += chance;
    }
    poissonTables.set(lambda, table);
  }
  return poissonTables.get(lambda)!;
}

function poisson(lambda: number): Sampler {
  const cumulative = poissonTable(lambda);
  const total = cumulative[cumulative.length - 1];
  return (random) => firstAbove(cumulative, random.fraction() * total);
}

const allPoisson: BulkSampler = (random, ids, lambda) => {
  const cumulative = poissonTable(lambda);
  const chances = calculateAll('*', random.fractions(ids), cumulative.at(-1)) as Float64Array;
  return countedRows(bucketsOf(chances, cumulative), 0, 0, 1);
};

/** By Hörmann and Derflinger's rejection-inversion, which needs no table however many ranks there are. */
function zipf(ranks: number, exponent: number): Sampler {
  const rise = 1 - exponent;
  const area = (x: number): number => (rise === 0 ? Math.log(x) : Math.expm1(rise * Math.log(x)) / rise);
  const inverse = (y: number): number => Math.exp(rise === 0 ? y : Math.log1p(Math.max(rise * y, -1)) / rise);
  const [low, high] = [area(1.5) - 1, area(ranks + 0.5)];
  const squeeze = 2 - inverse(area(2.5) - 2 ** -exponent);
  return (random) => {
    for (;;) {
      const y = low + random.fraction() * (high - low);
      const x = inverse(y);
      const rank = Math.min(Math.max(Math.round(x), 1), ranks);
      if (rank === 1 || rank - x <= squeeze || y >= area(rank + 0.5) - rank ** -exponent) return rank;
    }
  };
}

/** What a parameter may be, in words and as a test. */
const LIMITS = {
  any: ['a number', () => true],
  positive: ['a number above 0', (value) => value > 0],
  notNegative: ['a number, 0 or more', (value) => value >= 0],
  lambda: ['a number from 0 to 700', (value) => value >= 0 && value <= 700],
  ranks: ['a whole number from 1 to 10^12', (value) => Number.isInteger(value) && value >= 1 && value <= 1e12],
} satisfies Record<string, Limit>;

type Limit = [wanted: string, fits: (value: number) => boolean];
type Parameters = Record<string, keyof typeof LIMITS>;
type Distribution = [parameters: Parameters, sampler: (...parameters: number[]) => Sampler, bulk?: BulkSampler];

function changed(values: Float64Array, change: (value: number) => number): Float64Array {
  for (let slot = 0; slot < values.length; slot++) values[slot] = change(values[slot]);
  return values;
}

/** For one whose draw is a function of a single fraction. */
function byInversion(limits: Parameters, inverse: (fraction: number, a: number, b: number) => number): Distribution {
  return [
    limits,
    (a, b) => (random) => inverse(random.fraction(), a, b),
    (random, ids, a, b) => changed(random.fractions(ids), (fraction) => inverse(fraction, a, b)),
  ];
}

const DISTRIBUTIONS: Record<string, Distribution> = {
  normal: [
    { mean: 'any', sd: 'notNegative' },
    (mean, sd) => (random) => mean + sd * random.normal(),
    (random, ids, mean, sd) => random.normals(ids, mean, sd),
  ],
  lognormal: [
    { meanlog: 'any', sdlog: 'notNegative' },
    (mean, sd) => (random) => Math.exp(mean + sd * random.normal()),
    (random, ids, mean, sd) => changed(random.normals(ids, mean, sd), Math.exp),
  ],
  exponential: byInversion({ rate: 'positive' }, (fraction, rate) => -Math.log(fraction) / rate),
  pareto: byInversion(
    { alpha: 'positive', xmin: 'positive' },
    (fraction, alpha, xmin) => xmin * fraction ** (-1 / alpha),
  ),
  weibull: byInversion(
    { shape: 'positive', scale: 'positive' },
    (fraction, shape, scale) => scale * (-Math.log(fraction)) ** (1 / shape),
  ),
  gamma: [
    { shape: 'positive', scale: 'positive' },
    (shape, scale) => {
      const draw = shape < 1 ? logGamma(shape) : gammaFromOne(shape);
      return (random) => scale * (shape < 1 ? Math.exp(draw(random)) : draw(random));
    },
  ],
  beta: [
    { alpha: 'positive', beta: 'positive' },
    (alpha, beta) => {
      const [first, second] = [logGamma(alpha), logGamma(beta)];
      return (random) => 1 / (1 + Math.exp(second(random) - first(random)));
    },
  ],
  poisson: [{ lambda: 'lambda' }, poisson, allPoisson],
  zipf: [{ n: 'ranks', s: 'notNegative' }, zipf],
};

export const PARAMETERS = [...new Set(Object.values(DISTRIBUTIONS).flatMap(([parameters]) => Object.keys(parameters)))];

/** A parameter that is an expression: its value on each row, or NaN where a source that it reads is empty. */
function varying(gen: Element, name: string, [wanted, fits]: Limit, { names, scope }: Context) {
  const expression = new Expression(gen, name, names);
  const values = (batch: Batch): Float64Array => {
    const read = strictly(expression.bind((source) => source.cells(batch)));
    const byRow = batchFloats(batch.length);
    for (const row of scope.slots(batch).rows) {
      try {
        byRow[row] = Number(read(row));
        if (!Number.isNaN(byRow[row]) && !fits(byRow[row]))
          throw failure(`${name} must be ${wanted}, not ${byRow[row]}`);
      } catch (error) {
        throw expression.located(error, batch.start + row);
      }
    }
    return byRow;
  };
  return { values: perBatch(values), nullable: [...expression.inputs].some(({ type }) => type.nullable) };
}

export function distributed(gen: Element, context: Context, places: number): Producer {
  const [limits, samplerOf, bulk] = DISTRIBUTIONS[gen.choice('distribution', Object.keys(DISTRIBUTIONS))!];
  gen.need(...Object.keys(limits));
  const parameters = Object.entries(limits).map(([name, limit]) =>
    /^[\d\s.,]*$/.test(gen.required(name)) || isNumeric(gen.required(name).trim())
      ? gen.number(name, LIMITS[limit][0], LIMITS[limit][1])!
      : varying(gen, name, LIMITS[limit], context),
  );
  const [min, max] = [gen.number('min') ?? -Infinity, gen.number('max') ?? Infinity];
  if (min > max) throw gen.expected('max', `at least min, which is ${min}`);
  if (parameters.every((value) => typeof value === 'number')) {
    if (!bulk) return drawnOneByOne(gen, context, places, samplerOf(...parameters), min, max);
    const random = new Random(context.key);
    return drawnNumbers(
      gen,
      context,
      places,
      (batch) => bulk(random, context.scope.slots(batch).ids, ...parameters),
      min,
      max,
    );
  }
  const expressions = parameters.filter((parameter) => typeof parameter !== 'number');
  const isKnown = (batch: Batch): Int32Array => {
    const columns = expressions.map(({ values }) => values(batch));
    return context.scope.slots(batch).rows.map((row) => +columns.every((column) => !Number.isNaN(column[row])));
  };
  const scope = context.scope.where(isKnown, 1);
  const cells = (batch: Batch): Cells => {
    const [first, second] = parameters.map((parameter) =>
      typeof parameter === 'number' ? batchFloats(batch.length).fill(parameter) : parameter.values(batch),
    );
    const draw: Draw = (random, row) => samplerOf(first[row - batch.start], second?.[row - batch.start])(random);
    const drawn = drawnOneByOne(gen, { ...context, scope }, places, draw, min, max).cells(batch);
    return merge(context.scope.slots(batch).length, [{ cells: drawn, slots: scope.slots(batch).outer }]);
  };
  return { cells, type: { ...numberType(places), nullable: expressions.some(({ nullable }) => nullable) } };
}
