import type { CommandSpec, FlagGroup } from '../command.js';
import { optionsFrom, QUIET_FLAG, STORAGE, THREADS, WRITING, withoutFlags } from '../flags.js';
import { ENCRYPTION, KEYS_FLAG } from '../keys.js';
import { repeated, wholeNumber } from '../parsers.js';
import { withProgress } from '../progress.js';
import { counted, say, sizeText, textOutput } from '../terminal.js';

const DATA: FlagGroup = {
  heading: 'Data',
  flags: [
    ['--seed <text>', "the seed, in place of the config's"],
    ['--count <rows>', "the number of rows, in place of the config's", wholeNumber],
    ['--locale <name>', "the locale of names and dates, in place of the config's local"],
    ['--now <date>', 'the clock for date generators, as in 2024-01-31'],
    ['--data-path <folder>', 'where to look for the files that src names as @data/...; may be repeated', repeated],
    ['--shard <i/n>', 'only part i of n of the rows, counting from 1'],
    ['--engine <number>', '1 makes all rows in memory first; 2 (the default) and 3 stream', wholeNumber],
  ],
};

const OUTPUT: FlagGroup = {
  heading: 'Options',
  flags: [
    [
      '-o, --output <path>',
      '.parquet and .arrow get typed columns, as do .csv and .json if the block has only columns; anything else gets its text',
    ],
    ['--check', 'only report the faults of the config, and make no rows'],
    QUIET_FLAG,
  ],
};

export const generate: CommandSpec = {
  usage: 'generate <config>',
  summary: 'make test data from a .tdc config',
  flags: [
    OUTPUT,
    THREADS,
    DATA,
    WRITING,
    withoutFlags({ ...ENCRYPTION, flags: [KEYS_FLAG, ...ENCRYPTION.flags] }, 'decrypt'),
    STORAGE,
  ],
  examples: [
    ['inlay generate sensors.tdc -o sensors.parquet', 'Typed columns'],
    ['inlay generate orders.tdc --count 20 --seed a', "The block's text, on stdout"],
    ['inlay generate orders.tdc --shard 2/8 -o part-2.parquet', 'One of eight parts of the same data'],
  ],
  async run([config], flags, { signal }) {
    const { ConfigError, generate } = await import('../../../generate.js');
    const options = { ...optionsFrom(flags, DATA, THREADS), signal };
    const loading =
      config === '-'
        ? generate(Buffer.concat(await process.stdin.toArray()), { ...options, path: 'stdin' })
        : generate(config, options);
    const data = await loading.catch((error) => {
      if (!flags.check || !(error instanceof ConfigError)) throw error;
      for (const { message } of error.faults) say(`inlay: ${message}`);
      process.exitCode = 1;
    });
    if (data && !flags.quiet) for (const { message } of data.warnings) say(`inlay: warning: ${message}`);
    if (!data || flags.check) return;
    const isStdout = (flags.output ?? '-') === '-';
    await withProgress(!flags.quiet && !(isStdout && process.stdout.isTTY), (report) =>
      data.write(isStdout ? textOutput() : flags.output, {
        ...optionsFrom(flags, WRITING, ENCRYPTION, STORAGE),
        onProgress: ({ rows, bytes }) =>
          report(rows / (data.numRows || 1), `${counted(rows, 'row')}, ${sizeText(bytes)}`),
      }),
    );
  },
};
