// Compiles a <compute>: its names, loops and branches.
import { show } from '../../../base/show.js';
import { STRING } from '../../../schema/types.js';
import { batchFloats, batchInts } from '../cells/arena.js';
import { constant, counting, type Part } from '../cells/cells.js';
import { merge, startsOf, takeInts } from '../cells/combine.js';
import { asText, numbersOf } from '../cells/convert.js';
import { type Element, suggest } from '../config/element.js';
import type { Context } from '../context.js';
import type { Num } from '../decimal.js';
import { failure } from '../expression/values.js';
import type { Names } from '../names.js';
import type { Producer } from '../producer.js';
import type { Batch } from '../run/batch.js';
import { slotsWhere } from '../run/scope.js';
import {
  type Column,
  charactersOf,
  type Elements,
  integersOf,
  isCells,
  isUniform,
  mergeLanes,
  takeLanes,
  uniform,
  type Value,
  valuesOf,
} from './column.js';
import { asInteger, asList, type Evaluate, elementsOf, Frame, isWholeNumber, parseInteger } from './frame.js';
import { OPERATIONS, type Operation, PREDICATES } from './operations.js';

const LOOP_VALUES = ['current', 'current_index', 'acc'];
const VALUE_TAGS = [...'int str list field use each reduce at choose'.split(' '), ...LOOP_VALUES];
const COUNTS = ['_count', '_total'];

function always(value: Value): Evaluate {
  if (typeof value === 'string') return ({ length }) => constant(value, length);
  let filled: Float64Array | Value[] = new Float64Array();
  return ({ length }) => {
    if (typeof value !== 'number')
      return filled.length === length ? filled : (filled = new Array<Value>(length).fill(value));
    if (filled.length < length) filled = new Float64Array(length).fill(value);
    return uniform((filled as Float64Array).subarray(0, length));
  };
}

function elementsIn(over: Element, frame: Frame, column: Column): Elements {
  const characters = isCells(column) && charactersOf(column);
  if (characters) return characters;
  const values = valuesOf(column);
  const lists = frame.map(over, (lane) => elementsOf(values[lane]));
  const lengths = batchInts(lists.length);
  for (let lane = 0; lane < lists.length; lane++) lengths[lane] = lists[lane].length;
  return { lengths, at: (index, lanes) => Array.from(lanes, (lane) => lists[lane][index]) };
}

/** The lanes that have more elements than that, and the fewest that one of them has. */
function longerThan(count: number, lanes: Int32Array, lengths: Int32Array): [lanes: Int32Array, shortest: number] {
  const kept = batchInts(lanes.length);
  let [found, shortest] = [0, Infinity];
  for (let i = 0; i < lanes.length; i++) {
    if (lengths[lanes[i]] <= count) continue;
    kept[found++] = lanes[i];
    shortest = Math.min(shortest, lengths[lanes[i]]);
  }
  return [kept.subarray(0, found), shortest];
}

/** Undefined if an index lies outside the table. */
function lookedUp(table: Float64Array, indices: Float64Array): Float64Array | undefined {
  const found = batchFloats(indices.length);
  for (let lane = 0; lane < found.length; lane++) {
    if (!(indices[lane] >= 0 && indices[lane] < table.length)) return undefined;
    found[lane] = table[indices[lane] | 0];
  }
  return found;
}

function integerIn(element: Element, attribute: string, text = element.required(attribute)): Num {
  const digits = text.trim();
  if (isWholeNumber(digits) && BigInt.asIntN(64, BigInt(digits)) === BigInt(digits)) return parseInteger(digits);
  throw element.error(`${show(text)} is not an integer of 64 bits; text goes in <str v="…"/>`, attribute, 0);
}

class Compiler {
  constructor(
    private readonly names: Names,
    /** What is bound here: the tags of a loop's values, and `let` with a name. */
    private readonly bound: readonly string[] = [],
  ) {}

  private with(...bound: string[]): Compiler {
    return new Compiler(this.names, [...this.bound, ...bound]);
  }

  /** Any <let>s, and one value. */
  body(holder: Element, attributes: string[] = []): Evaluate {
    holder.allowAttributes(attributes);
    let inner: Compiler = this;
    let result: Evaluate | undefined;
    const lets: [string, Evaluate][] = [];
    for (const child of holder.children) {
      if (child.tag === 'let') {
        const key = `let ${child.required('name')}`;
        if (inner.bound.includes(key))
          throw child.error(`${show(child.text('name'))} is already bound; choose another name`, 'name', 0);
        lets.push([key, inner.body(child, ['name'])]);
        inner = inner.with(key);
      } else if (result)
        throw child.error(`${holder.label} holds one value; name the others with <let>, or <concat> them`);
      else result = child.tag === 'result' && holder.tag === 'compute' ? inner.body(child) : inner.value(child);
    }
    if (!result) throw holder.error(`${holder.label} holds no value; put one in it`);
    return (frame) => {
      for (const [key, evaluate] of lets) frame.bind(key, evaluate(frame));
      return result(frame);
    };
  }

  /** The children that play these roles, all of which are needed. */
  private slots(element: Element, tags: string[], attributes: string[] = []): Element[] {
    element.allow(attributes, tags);
    const absent = tags.find((tag) => !element.child(tag));
    if (absent) throw element.error(`${element.label} needs <${absent}>; add it`);
    return tags.map((tag) => element.child(tag)!);
  }

  private operation(element: Element, { attributes = [], takes, compile }: Operation): Evaluate {
    const { children } = element.allowAttributes(attributes);
    const [least, most] = takes;
    if (children.length < least || children.length > most) {
      const wanted = `${least}${most > least ? ' or more' : ''} ${most === 1 ? 'child' : 'children'}`;
      throw element.error(`${element.label} takes ${wanted}, not ${children.length}`);
    }
    const [first] = children;
    if (['is_digit', 'encode'].includes(element.tag) && first.tag === 'field' && COUNTS.includes(first.text('name')!)) {
      throw first.error(`${element.label} takes a character, and this is a number; put a <concat> around it`);
    }
    const isComparison = element.tag !== 'is_digit' && Object.hasOwn(PREDICATES, element.tag);
    const word = isComparison && children.find((child) => child.tag === 'str' && !isWholeNumber(child.text('v') ?? ''));
    if (word) throw word.error(`${element.label} compares integers, and ${show(word.text('v') ?? '')} is none`);
    const joined = element.tag === 'join' && this.joinedEach(element);
    if (joined) return joined;
    const operand = (child: Element) =>
      child.tag === 'in' && element.tag === 'join' ? this.body(child) : this.value(child);
    return compile(element, children.map(operand));
  }

  private value(element: Element): Evaluate {
    const { tag } = element;
    if (Object.hasOwn(OPERATIONS, tag)) return this.operation(element, OPERATIONS[tag]);
    if (tag === 'use' || LOOP_VALUES.includes(tag)) return this.reference(element);
    if (tag === 'int') return always(integerIn(element.allow(['v']), 'v'));
    if (tag === 'str') return always(element.allow(['v']).text('v') ?? '');
    if (tag === 'list' || tag === 'field' || tag === 'each' || tag === 'reduce' || tag === 'at' || tag === 'choose') {
      return this[tag](element);
    }
    if (Object.hasOwn(PREDICATES, tag))
      throw element.error(`<${tag}> gives no value; put it in the <test> of a <when>`);
    const advice = tag === 'var' ? '; write <use>' : suggest(tag, [...VALUE_TAGS, ...Object.keys(OPERATIONS)]);
    throw element.error(`<${tag}> is not a value of <compute>${advice}`);
  }

  private reference(element: Element): Evaluate {
    const { tag } = element;
    const key = tag === 'use' ? `let ${element.allow(['name']).required('name')}` : element.allow([]).tag;
    if (this.bound.includes(key)) return (frame) => frame.read(key);
    if (tag === 'use') throw element.error(`no <let> before this binds ${show(element.text('name'))}`, 'name', 0);
    throw element.error(`<${tag}> has a value only in the <do> of ${tag === 'acc' ? 'a' : 'an <each> or'} <reduce>`);
  }

  private field(element: Element): Evaluate {
    const source = this.names.named(element.allow(['name']), 'name');
    const name = element.required('name').trim();
    const ofRows = (batch: Batch) =>
      COUNTS.includes(name) ? (numbersOf(source.cells(batch)) as Float64Array) : source.cells(batch);
    return (frame) => frame.read(`field ${name}`, ofRows);
  }

  private list(element: Element): Evaluate {
    element.allowAttributes(['v']);
    if (element.has('v')) {
      const pieces = element.allow(['v']).required('v').split(',');
      return always(pieces.filter((piece) => piece.trim() !== '').map((piece) => integerIn(element, 'v', piece)));
    }
    const items = element.children.map((child) => this.value(child));
    return (frame) => {
      const columns = items.map((item) => valuesOf(item(frame)));
      return frame.map(element, (lane) => columns.map((column) => column[lane]));
    };
  }

  private at(element: Element): Evaluate {
    const [within, place] = this.slots(element, ['in', 'index'], ['default']);
    const slots = [this.body(within), this.body(place)];
    const isTable = within.children.length === 1 && within.children[0].tag === 'list' && within.children[0].has('v');
    const otherwise = element.has('default') ? integerIn(element, 'default') : undefined;
    return (frame) => {
      const columns = slots.map((slot) => slot(frame));
      const table = isTable && frame.length > 0 && integersOf((columns[0] as Value[][])[0]);
      const places = table && integersOf(columns[1]);
      const quick = places && lookedUp(table, places);
      if (quick) return quick;
      const [lists, indices] = columns.map(valuesOf);
      return frame.map(element, (lane) => {
        const list = asList(lists[lane]);
        const found = list[Number(asInteger(indices[lane]))] ?? otherwise;
        if (found !== undefined) return found;
        throw failure(`a list of ${list.length} has no index ${indices[lane]}; add a default`);
      });
    };
  }

  /** Calls `step` for the first elements of all lanes, then for the second ones, and so on. */
  private walk(over: Element): (frame: Frame, step: (inner: Frame, lanes: Int32Array) => void) => void {
    const evaluate = this.body(over);
    return (frame, step) => {
      const { lengths, at } = elementsIn(over, frame, evaluate(frame));
      let lanes = counting(frame.length);
      for (let index = 0, shortest = 0; ; index++) {
        if (index === shortest) [lanes, shortest] = longerThan(index, lanes, lengths);
        if (lanes.length === 0) return;
        const indices = uniform(batchFloats(lanes.length).fill(index));
        step(frame.select(lanes).bind('current', at(index, lanes)).bind('current_index', indices), lanes);
      }
    };
  }

  /** Calls `step` with what an <each> gives for the first elements of all lanes, then for the second ones, and so on. */
  private steps(
    each: Element,
  ): (frame: Frame, step: (column: Column, lanes: Int32Array, inner: Frame) => void) => void {
    const [over, action] = this.slots(each, ['over', 'do']);
    const [walk, body] = [this.walk(over), this.with('current', 'current_index').body(action)];
    return (frame, step) => walk(frame, (inner, lanes) => step(body(inner), lanes, inner));
  }

  private each(element: Element): Evaluate {
    const steps = this.steps(element);
    return (frame) => {
      const lists = frame.map(element, (): Value[] => []);
      steps(frame, (column, lanes) => {
        const values = valuesOf(column);
        for (let i = 0; i < lanes.length; i++) lists[lanes[i]].push(values[i]);
      });
      return lists;
    };
  }

  /** A <join> of an <each> makes its text without making a list for each lane. Undefined for any other <join>. */
  private joinedEach(join: Element): Evaluate | undefined {
    const [child] = join.children;
    const [each, spare] = child.tag === 'in' ? child.allowAttributes([]).children : [child];
    if (each?.tag !== 'each' || spare) return undefined;
    const [steps, separator] = [this.steps(each), join.text('sep') ?? ''];
    return (frame) => {
      const parts: Part[] = [];
      const lengths = batchInts(frame.length);
      steps(frame, (column, lanes, inner) => {
        parts.push({ cells: inner.text(join, column), slots: lanes });
        for (let i = 0; i < lanes.length; i++) lengths[lanes[i]]++;
      });
      const starts = startsOf(lengths);
      const placed = parts.map(({ cells, slots: lanes }, index): Part => {
        const slots = takeInts(starts, lanes);
        for (let i = 0; i < slots.length; i++) slots[i] += index;
        return { cells, slots };
      });
      const elements = merge(starts[frame.length], placed);
      return asText({ kind: 'lists', length: frame.length, lengths, elements, separator });
    };
  }

  private reduce(element: Element): Evaluate {
    const [over, init, action] = this.slots(element, ['over', 'init', 'do']);
    const [walk, first, body] = [this.walk(over), this.body(init), this.with(...LOOP_VALUES).body(action)];
    return (frame) => {
      let totals = first(frame);
      walk(frame, (inner, lanes) => {
        const column = body(inner.bind('acc', lanes.length === frame.length ? totals : takeLanes(totals, lanes)));
        totals = mergeLanes(frame.length, [
          { column: totals, lanes: counting(frame.length) },
          { column, lanes },
        ]);
      });
      return totals;
    };
  }

  private test(element: Element): Evaluate {
    const [predicate, spare] = element.allow([], Object.keys(PREDICATES)).children;
    if (!predicate || spare) throw element.error('<test> holds one predicate, such as <equals>');
    return this.operation(predicate, PREDICATES[predicate.tag]);
  }

  /** A branch is evaluated only for the lanes that take it, so it cannot fail on others. */
  private choose(element: Element): Evaluate {
    const last = element.allow([], ['when', 'otherwise']).child('otherwise');
    if (!last) throw element.error('<choose> needs <otherwise>; add it');
    const branches = element.children
      .filter((child) => child !== last)
      .map((when) => this.slots(when, ['test', 'then']))
      .map(([test, then]): [Evaluate | undefined, Evaluate] => [this.test(test), this.body(then)]);
    branches.push([undefined, this.body(last)]);
    return (frame) => {
      const parts: { column: Column; lanes: Int32Array }[] = [];
      const framed = (lanes: Int32Array): Frame => (lanes.length === frame.length ? frame : frame.select(lanes));
      let open = counting(frame.length);
      for (const [test, then] of branches) {
        if (open.length === 0) break;
        const holds = test && integersOf(test(framed(open)))!;
        if (holds && isUniform(holds)) {
          if (!holds[0]) continue;
          parts.push({ column: then(framed(open)), lanes: open });
          break;
        }
        const lanes = holds ? takeInts(open, slotsWhere(holds, 1)) : open;
        if (lanes.length > 0) parts.push({ column: then(framed(lanes)), lanes });
        if (holds) open = takeInts(open, slotsWhere(holds, 0));
      }
      return mergeLanes(frame.length, parts);
    };
  }
}

export function compute(element: Element, { names, scope }: Context): Producer {
  const evaluate = new Compiler(names).body(element);
  const fields = element.descendants().filter(({ tag }) => tag === 'field');
  const inputs = fields.map((field) => names.named(field, 'name'));
  const cells: Producer['cells'] = (batch) => {
    // A batch of no rows takes no branch, but must ask for all that one could need.
    if (batch.length === 0) for (const input of inputs) input.cells(batch);
    const frame = new Frame(batch, scope.slots(batch).rows);
    return frame.text(element, evaluate(frame));
  };
  return { cells, type: STRING };
}
