// Draws the rows in view.
import { grouped } from '../../../../base/wording.js';
import { isNumeric, kindOf } from '../../column-kind.js';
import type { Cell, Field } from '../../questions.js';
import { oneLine } from '../cell-display.js';
import { element, InView, setAttribute, setChildren } from '../dom.js';
import { imageFormat } from '../images.js';
import { type Frame, placeInColumn } from './frame.js';
import { HEAD_HEIGHT, ROW_HEIGHT } from './metrics.js';

interface DrawnCell {
  box: HTMLElement;
  cell?: Cell;
}

interface DrawnRow {
  line: HTMLElement;
  label: HTMLElement;
  cells: InView<DrawnCell>;
}

export const cellId = (row: number, field: number): string => `cell-${row}-${field}`;

function newRow(row: number): DrawnRow {
  const newCell = (field: number): DrawnCell => ({
    box: Object.assign(element('div', 'waiting'), { role: 'gridcell', id: cellId(row, field) }),
  });
  return {
    line: Object.assign(element('div', ''), { role: 'row', ariaRowIndex: String(row + 2) }),
    label: Object.assign(element('div', 'gutter', grouped(row + 1)), { role: 'rowheader', ariaColIndex: '1' }),
    cells: new InView(newCell),
  };
}

function fill(box: HTMLElement, cell: Cell | undefined, { type }: Field): void {
  const kind = kindOf(type);
  const isFailed = typeof cell === 'object' && cell !== null && 'error' in cell;
  const text = isFailed ? 'unreadable' : cell === null ? 'null' : typeof cell === 'object' ? cell.start : (cell ?? '');
  box.className = cell === undefined ? 'waiting' : isFailed ? 'failed' : cell === null ? 'null' : '';
  box.classList.toggle('number', isNumeric(kind));
  box.textContent = oneLine(text);
  if (isFailed) box.title = cell.error;
  const format = kind === 'bytes' && imageFormat(text);
  if (format) box.dataset.image = format;
}

export class Body {
  private readonly rows = new InView(newRow);

  /** For other results. */
  clear(): void {
    this.rows.clear();
  }

  draw(frame: Frame): HTMLElement[] {
    const { results, selection, rowsInView, columnsInView } = frame;
    const fields = columnsInView.map((column) => frame.columns.fields[column]);
    return this.rows.of(rowsInView).map(({ line, label, cells }, i) => {
      const row = rowsInView[i];
      const [isCurrent, isSelected] = [row === selection.current.row, selection.has('row', row)];
      line.style.top = `${Math.round(HEAD_HEIGHT + row * ROW_HEIGHT - frame.top)}px`;
      line.classList.toggle('current', isCurrent);
      label.style.width = `${frame.gutter}px`;
      const boxes = cells.of(fields).map((drawn, j) => {
        const [{ box }, column, cell] = [drawn, columnsInView[j], results.tiles.cell(row, fields[j])];
        if (cell !== drawn.cell) fill(box, (drawn.cell = cell), results.overview.fields[fields[j]]);
        placeInColumn(box, column, frame);
        setAttribute(box, 'aria-selected', isSelected && selection.has('column', column) ? 'true' : null);
        box.classList.toggle('current', isCurrent && column === selection.current.column);
        return box;
      });
      setChildren(line, [label, ...boxes]);
      return line;
    });
  }
}
