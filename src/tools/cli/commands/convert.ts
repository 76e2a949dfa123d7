import { type CommandSpec, type FlagGroup, UsageError } from '../command.js';
import { runConversion } from '../conversion.js';
import {
  EXPLAIN_FLAG,
  INPUT,
  optionsFrom,
  QUIET_FLAG,
  SELECTION,
  STORAGE,
  TEXT,
  THREADS,
  TO_FLAG,
  WRITING,
} from '../flags.js';
import { ENCRYPTION } from '../keys.js';
import { counted, goesToFile, printJson, say, textOutput } from '../terminal.js';

const OUTPUT: FlagGroup = {
  heading: 'Options',
  flags: [
    ['-o, --output <target>', 'the file, folder or s3: URL to write; - is stdout'],
    TO_FLAG,
    ['--json', 'print what happened, as JSON'],
    EXPLAIN_FLAG,
    QUIET_FLAG,
  ],
};

const CELLS: FlagGroup = {
  heading: 'From CSV to CSV, where the flags above describe the input',
  flags: [
    ['--output-delimiter <character>', 'what parts the cells of the output'],
    ['--output-null <text>', 'what stands for null in the output'],
    ['--output-decimal <mark>', 'the decimal mark of the output'],
    ['--output-date-format <pattern>', 'how the output writes dates'],
    ['--no-output-header', 'write no row of names'],
  ],
  options: (flags) =>
    Object.keys(flags).length === 0
      ? {}
      : {
          output: {
            delimiter: flags.outputDelimiter,
            null: flags.outputNull,
            header: flags.outputHeader,
            decimal: flags.outputDecimal,
            dateFormat: flags.outputDateFormat,
          },
        },
};

const GROUPS = [SELECTION, INPUT, TEXT, CELLS, WRITING, ENCRYPTION, STORAGE, THREADS];
const isText = (format: string): boolean => /csv|tsv|json/.test(format);

export const convert: CommandSpec = {
  usage: 'convert <source...>',
  summary: 'convert between Parquet, CSV, TSV, JSON Lines, JSON and Arrow; merge, recompress, partition',
  flags: [OUTPUT, ...GROUPS],
  examples: [
    ['inlay convert orders.csv -o orders.parquet', 'Types come from every value, so none is changed'],
    ['inlay convert orders.parquet -o big.csv.gz --where "total > 500"', 'Some rows, as compressed CSV'],
    ['inlay convert jan.parquet feb.parquet -o all.parquet --compression zstd', 'Merge and recompress'],
    ['inlay convert orders.parquet -o orders/ --partition-by year,city', 'A folder for each year and city'],
    ['cat events.jsonl | inlay convert - --from jsonl -o s3://shop/events.parquet', 'From a pipe to S3'],
  ],
  async run(sources, flags, { signal }) {
    if (flags.explain) return (await import('../explain.js')).explain(sources, flags, signal);
    const { output = flags.to && '-', to, quiet, json } = flags;
    if (!output) throw new UsageError('say where to write, as in: inlay convert orders.csv -o orders.parquet');
    const isStdout = output === '-' || output === '/dev/stdout';
    if (isStdout && !to) throw new UsageError('stdout has no name to tell the format by: add --to, as in --to csv');
    if (isStdout && json)
      throw new UsageError('--json and the rows cannot both go to stdout; for rows as JSON, use --to json');
    if (isStdout && process.stdout.isTTY && !isText(to)) {
      throw new UsageError(`${to} is not for a terminal to show: give -o a file, or redirect the output`);
    }
    const { columns: columnOptions } = optionsFrom(flags, WRITING);
    const options = { ...optionsFrom(flags, ...GROUPS), columns: flags.columns, columnOptions, to, signal };
    const showsBar = !isStdout || goesToFile();
    const result = await runConversion(sources, isStdout ? textOutput() : output, options, { showsBar, quiet });
    if (json) return printJson({ ...result, schema: { fields: result.schema.fields } });
    if (quiet) return;
    if (isText(result.from) && flags.schema === undefined) say(`schema: ${result.schema}`);
    if (!isStdout && process.stderr.isTTY) say(`wrote ${counted(result.rows, 'row')}`);
  },
};
