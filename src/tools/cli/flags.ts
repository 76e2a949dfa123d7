// The flags that commands share. A flag is its option's name in kebab case, unless the group's `options` says more.
import type { Flag, FlagGroup, Flags } from './command.js';
import { KEYS_FLAG, keysOption } from './keys.js';
import * as parse from './parsers.js';

export function flagName([spelling]: Flag): string {
  return parse.camelCase(/--(?:no-)?([\w-]+)/.exec(spelling)![1]);
}

/** The group with only the flags of these names. */
export function onlyFlags(group: FlagGroup, ...names: string[]): FlagGroup {
  return { ...group, flags: group.flags.filter((flag) => names.includes(flagName(flag))) };
}

export function withoutFlags(group: FlagGroup, ...names: string[]): FlagGroup {
  return { ...group, flags: group.flags.filter((flag) => !names.includes(flagName(flag))) };
}

function defined(values: Flags): Flags {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined));
}

/** The library options that some groups' flags stand for. */
export function optionsFrom(flags: Flags, ...groups: FlagGroup[]): Flags {
  const optionsOf = (group: FlagGroup): Flags => {
    const own = defined(Object.fromEntries(group.flags.map(flagName).map((name) => [name, flags[name]])));
    return group.options ? defined(group.options(own, flags)) : own;
  };
  return Object.assign({}, ...groups.map(optionsOf));
}

export const FORMATS = ['parquet', 'csv', 'tsv', 'jsonl', 'ndjson', 'json', 'arrow', 'feather'];

export const JSON_FLAG: Flag = ['--json', 'print JSON'];
export const EXPLAIN_FLAG: Flag = ['--explain', 'only print what the read would take and skip'];
export const QUIET_FLAG: Flag = ['-q, --quiet', 'print no progress and no notes'];
export const TO_FLAG: Flag = ['--to <format>', "the output's format, where its name does not say", FORMATS];
export const TIME_ZONE_FLAG: Flag = [
  '--time-zone <name>',
  'where days and hours are counted, as in Europe/Paris (default: UTC)',
];

export const SELECTION: FlagGroup = {
  heading: 'Rows and columns',
  flags: [
    ['-c, --columns <names>', 'only these columns, as in id,user.age', parse.names],
    ['--exclude <names>', 'all but these columns', parse.names],
    ['--rename <old=new>', 'give a column another name; may be repeated', parse.pairs('=')],
    ['-w, --where <condition>', `only rows that match, as in "price > 5 and city in ('Austin','Denver')"`],
    [
      '--order-by <names>',
      'sort the rows, as in day,total:desc; nulls come last, or as in total:desc:nulls-first',
      parse.sortKeys,
    ],
    ['--offset <rows>', 'pass over this many rows', parse.wholeNumber],
    ['-n, --limit <rows>', 'at most this many rows', parse.wholeNumber],
    ['--row-groups <numbers>', 'only these row groups, counting from 0', parse.numbers],
  ],
};

export const THREADS: FlagGroup = {
  heading: 'Options',
  flags: [['-j, --jobs <threads>', 'threads to use (default: one for each core)', parse.wholeNumber]],
};

export const LIMITS: FlagGroup = {
  heading: 'Input',
  flags: [
    ['--limits <name=number>', 'raise a limit on what a file may claim, as in columns=500000', parse.pairs('=')],
    KEYS_FLAG,
    ['--aad-prefix <text>', 'the AAD prefix that an encrypted input must have'],
    ['--allow-plaintext', 'with keys, also read input that is not encrypted (the default with --encrypt)'],
    ['--no-allow-plaintext', 'with --encrypt, refuse input that is not encrypted'],
  ],
  options: ({ limits, ...others }, { encrypt }) => ({
    // The keys may be for the output alone.
    ...(encrypt !== undefined && others.aadPrefix === undefined && { allowPlaintext: true }),
    ...others,
    keys: keysOption(others),
    limits: limits && Object.fromEntries(Object.entries(limits).map(([name, value]) => [name, Number(value)])),
  }),
};

export const INPUT: FlagGroup = {
  ...LIMITS,
  flags: [
    ['--from <format>', "the input's format, where its name does not say", FORMATS],
    ['--schema <text|file>', 'the type of every column, as `inlay schema` prints it', parse.schemaText],
    ['--types <text|file>', 'the types of some columns, as in "zip: string, total: decimal(9,2)"', parse.schemaText],
    ['--snapshot <id>', "a table's Delta version or Iceberg snapshot id, as `inlay history` lists them"],
    ['--as-of <instant>', 'a table as it was then, as in 2026-01-31T12:00:00Z'],
    ['--no-skipping', 'test every row, and trust no statistics or index'],
    ['--no-checksums', 'do not verify checksums'],
    ...LIMITS.flags,
  ],
};

export const TEXT: FlagGroup = {
  heading: 'CSV and JSON',
  flags: [
    ['--null <text>', 'a cell that means null; may be repeated', parse.repeated],
    ['--delimiter <character>', 'what parts the cells; "tab" for a tab'],
    ['--decimal <mark>', 'the decimal mark in cells: . or ,'],
    ['--thousands <mark>', 'the mark between thousands in cells that are read'],
    ['--currency <sign>', 'a currency sign before or after numbers that are read, as in € or CHF'],
    ['--quote <character>', 'what encloses cells that are read; "none" reads quotes as text'],
    ['--escape <how>', 'how a quote is written inside quotes: twice, after a backslash, or bare', ['"', '\\', 'none']],
    ['--comment <mark>', 'pass over the lines that start with this, as in "#"'],
    [
      '--ragged <action>',
      'for rows with too few or too many fields: pad with nulls, or skip',
      ['error', 'pad', 'skip'],
    ],
    ['--row-names', 'each row starts with a cell that the header does not name, as R writes'],
    ['--trim', 'take the spaces from both ends of unquoted text'],
    ['--encoding <name>', 'the encoding of the input, as in windows-1252'],
    ['--date-format <pattern>', 'how dates are written, as in DD/MM/YYYY'],
    ['--skip <lines>', 'pass over lines at the start of the input', parse.wholeNumber],
    ['--skip-footer <lines>', 'pass over lines at the end of the input', parse.wholeNumber],
    ['--no-header', 'the first row holds values, not names'],
    ['--raw', "neither add nor remove the ' that keeps a spreadsheet from running a cell"],
    ['--excel [locale]', 'write for Excel: --bom, --crlf and dates that it reads; as in "de", its decimal comma too'],
    ['--bom', 'start the output with a byte-order mark'],
    ['--crlf', "end the output's lines with CR LF"],
    ['--geo <as>', 'how to print geometries; by default wkt in a table, else wkb in base64', ['wkb', 'geojson', 'wkt']],
    ['--binary <as>', 'string: print columns of bytes as the text that they hold', ['bytes', 'string']],
  ],
};

/** The flags of TEXT that only say how text is written. */
export const TEXT_OUTPUT_FLAGS = ['excel', 'bom', 'crlf', 'geo', 'binary'];

export const WRITING: FlagGroup = {
  heading: 'Writing Parquet',
  flags: [
    ['--compression <codec>', 'snappy (the default), zstd, gzip, brotli, lz4, lzo or none'],
    ['--level <number>', "the codec's level", parse.wholeNumber],
    ['--row-group-size <rows>', 'rows in a row group', parse.wholeNumber],
    ['--row-group-bytes <bytes>', 'bytes of values in a row group, before compression, as in 128M', parse.byteSize],
    ['--page-size <bytes>', 'bytes in a page, as in 64K', parse.byteSize],
    ['--page-version <number>', 'data pages of version 1 (the default) or 2', parse.wholeNumber],
    ['--no-statistics', 'write no minimums, maximums or null counts'],
    ['--float-order <order>', 'total: bounds of floats in the IEEE 754 total order', ['type', 'total']],
    ['--no-dictionary', 'write no dictionaries'],
    ['--no-page-index', 'write no page index'],
    ['--no-checkpoints', 'write none of the records from which a lost footer is rebuilt'],
    ['--key-values <key=value>', 'key-value metadata; may be repeated', parse.pairs('=')],
    ['--sorted-by <names>', 'the order that the rows are already in, as in day,total:desc', parse.sortKeys],
    ['--bloom-filter <names>', 'columns that get a Bloom filter', parse.names],
    [
      '--column-options <name:settings>',
      'settings of one column, as in id:encoding=delta,compression=zstd; may be repeated',
      parse.columnSettings,
    ],
    ['--partition-by <names>', 'write a folder for each value of these columns', parse.names],
    ['--mode <mode>', 'what to do if the file or dataset exists', ['create', 'append', 'overwrite']],
    [
      '--replace-partitions <key=value>',
      'the partitions that overwrite replaces even with no rows, as in year=2024,month=5; may be repeated',
      parse.partitions,
    ],
  ],
  options({ bloomFilter = [], columnOptions, ...others }) {
    let columns = columnOptions;
    for (const name of bloomFilter) columns = parse.columnSettings(`${name}:bloomFilter`, columns);
    return { ...others, columns };
  },
};

export const STORAGE: FlagGroup = {
  heading: 'Remote storage (keys and tokens come from the usual variables and files)',
  flags: [
    ['--profile <name>', 'the AWS profile that gives the keys, region and endpoint'],
    ['--anonymous', 'look for no credentials, and send none'],
    ['--endpoint <url>', 'an S3 service other than AWS'],
    ['--region <name>', "the bucket's region"],
    [
      '-H, --headers <name:value>',
      'an HTTP header, after "https://host " if only for that server; may be repeated',
      parse.repeated,
    ],
    ['--timeout <ms>', 'how long a request may stay silent', parse.wholeNumber],
    ['--retries <count>', 'how often to try a request again', parse.wholeNumber],
    ['--part-size <size>', 'the size of each part of an upload, as in 64MiB', parse.byteSize],
    ['--concurrency <count>', 'the most requests under way at once', parse.wholeNumber],
  ],
  options: ({ headers, anonymous, ...others }) => ({
    storage: {
      ...others,
      ...(anonymous && { credentials: 'anonymous' }),
      ...(headers && { headers: parse.headers(headers) }),
    },
  }),
};

/** The flags of a command that reads rows of any format. */
export const READING = [SELECTION, INPUT, TEXT, STORAGE, THREADS];

/** The same for a command that does not print the rows. `selection` names the flags by which it chooses them. */
export function summaryFlags(...selection: string[]): FlagGroup[] {
  const text = withoutFlags(TEXT, ...TEXT_OUTPUT_FLAGS.filter((name) => name !== 'binary'));
  return [onlyFlags(SELECTION, ...selection), INPUT, text, STORAGE, THREADS];
}
