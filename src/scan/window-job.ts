// The job that takes a window through decode, filter and decode on one thread, and can go on to print or aggregate it
// there.

import { located } from '../base/errors.js';
import type { Predicate } from '../compute/predicate/predicate.js';
import type { Job, NextJob } from '../exec/job.js';
import { LeafDecoder } from '../file/read/decode-leaves.js';
import { type KernelValues, withKernelValues } from '../parquet/decode/kernel-values.js';
import { locatedInBatch } from '../values/rows.js';
import type { Batch } from '../vector/batch.js';
import { release } from '../vector/ownership.js';
import { VectorOverflow } from '../vector/scratch.js';
import type { Vector } from '../vector/vector.js';
import { asOutcome, type GroupsInput, type JobOutcome, transferRules } from './decode-job.js';
import { loadStages } from './load-stages.js';
import { finishWindow, type Matches, type ReadPlan, type RowGroupOrigin } from './stages.js';

export interface WindowInput extends GroupsInput {
  origins: RowGroupOrigin[];
  tested: readonly number[];
  /** What statistics left of the plan's predicate, where they decided part of it. */
  residual: Predicate | undefined;
  /** Ends the job after the filter. Its one vector then has the columns that are both tested and returned. */
  onlyMatches: boolean;
}

/**
 * `output` is the next job's, if there is one. Otherwise `vectors` has the window's vector, or nothing if no row
 * matches.
 */
export interface WindowResult extends Pick<Matches, 'selections'> {
  output?: unknown;
}

async function pass(batch: Batch, next: NextJob | undefined): Promise<[Batch, output: unknown]> {
  const output = await next
    ?.run(batch.vector as never)
    .catch((error) => Promise.reject(locatedInBatch(error, batch, 0)));
  if (output !== undefined) release(batch.vector);
  return [batch, output];
}

function passAtOnce(batch: Batch, next: NextJob): [Batch, output: unknown] {
  try {
    const output = next.runAtOnce!(batch.vector as never);
    release(batch.vector);
    return [batch, output];
  } catch (error) {
    throw locatedInBatch(error, batch, 0);
  }
}

export const windowJob: Job<WindowInput, JobOutcome<WindowResult>, ReadPlan> = {
  name: 'window',
  ...transferRules,
  async run({ groups, origins, tested, residual, onlyMatches }, plan, next) {
    const stages = await loadStages(plan, tested);
    const decoder = new LeafDecoder(groups, plan);
    const { progress } = decoder;
    let matches: Matches = { selections: groups.map(({ selection }) => selection) };
    try {
      if (stages.match) {
        const match = (decoded: Vector[]): Matches => {
          try {
            return stages.match!(residual ?? plan.predicate, decoded, matches.selections);
          } catch (error) {
            throw error instanceof VectorOverflow ? error : located(error, origins[0]);
          }
        };
        const parts = stages.parts.slice(0, tested.length);
        matches = await withKernelValues(
          (inKernel) => decoder.decode(parts, 0, matches.selections, inKernel),
          match,
          true,
        );
      }
      const { selections, testedColumns } = matches;
      if (onlyMatches || selections.every(({ count }) => count === 0))
        return { selections, progress, vectors: testedColumns ? [testedColumns] : [] };
      const decode = (inKernel?: KernelValues): Promise<Vector[]> =>
        decoder.decode(stages.parts.slice(tested.length), tested.length, selections, inKernel);
      const finish = (decoded: Vector[]): Batch => finishWindow(stages, origins, matches, decoded);
      const [batch, output] = next?.runAtOnce
        ? await withKernelValues(decode, (decoded) => passAtOnce(finish(decoded), next), !stages.cast)
        : await pass(finish(await decode()), next);
      if (output === undefined) return { selections, progress, vectors: [batch.vector] };
      return {
        selections: selections.map(({ from, to, count }) => ({ from, to, count })),
        progress,
        vectors: [],
        output,
      };
    } catch (thrown) {
      return asOutcome(thrown);
    }
  },
};
