// The public `aggregate` and `describe`, whose code loads on first use.
import { throwToCaller } from '../../base/caller-stack.js';
import { snapshot, snapshotOfList } from '../../base/snapshot.js';
import { aggregateVectors } from '../../compute/aggregate/in-memory.js';
import type { Aggregation } from '../../compute/aggregate/options.js';
import type { AggregateRow, GivenAggregate } from '../../compute/aggregate/row-type.js';
import type { WhereOn } from '../../compute/predicate/where.js';
import type { NodeWritable } from '../../io/stream-sink.js';
import type { NameIn } from '../../schema/names.js';
import type { RowOf } from '../../schema/row-type.js';
import { setAggregator, type Table } from '../../table/table.js';
import type { ConvertSource } from '../convert/sources.js';
import type { ColumnDescription } from './describe.js';
import type { AggregateOptions, DescribeOptions } from './options.js';

export type { AggregateValue, Aggregation, GroupKey, Period } from '../../compute/aggregate/options.js';
export type { AggregateProgress } from './options.js';
export type { AggregateOptions, ColumnDescription, DescribeOptions };

type Sources = ConvertSource | readonly ConvertSource[];

/** A Table knows the type of its rows. */
type SourceRow<Source, O, Claimed> = [Source] extends [Table<infer Own extends object>] ? Own : RowOf<O, Claimed>;

/** With a type argument, TypeScript infers nothing from the options. */
type OptionsWith<Claimed> = [Claimed] extends [never]
  ? AggregateOptions
  : Omit<AggregateOptions, 'where' | 'groupBy'> &
      Pick<Aggregation<NameIn<Claimed>>, 'groupBy'> & { where?: WhereOn<Claimed> };

// `table.aggregate` cannot wait for its code to load.
setAggregator(aggregateVectors);

/** Copies the arguments before any code loads. A Node stream that fails meanwhile reports that when it is read. */
function asGiven<Options>(source: Sources, options: Options) {
  for (const one of [source].flat()) (one as Partial<NodeWritable> | null)?.on?.('error', () => {});
  return [snapshotOfList(source), snapshot(options)] as const;
}

/** Counts, sums and other figures for each group of rows, from a source of any format. */
export async function aggregate<
  Claimed extends object = never,
  const O extends AggregateOptions = OptionsWith<Claimed>,
  Source extends Sources = Sources,
>(
  source: Source,
  options: GivenAggregate<O, AggregateOptions, SourceRow<Source, O, Claimed>>,
): Promise<Table<AggregateRow<O, SourceRow<Source, O, NoInfer<Claimed>>>>> {
  const call = asGiven(source, options);
  return (await import('./aggregate.js')).aggregateSource(...call).catch(throwToCaller) as never;
}

/** A profile of each column, in one pass and in flat memory. */
export async function describe(source: Sources, options: DescribeOptions = {}): Promise<ColumnDescription[]> {
  const call = asGiven(source, options);
  return (await import('./describe.js')).describeSource(...call).catch(throwToCaller);
}
