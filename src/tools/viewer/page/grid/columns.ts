// Which columns the grid shows, and how wide. A `field` is a place in the schema, and a `column` one among those shown.
import type { Cell, Field } from '../../questions.js';
import { clamp, range, startsOf, total } from '../../spans.js';
import { oneLine } from '../cell-display.js';
import { CELL_PADDING, textWidth } from './metrics.js';

/** A column fits itself within the first pair. The user, or room to spare, may take it to the second. */
const [LEAST_FITTED, MOST_FITTED] = [116, 380];
const [NARROWEST, WIDEST] = [48, 2400];
const SORT_MARK_WIDTH = 18;

const textOf = (cell: Cell): string => (typeof cell === 'string' ? cell : cell && 'start' in cell ? cell.start : '');

/** Measuring is slow, so of the texts in ASCII, whose characters have one width, only the longest is measured. */
function widestOf(texts: string[]): number {
  const isAscii = (text: string): boolean => /^[ -~]*$/.test(text);
  const longest = texts.toSorted((a, b) => b.length - a.length);
  const candidates = [longest.find(isAscii) ?? '', ...longest.filter((text) => !isAscii(text)).slice(0, 8)];
  return Math.max(...candidates.map((text) => textWidth(oneLine(text))));
}

export class Columns {
  /** The field of each column. */
  fields: number[];
  /** Where each column starts, and then where the last one ends. */
  lefts = [0];
  readonly hidden = new Set<number>();
  /** By field: the width that its name and the cells so far need, and the one that the user chose. */
  private readonly needed: number[];
  private readonly chosen = new Map<number, number>();

  constructor(all: readonly Field[]) {
    this.fields = range(0, all.length);
    this.needed = all.map(({ name }) => textWidth(oneLine(name)) + CELL_PADDING + SORT_MARK_WIDTH);
  }

  widthOf(column: number): number {
    return this.lefts[column + 1] - this.lefts[column];
  }

  setHidden(fields: readonly number[], isHidden: boolean): void {
    for (const field of fields) this.hidden[isHidden ? 'add' : 'delete'](field);
    this.fields = range(0, this.needed.length).filter((field) => !this.hidden.has(field));
  }

  /** A column grows for wider cells. It never shrinks, so that scrolling does not shake the grid. */
  fit(field: number, cells: Cell[]): void {
    this.needed[field] = Math.max(this.needed[field], widestOf(cells.map(textOf)) + CELL_PADDING);
  }

  /** By default, as wide as its cells need. */
  resize(field: number, width = this.needed[field]): void {
    this.chosen.set(field, clamp(Math.round(width), NARROWEST, WIDEST));
  }

  /** What `room` has to spare goes to the columns whose cells are cut. */
  layOut(room: number): void {
    const { fields, needed, chosen } = this;
    const most = clamp(room, LEAST_FITTED, MOST_FITTED);
    const widths = fields.map((field) => chosen.get(field) ?? clamp(needed[field], LEAST_FITTED, most));
    let spare = room - total(widths);
    const lack = (column: number): number => needed[fields[column]] - widths[column];
    const cut = range(0, fields.length).filter(
      (column) => spare > 0 && !chosen.has(fields[column]) && lack(column) > 0,
    );
    for (const [i, column] of cut.sort((a, b) => lack(a) - lack(b)).entries()) {
      const share = Math.min(lack(column), Math.floor(spare / (cut.length - i)));
      widths[column] += share;
      spare -= share;
    }
    this.lefts = startsOf(widths);
  }
}
