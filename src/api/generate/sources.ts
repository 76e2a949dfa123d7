// Compiles the sources of <env>, and of each <pool>.

import { show } from '../../base/show.js';
import { didYouMean } from '../../base/suggest.js';
import { printType } from '../../schema/print.js';
import { STRING, type Type } from '../../schema/types.js';
import { batchInts } from './cells/arena.js';
import { ascending, choiceOf, constant } from './cells/cells.js';
import { concatenate, merge, overwrite } from './cells/combine.js';
import { flagsWhere, mapText } from './cells/convert.js';
import { placeInts, slotsWhere, takeBytes, takeInts } from './cells/slots.js';
import { compute } from './compute/compute.js';
import type { Element } from './config/element.js';
import { checkMember, checkUnique, domainOfJoined } from './constructs/members.js';
import { MAX_MEMBERS, Pool, reference } from './constructs/pool.js';
import { compileLookup, type Switch } from './constructs/switch.js';
import { canBeUnique, unique } from './constructs/uniq.js';
import { uniqueBySubject } from './constructs/uniq-switch.js';
import { alternatives, type Context, compileBranches, partContext } from './context.js';
import { domainOf, domainOfCases, warnIfNever } from './domain.js';
import { Expression } from './expression/expression.js';
import { distinctFrom } from './generators/distinct.js';
import { compileGen } from './generators/index.js';
import { Names } from './names.js';
import { BOOL, type Producer, textType } from './producer.js';
import { type Batch, perBatch } from './run/batch.js';
import { Scope } from './run/scope.js';
import { inShares, weightsOf } from './run/shares.js';

/** Declares a source whose cells lie in `scope`. Other rows are empty, or `otherwise`. */
function define(name: string, producer: Producer, { names, scope }: Context, otherwise?: string): Producer {
  const widened = (cellsOf: Producer['cells']) => (batch: Batch) => {
    const own = { cells: cellsOf(batch), slots: scope.slots(batch).rows };
    if (otherwise === undefined || own.slots.length === batch.length) return merge(batch.length, [own]);
    return overwrite(constant(otherwise, batch.length), own.slots, own.cells);
  };
  const { cells, unformatted } = producer;
  return names.define(name, { ...producer, cells: widened(cells), unformatted: unformatted && widened(unformatted) });
}

const defineFlag = (name: string, flag: Producer, context: Context): Producer =>
  define(name, flag, context, flag.separator === undefined ? 'false' : undefined);

function sharedSeparator(producers: Producer[]): string | undefined {
  const separators = new Set(producers.flatMap(({ separator }) => separator ?? []));
  return separators.size === 1 ? [...separators][0] : undefined;
}

/** Alternatives make a list only if each is one, and all are joined alike. */
function sharedList(producers: Producer[]): Pick<Producer, 'separator' | 'longest'> {
  const separator = sharedSeparator(producers);
  const isList = separator !== undefined && producers.every(({ longest }) => longest !== undefined);
  return { separator, longest: isList ? Math.max(...producers.map(({ longest }) => longest!)) : undefined };
}

const CASE_TAGS = ['gen', 'data', 'mix', 'switch'];
const VALUE_TAGS = ['sequence', 'mix', 'switch'];
export const SOURCE_TAGS = [...VALUE_TAGS, 'uniq', 'distinct'];

/** The children of a sequence, with those of each <distinct> in its place. */
const partsOf = (sequence: Element): Element[] =>
  sequence.children.flatMap((child) => (child.tag === 'distinct' ? child.children : child));

export class Sources {
  /** Sequences with one parent share its scope, and so the pass that counts its rows. */
  private readonly parents = new Map<string, Scope>();

  constructor(
    private readonly root: Context,
    private readonly pools = new Map<string, Pool>(),
  ) {}

  /** Takes the children of <env>. */
  compile(elements: Element[]): void {
    for (const element of elements) if (element.tag === 'pool') this.pool(element);
    for (const compile of this.planAll(elements)) elements[0].config.attempt(compile);
    const read = new Set(
      elements
        .flatMap((element) => element.descendants())
        .filter((gen) => gen.text('type') === 'pool')
        .map((gen) => gen.text('value')?.trim()),
    );
    for (const pool of elements)
      if (pool.tag === 'pool' && !read.has(pool.text('name'))) pool.warn('nothing draws from this pool');
  }

  private planAll(elements: Element[]): (() => void)[] {
    return elements
      .filter(({ tag }) => SOURCE_TAGS.includes(tag))
      .flatMap((element) => element.config.attempt(() => this.plan(element)) ?? []);
  }

  /** Declares an element's sources, and gives the functions that compile them. */
  private plan(element: Element): (() => void)[] {
    const { names } = this.root;
    const isGroup = !VALUE_TAGS.includes(element.tag);
    const members = isGroup ? element.allow([], VALUE_TAGS).children : [element];
    if (isGroup && members.length < 2) element.warn(`<${element.tag}> compares its members, and has fewer than two`);
    // What is declared before a fault in the names is never compiled, and fails with that fault.
    let fault: unknown;
    const compiler = (compile: () => void) =>
      names.compiler(() => {
        if (fault) throw fault;
        compile();
      });
    const whole = element.tag === 'uniq' && compiler(() => this.uniqueGroup(element));
    try {
      return members.map((member, index) => {
        member.need('name');
        if (isGroup) checkMember(member, element.tag);
        const earlier = members.slice(0, index).map((other) => other.required('name'));
        const compile = whole || compiler(() => this.source(member, earlier));
        this.declare(member, compile);
        return compile;
      });
    } catch (error) {
      throw (fault = error);
    }
  }

  private pool(element: Element): void {
    element.allow(['name', 'count'], SOURCE_TAGS).need('name', 'count');
    const [name, count] = [element.required('name'), element.integer('count', 1, MAX_MEMBERS)!];
    if (this.pools.has(name)) throw element.error(`a pool is already named ${show(name)}; choose another`, 'name', 0);
    const { recipe, names: outer } = this.root;
    const names = new Names(element.config, count, outer.marker);
    const context = { ...partContext(this.root, `\npool ${name}`, Scope.ofRun(count, [])), names, passes: [] };
    const sources = new Sources({ ...context, recipe: { ...recipe, count } }, this.pools);
    // Without all its fields, a pool would only lead to further faults.
    const compilers = sources.planAll(element.children);
    for (const compile of compilers) element.config.attempt(compile);
    for (const compile of compilers) compile();
    if (element.children.length === 0) throw element.error('the <pool> is empty; put a <sequence> in it');
    this.pools.set(name, new Pool(name, count, names.declared));
  }

  /** The pool that a sequence takes whole members from, if it does. */
  private poolOf({ tag, children: [gen, spare] }: Element): Pool | undefined {
    if (tag !== 'sequence' || spare || gen?.text('type') !== 'pool') return undefined;
    const name = gen.required('value').trim();
    if (this.pools.has(name)) return this.pools.get(name);
    const advice = didYouMean(name, [...this.pools.keys()]) || '; declare it, above any pool that draws from it';
    throw gen.error(`no pool is named ${show(name)}${advice}`, 'value', 0);
  }

  /** `flags` are those declared so far, which the branches of a sequence may share. */
  private declare(element: Element, compile: () => void, sequence?: string, flags = new Set<string>()): void {
    const { names } = this.root;
    const { tag } = element;
    if (tag === 'compute') return;
    const children = partsOf(element);
    const name = element.text('name');
    const isChoice = tag === 'mix' || tag === 'switch';
    if (tag === 'sequence') {
      const pool = this.poolOf(element);
      const hasOnlyFields = pool || (children.length > 0 && children.every((child) => child.has('name')));
      names.declare(element.required('name'), element, 'name', hasOnlyFields ? undefined : compile);
      for (const field of pool?.fields.keys() ?? []) names.declare(`${name}.${field}`, element, 'name', compile);
    } else if (name !== undefined && (isChoice || sequence !== undefined)) {
      names.declare(isChoice ? name : `${sequence}.${name}`, element, 'name', compile);
    }
    const flag = tag === 'mix' ? 'flag' : 'anomaly_flag';
    if (element.has(flag) && !flags.has(element.text(flag)!))
      names.declare(element.text(flag)!, element, flag, compile);
    if (tag === 'gen' && element.has(flag)) flags.add(element.text(flag)!);
    for (const child of children) this.declare(child, compile, tag === 'sequence' ? name : undefined, flags);
  }

  private underParent(element: Element, context: Context): Context {
    const text = element.text('parent');
    if (text === undefined) return context;
    const offset = element.offsetOf('parent', 0);
    const { names } = context;
    const { source, value } = names.findWithValue(text, offset, true) ?? {
      source: names.get(text.split('.')[0], offset, true),
    };
    if (value !== undefined && !source.unformatted) warnIfNever(source, value, element, 'parent');
    const holds = (cell: string): boolean => (value === undefined ? cell !== '' : cell === value);
    const matches = (batch: Batch): Uint8Array => {
      const flags = flagsWhere(source.cells(batch), holds);
      // A value may be spelled as it was drawn, or as it is printed.
      const drawn = value && source.unformatted && flagsWhere(source.unformatted(batch), holds);
      if (drawn) for (let row = 0; row < flags.length; row++) flags[row] |= drawn[row];
      const { rows, length } = context.scope.slots(batch);
      return length === batch.length ? flags : takeBytes(flags, rows);
    };
    if (context.scope !== this.root.scope) return { ...context, scope: context.scope.where(matches, 1) };
    if (!this.parents.has(text)) this.parents.set(text, context.scope.where(matches, 1));
    return { ...context, scope: this.parents.get(text)! };
  }

  private contextOf(element: Element): Context {
    return this.underParent(element, partContext(this.root, element.required('name')));
  }

  /** `others` name the sources that it must differ from in each row. */
  private source(element: Element, others: string[]): void {
    const name = element.required('name');
    const pool = this.poolOf(element);
    const context = pool ? this.underParent(element.children[0], this.contextOf(element)) : this.contextOf(element);
    const sourceNamed = (other: string): Producer => context.names.get(other, element.at, false);
    if (element.tag === 'sequence') element.allow(['name', 'parent', 'uniq'], ['gen', 'data', 'compute', 'distinct']);
    const isUnique = element.tag === 'sequence' && element.flag('uniq');
    if (isUnique) checkUnique(element);
    const parts = partsOf(element);
    const isCompound =
      element.tag === 'sequence' && parts.some((part) => part.has('name')) && !parts.some((part) => part.has('if'));
    let values: [name: string, Producer][] = [];
    if (pool) values = reference(parts[0], pool, context).map(([field, producer]) => [`${name}.${field}`, producer]);
    else if (!isCompound)
      values = [[name, distinctFrom(element, context, (inner) => this.value(element, inner), others.map(sourceNamed))]];
    else {
      for (const child of element.children) {
        const fields = child.tag === 'distinct' ? child.allow([], ['gen']).children : child.has('name') ? [child] : [];
        const earlier: Producer[] = [];
        for (const field of fields) {
          const own = field.required('name');
          const compile = (inner: Context): Producer => this.joined([field], inner, ['name']);
          const producer = distinctFrom(field, partContext(context, `.${own}`), compile, [...earlier]);
          // A later field may read this one.
          if (isUnique) values.push([`${name}.${own}`, producer]);
          else earlier.push(define(`${name}.${own}`, producer, context));
        }
      }
      const unnamed = parts.filter((part) => !part.has('name'));
      if (unnamed.length > 0) values.push([name, this.joined(unnamed, context)]);
    }
    const producers = values.map(([, producer]) => producer);
    const arranged = isUnique ? unique(element, producers, context) : producers;
    for (const [index, [name]] of values.entries()) define(name, arranged[index], context);
  }

  private uniqueGroup(group: Element): void {
    const members = group.children;
    const stray = members.find((member) => member.text('parent') !== members[0].text('parent'));
    if (stray)
      throw stray.refusal('a <uniq> of members with different parents', 'parent', undefined, 'give all the same');
    const contexts = members.map((member) => this.contextOf(member));
    const producers: Producer[] = [];
    // A member may read an earlier one, so each is defined before it is known how they are arranged.
    const sources = members.map((member, index) => {
      const producer = this.value(member, contexts[index]);
      const { type, separator, longest } = producer;
      producers.push({ ...producer, cells: perBatch(producer.cells) });
      const source = { type, separator, longest, cells: (batch: Batch) => arranged[index].cells(batch) };
      return define(member.required('name'), source, contexts[index]);
    });
    const context = partContext(contexts[0], 'uniq');
    const bySubject =
      !canBeUnique(producers, context.recipe.count) && uniqueBySubject(group, producers, sources, context);
    const arranged: Producer[] = bySubject || unique(group, producers, context);
  }

  /** A sequence, mix or switch that has one cell for each slot. */
  private value(element: Element, context: Context): Producer {
    if (element.tag === 'mix') return this.mix(element, context);
    if (element.tag === 'switch') return this.switch(element, context, ['name', 'parent']);
    const { children } = element.allow(['name', 'parent', 'uniq'], ['gen', 'data', 'compute']);
    const [first] = children;
    if (!first) throw element.error('the <sequence> is empty; put a <gen> in it');
    if (children.length === 1 && first.tag === 'compute') return compute(first, context);
    if (children.some((child) => child.has('if'))) return this.conditional(children, context);
    if (children.length > 1 || first.tag !== 'gen') return this.joined(children, context);
    const { flag, ...producer } = compileGen(first, context, ['anomaly_flag']);
    if (flag) defineFlag(first.text('anomaly_flag')!, flag, context);
    return producer;
  }

  private switch(element: Element, context: Context, attributes: string[] = []): Switch {
    element.allow(['on', ...attributes], ['map', 'case', 'default']);
    const lookup = compileLookup(element, context);
    const { branches, literals, entries } = lookup;
    const parts = compileBranches(context, entries, branches, (branch, inner) =>
      this.joined(branch.allow(branch.tag === 'case' ? ['is'] : [], CASE_TAGS).children, inner),
    );
    const options = [...branches.map(() => ''), ...literals];
    const cells = (batch: Batch) => {
      const { length } = context.scope.slots(batch);
      return merge(length, [
        { cells: choiceOf(options, entries(batch)), slots: ascending(length) },
        ...parts.map(({ producer, scope }) => ({ cells: producer.cells(batch), slots: scope.slots(batch).outer })),
      ]);
    };
    const producers = parts.map(({ producer }) => producer);
    return {
      cells,
      lookup,
      domainAt: (entry) => (entry < producers.length ? producers[entry].domain?.() : domainOf([options[entry]])),
      type: textType(producers),
      ...(literals.length > 1 ? { separator: sharedSeparator(producers) } : sharedList(producers)),
    };
  }

  private conditional(branches: Element[], context: Context): Producer {
    const stray = branches.find((branch) => branch.tag !== 'gen' || branch.has('name'));
    if (stray)
      throw stray.error('a sequence with `if` branches holds only unnamed <gen>s; move this to its own sequence');
    const [fallback, spare] = branches.filter((branch) => !branch.has('if'));
    if (spare) throw spare.error('only one branch may be the fallback; give this one an `if`');
    const tests = branches.map((branch) => branch.has('if') && new Expression(branch, 'if', context.names));
    const chosen = perBatch((batch) => {
      const { rows, length } = context.scope.slots(batch);
      const marks = batchInts(length).fill(branches.indexOf(fallback));
      let open = ascending(length);
      for (const [index, test] of tests.entries()) {
        if (!test) continue;
        const flags = test.test(batch, takeInts(rows, open));
        const taken = takeInts(open, slotsWhere(flags, 1));
        placeInts(marks, taken, batchInts(taken.length), index);
        if (index < tests.findLastIndex(Boolean)) open = takeInts(open, slotsWhere(flags, 0));
      }
      return marks;
    });
    const parts = compileBranches(context, chosen, branches, (gen, inner) =>
      compileGen(gen, inner, ['if', 'anomaly_flag']),
    );
    for (const name of new Set(branches.flatMap((branch) => branch.text('anomaly_flag') ?? []))) {
      const flagged = parts
        .filter((_, index) => branches[index].text('anomaly_flag') === name)
        .map(({ producer, scope }) => ({ producer: producer.flag!, scope }));
      const [{ producer: first }] = flagged;
      const cells = alternatives(context, flagged);
      const filled = (batch: Batch) => mapText(cells(batch), (text) => text || 'false');
      defineFlag(name, { ...first, cells: first.separator === undefined ? filled : cells }, context);
    }
    const producers = parts.map(({ producer }) => producer);
    return { cells: alternatives(context, parts), type: textType(producers), ...sharedList(producers) };
  }

  /** Generators, literals and mixes, run together. A lone field has no type of its own, but may be a list. */
  private joined(children: Element[], context: Context, attributes: string[] = []): Producer {
    const parts = children.map((child, index) => {
      if (child.tag === 'data') return child.allow(attributes).body;
      if (child.tag === 'mix') return this.nestedMix(child, partContext(context, index));
      if (child.tag === 'switch') return this.switch(child, partContext(context, index));
      if (child.tag === 'compute') throw child.error('a <compute> stands alone; move it to its own <sequence>');
      return compileGen(child, partContext(context, index), attributes);
    });
    const producers = parts.filter((part) => typeof part !== 'string');
    const cells = (batch: Batch) =>
      concatenate(
        context.scope.slots(batch).length,
        parts.map((part) => (typeof part === 'string' ? part : part.cells(batch))),
      );
    const separator = sharedSeparator(producers);
    const listing = domainOfJoined(parts);
    if (children.length !== 1 || children[0].tag !== 'gen')
      return { ...listing, cells, separator, type: textType(producers) };
    return {
      ...listing,
      cells,
      separator,
      longest: producers[0].longest,
      unformatted: producers[0].unformatted,
      type: children[0].has('name') ? withLeaf(producers[0].type, STRING) : producers[0].type,
    };
  }

  private nestedMix(element: Element, outer: Context): Producer {
    const context = this.underParent(element, outer);
    const producer = this.mix(element, context);
    if (element.has('name')) define(element.text('name')!, producer, context);
    if (context.scope === outer.scope) return producer;
    return { ...producer, domain: undefined, cells: alternatives(outer, [{ producer, scope: context.scope }]) };
  }

  private mix(element: Element, context: Context): Producer {
    const listing = ['repeat', 'separator'].find((name) => element.has(name));
    if (listing) throw element.error(`a <mix> picks one case; put ${listing} on a <gen> in a <case>`, listing);
    element.allow(['name', 'percent', 'parent', 'flag'], ['case']);
    const cases = element.children.map((child) => child.allow(['anomaly'], CASE_TAGS));
    if (cases.length === 0) throw element.error('the <mix> is empty; put a <case> in it');
    const isAnomaly = cases.map((child) => Number(child.flag('anomaly') ?? false));
    if (element.has('flag') !== isAnomaly.includes(1)) {
      throw element.has('flag')
        ? element.error('flag needs a <case anomaly="true">; mark one, or remove flag', 'flag')
        : cases[isAnomaly.indexOf(1)].error('anomaly needs a flag on its <mix>; add flag="Name"', 'anomaly');
    }
    const weights = weightsOf(element, cases.length);
    const chosen = perBatch(inShares(weights, context.key, context.scope));
    const parts = compileBranches(context, chosen, cases, ({ children }, inner) => this.joined(children, inner));
    const producers = parts.map(({ producer }) => producer);
    const producer = {
      cells: perBatch(alternatives(context, parts)),
      type: sharedType(producers),
      ...sharedList(producers),
      domain: () => domainOfCases(producers, weights),
    };
    if (element.has('flag')) {
      const flags = isAnomaly.map((flag) => String(flag === 1));
      const cells = (batch: Batch) => choiceOf(flags, chosen(batch));
      define(element.text('flag')!, { cells, type: BOOL }, context, 'false');
    }
    return producer;
  }
}

const leafOf = (type: Type): Type => (type.kind === 'list' ? type.element : type);

/** The same shape and nullability around another kind of value. */
function withLeaf(type: Type, leaf: Type, nullable = leafOf(type).nullable): Type {
  return type.kind === 'list' ? { ...type, element: { ...leaf, nullable } } : { ...leaf, nullable };
}

function sharedType(producers: Producer[]): Type {
  const kinds = producers.map(({ type, separator }) =>
    [printType(withLeaf(type, leafOf(type), false)), type.kind === 'list' && separator].join(),
  );
  if (new Set(kinds).size > 1) return textType(producers);
  const [{ type }] = producers;
  return withLeaf(
    type,
    leafOf(type),
    producers.some(({ type }) => leafOf(type).nullable),
  );
}
