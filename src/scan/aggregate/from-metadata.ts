// Answers counts, minima and maxima of whole files from their footers, where every figure that it needs is exact.
import { countsOf, type PartialResult } from '../../compute/aggregate/partial.js';
import type { AggregatePlan, StatePlan } from '../../compute/aggregate/plan.js';
import { mapConcurrently } from '../../exec/concurrent.js';
import type { ParquetFile } from '../../file/read/file.js';
import { trustedStatistics } from '../../file/read/trust.js';
import { storedValues } from '../../parquet/decode/stored-values.js';
import type { Leaf } from '../../schema/columns.js';
import { typeEquals } from '../../schema/equals.js';
import { nullVector, type Vector } from '../../vector/vector.js';
import type { FileScanPlan } from '../file-plan.js';
import { FILES_AT_ONCE, type Planner } from '../planner.js';

const suitsMetadata = ({ kind, argument }: StatePlan): boolean =>
  ['count', 'min', 'max'].includes(kind) && (!argument || argument.kind === 'column');

/** The leaf that stores the argument, with no conversion. */
function leafOf({ schema }: ParquetFile, { argument }: StatePlan): Leaf | undefined {
  if (argument?.kind !== 'column') return undefined;
  let node = schema.root;
  for (const name of argument.path) {
    const index = node.type.kind === 'struct' ? node.type.fields.findIndex((field) => field.name === name) : -1;
    if (index < 0) return undefined;
    node = node.children[index];
  }
  return node.leaf && typeEquals({ ...node.type, nullable: argument.type.nullable }, argument.type)
    ? node.leaf
    : undefined;
}

function stateOfChunk(
  file: ParquetFile,
  group: number,
  leaf: Leaf | undefined,
  { kind, argument }: StatePlan,
): Vector | undefined {
  const rows = file.meta.rowGroups[group].numRows;
  if (!argument) return countsOf(rows);
  if (!leaf) return undefined;
  const statistics = trustedStatistics(file, leaf, file.chunkOf(group, leaf).meta);
  const nulls = leaf.maxDef === 0 ? 0 : statistics.isNullCountExact ? statistics.nullCount : undefined;
  if (kind === 'count') return nulls === undefined ? undefined : countsOf(rows - nulls);
  if (nulls === rows) return nullVector({ ...leaf.type, nullable: true }, 1);
  // Bounds leave NaN out, and it is the greatest of all.
  const mayHaveNan = leaf.type.kind === 'float' && statistics.nanCount !== 0;
  const isExact = kind === 'min' ? statistics.isMinExact : statistics.isMaxExact && !mayHaveNan;
  return isExact && !file.calendar ? storedValues(leaf, [statistics.stored![kind === 'min' ? 0 : 1]]) : undefined;
}

async function partialsOfFile(
  plan: AggregatePlan,
  planned: FileScanPlan,
  signal?: AbortSignal,
): Promise<PartialResult[] | undefined> {
  const file = await planned.file.open(signal);
  if (file.decryptor) return undefined;
  const leaves = plan.states.map((state) => leafOf(file, state));
  const partials: PartialResult[] = [];
  for (const group of planned.groups) {
    const states = plan.states.map((state, i) => stateOfChunk(file, group, leaves[i], state));
    if (states.includes(undefined)) return undefined;
    partials.push({ count: 1, keys: [], states: states as Vector[] });
  }
  return partials;
}

/** For a plan without keys: one for each row group, or undefined if the rows must be read. */
export async function partialsOfMetadata(plan: AggregatePlan, planner: Planner): Promise<PartialResult[] | undefined> {
  const { skipping, offset = 0, limit = Infinity, schema, signal } = planner.options;
  // A scan of no columns counts from the footers by itself.
  if (plan.paths.length === 0 || !plan.states.every(suitsMetadata)) return undefined;
  if (skipping === false || offset > 0 || limit < Infinity || schema !== undefined) return undefined;
  const files = planner.files.filter((file) => !file.isRuledOut);
  if (files.some(({ matches, file }) => !matches || file.deletedRows)) return undefined;
  if (files.length === 1) files[0].file.source.checkUnchanged?.();
  // Files of one dataset are alike, so the first spares opening the others in vain.
  const first = files.length > 0 ? await partialsOfFile(plan, files[0], signal) : [];
  const others =
    first && (await mapConcurrently(files.slice(1), FILES_AT_ONCE, (file) => partialsOfFile(plan, file, signal)));
  return !others || others.includes(undefined) ? undefined : ([first, ...others].flat() as PartialResult[]);
}
