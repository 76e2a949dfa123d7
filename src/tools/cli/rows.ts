// What the commands that print rows share.
import type { ConvertOptions, Table } from '../../index.js';
import type { CommandContext, Flag, FlagGroup, Flags } from './command.js';
import { runConversion } from './conversion.js';
import { optionsFrom, QUIET_FLAG, READING } from './flags.js';
import { goesToFile, say, textOutput } from './terminal.js';

export const FORMAT_FLAG: Flag = [
  '-f, --format <format>',
  'by default a table on a terminal, else JSON Lines',
  ['table', 'jsonl', 'json', 'csv', 'tsv'],
];
export const FORMAT_FLAGS: Flag[] = [FORMAT_FLAG, ['--json', 'the same as --format json']];

/** The flags of a command that prints rows, with those that only it has. */
export function rowFlags(...own: Flag[]): FlagGroup[] {
  return [{ heading: 'Options', flags: [...own, ...FORMAT_FLAGS, QUIET_FLAG] }, ...READING];
}

/** `choice` has options that no shared flag stands for. */
export async function showRows(
  sources: string[],
  flags: Flags,
  { signal }: CommandContext,
  choice: Flags = {},
): Promise<void> {
  if (flags.explain) return (await import('./explain.js')).explain(sources, flags, signal);
  await printRows(sources, { ...optionsFrom(flags, ...READING), ...choice, signal }, flags);
}

/** `flags` choose the format. */
export async function printRows(sources: string[] | Table, given: ConvertOptions, flags: Flags): Promise<void> {
  const { isTTY } = process.stdout;
  const format = flags.format ?? (flags.json ? 'json' : isTTY ? 'table' : 'jsonl');
  const options = { ...given, encryption: false as const };
  const printsAtEnd = (given.orderBy ?? given.tail ?? given.sample) !== undefined;
  const reporting = { showsBar: goesToFile() || (isTTY && printsAtEnd), quiet: flags.quiet };
  if (format !== 'table') {
    await runConversion(sources, textOutput(), { ...options, to: format }, reporting);
    return;
  }
  const { TableView } = await import('./table-view.js');
  const view = new TableView();
  await runConversion(
    sources,
    view.stream,
    { ...options, ...TableView.format, geo: flags.geo ?? 'wkt', onSchema: (schema) => view.start(schema) },
    reporting,
  );
  await view.finish();
  if (view.hasBytes && !flags.binary && !flags.quiet)
    say('bytes are shown in base64; --binary string shows them as text');
}
