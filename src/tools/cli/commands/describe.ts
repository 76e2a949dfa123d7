import { describe as describeSource } from '../../../index.js';
import type { CommandSpec } from '../command.js';
import { withSources } from '../conversion.js';
import { JSON_FLAG, optionsFrom, QUIET_FLAG, summaryFlags } from '../flags.js';
import { print, printJson } from '../terminal.js';

const READING = summaryFlags('columns', 'exclude', 'where', 'offset', 'limit', 'rowGroups');

export const describe: CommandSpec = {
  usage: 'describe <source...>',
  summary: "print each column's type, nulls, range, frequent values and histogram",
  flags: [{ heading: 'Options', flags: [JSON_FLAG, QUIET_FLAG] }, ...READING],
  examples: [
    ['inlay describe orders.parquet', 'A first look at a file'],
    [
      `inlay describe orders.csv --columns total --where "city = 'Austin'" --json`,
      'Every figure of one column, for some rows',
    ],
  ],
  async run(sources, flags, { signal }) {
    const options = { ...optionsFrom(flags, ...READING), signal };
    const columns = await withSources(sources, { showsBar: true, quiet: flags.quiet }, (opened, listeners) =>
      describeSource(opened, { ...options, ...listeners }),
    );
    const { descriptionLines, forJson } = await import('../description-view.js');
    if (flags.json) printJson(columns.map(forJson));
    else print(descriptionLines(columns).join('\n'));
  },
};
