// What one drawing of the grid shows.
import { setAttribute } from '../dom.js';
import type { Profiles } from '../profiles.js';
import type { Results } from '../results.js';
import type { Columns } from './columns.js';
import type { Selection } from './selection.js';

export interface Frame {
  results: Results;
  profiles: Profiles;
  columns: Columns;
  selection: Selection;
  rowsInView: number[];
  columnsInView: number[];
  /** The pixels scrolled past. */
  top: number;
  left: number;
  /** The width of the rows' numbers. */
  gutter: number;
}

/** Puts a header or cell in its column. */
export function placeInColumn(cell: HTMLElement, column: number, { columns, gutter, left }: Frame): void {
  setAttribute(cell, 'aria-colindex', String(column + 2));
  cell.style.left = `${gutter + columns.lefts[column] - left}px`;
  cell.style.width = `${columns.widthOf(column)}px`;
}
