import { runAggregate } from '../aggregation.js';
import { type CommandSpec, type Flags, UsageError } from '../command.js';
import { runConversion } from '../conversion.js';
import { EXPLAIN_FLAG, JSON_FLAG, optionsFrom, QUIET_FLAG, READING, TIME_ZONE_FLAG } from '../flags.js';
import { groupKeys } from '../parsers.js';
import { FORMAT_FLAG } from '../rows.js';
import { print, printJson } from '../terminal.js';

function countBy(sources: string[], flags: Flags, signal: AbortSignal): Promise<void> {
  const { by: groupBy, timeZone, orderBy } = flags;
  const name = groupBy.some(({ column }: Flags) => column === 'count') ? 'rows' : 'count';
  const byCount = { column: name, descending: true };
  return runAggregate(
    sources,
    { groupBy, timeZone, values: { [name]: 'count' }, orderBy: orderBy ?? byCount },
    flags,
    signal,
  );
}

export const count: CommandSpec = {
  usage: 'count <source...>',
  summary: 'print the number of rows, or of rows with each value',
  flags: [
    {
      heading: 'Options',
      flags: [
        ['--by <keys>', 'count by these columns, most frequent first, as in city,at:month', groupKeys],
        TIME_ZONE_FLAG,
        FORMAT_FLAG,
        JSON_FLAG,
        EXPLAIN_FLAG,
        QUIET_FLAG,
      ],
    },
    ...READING,
  ],
  mistakenFlags: { '--group-by': '--by', '-g': '--by' },
  examples: [
    ['inlay count orders.parquet', 'From the footer alone'],
    [`inlay count orders/ --where "city = 'Austin'"`, 'The rows that match, in a folder of files'],
    ['inlay count orders.csv --by city -n 10', 'The ten most frequent cities'],
  ],
  async run(sources, flags, { signal }) {
    if (flags.by && !flags.explain) return countBy(sources, flags, signal);
    if (!flags.by && (flags.format || flags.timeZone)) throw new UsageError('--format and --time-zone go with --by');
    if (flags.explain) return (await import('../explain.js')).explain(sources, flags, signal);
    const options = { ...optionsFrom(flags, ...READING), signal };
    const { rows } = await runConversion(sources, null, options, { showsBar: true, quiet: flags.quiet });
    if (flags.json) printJson({ numRows: rows });
    else print(String(rows));
  },
};
