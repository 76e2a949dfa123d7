import { show } from '../../base/show.js';
import { type AggregateOptions, type Aggregation, aggregate, type Table } from '../../index.js';
import { type Flags, UsageError } from './command.js';
import { runConversion, withSources } from './conversion.js';
import { optionsFrom, READING, TEXT_OUTPUT_FLAGS } from './flags.js';
import { ENCRYPTION } from './keys.js';
import { printRows } from './rows.js';

/** Any column of a result may show what was encrypted, so none is left in the clear unless it is named. */
function refuseUnnamedColumns(result: Table, { columns, plaintextColumns = [] }: Flags): void {
  const open =
    columns && result.type.fields.find(({ name }) => !Object.hasOwn(columns, name) && !plaintextColumns.includes(name));
  if (!open) return;
  throw new UsageError(
    `the column ${show(open.name)} may show what the keys protect: name it in --encrypt-column too, or in --plaintext-columns`,
  );
}

/** Prints the result as `cat` would, or writes it to `--output`. */
export async function runAggregate(
  sources: string[],
  aggregation: Aggregation,
  flags: Flags,
  signal: AbortSignal,
): Promise<void> {
  const given = Object.entries(optionsFrom(flags, ...READING));
  const reading = Object.fromEntries(given.filter(([name]) => !TEXT_OUTPUT_FLAGS.includes(name) && name !== 'raw'));
  const writing = Object.fromEntries(given.filter(([name]) => !(name in reading)));
  const { output = '-', quiet, raw, to } = flags;
  const { encryption } = optionsFrom(flags, ENCRYPTION);
  if (output === '-' && encryption)
    throw new UsageError('what is printed cannot be encrypted: name a file with --output');
  if ((output !== '-' || to === 'parquet') && reading.keys && encryption === undefined) {
    throw new UsageError(
      'the result may show what the keys protect: add --encrypt, or --decrypt to write it in the clear',
    );
  }
  // Only text has apostrophes to keep.
  const isText = /(csv|tsv|tab)(\.gz)?$/i.test(flags.from ?? sources[0]);
  const options = { ...reading, ...(isText && { raw }), ...aggregation, signal } as AggregateOptions;
  const result: Table = await withSources(sources, { showsBar: true, quiet }, (opened, listeners) =>
    aggregate(opened, { ...options, ...listeners }),
  );
  if (output === '-') return printRows(result, { ...writing, signal }, { format: to, ...flags });
  if (encryption) refuseUnnamedColumns(result, encryption);
  const settings = { ...writing, storage: reading.storage, to: to ?? flags.format, encryption, signal };
  await runConversion(result, output, settings, { showsBar: true, quiet });
}
