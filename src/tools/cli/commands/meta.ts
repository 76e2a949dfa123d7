import { type ColumnMetadata, type Metadata, readMetadata } from '../../../index.js';
import type { CommandSpec } from '../command.js';
import { seekableSourceOf } from '../conversion.js';
import { JSON_FLAG, LIMITS, optionsFrom, STORAGE } from '../flags.js';
import { jsonValue } from '../json.js';
import { print, printJson } from '../terminal.js';

function withJsonBounds(column: ColumnMetadata): ColumnMetadata {
  const { statistics, type } = column;
  if (!statistics) return column;
  const [min, max] = [statistics.min, statistics.max].map((bound) => jsonValue(bound, type));
  return { ...column, statistics: { ...statistics, min, max } };
}

function forJson({ schema, rowGroups, ...others }: Metadata): object {
  return {
    ...others,
    schema: { fields: schema.fields },
    rowGroups: rowGroups.map((group) => ({ ...group, columns: group.columns.map(withJsonBounds) })),
  };
}

export const meta: CommandSpec = {
  usage: 'meta <source>',
  summary: "show a Parquet file's sizes, codecs, encodings and statistics",
  flags: [
    { heading: 'Options', flags: [JSON_FLAG, ['--chunks', 'also show the columns of each row group']] },
    LIMITS,
    STORAGE,
  ],
  examples: [
    ['inlay meta orders.parquet', 'Where the bytes go, by column and by row group'],
    ['inlay meta s3://shop/orders.parquet --json', 'All that the footer says'],
  ],
  async run([argument], flags, { signal }) {
    const input = await seekableSourceOf(argument, signal);
    const metadata = await readMetadata(input, { ...optionsFrom(flags, LIMITS, STORAGE), signal });
    if (flags.json) return printJson(forJson(metadata));
    const { metadataPage } = await import('../meta-view.js');
    // A URL may hold a password or a signature.
    const name = argument.replace(/^(\w+:\/\/)(?:[^/]*@)?([^?]*).*/s, '$1$2');
    print(metadataPage(name, metadata, flags.chunks));
  },
};
