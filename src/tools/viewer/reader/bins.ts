// Chooses the bins of a histogram: round widths for numbers, and periods of the calendar for dates and timestamps.
import type { Period } from '../../../index.js';
import type { ColumnKind } from '../column-kind.js';

const MOST_BINS = 24;

const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
/** On average. */
const PERIOD_MS: [Period, number][] = [
  ['minute', MINUTE_MS],
  ['hour', 60 * MINUTE_MS],
  ['day', DAY_MS],
  ['week', 7 * DAY_MS],
  ['month', 30.436875 * DAY_MS],
  ['quarter', 91.310625 * DAY_MS],
  ['year', 365.2425 * DAY_MS],
];

export interface Binning {
  /** The `by` of a group key. */
  by: number | Period;
  /** How many bins lie between two keys, which are given as cells print them. */
  steps(from: string, to: string): number;
}

/** Integers are subtracted whole, since those of 64 bits may differ by less than a double can tell. */
function distance(kind: ColumnKind, from: string, to: string): number {
  if (kind === 'date' || kind === 'timestamp') return instantOf(to) - instantOf(from);
  const areWhole = /^-?\d+$/.test(from) && /^-?\d+$/.test(to);
  return areWhole ? Number(BigInt(to) - BigInt(from)) : Number(to) - Number(from);
}

/** A local timestamp has no zone, and must not take this machine's. */
const instantOf = (text: string): number => Date.parse(/T.*\d$/.test(text) ? `${text}Z` : text);

/** The least of 1, 2 and 5 times a power of ten that is at least `width`. */
function roundWidth(width: number): number {
  const power = Math.floor(Math.log10(width));
  return [1, 2, 5, 10].map((digit) => Number(`${digit}e${power}`)).find((round) => round >= width)!;
}

/** Undefined where the values are better counted one by one. */
export function binningFor(kind: ColumnKind, least: string, most: string): Binning | undefined {
  const span = distance(kind, least, most);
  if (!(span > 0 && Number.isFinite(span))) return undefined;
  let [by, width]: [Binning['by'], number] = [0, 0];
  if (kind === 'date' || kind === 'timestamp') {
    const periods = PERIOD_MS.filter(([, ms]) => kind === 'timestamp' || ms >= DAY_MS);
    [by, width] = periods.find(([, ms]) => span / ms <= 2 * MOST_BINS) ?? periods.at(-1)!;
  } else by = width = roundWidth(Math.max(span / (MOST_BINS - 1), kind === 'integer' ? 1 : 1e-300));
  return { by, steps: (from, to) => Math.round(distance(kind, from, to) / width) || 0 };
}

/** Names a bin by its least and greatest values. Times are cut to the precision of the bin. */
export function binLabel(least: string, most: string, { by }: Binning): string {
  if (typeof by === 'string') {
    const finer = by === 'minute' || by === 'hour' ? /(?<=T\d\d:\d\d).*/ : /T.*/;
    [least, most] = [least, most].map((time) => time.replace(finer, ''));
    if (least !== most) most = most.replace(/^.*T/, (day) => (least.startsWith(day) ? '' : day));
  }
  return least === most ? least : `${least} to ${most}`;
}

/** Lays out groups by their keys, which are in order. A bin may be empty, or hold several groups where they are many. */
export function inBins<Group extends { key: string }>(groups: Group[], { steps }: Binning): Group[][] {
  const places = groups.map(({ key }) => steps(groups[0].key, key));
  const perBin = Math.ceil((places.at(-1)! + 1) / (2 * MOST_BINS));
  const bins: Group[][] = [];
  for (const [i, group] of groups.entries()) {
    while (bins.length <= Math.floor(places[i] / perBin)) bins.push([]);
    bins.at(-1)!.push(group);
  }
  return bins;
}
