// The values of <compute>. Each tag is evaluated for many lanes at once: rows, or the elements of their lists.
import { InlayError } from '../../../base/errors.js';
import { show } from '../../../base/show.js';
import { type Cells, fromStrings } from '../cells/cells.js';
import type { Element } from '../config/element.js';
import { type Num, parseNumber } from '../decimal.js';
import { failure, in64Bits } from '../expression/values.js';
import type { Batch } from '../run/batch.js';
import { type Column, cellsOf, isDigit, takeLanes, type Value } from './column.js';

export type Evaluate<Result = Column> = (frame: Frame) => Result;

export class Frame {
  readonly length: number;
  private readonly bound = new Map<string, Column>();

  constructor(
    readonly batch: Batch,
    /** Each lane's place in the parent or, without a parent, its row in the batch. They ascend. */
    private readonly lanes: Int32Array,
    private readonly parent?: Frame,
  ) {
    this.length = lanes.length;
  }

  /** A frame of some of the lanes. */
  select(lanes: Int32Array): Frame {
    return new Frame(this.batch, lanes, this);
  }

  bind(name: string, column: Column): this {
    this.bound.set(name, column);
    return this;
  }

  /** A bound value, or else the one that `ofRows` gives for each row of the batch. */
  read(name: string, ofRows?: (batch: Batch) => Column): Column {
    if (!this.bound.has(name)) {
      const outer = this.parent ? this.parent.read(name, ofRows) : ofRows!(this.batch);
      this.bound.set(name, outer.length === this.length ? outer : takeLanes(outer, this.lanes));
    }
    return this.bound.get(name)!;
  }

  text(element: Element, column: Column): Cells {
    return cellsOf(column) ?? fromStrings(this.map(element, (lane) => asText((column as Value[])[lane])));
  }

  private rowOf(lane: number): number {
    return this.parent ? this.parent.rowOf(this.lanes[lane]) : this.batch.start + this.lanes[lane];
  }

  /** Works out each lane, and names the row and the tag in a failure. */
  map<Result>(element: Element, compute: (lane: number) => Result): Result[] {
    const results = new Array<Result>(this.length);
    let lane = 0;
    try {
      for (; lane < results.length; lane++) results[lane] = compute(lane);
    } catch (error) {
      if (!(error instanceof InlayError)) throw error;
      const place = `${element.label} on line ${element.line}`;
      throw new InlayError(error.code, `${error.reason}, in ${place}`, { row: this.rowOf(lane) + 1 });
    }
    return results;
  }
}

export const isWholeNumber = (text: string): boolean => /^-?\d+$/.test(text);

export function asText(value: Value): string {
  if (typeof value === 'object') throw failure('expected text but found a list; put a <join> around it');
  return String(value);
}

/** Text counts as a number only if it is a single digit. */
export function asInteger(value: Value): Num {
  if (typeof value === 'number' || typeof value === 'bigint') return value;
  if (typeof value === 'object') throw failure('expected an integer but found a list');
  if (isDigit(value)) return Number(value);
  throw failure(`expected an integer but found the text ${show(value)}; put a <to_number> around it`);
}

export function parseInteger(value: Value): Num {
  if (typeof value !== 'string') return asInteger(value);
  if (!isWholeNumber(value)) throw failure(`${show(value)} is not an integer`);
  const number = parseNumber(value);
  return typeof number === 'bigint' || value.length > 15 ? in64Bits(BigInt(value)) : number;
}

export function asList(value: Value): readonly Value[] {
  if (typeof value === 'object') return value;
  throw failure(`expected a list but found ${show(value)}`);
}

/** The elements of a list, or the characters of text. */
export function elementsOf(value: Value): ArrayLike<Value> {
  if (typeof value === 'string') return /[\ud800-\udfff]/.test(value) ? [...value] : value;
  if (typeof value === 'object') return value;
  throw failure(`expected a list or text but found the integer ${value}`);
}
