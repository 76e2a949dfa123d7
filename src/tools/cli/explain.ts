// `--explain`: what a read would take and skip, in place of the read.
import { open } from '../../index.js';
import { type Flags, UsageError } from './command.js';
import { seekableSourceOf } from './conversion.js';
import { INPUT, optionsFrom, SELECTION, STORAGE } from './flags.js';
import { Grid, left, right } from './grid.js';
import { counted, grouped, print, printJson, sizeText } from './terminal.js';

export async function explain(sources: string[], flags: Flags, signal: AbortSignal): Promise<void> {
  // `types` does not change which bytes are read.
  const { from = 'parquet', schema, types, ...options } = optionsFrom(flags, SELECTION, INPUT, STORAGE);
  if (from !== 'parquet')
    throw new UsageError('--explain is only for Parquet input: no other format can be skipped in');
  const files = await Promise.all(sources.map((source) => seekableSourceOf(source, signal)));
  const dataset = await open(files.length === 1 ? files[0] : files, { ...options, signal });
  const plan = await dataset.explain().finally(() => dataset.close());
  if (flags.json) return printJson(plan);
  const tallies = {
    ...(plan.manifests && { manifests: plan.manifests }),
    files: plan.files,
    'row groups': plan.rowGroups,
    pages: plan.pages,
    rows: plan.rows,
    bytes: plan.bytes,
  };
  const rows = Object.entries(tallies)
    .filter(([name, { total }]) => name !== 'pages' || total > 0)
    .map(([name, { read, skipped, total }]) => [
      name,
      ...[read, skipped, total].map(name === 'bytes' ? sizeText : grouped),
    ]);
  const reasons = new Map<string, number>();
  for (const { skippedBy } of plan.details.flatMap((file) => file.groups)) {
    if (skippedBy) reasons.set(skippedBy, (reasons.get(skippedBy) ?? 0) + 1);
  }
  const notes = [...reasons].map(
    ([reason, count]) => `${counted(count, 'row group')} skipped by ${reason.replace(/[A-Z]/, ' $&').toLowerCase()}`,
  );
  const table = new Grid([left(''), right('read'), right('skipped'), right('total')]).add(rows);
  print(
    [table, notes]
      .map((lines) => lines.join('\n'))
      .join('\n\n')
      .trimEnd(),
  );
}
