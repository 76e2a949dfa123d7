// Holds the query that is in force, and keeps the grid, the panels and the address in step with it.
import { printable } from '../../../base/show.js';
import { addressOf, queryIn } from '../address.js';
import { kindOf } from '../column-kind.js';
import { narrowed } from '../conditions.js';
import type { OrderKey, Overview, Query } from '../questions.js';
import type { Actions } from './actions.js';
import type { Connection } from './connection/connection.js';
import { Copier } from './copying.js';
import { offerDownload } from './dialogs/download.js';
import { byId, onKeys } from './dom.js';
import { Grid } from './grid/grid.js';
import { listenToGrid } from './grid/input.js';
import { Selection } from './grid/selection.js';
import { showHeading } from './heading.js';
import { notify, whileBusy } from './notices.js';
import { ColumnDetails } from './panels/column-details.js';
import { ColumnList } from './panels/column-list.js';
import { focusPanel, setUpPanels } from './panels/layout.js';
import { StoragePanel } from './panels/storage.js';
import { ValuePanel } from './panels/value.js';
import { Profiles } from './profiles.js';
import { Results } from './results.js';
import { Task } from './task.js';
import { Toolbar } from './toolbar.js';

/** The order after a click on a column: ascending, then descending, then without it. */
function nextOrder(order: OrderKey[], column: string, isAdded: boolean): OrderKey[] {
  const own = order.find((key) => key.column === column);
  const next = own?.descending ? [] : [{ column, descending: own !== undefined }];
  if (!isAdded) return next;
  return own ? order.flatMap((key) => (key === own ? next : key)) : [...order, ...next];
}

function emptyText({ rows, isCounted, query }: Results, columns: number): string {
  if (columns === 0) return 'No column is shown.';
  return rows > 0 || !isCounted ? '' : query.where ? 'No row matches the filter.' : 'There are no rows.';
}

export class Explorer implements Actions {
  private readonly grid: Grid = new Grid(this, (fields, isComplete) => this.followGrid(fields, isComplete));
  private readonly toolbar = new Toolbar(
    this.grid,
    (where) => this.ask({ ...this.query, where }),
    () => this.ask({ ...this.query, order: [] }),
  );
  private readonly copier = new Copier(this.grid, () => this.results);
  private readonly value = new ValuePanel(this, () => this.copier.copy(new Selection(this.grid.selection.current)));
  private readonly list = new ColumnList(this);
  private readonly details = new ColumnDetails(this);
  private readonly storage = new StoragePanel(this);
  private readonly asking = new Task(({ message }) => {
    this.query = this.results.query;
    this.toolbar.showRefusal(message);
  });
  private readonly jumping = new Task(({ message }) => notify(message));
  private results!: Results;
  private profiles!: Profiles;
  /** That of the results, unless a newer one is being checked. */
  private query: Query = { where: '', order: [] };

  constructor() {
    const { grid, toolbar } = this;
    listenToGrid(grid, this);
    setUpPanels();
    const download = (): void => offerDownload(this.results, grid.columns.fields);
    const help = (): void => byId<HTMLDialogElement>('help').showModal();
    byId('offer-download').addEventListener('click', download);
    byId('offer-help').addEventListener('click', help);
    onKeys(grid.element, { Enter: () => focusPanel('value'), f: () => this.value.filterByValue() });
    const whenFree = (act: () => void) => () => this.results && !document.querySelector('dialog[open]') && act();
    onKeys(byId('work'), { Escape: () => grid.element.focus() });
    onKeys(document.body, {
      '/': whenFree(() => toolbar.filterBox.focus()),
      g: whenFree(() => toolbar.rowBox.focus()),
      c: whenFree(() => focusPanel('columns')),
      p: whenFree(() => focusPanel('details')),
      d: whenFree(download),
      '?': whenFree(help),
    });
    addEventListener('hashchange', () => this.results && this.ask(queryIn(location.hash)));
  }

  /** Under `keepsQuery`, the address gives the filter and order. */
  show(connection: Connection, overview: Overview, keepsQuery: boolean): void {
    this.asking.stop();
    showHeading(overview);
    this.grid.setSource(overview);
    this.list.show(overview.fields, this.grid.columns.hidden);
    this.storage.show(overview);
    this.toolbar.filterBox.value = '';
    // Where the address has a query, these rows are replaced as soon as it is checked.
    this.setResults(connection, overview, (this.query = { where: '', order: [] }));
    if (!keepsQuery) history.replaceState(null, '', location.pathname);
    if (location.hash) this.ask(queryIn(location.hash));
    this.grid.element.focus();
  }

  private ask(query: Query): void {
    const { connection, overview } = this.results;
    const { filterBox } = this.toolbar;
    if (query.where !== this.query.where && query.where !== filterBox.value.trim()) filterBox.value = query.where;
    this.query = query;
    this.toolbar.showAsking();
    void this.asking.start(async (signal) => {
      await whileBusy(connection.ask(signal, 'check', query));
      const address = addressOf(query);
      if (address !== addressOf(queryIn(location.hash)))
        history.pushState(null, '', address || location.pathname + location.search);
      this.setResults(connection, overview, query);
    });
  }

  private setResults(connection: Connection, overview: Overview, query: Query): void {
    const { grid, toolbar, results: before } = this;
    before?.close();
    this.jumping.stop();
    const onCounted = (): void => {
      grid.layOut();
      toolbar.showCount();
    };
    this.results = new Results(connection, overview, query, onCounted, (fields, cells) => grid.fit(fields, cells));
    if (before?.connection !== connection || before.query.where !== query.where) {
      this.profiles?.want([]);
      this.profiles = new Profiles(connection, overview.fields, query.where, grid.drawSoon);
      this.storage.setFilter(connection, query.where);
    }
    grid.setResults(this.results, this.profiles);
    toolbar.setResults(this.results);
  }

  private followGrid(fieldsInView: number[], isComplete: boolean): void {
    const { grid, results, profiles } = this;
    const { field } = grid;
    byId('empty').textContent = emptyText(results, grid.columns.fields.length);
    this.value.show(results, grid.selection.current.row, field);
    this.list.mark(field);
    this.details.show(results, profiles, field);
    // What the user is looking at comes first.
    if (!isComplete || this.asking.isRunning || (results.rows === 0 && !results.isCounted)) return;
    profiles.want(field === undefined ? [] : [field, ...fieldsInView]);
    if (results.isCounted) this.storage.fetchPlanWhenIdle();
  }

  sortBy(field: number, isAdded: boolean): void {
    const { name, type } = this.results.overview.fields[field];
    this.goToField(field);
    if (kindOf(type) === 'unordered') notify(`${printable(name)} cannot be sorted, as its type has no order.`);
    else this.ask({ ...this.query, order: nextOrder(this.query.order, name, isAdded) });
  }

  narrow(condition: string): void {
    // The charts on show are those of the results, so a second click on a bar adds nothing.
    const { where } = this.results.query;
    if (!` and ${where}`.endsWith(` and ${condition}`)) this.ask({ ...this.query, where: narrowed(where, condition) });
    this.grid.element.focus();
  }

  setHidden(fields: readonly number[], isHidden: boolean): void {
    this.grid.setHidden(fields, isHidden);
    this.list.drawSoon();
  }

  goToField(field: number): void {
    if (this.grid.columns.hidden.has(field)) this.setHidden([field], false);
    this.grid.select({ column: this.grid.columns.fields.indexOf(field) });
  }

  goToGroup(group: number): void {
    const { connection, query } = this.results;
    if (query.order.length > 0) notify('The rows are sorted, so those of a row group are not together.');
    else
      void this.jumping.start(async (signal) =>
        this.grid.jumpTo(await whileBusy(connection.ask(signal, 'rowsBefore', query.where, group))),
      );
  }
}
