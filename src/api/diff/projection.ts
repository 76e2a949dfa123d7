// Applies `columns`, `exclude` and `rename` to two sources. Their columns may differ, so a name need be in only one.
import { InlayError } from '../../base/errors.js';
import { planCast } from '../../compute/cast/plan.js';
import { type ColumnPath, resolvePath } from '../../schema/paths.js';
import { type Projection, project } from '../../schema/projection.js';
import type { StructType, Type } from '../../schema/types.js';
import type { Table } from '../../table/table.js';
import type { Batch } from '../../vector/batch.js';
import type { Input } from '../convert/input.js';

export interface ProjectedInput {
  type: StructType;
  batches(): AsyncIterable<Batch>;
}

function has(type: StructType, path: ColumnPath): boolean {
  try {
    resolvePath(type, path);
    return true;
  } catch (error) {
    if (error instanceof InlayError) return false;
    throw error;
  }
}

/** The paths that read `part` of `whole`. */
function pathsOf(part: Type, whole: Type): string[][] {
  if (part === whole || part.kind !== 'struct' || whole.kind !== 'struct') return [[]];
  const types = new Map(whole.fields.map(({ name, type }) => [name, type]));
  return part.fields.flatMap(({ name, type }) => pathsOf(type, types.get(name)!).map((path) => [name, ...path]));
}

/** `input` has all of its columns. A name that neither it nor `other` has is an error. `file` is for messages. */
export function projectInput(input: Input, other: StructType, given: Projection, file: string): ProjectedInput {
  const whole = input.empty.type;
  const applies = (path: ColumnPath): boolean => has(whole, path) || !has(other, path);
  const own = {
    columns: given.columns?.filter(applies),
    exclude: given.exclude?.filter(applies),
    rename: Object.fromEntries(Object.entries(given.rename ?? {}).filter(([path]) => applies(path))),
  };
  const { selected, renamed } = project(whole, own, undefined, file);
  async function tables(): Promise<AsyncIterable<Table>> {
    if (selected === whole) return input.tables();
    const columns = pathsOf(selected, whole);
    return input.dataset?.batches({ columns }) ?? (await input.select!(columns)).tables();
  }
  return {
    type: renamed,
    async *batches() {
      for await (const table of await tables()) {
        const select = planCast(table.type, selected);
        for (const batch of table.batches) yield { ...batch, vector: select(batch.vector) };
      }
    },
  };
}
