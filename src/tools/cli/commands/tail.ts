import type { CommandSpec } from '../command.js';
import { rowFlags, showRows } from '../rows.js';

export const tail: CommandSpec = {
  usage: 'tail <source...>',
  summary: 'print the last rows: 10, unless --limit says otherwise',
  flags: rowFlags(),
  examples: [
    ['inlay tail orders.parquet', 'The last ten rows, from the end of the file alone'],
    ['inlay tail orders.csv -n 3 --where "total > 500"', 'The last three that match'],
  ],
  run: (sources, { limit = 10, ...flags }, context) => showRows(sources, flags, context, { tail: limit }),
};
