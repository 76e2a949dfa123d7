// What a config compiles to.
import { type LeafType, STRING, type Type } from '../../schema/types.js';
import type { Cells } from './cells/cells.js';
import type { Element } from './config/element.js';
import type { Batch } from './run/batch.js';

/** Makes a cell for each slot of its scope. A source is a producer whose scope is the whole run. */
export interface Producer {
  cells(batch: Batch): Cells;
  /** The type of a column that prints it and declares none. */
  type: Type;
  /** What stands between the elements of a list. */
  separator?: string;
  /** The most elements that a list has. */
  longest?: number;
  /** Its cells before `missing_as`, `mask` and `case`, if it has any of those. */
  unformatted?(batch: Batch): Cells;
  /** All that it can give, where that can be listed. */
  domain?(): Domain | undefined;
  /** Whether each of its cells differs from all others. */
  neverRepeats?: boolean;
}

/** Different values, by number. */
export interface Domain {
  size: number;
  /** Present if the values have exact shares. */
  weights?: readonly bigint[];
  /** Whether the producer's own draws are quicker, or truer to its shape, and so preferred where they will do. */
  isLastResort?: boolean;
  at(indices: Float64Array): Cells;
}

export const INT64: LeafType = { kind: 'int', bits: 64, signed: true, nullable: false };
export const DOUBLE: LeafType = { kind: 'float', bits: 64, nullable: false };
export const BOOL: LeafType = { kind: 'bool', nullable: false };

export const numberType = (places: number): LeafType => (places > 0 ? DOUBLE : INT64);
export const decimalsOf = (gen: Element): number | undefined => gen.integer('decimals', 0, 10);

/** For a sequence or mix whose parts have no type in common. */
export function textType(parts: readonly Producer[]): LeafType {
  return { ...STRING, nullable: parts.some(({ type }) => type.nullable) };
}
