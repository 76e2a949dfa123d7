// The filter box, the count of rows, and the box that goes to a row.
import { printable } from '../../../base/show.js';
import { counted, grouped } from '../../../base/wording.js';
import { withCarriageReturns } from '../conditions.js';
import { byId, onKeys } from './dom.js';
import type { Grid } from './grid/grid.js';
import { notify, setProblem } from './notices.js';
import type { Results } from './results.js';

function statusOf({ query, overview, rows, isCounted, hasFailed }: Results): string {
  const all = counted(overview.rows, 'row');
  if (!query.where) return all;
  if (hasFailed) return `The search failed after ${counted(rows, 'row')}`;
  return isCounted ? `${grouped(rows)} of ${all}` : rows > 0 ? `${grouped(rows)} of ${all} so far…` : 'Searching…';
}

export class Toolbar {
  readonly filterBox = byId<HTMLTextAreaElement>('where');
  readonly rowBox = byId<HTMLInputElement>('row');
  private results!: Results;
  /** A row, counting from 1, that the count has yet to reach. */
  private awaitedRow: number | undefined;

  constructor(
    private readonly grid: Grid,
    onFilter: (where: string) => void,
    onUnsort: () => void,
  ) {
    const { filterBox, rowBox } = this;
    onKeys(filterBox, { Enter: () => onFilter(this.typedFilter) });
    filterBox.addEventListener('input', () => filterBox.value === '' && onFilter(''));
    byId('clear-filter').addEventListener('click', () => {
      onFilter((filterBox.value = ''));
      filterBox.focus();
    });
    byId('order').addEventListener('click', () => {
      onUnsort();
      grid.element.focus();
    });
    onKeys(rowBox, {
      Enter: () => {
        const row = Number(rowBox.value.replace(/[\s,_]/g, ''));
        if (Number.isInteger(row) && row >= 1) this.goToRow(row);
        else notify('A row is a whole number from 1.');
      },
    });
  }

  private get typedFilter(): string {
    return withCarriageReturns(this.filterBox.value.trim(), this.results?.query.where ?? '');
  }

  /** A query is on its way to the reader. */
  showAsking(): void {
    byId('status').textContent = 'Searching…';
  }

  /** The results before stay in force. */
  showRefusal(message: string): void {
    setProblem('query', message);
    this.filterBox.ariaInvalid = this.typedFilter === this.results.query.where ? null : 'true';
    this.showCount();
  }

  setResults(results: Results): void {
    this.results = results;
    if (this.awaitedRow) notify('');
    this.awaitedRow = undefined;
    setProblem('query');
    this.filterBox.ariaInvalid = null;
    // A filter that was typed but is not in force would mislead.
    if (document.activeElement !== this.filterBox) this.filterBox.value = results.query.where;
    const keys = results.query.order.map(({ column, descending }) => `${column} ${descending ? '↓' : '↑'}`);
    byId('order').hidden = keys.length === 0;
    byId('order-keys').textContent = printable(keys.join(', '));
    this.showCount();
  }

  showCount(): void {
    const { results } = this;
    byId('status').textContent = statusOf(results);
    // A screen reader then waits for the last count.
    byId('status').ariaBusy = String(!results.isCounted && !results.hasFailed);
    this.arrive();
  }

  private goToRow(row: number): void {
    this.rowBox.value = '';
    this.grid.element.focus();
    this.awaitedRow = row;
    notify(`Going to row ${grouped(row)} as soon as the count reaches it…`, true);
    this.arrive();
  }

  private arrive(): void {
    const [row, { rows, isCounted, hasFailed }] = [this.awaitedRow, this.results];
    if (!row || (row > rows && !isCounted && !hasFailed)) return;
    this.awaitedRow = undefined;
    this.grid.jumpTo(row - 1);
    const instead = rows > 0 ? `The last is row ${grouped(rows)}.` : 'There are no rows.';
    notify(row <= rows ? '' : `There is no row ${grouped(row)}. ${instead}`);
  }
}
