import type { CommandSpec } from '../command.js';
import { EXPLAIN_FLAG } from '../flags.js';
import { rowFlags, showRows } from '../rows.js';

export const head: CommandSpec = {
  usage: 'head <source...>',
  summary: 'print the first rows: 10, unless --limit says otherwise',
  flags: rowFlags(EXPLAIN_FLAG),
  examples: [
    ['inlay head orders.parquet', 'The first ten rows'],
    ['inlay head orders.parquet -n 3 --columns id,total --format csv', 'Three rows of two columns, as CSV'],
    ['inlay head https://example.com/orders.parquet', 'Fetch only what those rows need'],
  ],
  run: (sources, flags, context) => showRows(sources, { limit: 10, ...flags }, context),
};
