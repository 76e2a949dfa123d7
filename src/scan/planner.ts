// The first stage of a scan: which files and row groups it visits, and how the columns of each become those asked for.

import { InlayError, located } from '../base/errors.js';
import { keepEmptySpecimen } from '../base/v8-tuning.js';
import type { Predicate } from '../compute/predicate/predicate.js';
import { mapConcurrently } from '../exec/concurrent.js';
import type { ParquetFile } from '../file/read/file.js';
import { columnsFor } from '../parquet/decode/assemble.js';
import type { FileSchema } from '../schema/columns.js';
import type { Projected } from '../schema/projection.js';
import { resolveSchema } from '../schema/schema.js';
import type { StructType } from '../schema/types.js';
import type { StoredColumns } from './cast.js';
import type { Catalog } from './catalog.js';
import type { CatalogFilter } from './catalog-filter.js';
import { expectedType } from './expected.js';
import { FileScanPlan } from './file-plan.js';
import { limitsOf, type ReadOptions } from './options.js';
import type { ReadPlan } from './stages.js';

/**
 * How many files are opened at once. It is large, so that a folder of small remote files takes one round trip in all.
 */
export const FILES_AT_ONCE = 256;

/** Row groups are numbered on from one file to the next. */
async function withChosenGroups({ files, name }: Catalog, { rowGroups, signal }: ReadOptions): Promise<FileScanPlan[]> {
  if (!rowGroups) return files.map((file) => new FileScanPlan(file));
  await mapConcurrently(files, FILES_AT_ONCE, async (file) => void (file.outline ?? (await file.open(signal))));
  const chosen = new Set(rowGroups);
  let count = 0;
  const plans = files.map((file) => {
    const groups = file.groups ?? [...file.outline!.groupRows.keys()];
    return new FileScanPlan(
      file,
      groups.filter(() => chosen.has(count++)),
    );
  });
  const absent = rowGroups.find((group) => group >= count);
  if (absent === undefined) return plans;
  const all = files.length === 1 ? `the file has ${count}` : `the files have ${count} in all`;
  throw new InlayError('invalid-option', `there is no row group ${absent}: ${all}, numbered from 0`, { file: name });
}

let filters: typeof import('./catalog-filter.js') | undefined;
let casts: typeof import('./cast.js') | undefined;

export class Planner {
  /** Files mostly share their schema, and then share a plan too. */
  private readonly plans = new WeakMap<FileSchema, Map<Predicate, ReadPlan[]>>();
  private storedColumns: StoredColumns | undefined;

  constructor(
    readonly catalog: Catalog,
    readonly projected: Projected,
    readonly options: ReadOptions,
    /** One for each file of the catalog. */
    readonly files: FileScanPlan[],
    readonly filter: CatalogFilter | undefined,
  ) {}

  static async create(opened: Catalog, projected: Projected, options: ReadOptions): Promise<Planner> {
    const catalog = (opened.widenedFor && (await opened.widenedFor(options))) ?? opened;
    let named = catalog.type;
    if (options.schema !== undefined) {
      const expected = expectedType(named, resolveSchema(options.schema), catalog.name);
      named = await (casts ??= await import('./cast.js')).typeUnderSchema(catalog, expected);
    }
    const isFiltered = options.where !== undefined || catalog.filters.length > 0;
    const filter = isFiltered
      ? new (filters ??= await import('./catalog-filter.js')).CatalogFilter(catalog, named, options)
      : undefined;
    const files = await withChosenGroups(catalog, options);
    await filter?.judgeFiles(files);
    keepEmptySpecimen(Planner, catalog, projected, options, files, filter);
    if (files.length > 0) keepEmptySpecimen(FileScanPlan, files[0].file);
    return new Planner(catalog, projected, options, files, filter);
  }

  /** The columns to give. */
  get type(): StructType {
    return this.projected.renamed;
  }

  /** The number of rows that the scan gives, where that is known without reading any. */
  get knownRows(): number | undefined {
    const { offset = 0, limit = Infinity } = this.options;
    let total = 0;
    for (const { matchingRows, file } of this.files) {
      if (matchingRows === undefined) return undefined;
      if (this.files.length === 1) file.source.checkUnchanged?.();
      total += matchingRows;
    }
    return Math.max(0, Math.min(total - offset, limit));
  }

  /** How to read the file, once it is open. */
  async planFor(planned: FileScanPlan, opened: ParquetFile): Promise<ReadPlan> {
    const { schema } = opened;
    const predicate = this.filter?.predicateFor(planned, schema.type) ?? true;
    const calendar = opened.calendar?.rule;
    const isSecret = opened.decryptor !== undefined;
    if (!this.plans.has(schema)) this.plans.set(schema, new Map());
    const byPredicate = this.plans.get(schema)!;
    const isAlike = (plan: ReadPlan): boolean =>
      plan.isSecret === isSecret && JSON.stringify(plan.calendar) === JSON.stringify(calendar);
    const known = byPredicate.get(predicate)?.find(isAlike);
    if (known) return known;
    try {
      const plan = await this.newPlan(opened, predicate);
      byPredicate.set(predicate, [...(byPredicate.get(predicate) ?? []), plan]);
      return plan;
    } catch (error) {
      throw located(error, { file: opened.name });
    }
  }

  private async newPlan(opened: ParquetFile, predicate: Predicate): Promise<ReadPlan> {
    const { catalog, options, filter } = this;
    const { selected: type, converted } = this.projected;
    const { schema } = opened;
    let stored = type;
    let cast: ReadPlan['cast'];
    if (schema.type !== catalog.type || options.schema !== undefined || converted !== type) {
      await catalog.confirmColumns?.(type, opened, options.signal);
      casts ??= await import('./cast.js');
      this.storedColumns ??= new casts.StoredColumns(catalog);
      if (filter) await this.storedColumns.resolve(schema.type, filter.testedType);
      const part = await this.storedColumns.resolve(schema.type, type);
      stored = part.stored;
      cast = { type, keys: part.keys, converted: converted === type ? undefined : converted };
    }
    const columns = columnsFor(schema.root, stored);
    const tested = predicate === true ? undefined : filter!.boundTo(schema, predicate, columns, casts?.defaultOf);
    return {
      columns,
      predicate: tested?.predicate ?? true,
      used: tested?.used,
      cast,
      checksums: options.checksums ?? true,
      limits: limitsOf(options),
      calendar: opened.calendar?.rule,
      isSecret: opened.decryptor !== undefined,
    };
  }
}
