// Describes each column of a source, in one pass over its rows.
import { InlayError } from '../../base/errors.js';
import { optionsOf } from '../../base/options.js';
import { type ColumnExpression, columnNamed, isNumeric, scaleOf } from '../../compute/aggregate/expression.js';
import type { AggregateValue } from '../../compute/aggregate/options.js';
import { PartialMerger } from '../../compute/aggregate/partial.js';
import { type AggregatePlan, planAggregate } from '../../compute/aggregate/plan.js';
import { resultOf } from '../../compute/aggregate/results.js';
import { hasOrder } from '../../compute/compare/order.js';
import { type Bin, Distribution } from '../../compute/describe/distribution.js';
import { Frequencies } from '../../compute/describe/frequencies.js';
import { asInt96, bytesOfCounts, keyAt } from '../../compute/predicate/keys.js';
import { withShared } from '../../exec/job.js';
import { expectsEncryption } from '../../parquet/crypto/read-options.js';
import type { Rows } from '../../scan/aggregate/rows.js';
import { READ_CHECKS, type ReadOptions } from '../../scan/options.js';
import { fieldsOf, narrowed } from '../../schema/paths.js';
import { printType } from '../../schema/print.js';
import { project } from '../../schema/projection.js';
import { isLeaf, type LeafType, type StructType, structOf, type Type } from '../../schema/types.js';
import { Table } from '../../table/table.js';
import { floorDivide } from '../../values/timestamp.js';
import { makeVector, type Vector, valuesOf, widthOf } from '../../vector/vector.js';
import type { ConvertSource } from '../convert/sources.js';
import { type ColumnPartial, type ColumnPlan, describeJob } from './describe-job.js';
import { type DescribeOptions, INPUT_CHECKS } from './options.js';
import { withRows } from './rows.js';

export interface ColumnDescription {
  name: string;
  /** In the type notation. */
  type: string;
  /** The values that are not null. */
  count: number;
  nulls: number;
  /** Without null. It is null for a list, a map, a struct or a variant. */
  distinct: number | null;
  /** As a read gives them. They are null where there is no value, or no order. */
  min: unknown;
  max: unknown;
  /** For numbers. */
  mean?: number | null;
  stddev?: number | null;
  quartiles?: [first: number, median: number, third: number] | null;
  /** For numbers, dates, times and timestamps: up to ten bins of equal width. */
  histogram?: Bin<unknown>[];
  /** The most frequent values but null, up to five. */
  top?: { value: unknown; count: number }[];
  /** For a struct. */
  fields?: ColumnDescription[];
  /** The figures that are estimates. All others are exact. */
  estimated: ('distinct' | 'top' | 'quartiles' | 'histogram')[];
}

const TOP_VALUES = 5;
/** For one column, and for all of them together. Each keeps at least `LEAST_KEPT`. */
const EXACT_DISTINCT = [100_000, 4_000_000];
const EXACT_NUMBERS = [2 ** 20, 2 ** 24];
const LEAST_KEPT = 1000;
const NANOS_PER_SECOND = 1_000_000_000n;

const isNumber = (type: Type): boolean => isNumeric(type) && type.kind !== 'bool' && type.kind !== 'null';
const isTime = ({ kind }: Type): boolean => ['date', 'time', 'timestamp', 'int96'].includes(kind);

function planFor(input: StructType, column: ColumnExpression): ColumnPlan {
  const { path, type } = column;
  const values: Record<string, AggregateValue> = {
    rows: 'count',
    count: { count: path },
    ...(hasOrder(type) && { min: { min: path }, max: { max: path } }),
    ...(isNumber(type) && { mean: { mean: path }, stddev: { stddev: path } }),
  };
  // One more than is shown, since null may be among them.
  const byValue = {
    groupBy: { column: path, as: 'value' },
    orderBy: { column: 'count', descending: true },
    limit: TOP_VALUES + 1,
  };
  return {
    figures: { ...planAggregate(input, { values }), input },
    frequencies: isLeaf(type)
      ? { ...planAggregate(input, { ...byValue, values: { count: 'count' } }), input }
      : undefined,
    measured: isNumber(type) || isTime(type) ? column : undefined,
  };
}

/** Gathers what the windows say of one column. */
class Profile {
  private readonly figures: PartialMerger;
  private readonly frequencies: Frequencies | undefined;
  private readonly distribution: Distribution | undefined;

  constructor(
    private readonly column: ColumnExpression,
    readonly plan: ColumnPlan,
    columns: number,
    private readonly options: ReadOptions,
  ) {
    const share = ([own, all]: number[]): number => Math.max(LEAST_KEPT, Math.min(own, Math.floor(all / columns)));
    this.figures = new PartialMerger(plan.figures, Infinity, 2 ** 16);
    this.frequencies = plan.frequencies && new Frequencies(plan.frequencies, share(EXACT_DISTINCT));
    this.distribution = plan.measured && new Distribution(share(EXACT_NUMBERS));
  }

  add({ figures, frequencies, numbers }: ColumnPartial): void {
    this.figures.add(figures);
    this.frequencies?.add(frequencies!);
    this.distribution?.add(numbers!);
  }

  private rowsOf(type: StructType, vector: Vector): Record<string, unknown>[] {
    const { options } = this;
    try {
      return new Table(type, [{ vector, isSecret: expectsEncryption(options) }], { values: options }).toRows();
    } catch (error) {
      // The error names a figure and its row, which the source does not have.
      if (!(error instanceof InlayError)) throw error;
      throw new InlayError(error.code, error.reason, { column: this.column.path.join('.') });
    }
  }

  describe(): ColumnDescription {
    const { column, plan, frequencies, distribution } = this;
    const { path, type } = column;
    const figures = this.figures.result();
    const [{ rows, count: values, min = null, max = null, ...moments }] = this.rowsOf(plan.figures.result, figures);
    const count = Number(values);
    const description: ColumnDescription = {
      name: path.join('.'),
      type: printType(type),
      count,
      nulls: Number(rows) - count,
      distinct: null,
      min,
      max,
      ...moments,
      estimated: [],
    };
    if (frequencies) this.addFrequencies(description, frequencies, plan.frequencies!);
    if (distribution) this.addDistribution(description, distribution, figures.children.slice(2, 4));
    return description;
  }

  private addFrequencies(description: ColumnDescription, frequencies: Frequencies, plan: AggregatePlan): void {
    const merged = frequencies.merged();
    description.distinct = Math.min(frequencies.distinct(merged), description.count);
    if (frequencies.isEstimated) description.estimated.push('distinct');
    if (!hasOrder(this.column.type)) return;
    description.top = this.rowsOf(plan.result, resultOf(plan, merged))
      .filter(({ value }) => value !== null)
      .slice(0, TOP_VALUES)
      .map(({ value, count }) => ({ value, count: Number(count) }));
    if (frequencies.isEstimated) description.estimated.push('top');
  }

  private addDistribution(description: ColumnDescription, distribution: Distribution, bounds: Vector[]): void {
    const type = this.column.type as LeafType;
    const { count, estimated } = description;
    if (isNumber(type)) description.quartiles = count > 0 ? distribution.quartiles() : null;
    if (distribution.isEstimated)
      estimated.push(...(isNumber(type) ? (['quartiles', 'histogram'] as const) : (['histogram'] as const)));
    const [least, most] = bounds.map((bound) => (count > 0 ? keyAt(type, bound, 0) : 0n));
    if (isTime(type)) description.histogram = this.timeBins(distribution, least as bigint, most as bigint, count);
    else {
      const unit = Number(`1e${scaleOf(type)}`);
      description.histogram = distribution.histogram(
        Number(least) / unit,
        Number(most) / unit,
        count,
        type.kind === 'int',
      );
    }
  }

  private timeBins(distribution: Distribution, least: bigint, most: bigint, count: number): Bin<unknown>[] {
    const { type } = this.column;
    const step = type.kind === 'int96' ? NANOS_PER_SECOND : 1n;
    const bins = distribution.histogram(Number(floorDivide(least, step)), Number(floorDivide(most, step)), count, true);
    // Rounding may have moved an edge past the column's range.
    const starts = bins
      .map(({ from }) => BigInt(from) * step)
      .map((time) => (time < least ? least : time > most ? most : time));
    const keys = [least, ...starts.slice(1), most];
    const values = valuesOf(type, bytesOfCounts(type.kind === 'int96' ? keys.map(asInt96) : keys, widthOf(type)));
    const children = [makeVector(keys.length, { values })];
    const edges =
      bins.length > 0 ? this.rowsOf(structOf([{ name: 'at', type }]), makeVector(keys.length, { children })) : [];
    return bins.map(({ count }, bin) => ({ from: edges[bin].at, to: edges[bin + 1].at, count }));
  }
}

const fieldPaths = ({ path, type }: ColumnExpression): string[][] =>
  type.kind === 'struct' ? type.fields.map(({ name }) => [...path, name]) : [];

async function describeAll(
  { type, name, options, select }: Rows,
  { columns, exclude }: DescribeOptions,
): Promise<ColumnDescription[]> {
  const { selected } = project(type, { columns, exclude }, undefined, name);
  const isExcluded = (path: string[]): boolean =>
    !path.reduce<Type | undefined>(
      (inner, step) => inner && fieldsOf(inner).find((field) => field.name === step)?.type,
      selected,
    );
  const paths =
    columns?.map((given) => columnNamed(type, given, name).path).filter((path) => !isExcluded(path)) ??
    selected.fields.map((field) => [field.name]);
  const input = narrowed(type, paths);
  const all = paths.map((path) => columnNamed(selected, path));
  // The loop goes on to the fields that it adds.
  const children = new Map<ColumnExpression, ColumnExpression[]>();
  for (const column of all) {
    children.set(
      column,
      fieldPaths(column).map((path) => columnNamed(selected, path)),
    );
    all.push(...children.get(column)!);
  }
  const profiles = new Map(
    all.map((column) => [column, new Profile(column, planFor(input, column), all.length, options)]),
  );
  const inOrder = [...profiles.values()];
  const job = withShared(
    describeJob,
    inOrder.map(({ plan }) => plan),
  );
  for await (const partials of (await select(paths)).map(job))
    for (const [i, partial] of partials.entries()) inOrder[i].add(partial);
  function descriptionOf(column: ColumnExpression): ColumnDescription {
    const description = profiles.get(column)!.describe();
    return column.type.kind === 'struct'
      ? { ...description, fields: children.get(column)!.map(descriptionOf) }
      : description;
  }
  return all.slice(0, paths.length).map(descriptionOf);
}

export async function describeSource(
  source: ConvertSource | readonly ConvertSource[],
  options: DescribeOptions,
): Promise<ColumnDescription[]> {
  optionsOf({ ...INPUT_CHECKS, columns: READ_CHECKS.columns, exclude: READ_CHECKS.exclude })(options, 'options');
  const { columns, exclude, ...reading } = options;
  return await withRows(source, reading, (rows) => describeAll(rows, { columns, exclude }));
}
