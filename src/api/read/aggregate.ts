// Aggregates a source: each window gives a partial result where it is decoded, and the calling thread merges them.
import { type Check, optionsOf } from '../../base/options.js';
import { AGGREGATION_CHECKS, type Aggregation } from '../../compute/aggregate/options.js';
import { PartialMerger } from '../../compute/aggregate/partial.js';
import { planAggregate } from '../../compute/aggregate/plan.js';
import { withShared } from '../../exec/job.js';
import { expectsEncryption } from '../../parquet/crypto/read-options.js';
import { aggregateJob } from '../../scan/aggregate/job.js';
import { type DatasetRows, type Rows, rowsOfDataset } from '../../scan/aggregate/rows.js';
import { limitsOf, READ_CHECKS, type ReadOptions } from '../../scan/options.js';
import { Table } from '../../table/table.js';

/** An aggregate keeps no column, so it gets through this much before a new worker has loaded and compiled its code. */
const WORTH_STARTING = 256 * 2 ** 20;

/** These shape the rows of a read, which an aggregate does not give. */
const OF_ROWS = ['columns', 'exclude', 'rename', 'batchSize', 'orderBy'] as const;

export type ScanOptions = Omit<ReadOptions, (typeof OF_ROWS)[number]>;

export interface DatasetAggregateOptions extends ScanOptions, Aggregation {}

type Reduce = (options: ReadOptions, use: (rows: DatasetRows) => Promise<Table>) => Promise<Table>;

export const SCAN_CHECKS: Record<string, Check> = Object.fromEntries(
  Object.entries(READ_CHECKS).filter(([name]) => !(OF_ROWS as readonly string[]).includes(name)),
);

/** The options that `names` has, then the others. */
export function splitOptions<Options extends object>(options: Options, names: object): [Options, Options] {
  const entries = Object.entries(options);
  const part = (isNamed: boolean) =>
    Object.fromEntries(entries.filter(([name]) => name in names === isNamed)) as Options;
  return [part(true), part(false)];
}

export async function aggregateAll({ type, name, options, select }: Rows, aggregation: Aggregation): Promise<Table> {
  const plan = planAggregate(type, aggregation, name);
  const { planner, map } = await select(plan.paths);
  const merger = new PartialMerger(plan, limitsOf(options).memory);
  const job = { ...withShared(aggregateJob, plan), worthStarting: WORTH_STARTING };
  const isUngrouped = planner && plan.keys.length === 0;
  const stated =
    isUngrouped && (await (await import('../../scan/aggregate/from-metadata.js')).partialsOfMetadata(plan, planner));
  const partials = stated || map(job);
  for await (const partial of partials) merger.add(partial);
  const vector = merger.result();
  return new Table(plan.result, [{ vector, isSecret: expectsEncryption(options) }], { values: options });
}

export async function aggregateDataset(reduce: Reduce, options: DatasetAggregateOptions): Promise<Table> {
  optionsOf({ ...SCAN_CHECKS, ...AGGREGATION_CHECKS })(options ?? null, 'options');
  const [aggregation, reading] = splitOptions(options, AGGREGATION_CHECKS);
  return await reduce(reading, (rows) => aggregateAll(rowsOfDataset(rows), aggregation));
}
