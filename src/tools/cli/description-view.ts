// Shows what `describe` found, in a few lines for each column.
import type { ColumnDescription } from '../../index.js';
import { Grid, left, right } from './grid.js';
import { jsonValue } from './json.js';
import { counted, grouped, instantText } from './terminal.js';

const BARS = ' ▁▂▃▄▅▆▇█';
const LONGEST_VALUE = 32;

const withFields = (column: ColumnDescription): ColumnDescription[] => [
  column,
  ...(column.fields ?? []).flatMap(withFields),
];

/** A huge figure gets an exponent, since zeros in place of its last digits would look exact. */
function rounded(figure: number | null | undefined): string {
  if (typeof figure !== 'number') return '';
  const short = Number(figure.toPrecision(4));
  if (Math.abs(figure) >= 1e15) return short.toExponential();
  return String(Math.abs(figure) >= 1e4 ? Math.round(figure) : short);
}

function valueText(value: unknown, type: string): string {
  if (value === null) return '';
  if (value instanceof Date) return instantText(value, type);
  if (typeof value === 'number') return String(Number.isInteger(value) ? value : Number(value.toPrecision(7)));
  if (value instanceof Uint8Array)
    return valueText(Buffer.from(value.subarray(0, LONGEST_VALUE)).toString('base64'), type);
  const characters = [...String(value).slice(0, 2 * LONGEST_VALUE + 2)];
  const text =
    characters.length > LONGEST_VALUE ? `${characters.slice(0, LONGEST_VALUE - 1).join('')}…` : characters.join('');
  return text.trim() === text && text !== '' ? text : `"${text}"`;
}

function percent(part: number, whole: number): string {
  const share = (100 * part) / whole;
  return share < 1 ? '<1%' : share > 99 && part < whole ? '>99%' : `${Math.round(share)}%`;
}

function sparkline(bins: NonNullable<ColumnDescription['histogram']>): string {
  const most = Math.max(...bins.map(({ count }) => count));
  return bins.map(({ count }) => BARS[Math.ceil((count / most) * (BARS.length - 1))]).join('');
}

const mark = ({ estimated }: ColumnDescription, figure: ColumnDescription['estimated'][number]): string =>
  estimated.includes(figure) ? '~' : '';

function overviewRow(column: ColumnDescription): string[] {
  const { name, type, count, nulls, distinct, min, max } = column;
  return [
    name,
    column.fields ? 'struct' : type.replace(/^\((.*)\)\|null$|\|null$/s, '$1'),
    nulls === 0 ? '0' : `${grouped(nulls)} (${percent(nulls, nulls + count)})`,
    distinct === null ? '' : mark(column, 'distinct') + grouped(distinct),
    valueText(min, type),
    valueText(max, type),
  ];
}

function spreadRow(column: ColumnDescription): string[] {
  const { name, histogram, mean, stddev, quartiles } = column;
  const figures = quartiles?.map((figure) => mark(column, 'quartiles') + rounded(figure)) ?? ['', '', ''];
  return [name, sparkline(histogram!), rounded(mean), rounded(stddev), ...figures];
}

function frequentRow(column: ColumnDescription): string[] {
  const { name, top, type, count } = column;
  return [
    name,
    top!
      .map((entry) => `${valueText(entry.value, type)} ${mark(column, 'top')}${percent(entry.count, count)}`)
      .join(', '),
  ];
}

/** Where there is a histogram, or the values are too many to count, they are listed only if one stands out. */
function hasFrequentValues({ top: [first] = [], histogram, count, estimated }: ColumnDescription): boolean {
  const leastShare = histogram ? 0.1 : estimated.includes('top') ? 0.01 : 0;
  return first?.count > 1 && first.count >= count * leastShare;
}

/** Three tables that each fit a terminal: all the columns, those with a histogram, and those with frequent values. */
export function descriptionLines(described: ColumnDescription[]): string[] {
  const columns = described.flatMap(withFields);
  const rows = columns.length > 0 ? columns[0].count + columns[0].nulls : 0;
  const tables = [
    [
      [left('column'), left('type'), right('nulls'), right('distinct'), left('min'), left('max')],
      columns.map(overviewRow),
    ],
    [
      [left('column'), left('histogram'), ...['mean', 'stddev', '25%', 'median', '75%'].map(right)],
      columns.filter(({ histogram }) => histogram?.length).map(spreadRow),
    ],
    [[left('column'), left('most frequent')], columns.filter(hasFrequentValues).map(frequentRow)],
  ] as const;
  const lines = tables
    .filter(([, cells]) => cells.length > 0)
    .flatMap(([heading, cells]) => ['', ...new Grid([...heading]).add(cells)]);
  const note = columns.some(({ estimated }) => estimated.length > 0) ? ['', '~ marks an estimate'] : [];
  return [`${counted(rows, 'row')}, ${counted(described.length, 'column')}`, ...lines, ...note];
}

/** Values take the forms that they have in JSON Lines. */
export function forJson(column: ColumnDescription): object {
  const { type, min, max, top, histogram, fields } = column;
  const jsonOf = (value: unknown): unknown => jsonValue(value, type);
  return {
    ...column,
    min: jsonOf(min),
    max: jsonOf(max),
    top: top?.map((entry) => ({ ...entry, value: jsonOf(entry.value) })),
    histogram: histogram?.map((bin) => ({ ...bin, from: jsonOf(bin.from), to: jsonOf(bin.to) })),
    fields: fields?.map(forJson),
  };
}
