// The grid of rows. Only the cells in view are elements.
import { grouped } from '../../../../base/wording.js';
import type { Cell, Overview } from '../../questions.js';
import { clamp, range, spanAt } from '../../spans.js';
import type { Actions } from '../actions.js';
import { byId, oncePerFrame, setAttribute, setChildren } from '../dom.js';
import type { Profiles } from '../profiles.js';
import type { Results } from '../results.js';
import { Body, cellId } from './body.js';
import { Columns } from './columns.js';
import type { Frame } from './frame.js';
import { Header } from './header.js';
import { CELL_PADDING, HEAD_HEIGHT, ROW_HEIGHT, textWidth } from './metrics.js';
import { RowScroller } from './row-scroller.js';
import { type Place, Selection } from './selection.js';

export class Grid {
  readonly element = byId('grid');
  columns = new Columns([]);
  selection = new Selection();
  readonly drawSoon = oncePerFrame(() => this.shown && this.draw(this.shown));
  private readonly extent = byId('extent');
  private readonly viewport = byId('cells');
  private readonly rowScroller = new RowScroller(this.element, this.extent, this.drawSoon);
  private readonly header: Header;
  private readonly body = new Body();
  private shown: Pick<Frame, 'results' | 'profiles'> | undefined;
  private gutter = 0;

  /** `onDrawn` hears the fields in view, and whether all their cells are there. */
  constructor(
    actions: Actions,
    private readonly onDrawn: (fields: number[], isComplete: boolean) => void,
  ) {
    this.header = new Header(actions, (field, width) => this.resize(field, width));
    new ResizeObserver(() => this.layOut()).observe(this.element);
  }

  /** The field of the current cell. Undefined where no column is shown. */
  get field(): number | undefined {
    return this.columns.fields[this.selection.current.column];
  }

  get rowsInPage(): number {
    return Math.floor(this.rowScroller.height / ROW_HEIGHT);
  }

  setSource({ fields, rows }: Overview): void {
    this.columns = new Columns(fields);
    this.selection = new Selection();
    this.gutter = textWidth(grouped(rows)) + CELL_PADDING;
    this.element.scrollLeft = 0;
    this.header.clear();
  }

  setResults(results: Results, profiles: Profiles): void {
    this.shown = { results, profiles };
    this.selection = new Selection({ ...this.selection.current, row: 0 });
    this.rowScroller.top = 0;
    this.body.clear();
    this.layOut();
  }

  setHidden(fields: readonly number[], isHidden: boolean): void {
    const current = this.field ?? 0;
    this.columns.setHidden(fields, isHidden);
    const column = this.columns.fields.findIndex((field) => field >= current);
    this.layOut();
    this.select({ column: column < 0 ? Infinity : column });
  }

  /** By default, to the width of its cells. */
  resize(field: number, width?: number): void {
    this.columns.resize(field, width);
    this.layOut();
  }

  /** Widens columns for cells that have arrived. The current column stays in view if it was. */
  fit(fields: number[], cells: Cell[][]): void {
    const { column } = this.selection.current;
    const wasInView = Math.abs(this.leftFor(column) - this.element.scrollLeft) <= 1;
    for (const [i, field] of fields.entries()) this.columns.fit(field, cells[i]);
    this.layOut();
    if (wasInView) this.element.scrollLeft = this.leftFor(column);
  }

  /** Moves the current cell, and the view as far as shows it. The selection `isExtended` to it, or starts anew. */
  select(to: Partial<Place>, isExtended = false): void {
    const current = this.within({ ...this.selection.current, ...to });
    this.selection = new Selection(current, isExtended ? this.selection.anchor : current);
    if (to.column !== undefined) this.element.scrollLeft = this.leftFor(current.column);
    if (to.row !== undefined) this.rowScroller.reveal(current.row);
    this.drawSoon();
  }

  /** Selects up to a far corner, and leaves the view where it is. */
  selectFrom(current: Place, corner: Place): void {
    this.selection = new Selection(this.within(current), this.within(corner));
    this.drawSoon();
  }

  /** Puts the row at the top. */
  jumpTo(row: number): void {
    this.rowScroller.scrollTo(row * ROW_HEIGHT);
    this.select({ row });
  }

  /** The cell at a point of the window, which may lie outside the grid. */
  placeAt({ clientX, clientY }: MouseEvent): Place {
    const { left, top } = this.viewport.getBoundingClientRect();
    return {
      row: Math.floor((clientY - top - HEAD_HEIGHT + this.rowScroller.top) / ROW_HEIGHT),
      column: spanAt(this.columns.lefts, clientX - left - this.gutter + this.element.scrollLeft),
    };
  }

  private within({ row, column }: Place): Place {
    const rows = this.shown?.results.rows ?? 0;
    return { row: clamp(row, 0, rows - 1), column: clamp(column, 0, this.columns.fields.length - 1) };
  }

  /** The width that the columns have. */
  private get room(): number {
    return this.element.clientWidth - this.gutter;
  }

  /** The nearest scrolling at which a column is in view. */
  private leftFor(column: number): number {
    const { lefts } = this.columns;
    return Math.min(lefts[column], Math.max(lefts[column + 1] - this.room, this.element.scrollLeft)) || 0;
  }

  /** Call it when the number of rows has changed. */
  layOut(): void {
    const { element, columns, viewport } = this;
    const rows = this.shown?.results.rows ?? 0;
    // The scroll bar that the rows bring takes some of the columns' room.
    this.rowScroller.setRows(rows);
    columns.layOut(this.room);
    element.ariaRowCount = String(rows + 1);
    element.ariaColCount = String(columns.fields.length + 1);
    this.extent.style.width = `${this.gutter + columns.lefts.at(-1)!}px`;
    viewport.style.width = `${element.clientWidth}px`;
    viewport.style.height = `${element.clientHeight}px`;
  }

  private draw(shown: Pick<Frame, 'results' | 'profiles'>): void {
    const { columns, selection, gutter, field } = this;
    const left = this.element.scrollLeft;
    const [start, end] = this.rowScroller.rowsInView;
    const [first, last] = [left, left + this.room].map((x) => spanAt(columns.lefts, x));
    const columnsInView = range(first, Math.min(last + 1, columns.fields.length));
    const view = { rowsInView: range(start, end), columnsInView, top: this.rowScroller.top, left, gutter };
    const frame = { ...shown, ...view, columns, selection };
    setChildren(this.viewport, [this.header.draw(frame), ...this.body.draw(frame)]);
    const active = cellId(selection.current.row, field ?? 0);
    setAttribute(this.element, 'aria-activedescendant', byId(active) ? active : null);
    const fields = columnsInView.map((column) => columns.fields[column]);
    this.onDrawn(fields, shown.results.tiles.need(start, end, fields, shown.results.rows));
  }
}
