// Orders row groups by how likely they are to hold the first rows. A wrong guess here costs time, and never a row.
import { keyAt } from '../../compute/predicate/keys.js';
import type { Key } from '../../compute/predicate/sets.js';
import type { SortField } from '../../compute/sort/order-by.js';
import { mapConcurrently } from '../../exec/concurrent.js';
import { trustedStatistics } from '../../file/read/trust.js';
import type { FileSchema, Leaf } from '../../schema/columns.js';
import type { LeafType } from '../../schema/types.js';
import type { FileScanPlan } from '../file-plan.js';
import { FILES_AT_ONCE, type Planner } from '../planner.js';

export interface Candidate {
  /** The place of its file in the catalog. */
  file: number;
  /** Undefined for all the groups of a file that has not been opened. */
  group: number | undefined;
  rows: number;
  /** Whether it may hold nulls that come first. */
  hasFirstNulls: boolean;
  /** The best value that it may hold, where that is known. */
  best: Key | undefined;
}

export function leafAt({ root }: FileSchema, path: readonly string[]): Leaf | undefined {
  let node: FileSchema['root'] | undefined = root;
  for (const name of path) {
    const fields: readonly { name: string }[] = node?.type.kind === 'struct' ? node.type.fields : [];
    node = node?.children[fields.findIndex((field) => field.name === name)];
  }
  return node?.leaf;
}

async function candidatesIn(
  planner: Planner,
  planned: FileScanPlan,
  index: number,
  key: SortField,
): Promise<Candidate[]> {
  const { file } = planned;
  const { path, descending, nullsFirst } = key;
  if (planned.isRuledOut) return [];
  const constant = file.constants?.get(path[0]);
  if (constant) {
    const { type } = planner.catalog.type.fields.find(({ name }) => name === path[0])!;
    const best = constant.nullCount > 0 ? undefined : keyAt(type as LeafType, constant, 0);
    const known = { file: index, hasFirstNulls: nullsFirst && best === undefined, best };
    if (!file.outline) return [{ ...known, group: undefined, rows: file.rows ?? Infinity }];
    return planned.groups.map((group) => ({ ...known, group, rows: file.outline!.groupRows[group] }));
  }
  const footer = file.summarized ?? (await file.open(planner.options.signal));
  const leaf = leafAt(footer.schema, path);
  if (leaf) await footer.decryptor?.unlock(footer.meta, planned.groups, [leaf]);
  return planned.groups.map((group) => {
    const statistics = leaf && trustedStatistics(footer, leaf, footer.chunkOf(group, leaf).meta);
    return {
      file: index,
      group,
      rows: file.outline!.groupRows[group],
      hasFirstNulls: nullsFirst && leaf?.maxDef !== 0 && statistics?.nullCount !== 0,
      best: descending ? statistics?.max : statistics?.min,
    };
  });
}

/** The most promising first. Those that tie stay in the catalog's order. */
export async function likeliestGroupsFirst(planner: Planner, key: SortField): Promise<Candidate[]> {
  const found = await mapConcurrently([...planner.files.entries()], FILES_AT_ONCE, ([index, planned]) =>
    candidatesIn(planner, planned, index, key),
  );
  return found.flat().sort((a, b) => {
    if (a.hasFirstNulls || b.hasFirstNulls) return Number(b.hasFirstNulls) - Number(a.hasFirstNulls);
    if (a.best === undefined || b.best === undefined)
      return Number(a.best === undefined) - Number(b.best === undefined);
    return (Number(a.best > b.best) - Number(a.best < b.best)) * (key.descending ? -1 : 1);
  });
}
