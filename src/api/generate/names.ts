// The sources of a config, by name. Each is compiled on first use, since an `if` may name one that comes later.

import { show } from '../../base/show.js';
import { didYouMean } from '../../base/suggest.js';
import { STRING } from '../../schema/types.js';
import { batchInts } from './cells/arena.js';
import { ascending, booleans, type Cells, constant, constantNumber, countedRows, fixed } from './cells/cells.js';
import type { Element } from './config/element.js';
import type { Marker } from './config/marker.js';
import type { ConfigText } from './config/text.js';
import type { Producer } from './producer.js';
import { type Batch, perBatch } from './run/batch.js';

/** A chain of sources that each read the one before is evaluated by recursion. */
const MAX_CHAIN = 150;

interface Entry {
  /** Where it is declared; a built-in comes before everything. */
  at: number;
  /** Compiles the sequence or mix that holds it, which defines it. */
  compile?(): void;
  source?: Producer;
  chain: number;
}

function flagOnRow(row: number): (batch: Batch) => Cells {
  return ({ start, length }) => {
    const flags = batchInts(length);
    if (row >= start && row < start + length) flags[row - start] = 1;
    return booleans(flags);
  };
}

/** A built-in of a line with `each`, whose printer makes its cells. */
const itemSource = (): Producer => ({ cells: ({ length }) => constant('', length), type: STRING });
export const [ITEM, ITEM_ID] = [itemSource(), itemSource()];
const ITEM_SOURCES = new Map(Object.entries({ _item: ITEM, _item_id: ITEM_ID }));

export class Names {
  /** Whether a line with `each` is being compiled. */
  hasItems = false;
  private readonly entries = new Map<string, Entry>();
  /** The longest chain that each source being compiled has read. */
  private readonly chains: number[] = [];

  constructor(
    private readonly config: ConfigText,
    count: number,
    /** How the config's text marks a name to insert. */
    readonly marker: Marker,
  ) {
    const builtIn: Record<string, (batch: Batch) => Cells> = {
      _count: ({ start, length }) => fixed(countedRows(ascending(length), start, Math.min(1, count), 1)),
      _total: ({ length }) => constantNumber({ units: count, places: 0 }, length),
      _first: flagOnRow(0),
      _last: flagOnRow(count - 1),
    };
    for (const [name, cells] of Object.entries(builtIn)) {
      this.entries.set(name, { at: -1, chain: 0, source: { cells: perBatch(cells), type: STRING } });
    }
  }

  get all(): string[] {
    return [...this.entries.keys()];
  }

  /** Those that the config declares, once all are compiled. */
  get declared(): Map<string, Producer> {
    return new Map([...this.entries].flatMap(([name, { at, source }]) => (at >= 0 && source ? [[name, source]] : [])));
  }

  nameOf(source: Producer): string {
    return this.all.find((name) => this.entries.get(name)!.source === source)!;
  }

  isBuiltIn(source: Producer): boolean {
    return [...this.entries.values()].some((entry) => entry.at < 0 && entry.source === source);
  }

  /** `name` is what `attribute` holds, or is made from it. An entry without `compile` only holds fields. */
  declare(name: string, element: Element, attribute: string, compile?: () => void): void {
    if (!/^[^\s|{}](?:[^|{}]*[^\s|{}])?$/.test(element.required(attribute))) {
      throw element.expected(attribute, 'a name, without |, { or } and without spaces at its ends');
    }
    const earlier = this.entries.get(name);
    if (earlier?.at === -1 || ITEM_SOURCES.has(name)) {
      throw element.error(`${show(name)} is a built-in name; choose another`, attribute, 0);
    }
    if (earlier) {
      const { line } = this.config.positionOf(earlier.at);
      throw element.error(`the name ${show(name)} is already declared on line ${line}; choose another`, attribute, 0);
    }
    if (name.startsWith('_')) element.warn('TDC keeps names that start with _ for its built-ins', attribute, 0);
    this.entries.set(name, { at: element.at, compile, chain: 0 });
  }

  define(name: string, producer: Producer): Producer {
    const source = { ...producer, cells: perBatch(producer.cells) };
    Object.assign(this.entries.get(name)!, { source, chain: this.chains.at(-1)! + 1 });
    return source;
  }

  /** Wraps the compiling of a sequence or mix, so that it happens once. */
  compiler(compile: () => void): () => void {
    let hasStarted = false;
    let failure: unknown;
    return () => {
      // Whatever reads a faulty source fails with the same fault, which is then reported once.
      if (failure) throw failure;
      if (hasStarted) return;
      hasStarted = true;
      this.chains.push(0);
      try {
        compile();
      } catch (error) {
        throw (failure = error);
      } finally {
        this.chains.pop();
      }
    };
  }

  holdsOnlyFields(name: string): boolean {
    const entry = this.entries.get(name);
    return !!entry && !entry.compile && !entry.source;
  }

  /** `offset` is where the name is used. */
  find(name: string, offset: number, mustBeEarlier: boolean): Producer | undefined {
    if (ITEM_SOURCES.has(name)) {
      if (this.hasItems) return ITEM_SOURCES.get(name);
      throw this.config.error(offset, `${name} has a value only in a <line each="…">`);
    }
    const entry = this.entries.get(name);
    if (!entry) return undefined;
    const fail = (problem: string): Error => this.config.error(offset, `${show(name)} ${problem}`);
    if (this.holdsOnlyFields(name)) {
      throw fail(
        `holds only fields; name one, such as ${show(this.all.find((other) => other.startsWith(`${name}.`)))}`,
      );
    }
    if (mustBeEarlier && entry.at > offset) throw fail('is declared later; it must be declared earlier, so move it up');
    if (Math.max(entry.chain, this.chains.length) > MAX_CHAIN) {
      throw fail(`ends a chain of more than ${MAX_CHAIN} sources that read one another; shorten it`);
    }
    entry.compile?.();
    if (!entry.source) throw fail('depends on itself; name a source that is declared earlier');
    if (this.chains.length > 0) this.chains.push(Math.max(this.chains.pop()!, entry.chain));
    return entry.source;
  }

  get(name: string, offset: number, mustBeEarlier: boolean): Producer {
    const source = this.find(name, offset, mustBeEarlier);
    if (source) return source;
    const advice = didYouMean(name, this.all) || '; declare it as a <sequence> in <env>';
    throw this.config.error(offset, `no source is named ${show(name)}${advice}`);
  }

  /** The earlier source that an attribute names. */
  named(element: Element, attribute: string): Producer {
    return this.get(element.required(attribute).trim(), element.offsetOf(attribute, 0), true);
  }

  /** A source, or as in `Plan.Pro` a source and a value that it may hold. */
  findWithValue(
    text: string,
    offset: number,
    mustBeEarlier: boolean,
  ): { source: Producer; value?: string } | undefined {
    for (let end = text.length; end > 0; end = text.lastIndexOf('.', end - 1)) {
      const source = this.find(text.slice(0, end), offset, mustBeEarlier);
      if (source) return { source, value: end < text.length ? text.slice(end + 1) : undefined };
    }
    return undefined;
  }
}
