// A column's histogram or frequent values, from aggregates. Every count is exact, so a bar's condition keeps just its rows.
import { expectBadInput } from '../../../base/errors.js';
import { grouped } from '../../../base/wording.js';
import type { AggregateValue, Aggregation, Table } from '../../../index.js';
import { rowTexts } from '../cell-text.js';
import { isNumeric, kindOf } from '../column-kind.js';
import { between, equalTo, isFiniteFloat, isNull, narrowed } from '../conditions.js';
import type { Bar, Field, Profile } from '../questions.js';
import { total } from '../spans.js';
import { type Binning, binLabel, binningFor, inBins } from './bins.js';

const FREQUENT_VALUES = 10;
const LONGEST_LABEL = 200;

/** Aggregates the rows that match `where`, or all of them if that is empty. */
export type Aggregate = (where: string, aggregation: Aggregation) => Promise<Table>;

const labelOf = (value: string): string => (value === '' ? '""' : value.slice(0, LONGEST_LABEL));

export class Profiler {
  private readonly column: string[];

  constructor(
    private readonly field: Field,
    private readonly aggregate: Aggregate,
  ) {
    this.column = [field.name];
  }

  async profile(where: string): Promise<Profile> {
    const { field, column } = this;
    const kind = kindOf(field.type);
    const counts = await this.figures(where, { rows: 'count', values: { count: column } });
    const [rows, values] = counts.map(Number);
    const nulls = { label: 'null', count: rows - values, where: isNull(field) };
    const profile: Profile = { rows, bars: [], isHistogram: false, apart: values < rows ? [nulls] : [], figures: {} };
    if (values === 0 || kind === 'unordered' || kind === 'bytes') return profile;
    if (kind === 'text' || kind === 'time' || kind === 'bool') return this.addFrequentValues(profile, where);

    const measured = kind === 'float' ? narrowed(where, isFiniteFloat(field)) : where;
    const [count, min, max, mean] = await this.figures(measured, {
      count: { count: column },
      min: { min: column },
      max: { max: column },
      ...(isNumeric(kind) && { mean: { mean: column } }),
    });
    const binning = min && max && binningFor(kind, min, max);
    if (!binning) return this.addFrequentValues(profile, where);
    const notFinite = {
      label: 'NaN or infinite',
      count: values - Number(count),
      where: `not (${isFiniteFloat(field)})`,
    };
    if (notFinite.count > 0) profile.apart.unshift(notFinite);
    const figures = { min, max, mean: mean ? String(Number(Number(mean).toPrecision(6))) : undefined };
    return { ...profile, bars: await this.histogram(measured, binning), isHistogram: true, figures };
  }

  private async figures(where: string, values: Record<string, AggregateValue>): Promise<(string | null)[]> {
    return (await rowTexts(await this.aggregate(where, { values })))[0];
  }

  private async addFrequentValues(profile: Profile, where: string): Promise<Profile> {
    const counts = await this.aggregate(where, {
      groupBy: { column: this.column, as: 'value' },
      values: { count: 'count' },
      orderBy: { column: 'count', descending: true },
    }).catch((error) => {
      if (expectBadInput(error).code !== 'limit') throw error;
    });
    if (!counts) return { ...profile, figures: { distinct: 'too many to count' } };
    // One more than is shown, since null may be among them.
    const rows = (await rowTexts(counts.slice(0, FREQUENT_VALUES + 1))).filter(([value]) => value !== null);
    const bars = rows
      .slice(0, FREQUENT_VALUES)
      .map(([value, count]) => ({ label: labelOf(value!), count: Number(count), where: equalTo(this.field, value) }));
    return { ...profile, bars, figures: { distinct: grouped(counts.numRows - counts.column('value').nullCount) } };
  }

  /** A bar goes by its least and greatest values. The edges of its bin would not do, since those of floats are rounded. */
  private async histogram(where: string, binning: Binning): Promise<Bar[]> {
    const { column } = this;
    const table = await this.aggregate(where, {
      groupBy: { column, by: binning.by, as: 'key' },
      values: { count: 'count', least: { min: column }, most: { max: column } },
    });
    const groups = (await rowTexts(table)).flatMap(([key, count, least, most]) =>
      key === null ? [] : [{ key, count: Number(count), least: least!, most: most! }],
    );
    return inBins(groups, binning).map((bin) => {
      if (bin.length === 0) return { label: '', count: 0 };
      const [{ least }, { most }] = [bin[0], bin.at(-1)!];
      const label = binLabel(least, most, binning);
      return { label, count: total(bin.map(({ count }) => count)), where: between(this.field, least, most) };
    });
  }
}
