// The work on one batch of rows, which any thread can do.

import type { Job } from '../../exec/job.js';
import { buffersOf, type Vector } from '../../vector/vector.js';
import { withArrays } from './cells/arena.js';
import { buildBatch } from './output/columns.js';
import { printBatch } from './output/text.js';
import { compileProgram, type Program } from './program.js';
import { Batch, type PassResult } from './run/batch.js';

/** Columns, text, or the summaries of some passes, each with its number and the state that its sweep opened with. */
export type Goal = 'columns' | 'text' | [pass: number, opening: unknown][];

export interface Task {
  /** For a worker, the recipe as JSON in shared memory where there is any, which no task has to copy. */
  program: Program | { id: number; recipe: Uint8Array };
  goal: Goal;
  start: number;
  length: number;
  /** By the number of the pass. */
  known: Map<number, PassResult>;
}

/** Gives what `goal` asks for, for one batch. */
export function makeBatch(
  program: Program,
  goal: Goal,
  { start, length, known }: Batch,
): Vector | Uint8Array | unknown[] {
  return withArrays(length, () => {
    const batch = new Batch(start, length, known);
    if (goal === 'columns') return buildBatch(program.columns, batch);
    if (goal === 'text') return printBatch(program.layout, program.recipe.count, batch);
    return goal.map(([pass, opening]) => program.passes[pass].summarize(batch, opening));
  });
}

const portable = new WeakMap<object, Task['program']>();
let nextId = 0;
/** A worker's latest programs, since several runs may share it. */
const compiled = new Map<number, Program>();
const KEPT_PROGRAMS = 4;

function programOf({ program }: Task): Program {
  if (!('id' in program)) return program;
  if (!compiled.has(program.id)) {
    // A browser decodes no text in shared memory.
    compiled.set(program.id, compileProgram(JSON.parse(new TextDecoder().decode(program.recipe.slice()))));
    if (compiled.size > KEPT_PROGRAMS) compiled.delete(compiled.keys().next().value!);
  }
  return compiled.get(program.id)!;
}

export const generateJob: Job<Task, ReturnType<typeof makeBatch>> = {
  name: 'generate',
  async run(task) {
    const program = programOf(task);
    const byPass = new Map<unknown, PassResult>([...task.known].map(([pass, known]) => [program.passes[pass], known]));
    const known = (pass: unknown) => byPass.get(pass) as PassResult<never>;
    return makeBatch(program, task.goal, new Batch(task.start, task.length, known));
  },
  forWorker(task) {
    if (!portable.has(task.program)) {
      const json = new TextEncoder().encode(JSON.stringify(task.program.recipe));
      const recipe = new Uint8Array(new (globalThis.SharedArrayBuffer ?? ArrayBuffer)(json.length));
      recipe.set(json);
      portable.set(task.program, { id: nextId++, recipe });
    }
    return { ...task, program: portable.get(task.program)! };
  },
  resultBuffers: (result) =>
    Array.isArray(result) ? [] : result instanceof Uint8Array ? [result.buffer] : buffersOf(result),
};
