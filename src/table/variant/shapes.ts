// Makes objects whose keys are only known row by row. Keys that keep coming together get a generated literal.
import { compile, literal, setOwn } from '../../compile.js';
import { corrupt } from '../../errors.js';
import { show } from '../../show.js';

type Make = (values: unknown[], at: number) => object;

const USES_BEFORE_COMPILING = 32;
const MOST_COMPILED = 128;
/** Objects that serve as maps never repeat their keys, so there is a bound on what is remembered. */
const MOST_SHAPES = 4096;
const MOST_KEYS = 256;

/** A run of keys, in a tree of all the runs seen. */
class Shape {
  readonly next = new Map<string, Shape>();
  lastKey: string | undefined = undefined;
  last: Shape | undefined = undefined;
  uses = 0;
  make: Make | undefined = undefined;
}

/** A stack of keys and values. */
export class ObjectStack {
  size = 0;
  private readonly keys: string[] = [];
  private readonly values: unknown[] = [];
  private readonly root = new Shape();
  private shapes = 0;
  private compiled = 0;

  push(key: string, value: unknown): void {
    this.keys[this.size] = key;
    this.values[this.size++] = value;
  }

  /** Takes the entries from `start` on as an object. */
  pop(start: number): object {
    const { keys, values, size } = this;
    const shape = size - start > MOST_KEYS ? undefined : this.shapeOf(start);
    this.size = start;
    if (shape?.make) return shape.make(values, start);
    const object = {};
    for (let i = start; i < size; i++) {
      if (Object.hasOwn(object, keys[i])) throw corrupt(`an object in the variant has the key ${show(keys[i])} twice`);
      setOwn(object, keys[i], values[i]);
    }
    if (shape && ++shape.uses === USES_BEFORE_COMPILING && this.compiled++ < MOST_COMPILED) {
      const property = (key: string, i: number): string =>
        `${key === '__proto__' ? `[${literal(key)}]` : literal(key)}:values[at+${i}]`;
      shape.make = compile<Make>('values, at', `return {${keys.slice(start, size).map(property)}};`);
    }
    return object;
  }

  private shapeOf(start: number): Shape | undefined {
    let shape = this.root;
    for (let i = start; i < this.size; i++) {
      const key = this.keys[i];
      if (shape.lastKey !== key) {
        let next = shape.next.get(key);
        if (!next) {
          if (this.shapes === MOST_SHAPES) return undefined;
          this.shapes++;
          shape.next.set(key, (next = new Shape()));
        }
        shape.lastKey = key;
        shape.last = next;
      }
      shape = shape.last!;
    }
    return shape;
  }
}
