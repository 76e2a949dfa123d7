// Compiles the <line>s of the block and of the fixtures.
import { show } from '../../../base/show.js';
import { type Filter, parseFilter } from '../cells/filters.js';
import type { Element } from '../config/element.js';
import { Expression } from '../expression/expression.js';
import type { Names } from '../names.js';
import type { Producer } from '../producer.js';

/** One `${{...}}`. */
export interface Insertion {
  source: Producer;
  filters: Filter[];
}

export interface Data {
  element: Element;
  condition?: Expression;
  parts: (string | Insertion)[];
}

/** The list that a line is printed for, once for each element. */
export interface Each {
  list: Producer;
  /** `_item_id` gives each row `stride` numbers, of which this list's follow the first `offset`. */
  offset: number;
  stride: number;
}

export interface Line {
  each?: Each;
  condition?: Expression;
  data: Data[];
}

/** `at` is where `text` stands in the config. */
function insertionOf(text: string, at: number, { config }: Element, names: Names): Insertion {
  const [name, ...filters] = text.split('|').map((part) => {
    const start = at + part.length - part.trimStart().length;
    at += part.length + 1;
    return { text: part.trim(), start };
  });
  return {
    source: names.get(name.text, name.start, false),
    filters: filters.map(({ text, start }) => parseFilter(text, config, start)),
  };
}

function partsOf(element: Element, names: Names): Data['parts'] {
  const { body, bodyAt } = element;
  const parts: Data['parts'] = [];
  let done = 0;
  const { open, close } = names.marker;
  for (let at = body.indexOf(open); at >= 0; at = body.indexOf(open, done)) {
    const start = at + open.length;
    const end = body.indexOf(close, start);
    // A marker such as [ is common enough in plain text.
    if (end < 0 && open !== '${{') break;
    if (end < 0) throw element.config.error(bodyAt + at, `${open} is never closed; end it with ${close}`);
    const insertion = element.config.attempt(() => insertionOf(body.slice(start, end), bodyAt + start, element, names));
    parts.push(body.slice(done, at), insertion ?? '');
    done = end + close.length;
  }
  return [...parts, body.slice(done)].filter((part) => part !== '');
}

function eachOf(line: Element, names: Names): Each {
  const list = names.get(line.required('each').trim(), line.offsetOf('each', 0), false);
  if (list.longest === undefined) throw line.expected('each', 'a source whose generator has repeat');
  const lists = [...names.declared.values()].filter(({ longest }) => longest !== undefined);
  const room = (some: Producer[]): number => some.reduce((total, { longest }) => total + longest!, 0);
  return { list, offset: room(lists.slice(0, lists.indexOf(list))), stride: room(lists) };
}

function conditionOf(element: Element, names: Names): Expression | undefined {
  return element.has('if') ? element.config.attempt(() => new Expression(element, 'if', names)) : undefined;
}

function compileData(element: Element, line: Element, names: Names): Data {
  element.allow(['if', 'name', 'type']).needBeside('type', 'name');
  const column = `the column ${show(element.text('name'))}`;
  const conditional = element.has('name') && [element, line].find((owner) => owner.has('if'));
  if (conditional) {
    throw conditional.error(`${column} needs a cell on every row, so it takes no if; use a conditional sequence`, 'if');
  }
  if (element.has('name') && line.has('each')) {
    throw line.error(
      `${column} has one cell for each row, so its line takes no each; a column can hold the list`,
      'each',
    );
  }
  return { element, condition: conditionOf(element, names), parts: partsOf(element, names) };
}

function compileLine(line: Element, isInBlock: boolean, names: Names): Line {
  const { config, children } = line.allow(isInBlock ? ['if', 'each'] : ['if'], ['data']);
  const each = line.has('each') ? config.attempt(() => eachOf(line, names)) : undefined;
  names.hasItems = line.has('each');
  const data = children.flatMap((element) => config.attempt(() => compileData(element, line, names)) ?? []);
  const condition = conditionOf(line, names);
  names.hasItems = false;
  return { each, condition, data };
}

export function compileLines(holder: Element, names: Names): Line[] {
  const { config, children, tag } = holder;
  config.attempt(() => holder.allow([], ['line']));
  return children.flatMap((line) => config.attempt(() => compileLine(line, tag === 'block', names)) ?? []);
}
