// What compiling a config takes.
import { merge } from './cells/combine.js';
import type { Element } from './config/element.js';
import type { Names } from './names.js';
import type { Producer } from './producer.js';
import type { Recipe } from './recipe.js';
import type { Batch, Pass } from './run/batch.js';
import type { Scope } from './run/scope.js';

export interface Context {
  recipe: Recipe;
  names: Names;
  passes: Pass[];
  scope: Scope;
  /** The seed, the source and the place within it: all that random draws depend on, beside the row. */
  key: string;
  regexMaxLength: number;
}

export interface Generator {
  /** Its own, beside `type` and the modifiers. */
  attributes: readonly string[];
  /** The modifiers that it refuses. */
  refuses?: 'repeat' | 'all';
  compile(gen: Element, context: Context): Producer;
}

/** The context of a part, which draws apart from its siblings. */
export function partContext(context: Context, step: string | number, scope = context.scope): Context {
  return { ...context, scope, key: `${context.key}\n${step}` };
}

/** One of several producers, and the slots that it fills. */
export interface Branch<Made extends Producer = Producer> {
  producer: Made;
  scope: Scope;
}

/** Compiles each of `cases` for the slots to which `chosen` gives its index. */
export function compileBranches<Case, Made extends Producer>(
  context: Context,
  chosen: (batch: Batch) => Int32Array,
  cases: readonly Case[],
  compile: (item: Case, context: Context) => Made,
): Branch<Made>[] {
  return cases.map((item, index) => {
    const scope = context.scope.where(chosen, index);
    return { scope, producer: compile(item, partContext(context, index, scope)) };
  });
}

/** Each branch fills its own part of the enclosing scope. */
export function alternatives(context: Context, parts: Branch[]): Producer['cells'] {
  return (batch) =>
    merge(
      context.scope.slots(batch).length,
      parts.map(({ producer, scope }) => ({ cells: producer.cells(batch), slots: scope.slots(batch).outer })),
    );
}
