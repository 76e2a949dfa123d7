// A scan's filter, narrowed for each file by what the catalog knows of it: its constants, and statistics kept outside it.

import { bindPredicate, type DefaultOf, withDefaults } from '../compute/predicate/bind.js';
import { matchingSlots } from '../compute/predicate/evaluate.js';
import { type Condition, conditionsOf, junction, type Predicate, rewrite } from '../compute/predicate/predicate.js';
import { predicateOf } from '../compute/predicate/where.js';
import { isTurnDue, yieldToEventLoop } from '../exec/event-loop.js';
import { type ColumnNode, type FileSchema, leavesOf } from '../schema/columns.js';
import { orNull, type StructType, structOf } from '../schema/types.js';
import { makeVector, type Vector } from '../vector/vector.js';
import type { Catalog, DataFile } from './catalog.js';
import type { FileScanPlan } from './file-plan.js';
import type { ReadOptions } from './options.js';
import { nodeAt, prunedColumns } from './prune/leaves.js';
import type { ReadPlan } from './stages.js';

export class CatalogFilter {
  private readonly predicate: Predicate;
  /** The conditions on columns that constants may stand for, each with its answer for the values met so far. */
  private readonly onKeys = new Map<Condition, Map<Vector, boolean>>();
  /** The residual predicate for each combination of those answers. Files with equal answers get the same object. */
  private readonly residuals = new Map<string, Predicate>();

  /** `named` has the types that the filter's operands are in, which may be wider than the catalog's. */
  constructor(
    private readonly catalog: Catalog,
    private readonly named: StructType,
    private readonly options: ReadOptions,
    further: Predicate = true,
  ) {
    const { filters, type, name, keys } = catalog;
    const all = options.where === undefined ? filters : [...filters, options.where];
    const predicate = junction(
      'and',
      all.map((filter) => predicateOf(filter, named, name)),
    );
    this.predicate = junction('and', [named === type ? predicate : bindPredicate(predicate, type), further]);
    for (const condition of conditionsOf(this.predicate))
      if (keys.includes(condition.path[0])) this.onKeys.set(condition, new Map());
  }

  /** The read's own filter, and one more that is in the catalog's types. */
  and(further: Predicate): CatalogFilter {
    return new CatalogFilter(this.catalog, this.named, this.options, further);
  }

  /** The catalog's columns that the filter looks at. */
  get testedType(): StructType {
    const names = new Set(conditionsOf(this.predicate).map(({ path }) => path[0]));
    return structOf(this.catalog.type.fields.filter(({ name }) => names.has(name)));
  }

  async judgeFiles(plans: readonly FileScanPlan[]): Promise<void> {
    for (const plan of plans) {
      if (isTurnDue()) await yieldToEventLoop();
      const { file } = plan;
      const residual = this.residualOf(file);
      const isJudged = typeof residual !== 'boolean' && this.options.skipping !== false;
      plan.matches = typeof residual === 'boolean' ? residual : isJudged ? file.judge?.(residual) : undefined;
    }
  }

  /**
   * The file's residual predicate, in the catalog's types. A column that the file stores overrides a constant of the
   * same name.
   */
  predicateFor({ file, matches }: FileScanPlan, stored: StructType): Predicate {
    return matches !== false && this.residualOf(file, stored);
  }

  /** `columns` are those that the read returns. */
  boundTo(
    { type, root }: FileSchema,
    given: Predicate,
    columns: ColumnNode,
    defaultOf?: DefaultOf,
  ): Pick<ReadPlan, 'predicate' | 'used'> {
    const whole = this.catalog.type;
    const predicate = type === whole ? given : bindPredicate(withDefaults(given, type, whole, defaultOf!), type);
    const tested = conditionsOf(predicate).map(({ path }) => nodeAt(root, path));
    const leaves = new Set([...tested, columns].flatMap(leavesOf));
    return { predicate, used: prunedColumns(root, (leaf) => leaves.has(leaf)) };
  }

  private residualOf({ constants }: DataFile, stored?: StructType): Predicate {
    const answers = new Map<Condition, boolean>();
    let key = '';
    for (const [condition, known] of this.onKeys) {
      const [name] = condition.path;
      const value = stored?.fields.some((field) => field.name === name) ? undefined : constants?.get(name);
      if (value && !known.has(value)) known.set(value, this.holdsFor(condition, value));
      if (value) answers.set(condition, known.get(value)!);
      key += value ? Number(known.get(value)) : '?';
    }
    if (answers.size === 0) return this.predicate;
    if (!this.residuals.has(key))
      this.residuals.set(
        key,
        rewrite(this.predicate, (condition) => answers.get(condition) ?? condition),
      );
    return this.residuals.get(key)!;
  }

  private holdsFor(condition: Condition, value: Vector): boolean {
    const { name, type } = this.catalog.type.fields.find((field) => field.name === condition.path[0])!;
    return (
      matchingSlots(condition, structOf([{ name, type: orNull(type) }]), makeVector(1, { children: [value] })).length >
      0
    );
  }
}
