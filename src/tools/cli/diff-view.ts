// Runs `diff` for the command, and shows its result.
import { Writable } from 'node:stream';
import { printable } from '../../base/show.js';
import { type ConvertOptions, convert, type Difference, type DiffOptions, diff, type Table } from '../../index.js';
import { CELL_FORMAT, cellsOf } from '../viewer/cell-text.js';
import type { Flags } from './command.js';
import { withSources } from './conversion.js';
import { Grid, left } from './grid.js';
import { BareNumber } from './json.js';
import { columnsOf, shown } from './table-view.js';
import { counted, grouped, print, printJson, say } from './terminal.js';

async function textOf(table: Table, format: ConvertOptions): Promise<string> {
  if (table.numRows === 0) return '';
  const parts: Buffer[] = [];
  const stream = new Writable({ write: (part, _, done) => done(void parts.push(part)) });
  await convert(table, stream, { ...format, onNote: () => {} });
  return Buffer.concat(parts).toString();
}

/** Rows are spelt as `cat` spells them, with every digit. */
async function asJson({ added, removed, changed, ...rest }: Difference): Promise<object> {
  const rowsOf = async (table: Table): Promise<BareNumber[]> =>
    (await textOf(table, { to: 'jsonl' })).match(/[^\n]+/g)?.map((line) => new BareNumber(line)) ?? [];
  return {
    ...rest,
    added: { ...added, examples: await rowsOf(added.examples) },
    removed: { ...removed, examples: await rowsOf(removed.examples) },
    changed: { ...changed, before: await rowsOf(changed.before), after: await rowsOf(changed.after) },
  };
}

async function cellsIn(table: Table): Promise<string[][]> {
  const { length } = table.schema.fields;
  const text = length > 0 ? await textOf(table, { ...CELL_FORMAT, geo: 'wkt' }) : '';
  return [...cellsOf(text)].map((row) => row.slice(0, length).map(shown));
}

function printExamples(heading: string, table: Table, rows: string[][], count: number): void {
  print(`\n${heading}`);
  if (rows.length === 0) return;
  print(new Grid([{ heading: ['', ''] }, ...columnsOf(table.schema)]).add(rows).join('\n'));
  if (count > table.numRows) print(`… and ${grouped(count - table.numRows)} more`);
}

function printColumns({ added, removed, retyped }: Difference['columns']): void {
  const rows = [
    ...removed.map(({ name, type }) => ['removed', name, type]),
    ...added.map(({ name, type }) => ['added', name, type]),
    ...retyped.map(({ name, before, after, isCompared }) => [
      'retyped',
      name,
      `${before} to ${after}${isCompared ? '' : '; its values are not compared'}`,
    ]),
  ];
  if (rows.length > 0) print(`${new Grid([left('change'), left('column'), left('type')]).add(rows).join('\n')}\n`);
}

async function printChanged({ count, columns, before, after }: Difference['changed'], key: string[]): Promise<void> {
  const isShown = (name: string): boolean =>
    columns.some((column) => column.name === name) || key.some((one) => one === name || one.startsWith(`${name}.`));
  const names = before.schema.fields.map(({ name }) => name).filter(isShown);
  const [olds, news] = [await cellsIn(before.select(names)), await cellsIn(after.select(names))];
  const rows = olds.flatMap((row, i) => [
    ['-', ...row],
    ['+', ...news[i]],
  ]);
  const where = columns.map((column) => `${printable(column.name)} in ${grouped(column.count)}`).join(', ');
  printExamples(`${counted(count, 'row')} changed: ${where}`, before.select(names), rows, count);
}

async function printDifference(difference: Difference, key: string[]): Promise<void> {
  const { rows, added, removed, changed } = difference;
  if (difference.isSame) return print(`no differences in ${counted(rows.before, 'row')}`);
  printColumns(difference.columns);
  const tallies = [`${grouped(added.count)} added`, `${grouped(removed.count)} removed`];
  if (key.length > 0) tallies.push(`${grouped(changed.count)} changed`);
  print(`${counted(rows.before, 'row')} before and ${grouped(rows.after)} after: ${tallies.join(', ')}`);
  for (const [sign, verb, { count, examples }] of [
    ['-', 'removed', removed] as const,
    ['+', 'added', added] as const,
  ]) {
    const marked = (await cellsIn(examples)).map((row) => [sign, ...row]);
    if (count > 0) printExamples(`${counted(count, 'row')} ${verb}`, examples, marked, count);
  }
  if (changed.count > 0) await printChanged(changed, key);
}

export async function showDiff(before: string, after: string, options: DiffOptions, flags: Flags): Promise<void> {
  const { quiet, json, key = [] } = flags;
  const difference = await withSources([before, after], { showsBar: true, quiet }, (sources, { onNote, onProgress }) =>
    diff(sources[0], sources[1], {
      ...options,
      onNote,
      // Reading the rows is the first half of the bar, and comparing them the second.
      onProgress: ({ stage, rows, fraction = 0 }) =>
        onProgress?.({ stage: 'convert', rows, fraction: (Number(stage === 'compare') + fraction) / 2 }),
    }),
  );
  if (!difference.isSame) process.exitCode = 1;
  if (json) return printJson(await asJson(difference));
  await printDifference(difference, key);
  if (!quiet && key.length === 0 && difference.added.count > 0 && difference.removed.count > 0)
    say('to see which rows changed, and in which columns, add --key');
}
