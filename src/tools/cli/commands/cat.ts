import type { CommandSpec } from '../command.js';
import { EXPLAIN_FLAG } from '../flags.js';
import { rowFlags, showRows } from '../rows.js';

export const cat: CommandSpec = {
  usage: 'cat <source...>',
  summary: 'print the rows',
  flags: rowFlags(EXPLAIN_FLAG),
  examples: [
    ['inlay cat orders.parquet --where "total > 500"', 'The rows that match'],
    ['inlay cat orders/ --columns id,user.age | jq .user.age', 'A folder of files, as JSON Lines'],
    ['inlay cat orders.parquet --where "id = 7" --explain', 'How much of the file that would read'],
    ['inlay cat orders.parquet --format csv > orders.csv', 'Every row, as CSV'],
  ],
  run: showRows,
};
