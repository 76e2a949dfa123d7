// Compiles a <compute>: its names, loops and branches.
import { show } from '../../../base/show.js';
import { columnsKernel } from '../../../kernel/generated/columns.js';
import { generateKernel } from '../../../kernel/generated/generate.js';
import { STRING } from '../../../schema/types.js';
import { batchArray, batchInts, onArrays } from '../cells/arena.js';
import type { Numbers } from '../cells/arithmetic.js';
import { calculateAll } from '../cells/arithmetic.js';
import { ascending, type Cells, constant, type Part } from '../cells/cells.js';
import { merge, startsOf } from '../cells/combine.js';
import { asText, numbersOf } from '../cells/convert.js';
import { placeInts, slotsWhere, takeInts } from '../cells/slots.js';
import { type Element, suggest } from '../config/element.js';
import type { Context } from '../context.js';
import type { Num } from '../decimal.js';
import { failure } from '../expression/values.js';
import type { Names } from '../names.js';
import type { Producer } from '../producer.js';
import type { Batch } from '../run/batch.js';
import { translation } from './characters.js';
import {
  type Column,
  charactersOf,
  type Elements,
  integersOf,
  isCells,
  mergeLanes,
  takeLanes,
  Uniform,
  type Value,
  valuesOf,
} from './column.js';
import { DigitSteps } from './digit-steps.js';
import { asInteger, asList, type Evaluate, elementsOf, Frame, isWholeNumber, parseInteger } from './frame.js';
import { OPERATIONS, type Operation, PREDICATES } from './operations.js';

const LOOP_VALUES = ['current', 'current_index', 'acc'];
const VALUE_TAGS = [...'int str list field use each reduce at choose'.split(' '), ...LOOP_VALUES];
const COUNTS = ['_count', '_total'];

function always(value: Value): Evaluate {
  if (typeof value === 'string') return ({ length }) => constant(value, length);
  if (typeof value === 'number') return ({ length }) => new Uniform(value, length);
  let filled: Value[] = [];
  return ({ length }) => (filled.length === length ? filled : (filled = new Array<Value>(length).fill(value)));
}

function elementsIn(over: Element, frame: Frame, column: Column, isForSum: boolean): Elements {
  const characters = isCells(column) && charactersOf(column, isForSum);
  if (characters) return characters;
  const values = valuesOf(column);
  const lists = frame.map(over, (lane) => elementsOf(values[lane]));
  const lengths = batchInts(lists.length);
  for (let lane = 0; lane < lists.length; lane++) lengths[lane] = lists[lane].length;
  return { lengths, at: (index, lanes) => Array.from(lanes, (lane) => lists[lane][index]) };
}

/** The lanes that have more elements than that, and the fewest that one of them has. */
function longerThan(count: number, lanes: Int32Array, lengths: Int32Array): [lanes: Int32Array, shortest: number] {
  const kept = batchArray(Int32Array, lanes.length + 1);
  const found = onArrays(generateKernel().findLonger, lengths, count, lanes, lanes.length, kept);
  return [kept.subarray(0, found), kept[found]];
}

/** Gives the first elements of all lanes, in a frame of their own, then the second ones, and so on. */
function* walk(over: Element, frame: Frame, column: Column, isForSum = false): Iterable<[Frame, lanes: Int32Array]> {
  const { lengths, at } = elementsIn(over, frame, column, isForSum);
  let lanes = ascending(frame.length);
  for (let index = 0, shortest = 0; ; index++) {
    if (index === shortest) [lanes, shortest] = longerThan(index, lanes, lengths);
    if (lanes.length === 0) return;
    const inner = frame.select(lanes).bind('current', at(index, lanes));
    yield [inner.bind('current_index', new Uniform(index, lanes.length)), lanes];
  }
}

/** Undefined if an index lies outside the table. */
function lookedUp(table: Float64Array, indices: Numbers, length: number): Column | undefined {
  if (typeof indices === 'number') return indices in table ? new Uniform(table[indices], length) : undefined;
  const found = batchArray(Float64Array, length);
  return onArrays(generateKernel().lookUpAll, table, table.length, indices, length, found) ? found : undefined;
}

function integerIn(element: Element, attribute: string, text = element.required(attribute)): Num {
  const digits = text.trim();
  if (isWholeNumber(digits) && BigInt.asIntN(64, BigInt(digits)) === BigInt(digits)) return parseInteger(digits);
  throw element.error(`${show(text)} is not an integer of 64 bits; text goes in <str v="…"/>`, attribute, 0);
}

function integersIn(list: Element): Num[] {
  const pieces = list.allow(['v']).required('v').split(',');
  return pieces.filter((piece) => piece.trim() !== '').map((piece) => integerIn(list, 'v', piece));
}

/** Whether a loop's <do> reads nothing but these of the loop's values, and what its own <let>s bind. */
function readsOnly(action: Element, values: string[]): boolean {
  const inside = action.descendants();
  const isOwn = (use: Element): boolean =>
    inside.some((own) => own.tag === 'let' && own.text('name') === use.text('name'));
  return inside.every((element) => {
    const { tag } = element;
    return tag === 'use' ? isOwn(element) : tag !== 'field' && (values.includes(tag) || !LOOP_VALUES.includes(tag));
  });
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
    if (element.has('v')) return always(integersIn(element));
    const items = element.children.map((child) => this.value(child));
    return (frame) => {
      const columns = items.map((item) => valuesOf(item(frame)));
      return frame.map(element, (lane) => columns.map((column) => column[lane]));
    };
  }

  private at(element: Element): Evaluate {
    const [within, place] = this.slots(element, ['in', 'index'], ['default']);
    const [listsOf, placesOf] = [this.body(within), this.body(place)];
    const [list, spare] = within.children;
    const entries = !spare && list.tag === 'list' && list.has('v') ? integersIn(list) : undefined;
    const table = entries?.every((entry) => typeof entry === 'number') ? Float64Array.from(entries) : undefined;
    const otherwise = element.has('default') ? integerIn(element, 'default') : undefined;
    return (frame) => {
      const lists = table ? undefined : listsOf(frame);
      const places = placesOf(frame);
      const integers = table && integersOf(places);
      const quick = integers !== undefined && lookedUp(table!, integers, frame.length);
      if (quick) return quick;
      const [all, indices] = [lists ?? listsOf(frame), places].map(valuesOf);
      return frame.map(element, (lane) => {
        const list = asList(all[lane]);
        const found = list[Number(asInteger(indices[lane]))] ?? otherwise;
        if (found !== undefined) return found;
        throw failure(`a list of ${list.length} has no index ${indices[lane]}; add a default`);
      });
    };
  }

  private loop(each: Element): { over: Element; action: Element; elements: Evaluate; body: Evaluate } {
    const [over, action] = this.slots(each, ['over', 'do']);
    return { over, action, elements: this.body(over), body: this.with('current', 'current_index').body(action) };
  }

  private each(element: Element): Evaluate {
    const { over, elements, body } = this.loop(element);
    return (frame) => {
      const lists = frame.map(element, (): Value[] => []);
      for (const [inner, lanes] of walk(over, frame, elements(frame))) {
        const values = valuesOf(body(inner));
        for (let i = 0; i < lanes.length; i++) lists[lanes[i]].push(values[i]);
      }
      return lists;
    };
  }

  /** A <join> of an <each> makes its text without making a list for each lane. Undefined for any other <join>. */
  private joinedEach(join: Element): Evaluate | undefined {
    const [child] = join.children;
    const [each, spare] = child.tag === 'in' ? child.allowAttributes([]).children : [child];
    if (each?.tag !== 'each' || spare) return undefined;
    const [{ over, action, elements: walked, body }, separator] = [this.loop(each), join.text('sep') ?? ''];
    const spell = (character: Cells, batch: Batch): Cells => {
      const frame = new Frame(batch, ascending(1)).bind('current', character);
      return frame.text(join, body(frame));
    };
    const translate = readsOnly(action, ['current']) && translation(spell, separator);
    return (frame) => {
      const column = walked(frame);
      const translated = translate && isCells(column) && translate(column, frame.batch);
      if (translated) return translated;
      const parts = Array.from(
        walk(over, frame, column),
        ([inner, slots]): Part => ({ cells: inner.text(join, body(inner)), slots }),
      );
      const lengths = batchInts(frame.length);
      for (const [index, { slots }] of parts.entries()) placeInts(lengths, slots, batchInts(slots.length), index + 1);
      const starts = startsOf(lengths);
      const placed = parts.map(({ cells, slots: lanes }, index): Part => {
        const slots = takeInts(starts, lanes);
        onArrays(columnsKernel().addToAll, slots, slots.length, index);
        return { cells, slots };
      });
      const elements = merge(starts[frame.length], placed);
      return asText({ kind: 'lists', length: frame.length, lengths, elements, separator });
    };
  }

  private reduce(element: Element): Evaluate {
    const [over, init, action] = this.slots(element, ['over', 'init', 'do']);
    const encodes = action.descendants().some(({ tag }) => tag === 'encode');
    const [elements, first, body] = [this.body(over), this.body(init), this.with(...LOOP_VALUES).body(action)];
    const [literal, spare] = init.children;
    const opening = literal.tag === 'int' && !spare && integerIn(literal, 'v');
    const isClosed = typeof opening === 'number' && readsOnly(action, LOOP_VALUES);
    const steps = isClosed && new DigitSteps(opening, body, !readsOnly(action, ['current', 'acc']));
    return (frame) => {
      let totals = first(frame);
      const walked = elements(frame);
      const reduced = steps && isCells(walked) && steps.reduce(walked, frame.batch);
      if (reduced) return reduced;
      for (const [inner, lanes] of walk(over, frame, walked, !encodes)) {
        const hasAll = lanes.length === frame.length;
        const column = body(inner.bind('acc', hasAll ? totals : takeLanes(totals, lanes)));
        totals = hasAll
          ? column
          : mergeLanes(frame.length, [
              { column: totals, lanes: ascending(frame.length) },
              { column, lanes },
            ]);
      }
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
      let open: Int32Array | undefined;
      for (const [test, then] of branches) {
        const inner = open ? frame.select(open) : frame;
        if (inner.length === 0) break;
        const holds = test ? integersOf(test(inner))! : 1;
        if (holds === 0) continue;
        if (typeof holds === 'number') {
          if (!open) return then(frame);
          parts.push({ column: then(inner), lanes: open });
          break;
        }
        const [lanes, others] = [1, 0]
          .map((wanted) => slotsWhere(holds, wanted))
          .map((own) => (open ? takeInts(open, own) : own));
        if (lanes.length > 0) parts.push({ column: then(frame.select(lanes)), lanes });
        open = others;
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
    const column = evaluate(frame);
    // Adding 0 turns -0 into 0.
    return frame.text(
      element,
      column instanceof Float64Array ? (calculateAll('+', column, 0) as Float64Array) : column,
    );
  };
  return { cells, type: STRING };
}
