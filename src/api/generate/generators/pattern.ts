// A drawn line or band: stretched over the run, or taken as the shape of a distribution.

import type { Element } from '../config/element.js';
import type { Generator } from '../context.js';
import { isNumeric } from '../decimal.js';
import { curveThrough, INTERPOLATIONS, quantilesUnder } from '../drawing/curve.js';
import type { Drawing, Points } from '../drawing/drawing.js';
import { decimalsOf } from '../producer.js';
import { drawnOneByOne } from './draw.js';

const isFiniteText = (text: string): boolean => isNumeric(text) && Math.abs(Number(text)) < 1e150;

function parsePoints(gen: Element, name: string): Points {
  const numbers = gen
    .required(name)
    .trim()
    .split(/\s*,\s*|\s+/);
  const points = numbers.flatMap((x, i) => (i % 2 === 0 ? [[Number(x), Number(numbers[i + 1])]] : []));
  points.sort(([a], [b]) => a - b);
  if (numbers.length % 2 !== 0 || !numbers.every(isFiniteText) || points[0][0] === points.at(-1)![0]) {
    throw gen.expected(name, 'two or more x,y pairs that differ in x, such as "0,20 60,90 100,0"');
  }
  return { xs: points.map(([x]) => x), ys: points.map(([, y]) => y) };
}

function parseRange(gen: Element, name: string): number[] {
  const range = gen
    .required(name)
    .split('..')
    .map((end) => end.trim());
  if (range.length === 2 && range.every(isFiniteText) && Number(range[0]) <= Number(range[1])) return range.map(Number);
  throw gen.expected(name, 'a range with its low end first, such as "0..500"');
}

const lowest = (heights: number[]): number => heights.reduce((a, b) => Math.min(a, b));

/** Points are drawn on a board from 0 to 100, which grows to hold any that lie outside it. */
function typedDrawing(gen: Element): Drawing {
  if (!gen.has('points') && !gen.has('upper')) throw gen.error(`${gen.label} needs a shape; add points, src or upper`);
  const upper = parsePoints(gen, gen.has('points') ? 'points' : 'upper');
  const ground = { xs: upper.xs, ys: upper.xs.map(() => lowest([0, ...upper.ys])) };
  const lower = gen.has('lower') ? parsePoints(gen, 'lower') : gen.has('upper') ? ground : undefined;
  const heights = [0, 100, ...upper.ys, ...(lower?.ys ?? [])];
  return { upper, lower, floor: lowest(heights), ceiling: heights.reduce((a, b) => Math.max(a, b)) };
}

export const pattern: Generator = {
  attributes: 'points upper lower src fit ink_threshold y_range mode interp spread decimals'.split(' '),
  refuses: 'repeat',
  compile(gen, context) {
    gen.exclude('src', 'points', 'upper');
    gen.exclude('points', 'upper');
    gen.needBeside('lower', 'upper');
    gen.needBeside('fit', 'src');
    const { upper, lower, floor, ceiling } = context.recipe.drawings[gen.at] ?? typedDrawing(gen);
    const range = parseRange(gen, 'y_range');
    const [low, high] = gen.has('fit') ? parseRange(gen, 'fit') : range;
    const interpolation = gen.choice('interp', INTERPOLATIONS) ?? 'linear';
    const spread = gen.notNegative('spread') ?? 0;
    const places = decimalsOf(gen) ?? 0;
    if (gen.choice('mode', ['signal', 'density']) === 'density') {
      if (spread > 0) throw gen.error('a density is scattered already; remove spread', 'spread');
      const quantile = quantilesUnder(upper, interpolation, gen.has('src') ? floor : lowest(upper.ys));
      const [left, width] = [upper.xs[0], upper.xs.at(-1)! - upper.xs[0]];
      return drawnOneByOne(
        gen,
        context,
        places,
        (random) => low + ((quantile(random.fraction()) - left) * (high - low)) / width,
      );
    }
    const [top, bottom] = [curveThrough(upper, interpolation), lower && curveThrough(lower, interpolation)];
    const left = Math.min(upper.xs[0], lower?.xs[0] ?? Infinity);
    const right = Math.max(upper.xs.at(-1)!, lower?.xs.at(-1) ?? -Infinity);
    const lastRow = Math.max(context.recipe.count - 1, 1);
    // A drawing with no height lies in the middle of the range.
    const scaled = (height: number): number =>
      ceiling > floor ? low + ((height - floor) * (high - low)) / (ceiling - floor) : (low + high) / 2;
    return drawnOneByOne(gen, context, places, (random, row) => {
      const x = row === lastRow ? right : left + (row * (right - left)) / lastRow;
      const one = scaled(top(x));
      const other = bottom ? scaled(bottom(x)) : one;
      const reach = Math.abs(one - other) / 2 + spread;
      return (one + other) / 2 + (reach > 0 ? reach * (2 * random.fraction() - 1) : 0);
    });
  },
};
