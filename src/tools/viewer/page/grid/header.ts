// Draws the headers in view. Each has the column's name, which sorts, a small chart, and an edge to drag.
import { printable } from '../../../../base/show.js';
import type { Actions } from '../actions.js';
import { smallChart } from '../charts.js';
import { element, followDrag, InView, setChildren } from '../dom.js';
import type { ProfileState } from '../profiles.js';
import { type Frame, placeInColumn } from './frame.js';

interface DrawnHeader {
  box: HTMLElement;
  mark: HTMLElement;
  chart: HTMLElement;
  /** Null until a chart is drawn. */
  state: ProfileState | null;
}

export class Header {
  private readonly line = Object.assign(element('div', 'head'), { role: 'row', ariaRowIndex: '1' });
  private readonly corner = Object.assign(element('div', 'gutter'), { ariaHidden: 'true' });
  private readonly headers = new InView((field) => this.newHeader(field));
  private frame!: Frame;

  /** Without a width, `onResize` fits the column to its cells. */
  constructor(
    private readonly actions: Actions,
    private readonly onResize: (field: number, width?: number) => void,
  ) {}

  /** For another source. */
  clear(): void {
    this.headers.clear();
  }

  private newHeader(field: number): DrawnHeader {
    const { name, type } = this.frame.results.overview.fields[field];
    const mark = Object.assign(element('span', 'sort-mark'), { ariaHidden: 'true' });
    const title = element(
      'div',
      'title',
      element('b', '', printable(name)),
      mark,
      element('code', '', printable(type)),
    );
    title.title = printable(`${name}: ${type}`);
    title.addEventListener('click', ({ shiftKey }) => this.actions.sortBy(field, shiftKey));
    const chart = Object.assign(element('div', 'chart'), { ariaHidden: 'true' });
    // A click on a bar must not take the keyboard from the grid.
    chart.addEventListener('mousedown', (event) => event.preventDefault());
    const edge = Object.assign(element('div', 'edge'), { title: 'Drag to resize, or double-click to fit' });
    const box = element('div', '', title, chart, edge);
    edge.addEventListener('pointerdown', (start) => {
      const width = box.offsetWidth;
      followDrag(start, ({ clientX }) => this.onResize(field, width + clientX - start.clientX));
    });
    edge.addEventListener('dblclick', () => this.onResize(field));
    return { box: Object.assign(box, { role: 'columnheader', ariaLabel: printable(name) }), mark, chart, state: null };
  }

  draw(frame: Frame): HTMLElement {
    this.frame = frame;
    const { results, profiles, columnsInView } = frame;
    const { order } = results.query;
    const fields = columnsInView.map((column) => frame.columns.fields[column]);
    const boxes = this.headers.of(fields).map((drawn, i) => {
      const [{ box, mark, chart }, field] = [drawn, fields[i]];
      placeInColumn(box, columnsInView[i], frame);
      box.classList.toggle('current', columnsInView[i] === frame.selection.current.column);
      const rank = order.findIndex(({ column }) => column === results.overview.fields[field].name);
      box.ariaSort = rank < 0 ? null : order[rank].descending ? 'descending' : 'ascending';
      mark.textContent = rank < 0 ? '' : `${order[rank].descending ? '↓' : '↑'}${order.length > 1 ? rank + 1 : ''}`;
      const state = profiles.of(field);
      if (state !== drawn.state) {
        const allow = (): void => this.frame.profiles.allow(field);
        chart.replaceChildren(
          smallChart((drawn.state = state), { narrow: (where) => this.actions.narrow(where), allow }),
        );
      }
      return box;
    });
    this.corner.style.width = `${frame.gutter}px`;
    setChildren(this.line, [this.corner, ...boxes]);
    return this.line;
  }
}
