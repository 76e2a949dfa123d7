// What arrays and objects hold, as columns of cells. Use these inside `withScratch`.

import { show } from '../../../../base/show.js';
import { jsonKernel } from '../../../../kernel/generated/json.js';
import { alloc, allocZeroed, heapView, type Pointer } from '../../../../kernel/memory.js';
import { childName } from '../../../../schema/types.js';
import { type Cells, textOfView, wordAt } from '../cells.js';
import { cellsOfTokens, type JsonCells, sourceOf, TOKEN_BYTES } from './parse.js';

const GROUP_BYTES = 16;
/** Unknown to the input, so that no keys can be made to collide. */
const SEED = Math.floor(Math.random() * 2 ** 32);

/** The members that a survey listed and left in kernel memory, by their parents. */
export const surveyedMembers = new WeakMap<Cells, Members>();

/** The elements of arrays, or the values of objects, in order. */
export class Members {
  readonly count: number;
  /** Where the members of each slot start. */
  readonly offsets: Pointer;
  readonly tokens: Pointer;
  private cells: JsonCells | undefined;

  constructor(protected readonly parents: Cells) {
    this.offsets = alloc((parents.count + 1) * 4);
    this.tokens = alloc(jsonKernel().countInnerTokens(parents.tokens!, parents.count) * 4);
    this.count = jsonKernel().listMembers(parents.tokens!, parents.count, this.offsets, this.tokens);
  }

  protected cellsOf(tokens: Pointer, count: number, name = this.parents.name): JsonCells {
    const { buffer } = this.parents;
    return cellsOfTokens(tokens, count, { name, buffer }, () => buffer.start);
  }

  values(): JsonCells {
    return (this.cells ??= this.cellsOf(this.tokens, this.count));
  }

  keys(): JsonCells {
    const keys = alloc(this.count * 4);
    jsonKernel().listKeys(this.tokens, this.count, keys);
    return this.cellsOf(keys, this.count);
  }
}

/** The values of objects, by key. The groups are in the order that their keys first appear. */
export class Groups extends Members {
  readonly size: number;
  private readonly groups: Pointer;
  private readonly groupOf: Pointer;
  private keyNames: string[] | undefined;
  /** The values of the keys that every object has, once they are listed. */
  private readonly complete = new Map<string, JsonCells>();

  constructor(parents: Cells) {
    super(parents);
    const bits = Math.max(1, 33 - Math.clz32(this.count));
    const table = allocZeroed(4 * 2 ** bits);
    this.groups = alloc(this.count * GROUP_BYTES);
    this.groupOf = alloc(this.count * 4);
    const { tokens, offsets, groups, groupOf } = this;
    this.size = jsonKernel().groupKeys(tokens, offsets, parents.count, table, bits, SEED, groups, groupOf);
    if (this.size >= 0) return;
    const key = wordAt(tokens, ~this.size) - TOKEN_BYTES;
    const reason = `an object has the key ${show(textOfView(key))} twice, so one of its values would be lost`;
    throw parents.buffer.error(sourceOf(key), reason, parents.name, 'invalid-value');
  }

  private word(group: number, index: number): number {
    return wordAt(this.groups + group * GROUP_BYTES, index);
  }

  names(): string[] {
    return (this.keyNames ??= Array.from({ length: this.size }, (_, group) => textOfView(this.word(group, 0))));
  }

  placeOf(group: number): Pointer {
    return sourceOf(this.word(group, 0));
  }

  /** `lists` has where each group's members go, or 0. */
  private deal(lists: Pointer[], isAligned: boolean): void {
    for (const [group, list] of lists.entries()) heapView.setUint32(this.groups + group * GROUP_BYTES + 8, list, true);
    jsonKernel().dealMembers(this.tokens, this.offsets, this.parents.count, this.groupOf, isAligned);
  }

  /** Gives the values of each group, with nothing for the objects that lack its key. */
  packed(): (group: number, name: string) => JsonCells {
    const lists = Array.from({ length: this.size }, (_, group) => alloc(this.word(group, 1) * 4));
    this.deal(lists, false);
    return (group, name) => {
      const cells = this.cellsOf(lists[group], this.word(group, 1), childName(this.parents.name, name));
      if (cells.count === this.parents.count) this.complete.set(name, cells);
      return cells;
    };
  }

  /** Gives the values of each of these keys, with a slot for every object. */
  aligned(keys: string[]): (index: number) => JsonCells {
    const { count, name, buffer, placeOf } = this.parents;
    const lists = new Map(keys.filter((key) => !this.complete.has(key)).map((key) => [key, allocZeroed(count * 4)]));
    if (lists.size > 0)
      this.deal(
        this.names().map((key) => lists.get(key) ?? 0),
        true,
      );
    return (index) =>
      this.complete.get(keys[index]) ??
      cellsOfTokens(lists.get(keys[index])!, count, { name: childName(name, keys[index]), buffer }, placeOf);
  }
}
