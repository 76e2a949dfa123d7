// Words and tables for results: lines for the terminal while a run goes on, and Markdown once it is done.
import { ratio, scoreTargets, shapesBehind } from './score.js';

const METRICS = { time: 'time', firstCall: 'first call', memory: 'peak memory', size: 'file size' };

const figure = (value) =>
  value.toLocaleString('en-US', value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
export const milliseconds = (value) => `${figure(value)} ms`;
export const megabytes = (bytes) => `${figure(bytes / 1e6)} MB`;
export const times = (value) => `${value.toFixed(2)}x`;

/** Keeps a contender's message from being read as Markdown or HTML. */
const literal = (text) => `\`${text.replaceAll('`', "'")}\``;

function table(header, rows) {
  const widths = header.map((_, column) => Math.max(...[header, ...rows].map((row) => row[column].length)));
  const line = (cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`;
  return [header, widths.map((width) => '-'.repeat(width)), ...rows].map(line).join('\n');
}

const list = (title, items) => (items.length > 0 ? [`${title}\n\n${items.map((item) => `- ${item}`).join('\n')}`] : []);

export function resultLine(name, result, { cpu }) {
  if (result.error) return `  ${name.padEnd(16)} failed: ${result.error}`;
  const cells = [
    milliseconds(result.time).padStart(10),
    `best of ${result.calls}`.padEnd(12),
    ...(cpu ? [`cpu ${milliseconds(result.cpu)}`.padEnd(14)] : []),
    `first call ${milliseconds(result.firstCall)}`.padEnd(21),
    `peak ${megabytes(result.memory)}`.padEnd(14),
    result.size === undefined ? '' : `file ${megabytes(result.size)}`,
  ];
  return `  ${name.padEnd(16)}${cells.join('  ')}`.trimEnd();
}

export function ratioText(race, metric) {
  const best = ratio(race, { metric });
  return best ? `${times(best.value)} ${best.peer}` : '';
}

/** The targets, the suite's own checks, where Inlay is behind, and what failed. */
export function summary(suite, races) {
  const verdict = (met) => (met ? 'met' : 'missed');
  const targets = scoreTargets(races).map(({ title, mean, target, met, shapes }) => [
    title,
    times(mean),
    `${target}x`,
    verdict(met),
    shapes,
  ]);
  const find = (job, shape) => races.find((race) => race.job.name === job && race.shape === shape);
  const checks = (suite.checks?.(find) ?? []).map(({ text, met }) => `${text}: ${verdict(met)}`);
  const behind = shapesBehind(races).map(
    ({ race, metric, peer, value }) => `${race.job.title}, ${race.shape}: ${METRICS[metric]} ${times(value)} ${peer}`,
  );
  const failures = races.flatMap(({ job, shape, results }) =>
    Object.entries(results)
      .filter(([, { error }]) => error)
      .map(([name, { error }]) => `${name}, ${job.title}, ${shape}: ${literal(error)}`),
  );
  return [
    ...(targets.length > 0 ? [table(['Job', 'Best peer / Inlay', 'Target', 'Result', 'Shapes'], targets)] : []),
    ...list('Checks:', checks),
    ...list('Inlay is behind on:', behind),
    ...list('Failed:', failures),
  ].join('\n\n');
}

function cell(result) {
  if (result.error) return 'failed';
  const sizes = [result.memory, result.size].filter((bytes) => bytes !== undefined).map((bytes) => bytes / 1e6);
  const [time, ...rest] = [result.time, result.firstCall, ...sizes].map(figure);
  return [`**${time}**`, ...rest].join(' / ');
}

/** One table for each job, with every figure. */
export function details(races) {
  return [...new Set(races.map((race) => race.job))]
    .map((job) => {
      const own = races.filter((race) => race.job === job);
      const names = Object.keys(job.contenders);
      const rows = own.map((race) => [
        race.shape,
        race.rows?.toLocaleString('en-US') ?? '',
        ...names.map((name) => cell(race.results[name])),
        ratioText(race),
      ]);
      const header = names.map((name) => (job.contenders[name].reference ? `${name} (reference)` : name));
      return `### ${job.title}\n\n${table(['Shape', 'Rows', ...header, 'Best peer / Inlay'], rows)}`;
    })
    .join('\n\n');
}
