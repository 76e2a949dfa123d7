import { runAggregate } from '../aggregation.js';
import type { CommandSpec, FlagGroup } from '../command.js';
import { INPUT, onlyFlags, QUIET_FLAG, SELECTION, STORAGE, TEXT, THREADS, TIME_ZONE_FLAG, TO_FLAG } from '../flags.js';
import { ENCRYPTION } from '../keys.js';
import * as parse from '../parsers.js';
import { FORMAT_FLAGS } from '../rows.js';

const GROUPS: FlagGroup = {
  heading: 'Groups and values',
  flags: [
    [
      '-g, --group-by <keys>',
      'columns, as in city,at:day,price:10; after the colon, a width or year, quarter, month, week, day, hour or minute',
      parse.groupKeys,
    ],
    [
      '--values <list>',
      'as in "n=count(), total=sum(price*qty)"; also countDistinct, mean, min, max, stddev, median and quantile(x, 0.95)',
      parse.valueList,
    ],
    TIME_ZONE_FLAG,
    ['--order-by <names>', 'columns of the result, as in total:desc (default: the keys)', parse.sortKeys],
    ['--offset <rows>', 'pass over this many rows of the result', parse.wholeNumber],
    ['-n, --limit <rows>', 'at most this many rows of the result', parse.wholeNumber],
  ],
};

const OUTPUT: FlagGroup = {
  heading: 'Options',
  flags: [['-o, --output <target>', 'write the result to this file or s3: URL'], TO_FLAG, ...FORMAT_FLAGS, QUIET_FLAG],
};

export const aggregate: CommandSpec = {
  usage: 'aggregate <source...>',
  summary: 'print counts, sums and other figures for each group of rows',
  flags: [GROUPS, OUTPUT, onlyFlags(SELECTION, 'where', 'rowGroups'), INPUT, TEXT, STORAGE, THREADS, ENCRYPTION],
  mistakenFlags: { '--by': '--group-by' },
  examples: [
    [
      'inlay aggregate orders.parquet --group-by city --values "n=count(), total=sum(total)"',
      'Exact totals for each city',
    ],
    [
      'inlay aggregate orders/ -g at:month --values "p95=quantile(total, 0.95)" -o months.csv',
      'A figure for each month, to a file',
    ],
    ['inlay aggregate orders.csv -g city --values "mean=mean(total)" --order-by mean:desc -n 3', 'The top three'],
  ],
  run(sources, flags, { signal }) {
    const { groupBy, values = { count: 'count' }, timeZone, orderBy } = flags;
    return runAggregate(sources, { groupBy, values, timeZone, orderBy }, flags, signal);
  },
};
