// Words and tables for results: lines while a run goes on, and a summary once it is done.
import { againstBaseline, failures, groupBy, ranked, ratio, score } from './score.js';

export const figure = (value) =>
  value.toLocaleString('en-US', value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
export const milliseconds = (value) => `${figure(value)} ms`;
export const megabytes = (bytes) => `${figure(bytes / 1e6)} MB`;
export const times = (value) => `${value.toFixed(2)}x`;
export const percent = (share) => `${Math.round(share * 100)}%`;
export const nameOf = ({ suite, job, shape }) => `${suite} ${job} ${shape}`;

export function table(header, rows) {
  const widths = header.map((_, column) => Math.max(3, ...[header, ...rows].map((row) => row[column].length)));
  const line = (cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`;
  return [header, widths.map((width) => '-'.repeat(width)), ...rows].map(line).join('\n');
}

export const list = (title, items) =>
  items.length > 0 ? `${title}\n\n${items.map((item) => `- ${item}`).join('\n')}` : '';

function resultLine([name, result]) {
  if (result.error) return `  ${name.padEnd(18)}failed: ${result.error}`;
  const cells = [
    milliseconds(result.time).padStart(9),
    `(${figure(Math.min(...result.turns.time))} to ${figure(Math.max(...result.turns.time))})`.padEnd(18),
    `cpu ${milliseconds(result.cpu)}`.padEnd(13),
    `peak ${megabytes(result.memory)}`.padEnd(13),
    result.size && `wrote ${megabytes(result.size)}`,
    result.share && `calling thread ${percent(result.share)}`,
    result.stretch && `longest stretch ${milliseconds(result.stretch)}`,
    result.stretchCpu && `(cpu ${milliseconds(result.stretchCpu)})`,
  ];
  return `  ${name.padEnd(18)}${cells.filter(Boolean).join('  ')}`.trimEnd();
}

export function raceLines(race, metric) {
  const [best, change] = [ratio(race, metric), againstBaseline(race, metric)];
  return [
    ...Object.entries(race.results).map(resultLine),
    best && `  best peer / Inlay: ${times(best.value)} ${best.peer}`,
    change && `  baseline / Inlay: ${times(change.value)}${change.isSlower ? ', SLOWER' : ''}`,
    race.note && `  Note: ${race.note}`,
  ]
    .filter(Boolean)
    .join('\n');
}

const verdict = (met) => (met ? 'met' : 'MISSED');

function targetRow(races, target, metric) {
  const scored = score(races, metric);
  if (!scored) return [];
  const { mean, worst, count } = scored;
  // A shape that Inlay fails must not help it by dropping out of the mean.
  const met =
    mean >= target.mean && worst.value >= (target.worst ?? 0) && races.every(({ results }) => !results.inlay?.error);
  const floor = target.worst ? `${target.worst}x` : '';
  const worstText = `${times(worst.value)} ${worst.race.job} ${worst.race.shape}`;
  return [[target.title, String(count), times(mean), `${target.mean}x`, worstText, floor, verdict(met)]];
}

/** For one Node release: the targets, the suites' own checks, the losses, and what failed. */
export function summary(suites, races, metric) {
  const targetOf = (race) =>
    suites.find(({ name }) => name === race.suite).jobs.find(({ name }) => name === race.job).target;
  const targets = groupBy(races.filter(targetOf), targetOf).flatMap((own) => targetRow(own, targetOf(own[0]), metric));
  const checks = suites.flatMap((suite) => suite.checks?.(races.filter((race) => race.suite === suite.name)) ?? []);
  const losses = ranked(races, metric).filter(({ value }) => value < 1);
  const changes = races.flatMap((race) =>
    againstBaseline(race, metric) ? { race, ...againstBaseline(race, metric) } : [],
  );
  const slower = changes.filter(({ isSlower }) => isSlower);
  return [
    targets.length > 0 && table(['Best peer / Inlay', 'Races', 'Mean', 'Target', 'Worst', 'Target', 'Result'], targets),
    list(
      'Checks:',
      checks.map(({ text, met }) => `${text}: ${verdict(met)}`),
    ),
    list(
      'Inlay is behind on:',
      losses.map(({ race, value, peer }) => `${nameOf(race)}: ${times(value)} ${peer}`),
    ),
    changes.length > 0 && `Slower than the baseline beyond noise in ${slower.length} of ${changes.length} races.`,
    slower.map(({ race, value }) => `- ${nameOf(race)}: ${times(value)}`).join('\n'),
    list(
      'Failed:',
      failures(races).map(({ race, name, error }) => `${nameOf(race)}, ${name}: ${error}`),
    ),
  ]
    .filter(Boolean)
    .join('\n\n');
}
