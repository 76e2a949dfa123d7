// A <pool> is a small table, which each thread makes once. A reference picks one of its members for each row.
import { show } from '../../../base/show.js';
import { withScratch } from '../../../kernel/memory.js';
import { batchInts } from '../cells/arena.js';
import { ascending, type Cells, choiceOf, constant, type Dates, type Fixed, type Real } from '../cells/cells.js';
import { take } from '../cells/combine.js';
import { asChoice, stringsOf } from '../cells/convert.js';
import type { Element } from '../config/element.js';
import type { Context } from '../context.js';
import { isIntegerText } from '../decimal.js';
import { fewValuesOf } from '../domain.js';
import { Expression } from '../expression/expression.js';
import { failure } from '../expression/values.js';
import { atRandom, type Picker } from '../generators/options.js';
import type { Producer } from '../producer.js';
import { Batch, type Pass, type PassResult, perBatch } from '../run/batch.js';
import { Random } from '../run/random.js';

export const MAX_MEMBERS = 1_000_000;
/** The most candidates that a filter remembers, over all the rows that it has seen. */
const KEPT_CANDIDATES = 2 ** 22;

/** A field of all members, in a form that outlasts a batch. */
type Stored = Fixed | Real | Dates | readonly string[];

/** All rows in one batch, which can therefore answer its own passes. */
function wholeRun(count: number): Batch {
  const learned = new Map<unknown, PassResult>();
  const batch: Batch = new Batch(0, count, <State>(pass: Pass<State>) => {
    for (let opening: State | undefined = pass.initial; !learned.has(pass); ) {
      const whole: State = pass.fold(opening!, pass.summarize(batch, opening!));
      const next: State | undefined = pass.again?.(whole);
      if (next === undefined) learned.set(pass, { before: opening, whole });
      opening = next;
    }
    return learned.get(pass) as PassResult<State>;
  });
  return batch;
}

export class Pool {
  private table?: Map<Producer, Stored>;

  constructor(
    readonly name: string,
    readonly count: number,
    readonly fields: Map<string, Producer>,
  ) {}

  /** A field's cells for these members. */
  cells(field: Producer, members: Int32Array): Cells {
    this.table ??= withScratch(() => {
      const batch = wholeRun(this.count);
      const store = (cells: Cells) =>
        'values' in cells ? { ...cells, values: cells.values.slice() } : stringsOf(cells);
      return new Map([...this.fields.values()].map((source) => [source, store(source.cells(batch))]));
    });
    const stored = this.table.get(field)!;
    return 'kind' in stored ? take(stored, members) : choiceOf(stored, members);
  }
}

/** A name is a field of the candidate, or else a source of the row. */
function compileFilter(gen: Element, pool: Pool, { names }: Context): Expression {
  const findWithValue = (text: string, offset: number) => {
    const isQualified = text.startsWith(`${pool.name}.`);
    const source = pool.fields.get(isQualified ? text.slice(pool.name.length + 1) : text);
    if (!source && !isQualified) return names.findWithValue(text, offset, false);
    if (source && (isQualified || !names.all.includes(text))) return { source };
    const reason = source
      ? `${show(text)} is both a field of the pool and a source; rename one`
      : `the pool has no field ${show(text)}; it has ${[...pool.fields.keys()].join(', ')}`;
    throw gen.config.error(offset, reason);
  };
  return new Expression(gen, 'filter', {
    findWithValue,
    all: [...pool.fields.keys(), ...names.all],
    holdsOnlyFields: (name) => !pool.fields.has(name) && names.holdsOnlyFields(name),
  });
}

/** Two cells are `==` just if this is the same for both. */
const equalityKey = (text: string): string => (isIntegerText(text) ? String(BigInt(text)) : text);

function filtered(gen: Element, pool: Pool, context: Context): Picker {
  const filter = compileFilter(gen, pool, context);
  const fields = new Set(pool.fields.values());
  const ofRow = [...filter.inputs].filter((input) => !fields.has(input));
  const ofMember = [...filter.inputs].filter((input) => fields.has(input));
  // The usual filter, `field == Source`, is answered from an index.
  const isJoin = ofRow.length === 1 && ofMember.length === 1 && filter.equatesSources;
  const [wanted, offered] = isJoin
    ? [ofRow[0], ofMember[0]].map((source) => fewValuesOf(source)?.map(equalityKey))
    : [];
  if (wanted && offered && !wanted.some((key) => offered.includes(key))) {
    throw gen.error('the two sides of the filter have no value in common, so no member can pass', 'filter', 0);
  }
  const known = new Map<string, number[]>();
  let kept = 0;
  const random = new Random(context.key);
  return (batch) => {
    const columns = ofRow.map((input) => asChoice(input.cells(batch)));
    const textAt = (input: number, row: number): string => columns[input].options[columns[input].indices[row]];
    let members: Map<Producer, Cells> | undefined;
    const membersOf = (field: Producer): Cells | undefined =>
      (members ??= new Map(ofMember.map((input) => [input, pool.cells(input, ascending(pool.count))]))).get(field);
    if (isJoin && known.size === 0) {
      for (const [member, key] of stringsOf(membersOf(ofMember[0])!).map(equalityKey).entries()) {
        if (!known.get(key)?.push(member)) known.set(key, [member]);
      }
    }
    const candidatesOf = (row: number): number[] | undefined => {
      if (isJoin) return known.get(textAt(0, row)) ?? known.get(equalityKey(textAt(0, row)));
      // No cell holds a NUL.
      const key = columns.length === 1 ? textAt(0, row) : columns.map((_, input) => textAt(input, row)).join('\0');
      if (known.has(key)) return known.get(key);
      const { test } = filter.bind(
        (input) => membersOf(input) ?? constant(textAt(ofRow.indexOf(input), row), pool.count),
      );
      const found: number[] = [];
      for (let member = 0; member < pool.count; member++) if (test(member)) found.push(member);
      if (kept > KEPT_CANDIDATES) known.clear();
      kept = (known.size > 0 ? kept : 0) + found.length + 32;
      known.set(key, found);
      return found;
    };
    const { rows, ids, length } = context.scope.slots(batch);
    const picks = batchInts(length);
    // Rows with the same option have the same candidates.
    const choice = isJoin ? columns[0] : undefined;
    const byOption = new Array<number[] | undefined>(choice?.options.length ?? 0).fill(undefined);
    let slot = 0;
    try {
      for (; slot < length; slot++) {
        const row = rows[slot];
        const candidates = choice ? (byOption[choice.indices[row]] ??= candidatesOf(row)) : candidatesOf(row);
        if (!candidates?.length) {
          const seen = ofRow.map((input, i) => `${context.names.nameOf(input)} is ${show(textAt(i, row))}`);
          throw failure(
            `no member of the pool ${show(pool.name)} passes${seen.length > 0 ? ` where ${seen.join(' and ')}` : ''}`,
          );
        }
        picks[slot] = candidates[random.at(ids[slot]).below(candidates.length)];
      }
    } catch (error) {
      throw filter.located(error, batch.start + rows[slot]);
    }
    return picks;
  };
}

/** The fields of the member that a `<gen type="pool">` picks. */
export function reference(gen: Element, pool: Pool, context: Context): [field: string, Producer][] {
  gen.allow(['type', 'value', 'filter', 'parent']);
  const members = perBatch(gen.has('filter') ? filtered(gen, pool, context) : atRandom(pool.count, context));
  return [...pool.fields].map(([name, field]) => [
    name,
    {
      type: field.type,
      separator: field.separator,
      longest: field.longest,
      cells: (batch) => pool.cells(field, members(batch)),
    },
  ]);
}
