// Scrolls through any number of rows. Browsers cap an element's height, so past that the scroll bar is scaled.
import { clamp } from '../../spans.js';
import { HEAD_HEIGHT, ROW_HEIGHT } from './metrics.js';

const TALLEST = 8_000_000;

export class RowScroller {
  /** The pixels of rows above the view, and the scroll bar's position that stands for them. */
  top = 0;
  private barTop = 0;
  private rows = 0;

  constructor(
    private readonly scroller: HTMLElement,
    private readonly extent: HTMLElement,
    private readonly onScroll: () => void,
  ) {
    scroller.addEventListener('scroll', () => {
      if (scroller.scrollTop !== this.barTop) this.top = (this.barTop = scroller.scrollTop) * this.scale;
      onScroll();
    });
    scroller.addEventListener('wheel', (event) => this.wheel(event), { passive: false });
  }

  /** Of the view, below the header. */
  get height(): number {
    return Math.max(ROW_HEIGHT, this.scroller.clientHeight - HEAD_HEIGHT);
  }

  get rowsInView(): [start: number, end: number] {
    const end = Math.min(this.rows, Math.ceil((this.top + this.height) / ROW_HEIGHT));
    return [Math.min(end, Math.floor(this.top / ROW_HEIGHT)), end];
  }

  private get mostTop(): number {
    return Math.max(0, this.rows * ROW_HEIGHT - this.height);
  }

  /** Pixels of rows for each pixel of scrolling. */
  private get scale(): number {
    return this.rows * ROW_HEIGHT > TALLEST ? this.mostTop / (TALLEST - this.height) : 1;
  }

  setRows(rows: number): void {
    this.rows = rows;
    this.extent.style.height = `${HEAD_HEIGHT + Math.min(TALLEST, rows * ROW_HEIGHT)}px`;
    this.scrollTo(this.top);
  }

  scrollTo(top: number): void {
    this.top = clamp(top, 0, this.mostTop);
    this.scroller.scrollTop = this.top / this.scale;
    this.barTop = this.scroller.scrollTop;
    this.onScroll();
  }

  /** Scrolls as little as shows the row. */
  reveal(row: number): void {
    this.scrollTo(clamp(this.top, (row + 1) * ROW_HEIGHT - this.height, row * ROW_HEIGHT));
  }

  /** On a scaled bar, a turn of the wheel would pass over many screens. */
  private wheel(event: WheelEvent): void {
    if (this.scale === 1 || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    const unit = [1, ROW_HEIGHT, this.height][event.deltaMode];
    this.scroller.scrollLeft += event.deltaX * unit;
    this.scrollTo(this.top + event.deltaY * unit);
  }
}
