// Holds the blocks that were built during the survey, by a guess at the type, until their rows are wanted.
import { typeEquals } from '../../../schema/equals.js';
import { childTypes, type Field, type StructType } from '../../../schema/types.js';
import { buffersOf, makeVector } from '../../../vector/vector.js';
import type { Formatted } from './cell-format.js';
import type { RowType } from './choose-type.js';
import type { BuildPlan, Built } from './jobs.js';
import type { Block } from './position.js';

/** As much as a row group, which the Parquet writer would hold anyway. */
const MOST_HELD_BYTES = 2 ** 26;

function haveSameFormats(a: Formatted, b: Formatted): boolean {
  const others = childTypes(b);
  return a.cellFormat === b.cellFormat && childTypes(a).every((child, i) => haveSameFormats(child, others[i]));
}

const areReadAlike = (a: Formatted, b: Formatted): boolean => typeEquals(a, b) && haveSameFormats(a, b);

export const isSameRowType = (a: RowType, b: RowType | undefined): boolean =>
  a.isWrapped === b?.isWrapped && areReadAlike(a.type, b.type);

/**
 * Whether a column that was built as one type can be used as another. It may become nullable, except JSON and variants,
 * where that changes how `null` is read.
 */
function serves(built: Formatted, wanted: Formatted): boolean {
  const mayGainNulls = wanted.nullable && wanted.kind !== 'json' && wanted.kind !== 'variant';
  return areReadAlike(mayGainNulls ? { ...built, nullable: true } : built, wanted);
}

const wantedFields = ({ type, wanted }: BuildPlan): Field[] => wanted.map((place) => type.fields[place]);

/** Where each column of `plan` is among those of `guess`. Undefined unless both plans give the same columns. */
function placesIn(guess: BuildPlan, plan: BuildPlan): number[] | undefined {
  const [built, wanted] = [wantedFields(guess), wantedFields(plan)];
  if (guess.isWrapped !== plan.isWrapped || built.length !== wanted.length) return undefined;
  const placeOf = new Map(built.map(({ name }, place) => [name, place]));
  const places = wanted.map(({ name }) => placeOf.get(name) ?? -1);
  return places.every((place, i) => place >= 0 && serves(built[place].type, wanted[i].type)) ? places : undefined;
}

export class Guesses {
  /** How to build the blocks that are surveyed next. */
  plan: (BuildPlan & RowType) | undefined;
  private readonly held = new Map<Block, { built: Built; guess: BuildPlan; bytes: number }>();
  private heldBytes = 0;
  /** The last plans that were compared, since block after block has the same. */
  private match: { guess: BuildPlan; plan: BuildPlan; places: number[] | undefined } | undefined;

  /** `columnsOf` gives the names that will be wanted of a type; by default, all. */
  constructor(
    public isOn: boolean,
    private readonly columnsOf?: (type: StructType) => readonly string[],
  ) {}

  get isFull(): boolean {
    return this.heldBytes >= MOST_HELD_BYTES;
  }

  /** Lets go of the blocks that the new guess shows to be of no use. */
  update(guess: RowType | undefined): void {
    if (this.plan && isSameRowType(this.plan, guess)) return;
    const names = guess && this.columnsOf && new Set(this.columnsOf(guess.type));
    const wanted = guess?.type.fields.flatMap(({ name }, place) => (!names || names.has(name) ? [place] : []));
    const plan = (this.plan = guess && { ...guess, wanted: wanted! });
    for (const [block, { guess }] of this.held) if (!plan || !placesIn(guess, plan)) this.forget(block);
  }

  /** No more blocks are built. */
  stop(): void {
    this.isOn = false;
    this.plan = undefined;
  }

  hold(block: Block, built: Built, guess: BuildPlan): void {
    const bytes = [...buffersOf(built.vector)].reduce((total, { byteLength }) => total + byteLength, 0);
    this.held.set(block, { built, guess, bytes });
    this.heldBytes += bytes;
  }

  forget(block: Block): void {
    this.heldBytes -= this.held.get(block)?.bytes ?? 0;
    this.held.delete(block);
  }

  /** The block as `plan` would build it, if the guess came to the same. It is given only once. */
  take(block: Block, plan: BuildPlan): Built | undefined {
    const held = this.held.get(block);
    this.forget(block);
    if (!held) return undefined;
    if (this.match?.guess !== held.guess || this.match.plan !== plan)
      this.match = { guess: held.guess, plan, places: placesIn(held.guess, plan) };
    const { places } = this.match;
    if (!places) return undefined;
    const { vector, tally } = held.built;
    return { vector: makeVector(vector.length, { children: places.map((place) => vector.children[place]) }), tally };
  }
}
