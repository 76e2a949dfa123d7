// Values from a file: its lines, a column of its CSV, or the distribution of its numbers.
import { show } from '../../show.js';
import { rounded } from '../cells/cells.js';
import { isNumeric, parseDecimal } from '../cells/decimal.js';
import { type Element, suggest } from '../config/element.js';
import { type Context, DOUBLE, decimalsOf, type Generator, INT64, type Producer } from '../producer.js';
import type { Batch } from '../run/batch.js';
import { shuffled } from '../run/shares.js';
import { drawing } from './draw.js';
import { atRandom, inOrder, isSequential, ORDER_ATTRIBUTES, picking } from './options.js';

const DELIMITERS = new Map(Object.entries({ comma: ',', semicolon: ';', pipe: '|', tab: '\t', '\\t': '\t' }));

/** The records that are not blank. */
function* recordsOf(gen: Element, text: string, delimiter: string): Iterable<string[]> {
  const mark = `\\u{${delimiter.codePointAt(0)!.toString(16)}}`;
  const cell = new RegExp(`(?:"([^"]*(?:""[^"]*)*)"(?:(?!${mark}) )*|(?!")([^${mark}\\n]*))(${mark}|\\n|$)`, 'uy');
  let record: string[] = [];
  for (let at = 0; at < text.length || record.length > 0; at = cell.lastIndex) {
    const match = cell.exec(text);
    if (!match) {
      const place = `line ${text.slice(0, at).split('\n').length} of ${gen.text('src')}`;
      throw gen.error(`${place} has a quote that does not end its cell; close it, or set delimiter`, 'src', 0);
    }
    record.push((match[1]?.replaceAll('""', '"') ?? match[2]).trim());
    if (match[3] === delimiter) continue;
    if (record.some(Boolean)) yield record;
    record = [];
  }
}

function columnOf(gen: Element, text: string): string[] {
  const given = gen.text('delimiter') ?? ',';
  const delimiter = DELIMITERS.get(given) ?? given;
  if (!/^[^"]$/u.test(delimiter)) throw gen.expected('delimiter', 'one character, or comma, semicolon, pipe or tab');
  const column = gen.required('column').trim();
  const isNumbered = /^\d+$/.test(column);
  let index = isNumbered ? gen.integer('column', 1, 1e9)! - 1 : -1;
  let isHeader = gen.flag('header') || !isNumbered;
  const values: string[] = [];
  for (const record of recordsOf(gen, text, delimiter)) {
    if (isHeader && !isNumbered) {
      index = record.indexOf(column);
      const advice = record.length === 1 && /[,;|\t]/.test(record[0]) ? '; set delimiter' : suggest(column, record);
      if (index < 0) throw gen.error(`${gen.text('src')} has no column ${show(column)}${advice}`, 'column', 0);
    }
    if (!isHeader && record[index]) values.push(record[index]);
    isHeader = false;
  }
  return values;
}

function valuesOf(gen: Element, { recipe }: Context): string[] {
  const src = gen.required('src');
  if (src.startsWith('@data/')) throw gen.refusal('an @data/ path', 'src', 0, 'give a path relative to the config');
  const text = recipe.files[`./${src}`];
  if (typeof text !== 'string') throw gen.error(`cannot read ${show(src)}: ${text.problem}`, 'src', 0);
  gen.needBeside('delimiter', 'column');
  gen.needBeside('header', 'column');
  const values = gen.has('column')
    ? columnOf(gen, text)
    : text
        .split('\n')
        .map((line) => line.trim())
        .filter(Boolean);
  if (values.length > 0) return values;
  if (!gen.has('column')) throw gen.error(`${src} has no values; put one on each line`, 'src', 0);
  throw gen.error(`${src} has no values in column ${gen.text('column')}; check column and delimiter`, 'column', 0);
}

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
  const fractions =
    gen.choice('sample', ['random', 'exact']) === 'exact' ? evenly : drawing(context, (random) => random.fraction());
  const valueAt = (fraction: number): number => {
    const position = Math.min(Math.max(fraction * sorted.length - 0.5, 0), sorted.length - 1);
    const below = Math.floor(position);
    return sorted[below] + (sorted[Math.ceil(position)] - sorted[below]) * (position - below);
  };
  return { cells: (batch) => rounded(fractions(batch).map(valueAt), places), type: decimals === 0 ? INT64 : DOUBLE };
}

export const file: Generator = {
  attributes: ['src', 'column', 'delimiter', 'header', 'read', 'sample', 'decimals', ...ORDER_ATTRIBUTES],
  compile(gen, context) {
    const values = valuesOf(gen, context);
    gen.needBeside('sample', 'read');
    gen.needBeside('decimals', 'read');
    const isWalk = isSequential(gen);
    if (isWalk) gen.exclude('order', 'read');
    if (gen.choice('read', ['quantile'])) return quantiles(gen, values, context);
    return picking(values, isWalk ? inOrder(gen, values.length, context) : atRandom(values.length, context));
  },
};
