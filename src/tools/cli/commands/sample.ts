import type { CommandSpec } from '../command.js';
import * as parse from '../parsers.js';
import { rowFlags, showRows } from '../rows.js';

export const sample: CommandSpec = {
  usage: 'sample <source...>',
  summary: 'print rows drawn at random: 10, unless --limit says otherwise',
  flags: rowFlags(['--seed <number>', 'draw the same rows each time', parse.wholeNumber]),
  examples: [
    ['inlay sample orders.parquet', 'Ten rows, each as likely as any other, in the order of the file'],
    ['inlay sample orders/ -n 1000 --seed 7 --format csv > some.csv', 'A sample that can be drawn again'],
  ],
  run: (sources, { limit = 10, seed, ...flags }, context) => showRows(sources, flags, context, { sample: limit, seed }),
};
