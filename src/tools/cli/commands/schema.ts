import type { CommandSpec, Flag } from '../command.js';
import { runConversion } from '../conversion.js';
import { INPUT, JSON_FLAG, onlyFlags, optionsFrom, QUIET_FLAG, SELECTION, STORAGE, TEXT, THREADS } from '../flags.js';
import { print, printJson } from '../terminal.js';

const READING = [onlyFlags(SELECTION, 'columns', 'exclude', 'rename'), INPUT, TEXT, STORAGE, THREADS];

const FORMAT_FLAG: Flag = [
  '-f, --format <format>',
  "message: Parquet's own schema text, with each leaf's levels",
  ['inlay', 'message', 'json'],
];

export const schema: CommandSpec = {
  usage: 'schema <source...>',
  summary: 'print the names and types of the columns',
  flags: [{ heading: 'Options', flags: [FORMAT_FLAG, JSON_FLAG, QUIET_FLAG] }, ...READING],
  examples: [
    ['inlay schema orders.parquet', 'In the notation that --schema takes'],
    ['inlay schema orders.csv > orders.schema', 'The types that convert would choose, saved for editing'],
    ['inlay schema orders.parquet --format message', 'As the file stores it'],
    ['inlay schema orders.parquet --json', 'As { "fields": [{ "name", "type" }] }'],
  ],
  async run(sources, flags, { signal }) {
    const options = { ...optionsFrom(flags, ...READING), limit: 0, signal };
    const found = await runConversion(sources, null, options, { showsBar: true, quiet: flags.quiet });
    if (flags.json || flags.format === 'json') printJson({ fields: found.schema.fields });
    else print(flags.format === 'message' ? found.schema.toMessage() : String(found.schema));
  },
};
