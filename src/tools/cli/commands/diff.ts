import { type CommandSpec, type FlagGroup, UsageError } from '../command.js';
import { JSON_FLAG, optionsFrom, QUIET_FLAG, summaryFlags } from '../flags.js';
import * as parse from '../parsers.js';

const COMPARING: FlagGroup = {
  heading: 'Options',
  flags: [
    ['-k, --key <names>', 'columns that identify a row, so that a changed row is told from a new one', parse.names],
    ['-n, --examples <rows>', 'how many rows of each kind to show (default: 10)', parse.wholeNumber],
  ],
};

const GROUPS = [COMPARING, ...summaryFlags('columns', 'exclude', 'where')];

export const diff: CommandSpec = {
  usage: 'diff <before> <after>',
  summary: 'compare columns and rows, in any order; exits with 0 if they are the same, 1 if not, and 2 on a failure',
  flags: [{ heading: 'Options', flags: [JSON_FLAG, QUIET_FLAG] }, ...GROUPS],
  examples: [
    ['inlay diff monday.parquet tuesday.parquet --key id', 'Added, removed and changed rows'],
    ['inlay diff orders.csv orders.parquet', 'Whether a conversion kept every row'],
    ['inlay diff old/ new/ --key id --exclude updated --json', 'Two folders, apart from one column'],
  ],
  failureCode: 2,
  async run([before, after], flags, { signal }) {
    if (before === '-' && after === '-') throw new UsageError('only one of the sources can be stdin');
    await (await import('../diff-view.js')).showDiff(
      before,
      after,
      { ...optionsFrom(flags, ...GROUPS), signal },
      flags,
    );
  },
};
