// Decides a filter for a data file or a whole manifest, from partition values and from the metrics of columns.
import { type Predicate, rewrite, type ValueTest } from '../../../compute/predicate/predicate.js';
import type { Key } from '../../../compute/predicate/sets.js';
import { fewKeys } from '../../../scan/prune/bloom.js';
import type { ValueStatistics } from '../../../scan/prune/judge.js';
import type { LeafType, StructType } from '../../../schema/types.js';
import { type JudgedColumn, judgeFor } from '../judge.js';
import { type ContentFile, isCount, type Metrics } from './manifests.js';
import type { PartitionRange } from './partitions.js';
import { columnsById, type TableSchemas } from './schema.js';
import type { Transform } from './transforms.js';
import { keyOfBound } from './values.js';

export function metricOf(metrics: Metrics | undefined, id: number): unknown {
  const entries = metrics?.read();
  return Array.isArray(entries) ? entries.find((entry) => entry?.key === id)?.value : undefined;
}

/** Some writers order UUIDs as signed numbers, and early ones let NaN into the bounds of floats. */
function areBounds(type: LeafType, min: Key | undefined, max: Key | undefined): boolean {
  return min !== undefined && max !== undefined && (type.kind === 'uuid' ? min === max : min <= max);
}

function statisticsOfFile(file: ContentFile, { fields, type }: JudgedColumn): ValueStatistics {
  const id = fields.at(-1)!.id!;
  const rows = file.record_count;
  const countIn = (metrics: Metrics | undefined) => [metricOf(metrics, id)].find(isCount);
  // Some writers do not count the rows in which a struct around the column is null.
  const countsAll = fields.length === 1 || countIn(file.value_counts) === rows;
  const isRequired = fields.every((field) => !field.type.nullable);
  const nulls = isRequired ? 0 : countsAll ? countIn(file.null_value_counts) : undefined;
  const nans = type.kind === 'float' ? countIn(file.nan_value_counts) : undefined;
  const [min, max] = [file.lower_bounds, file.upper_bounds].map((bounds) => keyOfBound(type, metricOf(bounds, id)));
  return areBounds(type, min, max) ? { rows, nulls, nans, min, max } : { rows, nulls, nans };
}

function statisticsOfPartitions(
  ranges: readonly PartitionRange[],
  { fields }: JudgedColumn,
): ValueStatistics | undefined {
  let statistics: ValueStatistics | undefined;
  for (const { sourceId, transform, nulls, low, high } of ranges) {
    if (sourceId !== fields.at(-1)!.id) continue;
    if (nulls === 'all') return { rows: 1, nulls: 1 };
    statistics ??= { rows: 1 };
    if (nulls === 'none') statistics.nulls = 0;
    const { min, max } = (areBounds(transform.type, low, high) && transform.bounds?.(low!, high!)) || {};
    if (min !== undefined && !(statistics.min! > min)) statistics.min = min;
    if (max !== undefined && !(statistics.max! < max)) statistics.max = max;
  }
  return statistics;
}

/** Without a file, it goes by the partitions alone. */
export type Judge = (
  predicate: Predicate,
  ranges: readonly PartitionRange[],
  file?: ContentFile,
) => boolean | undefined;

export function judgeOfFiles(row: StructType, schemas: TableSchemas): Judge {
  // A file without ids gives nulls for a column that the name mapping leaves out, whatever its metrics say.
  const isFound = ({ fields }: JudgedColumn): boolean =>
    fields.every(({ id }) => schemas.mappedNamesOf(id)?.length !== 0);
  const judge = judgeFor(row);
  const pathText = (names: readonly string[]): string => JSON.stringify(names);
  const ids = new Map([...columnsById(row)].map(([id, { fields }]) => [pathText(fields.map(({ name }) => name)), id]));
  const known = new WeakMap<ValueTest, Map<Transform, bigint[] | undefined>>();

  /** The buckets of the values that match, if the test is of this column and they are few. */
  function bucketsOf(test: ValueTest, { sourceId, transform }: PartitionRange): bigint[] | undefined {
    const buckets = known.get(test) ?? known.set(test, new Map()).get(test)!;
    if (!buckets.has(transform)) {
      const keys = ids.get(pathText(test.path)) === sourceId ? fewKeys(test, { rows: 1 }) : undefined;
      buckets.set(transform, keys?.map(transform.bucketOf!));
    }
    return buckets.get(transform);
  }

  function isInOtherBuckets(test: ValueTest, range: PartitionRange): boolean {
    const { transform, low, high } = range;
    if (!transform.bucketOf || !areBounds(transform.type, low, high)) return false;
    return bucketsOf(test, range)?.every((bucket) => bucket < (low as bigint) || bucket > (high as bigint)) ?? false;
  }

  return (predicate, ranges, file) => {
    const rest = ranges.some(({ transform }) => transform.bucketOf)
      ? rewrite(
          predicate,
          (test) => !(test.kind === 'values' && ranges.some((one) => isInOtherBuckets(test, one))) && test,
        )
      : predicate;
    const answer = judge(rest, (column) => statisticsOfPartitions(ranges, column));
    return answer ?? (file && judge(rest, (column) => (isFound(column) ? statisticsOfFile(file, column) : undefined)));
  };
}
