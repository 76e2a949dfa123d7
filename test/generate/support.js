import assert from 'node:assert/strict';
import { generate } from 'inlay/generate';

export const NOW = '2024-03-15T12:34:56.789Z';

export const config = (env, block) => `<tdc><env seed="s">${env}</env><block>${block}</block></tdc>`;
export const line = (body) => `<line><data>${body}</data></line>`;
export const sequence = (name, gen, attributes = '') =>
  `<sequence name="${name}" ${attributes}>${gen.startsWith('<') ? gen : `<gen ${gen}/>`}</sequence>`;
/** A source that holds these cells, in order. */
export const given = (name, cells) => sequence(name, `type="text" value="${cells}" order="sequential"`);

export async function textOf(source, options) {
  return (await generate(source, { now: NOW, ...options })).text();
}

/** The line of each row. */
export async function printed(env, body, count, options) {
  return (await textOf(config(env, line(body)), { count, ...options })).split('\n').slice(0, -1);
}

/** The cells of one generator, given by its attributes. */
export const cellsOf = (gen, count, options) => printed(sequence('A', gen), '${{A}}', count, options);
export const numbersOf = async (gen, count, options) => (await cellsOf(gen, count, options)).map(Number);

/** The cells of several sources, row by row. */
export async function recordsOf(env, names, count, options) {
  const lines = await printed(env, names.map((name) => `\${{${name}}}`).join('|'), count, options);
  return lines.map((text) => text.split('|'));
}

export function tally(values) {
  const counts = {};
  for (const value of values) counts[value] = (counts[value] ?? 0) + 1;
  return counts;
}

export const distinct = (values) => [...new Set(values)].sort();
export const mean = (values) => values.reduce((a, b) => a + b) / values.length;

export function near(actual, expected, tolerance) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not within ${tolerance} of ${expected}`);
}

/** Within 4.5 standard errors of a probability. */
export function nearShare(hits, total, probability) {
  near(hits / total, probability, 4.5 * Math.sqrt((probability * (1 - probability)) / total));
}
