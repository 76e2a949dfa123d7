// Compiles a <gen>: its generator, inside its modifiers.
import type { Element } from '../config/element.js';
import type { Context, Generator } from '../context.js';
import { date } from './date.js';
import { file } from './file.js';
import { formula } from './formula.js';
import { MODIFIERS, type Modified, withModifiers } from './modifiers.js';
import { number } from './number.js';
import { text } from './options.js';
import { pattern } from './pattern.js';
import { regex } from './regex.js';
import { running } from './running.js';
import { decrement, increment, timeseries } from './series.js';
import { stat } from './stat.js';
import { symbol } from './symbol.js';
import { template } from './template.js';

const GENERATORS: Record<string, Generator> = {
  text,
  number,
  increment,
  decrement,
  date,
  template,
  regex,
  advanced_regex: regex,
  symbol,
  timeseries,
  pattern,
  running,
  stat,
  formula,
  file,
};

/** `handled` are the attributes that its place in the config allows, and that the caller reads. */
export function compileGen(gen: Element, context: Context, handled: readonly string[]): Modified {
  if (gen.fault) throw gen.fault;
  gen.need('type');
  if (gen.text('type') === 'http')
    throw gen.refusal('the generator "http"', 'type', 0, 'a config never reaches the network');
  if (gen.text('type') === 'pool')
    throw gen.error('a pool gives a whole member, so its <gen> stands alone in a <sequence>');
  const generator = GENERATORS[gen.choice('type', Object.keys(GENERATORS))!];
  const refused = { all: MODIFIERS, repeat: ['repeat'], none: [] }[generator.refuses ?? 'none'].find((name) =>
    gen.has(name),
  );
  if (refused) throw gen.refusal(`${refused} on ${gen.label}`, refused, undefined, 'remove it');
  if (gen.has('anomaly_flag') && !handled.includes('anomaly_flag')) {
    throw gen.error(
      'anomaly_flag is only for a sequence of one unnamed <gen>; give this one its own sequence',
      'anomaly_flag',
    );
  }
  gen.allow([
    'type',
    'local',
    ...generator.attributes,
    ...MODIFIERS,
    ...(generator.refuses ? [] : ['accumulate']),
    ...handled,
  ]);
  return withModifiers(gen, context, (inner) => generator.compile(gen, inner));
}
