// The first few rows in order. The keys are read in waves, from the most promising row groups to the least. Once there
// are enough rows, the worst of them becomes a filter on the later waves, which the scanner applies as it does any:
// by partitions, statistics and page indexes first. The other columns are then read for the winners alone.

import { bindPredicate } from '../../compute/predicate/bind.js';
import { keyAt, successor } from '../../compute/predicate/keys.js';
import { junction, nullTest, type Predicate, valueTest } from '../../compute/predicate/predicate.js';
import { type Key, setOfRuns } from '../../compute/predicate/sets.js';
import type { SortField } from '../../compute/sort/order-by.js';
import { rowsIn, sortColumnsOf, sortedIndices } from '../../compute/sort/sort-keys.js';
import { takeBatches, takeRows } from '../../compute/sort/take.js';
import { printRequired } from '../../schema/print.js';
import { durationOf, type LeafType, type StructType, structOf } from '../../schema/types.js';
import type { Batch } from '../../vector/batch.js';
import { extractField } from '../../vector/fields.js';
import { release } from '../../vector/ownership.js';
import { isValid, makeVector, type Vector } from '../../vector/vector.js';
import type { DataFile } from '../catalog.js';
import { CatalogFilter } from '../catalog-filter.js';
import { scanChosenRows } from '../chosen-rows.js';
import { FileScanPlan } from '../file-plan.js';
import type { ReadProgress } from '../options.js';
import { Planner } from '../planner.js';
import { STREAMING, scan } from '../scan.js';
import { type Candidate, likeliestGroupsFirst } from './likely-groups.js';
import type { SortPlan } from './sort-plan.js';

/** Each wave looks at up to this many times the rows of those before it. */
const WAVE_GROWTH = 8;
/** Small windows let the threads share even the first wave, which is often one column of one row group. */
const WAVE = { ...STREAMING, window: STREAMING.window / 4, isFollowed: true, isCallerQuick: true };
const DOUBLE: LeafType = { kind: 'float', bits: 64, nullable: false };

interface Place {
  file: number;
  row: number;
}

/** The keys and places of the best rows so far. Their places settle ties, whatever the order in which they came. */
class Leaders {
  private readonly type: StructType;
  private readonly order: SortField[];
  private chunks: Vector[] = [];

  constructor(
    private readonly keyType: StructType,
    private readonly fields: readonly SortField[],
    private readonly wanted: number,
  ) {
    const places = ['file', 'row'].map((name) => ({ name, type: DOUBLE }));
    this.type = structOf([{ name: 'keys', type: keyType }, ...places]);
    this.order = [
      ...fields.map((field) => ({ ...field, path: ['keys', ...field.path] })),
      ...places.map(({ name, type }) => ({ path: [name], type, descending: false, nullsFirst: false })),
    ];
  }

  /** `files` has the place in the catalog of each file that the batch may name. */
  add({ vector, file, fileOf, rowOf }: Batch, files: ReadonlyMap<string, number>): void {
    const best = sortedIndices(sortColumnsOf(this.keyType, [vector], this.fields), this.wanted);
    const taken = takeRows(this.keyType, [vector], best);
    let start = 0;
    for (const keys of taken) {
      const slots = best.subarray(start, (start += keys.length));
      const places = [(slot: number) => files.get(fileOf?.(slot) ?? file!)!, rowOf!].map((placeOf) =>
        makeVector(keys.length, { values: Float64Array.from(slots, placeOf) }),
      );
      this.chunks.push(makeVector(keys.length, { children: [keys, ...places] }));
    }
    if (taken.length === 1) release(vector, taken[0]);
    if (rowsIn(this.chunks) > 2 * this.wanted + 1024) this.settle();
  }

  private settle(): void {
    const { type, chunks } = this;
    this.chunks = takeRows(type, chunks, sortedIndices(sortColumnsOf(type, chunks, this.order), this.wanted));
  }

  /** The row that a newcomer must beat, once there are enough. Its key is the first, and undefined for a null. */
  worst(): (Place & { key: Key | undefined }) | undefined {
    if (rowsIn(this.chunks) < this.wanted) return undefined;
    this.settle();
    const last = this.chunks.at(-1)!;
    const slot = last.length - 1;
    const { type, cut } = extractField(this.type, this.order[0].path);
    const [file, row] = last.children.slice(1).map(({ values }) => values[slot] as number);
    return { file, row, key: isValid(cut(last), slot) ? keyAt(type as LeafType, cut(last), slot) : undefined };
  }

  /** In order. */
  places(): Place[] {
    this.settle();
    return this.chunks.flatMap(({ children: [, files, rows] }) =>
      Array.from(files.values as Float64Array, (file, i) => ({ file, row: rows.values[i] as number })),
    );
  }
}

/** The rows whose key comes before `bound`, or with `orTies` does not come after it. An undefined bound is a null. */
function upTo({ path, type, descending, nullsFirst }: SortField, bound: Key | undefined, orTies: boolean): Predicate {
  if (bound === undefined) return nullsFirst ? orTies && nullTest(path, true) : orTies || nullTest(path, false);
  let values: Predicate;
  if (Number.isNaN(bound)) {
    values = valueTest(path, type as LeafType, { startsIn: !descending, edges: [] }, orTies);
  } else {
    const edge = orTies === descending ? bound : successor(bound);
    const runs = !descending ? [[undefined, edge] as const] : edge === undefined ? [] : [[edge, undefined] as const];
    values = valueTest(path, type as LeafType, setOfRuns(runs), descending);
  }
  return nullsFirst ? junction('or', [values, nullTest(path, true)]) : values;
}

/** Takes the next wave off the list. A batch tells its files by name, so a wave has only one file of each name. */
function nextWave(waiting: Candidate[], rows: number, files: readonly FileScanPlan[]): Candidate[] {
  const byName = new Map<string, number>();
  let count = 0;
  for (let total = 0; count < waiting.length && total < rows; total += waiting[count++].rows) {
    const { file } = waiting[count];
    if ((byName.get(files[file].file.name) ?? file) !== file) break;
    byName.set(files[file].file.name, file);
  }
  return waiting.splice(0, count).sort((a, b) => a.file - b.file || a.group! - b.group!);
}

function groupedBy<Item>(items: readonly Item[], keyOf: (item: Item) => number): Map<number, Item[]> {
  const groups = new Map<number, Item[]>();
  for (const item of items) if (!groups.get(keyOf(item))?.push(item)) groups.set(keyOf(item), [item]);
  return groups;
}

/** The planner's filter, and the rows that `upTo` leaves. */
function boundedFilter(
  { catalog, options, filter }: Planner,
  key: SortField,
  bound: Key | undefined,
  orTies: boolean,
): CatalogFilter {
  const own = filter ?? new CatalogFilter(catalog, catalog.type, options);
  return own.and(bindPredicate(upTo(key, bound, orTies), catalog.type));
}

/** A filter sees the stored values, which a cast may have put in another order. */
function canSkip({ catalog, options }: Planner, { path, type }: SortField): boolean {
  const stored = extractField(catalog.type, path).type;
  const isAsStored = printRequired(stored) === printRequired(type) && durationOf(stored) === durationOf(type);
  return options.skipping !== false && isAsStored;
}

/** With `untilBound`, it stops as soon as it has enough rows, which need not be the best. */
async function findLeaders(planner: Planner, { fields, onlyKeys }: SortPlan, untilBound = false): Promise<Leaders> {
  const { catalog, options, files } = planner;
  const [key] = fields;
  const wanted = (options.offset ?? 0) + options.limit!;
  const skips = canSkip(planner, key);
  const leaders = new Leaders(onlyKeys.converted, fields, wanted);
  const waiting = await likeliestGroupsFirst(planner, key);
  const totalRows = waiting.reduce((total, { rows }) => total + (rows < Infinity ? rows : 0), 0);
  const startsAfter = ({ file, group = 0 }: Candidate, place: Place): boolean =>
    file === place.file
      ? files[file].file.outline!.groupRows.slice(0, group).reduce((total, rows) => total + rows, 0) > place.row
      : file > place.file;
  for (let seen = 0, waves = 0; waiting.length > 0; waves++) {
    const wave = nextWave(
      waiting,
      skips ? Math.max(wanted, waves > 2 ? Infinity : seen * WAVE_GROWTH) : Infinity,
      files,
    );
    const worst = skips ? leaders.worst() : undefined;
    if (worst && untilBound) break;
    const filter = worst
      ? boundedFilter(planner, key, worst.key, fields.length > 1 || !startsAfter(wave[0], worst))
      : planner.filter;
    const byFile = groupedBy(wave, ({ file }) => file);
    const plans = [...byFile].map(([index, own]) =>
      own[0].group === undefined
        ? new FileScanPlan(files[index].file)
        : new FileScanPlan(
            files[index].file,
            own.map(({ group }) => group!),
          ),
    );
    await filter?.judgeFiles(plans);
    const before = seen;
    const onProgress = ({ rows }: ReadProgress): void =>
      options.onProgress?.({ rows: before + rows, totalRows: Math.max(totalRows, before + rows) });
    const reading = { ...options, offset: 0, limit: undefined, onProgress };
    const names = new Map([...byFile.keys()].map((index) => [files[index].file.name, index]));
    for await (const batch of scan(new Planner(catalog, onlyKeys, reading, plans, filter), WAVE))
      leaders.add(batch, names);
    seen += plans.reduce((total, { storedRows = 0 }) => total + storedRows, 0);
  }
  return leaders;
}

/**
 * A plain scan that skips what the top rows are sure to: all that cannot beat the rows of the first wave, whose keys this
 * reads.
 */
export async function scanOfContenders(planner: Planner, plan: SortPlan): Promise<Planner> {
  const [key] = plan.fields;
  const worst = canSkip(planner, key) ? (await findLeaders(planner, plan, true)).worst() : undefined;
  if (!worst) return planner;
  const filter = boundedFilter(planner, key, worst.key, true);
  const files = planner.files.map((planned) => new FileScanPlan(planned.file, planned.file.outline && planned.groups));
  await filter.judgeFiles(files);
  return new Planner(planner.catalog, planner.projected, planner.options, files, filter);
}

export async function topRows(planner: Planner, plan: SortPlan): Promise<Batch[]> {
  const winners = (await findLeaders(planner, plan)).places().slice(planner.options.offset);
  const inFileOrder = [...winners.keys()].sort(
    (a, b) => winners[a].file - winners[b].file || winners[a].row - winners[b].row,
  );
  const chosen = [...groupedBy(inFileOrder, (winner) => winners[winner].file)].map(
    ([file, own]): [DataFile, number[]] => [planner.files[file].file, own.map((winner) => winners[winner].row)],
  );
  const batches: Batch[] = [];
  for await (const batch of scanChosenRows(planner, chosen)) batches.push(batch);
  const slots = new Int32Array(winners.length);
  for (const [slot, winner] of inFileOrder.entries()) slots[winner] = slot;
  return takeBatches(planner.type, batches, slots);
}
