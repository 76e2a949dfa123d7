// The list of columns, to search, go to, hide and show. Only the entries in view are elements.
import { printable } from '../../../../base/show.js';
import { counted, grouped } from '../../../../base/wording.js';
import type { Field } from '../../questions.js';
import { clamp, range } from '../../spans.js';
import type { Actions } from '../actions.js';
import { byId, element, InView, oncePerFrame, onKeys, setAttribute, setChildren } from '../dom.js';

/** In pixels, as styles/panels.css has it. */
const ENTRY_HEIGHT = 28;

export class ColumnList {
  readonly drawSoon = oncePerFrame(() => this.draw());
  private readonly list = byId('columns');
  private readonly search = byId<HTMLInputElement>('column-search');
  private readonly entries = new InView((field) => this.newEntry(field));
  private fields: readonly Field[] = [];
  private hidden: ReadonlySet<number> = new Set();
  /** The fields that match the search. */
  private found: number[] = [];
  /** The grid's current field, and the entry that the list's keys are on. That one may be hidden. */
  private marked: number | undefined;
  private pointed = 0;

  constructor(private readonly actions: Actions) {
    const { list, search } = this;
    new ResizeObserver(this.drawSoon).observe(list);
    list.addEventListener('scroll', this.drawSoon);
    search.addEventListener('input', () => this.find());
    const move = (steps: () => number) => () => this.pointAt(this.found.indexOf(this.pointed) + steps());
    const page = (): number => Math.floor(list.clientHeight / ENTRY_HEIGHT);
    const ifFound = (act: () => void) => () => this.found.includes(this.pointed) && act();
    const shared = {
      ArrowUp: move(() => -1),
      ArrowDown: move(() => 1),
      PageUp: move(() => -page()),
      PageDown: move(page),
      Enter: ifFound(() => {
        actions.goToField(this.pointed);
        byId('grid').focus();
      }),
    };
    onKeys(search, shared);
    search.addEventListener('focus', () => search.select());
    onKeys(list, {
      ...shared,
      Home: move(() => -Infinity),
      End: move(() => Infinity),
      ' ': ifFound(() => this.toggle(this.pointed)),
    });
    byId('show-found').addEventListener('click', () => actions.setHidden(this.found, false));
    byId('hide-found').addEventListener('click', () => actions.setHidden(this.found, true));
  }

  /** `hidden` is the grid's own set, which changes. */
  show(fields: readonly Field[], hidden: ReadonlySet<number>): void {
    this.fields = fields;
    this.hidden = hidden;
    this.marked = undefined;
    this.search.value = '';
    this.entries.clear();
    this.find();
  }

  mark(field: number | undefined): void {
    if (field === this.marked) return;
    this.marked = field;
    // Hiding a column from the list moves the grid on, and must not move the list.
    if (field !== undefined && document.activeElement !== this.list) this.reveal(field);
  }

  private find(): void {
    const sought = this.search.value.trim().toLowerCase();
    const nameOf = (field: number): string => this.fields[field].name.toLowerCase();
    this.found = range(0, this.fields.length).filter((field) => nameOf(field).includes(sought));
    byId('column-extent').style.height = `${this.found.length * ENTRY_HEIGHT}px`;
    this.reveal(this.found.find((field) => nameOf(field) === sought) ?? this.found[0] ?? 0);
  }

  private toggle(field: number): void {
    this.actions.setHidden([field], !this.hidden.has(field));
  }

  private pointAt(place: number): void {
    if (this.found.length === 0) return;
    this.reveal(this.found[clamp(place, 0, this.found.length - 1)]);
    if (!this.hidden.has(this.pointed)) this.actions.goToField(this.pointed);
  }

  private reveal(field: number): void {
    const { list } = this;
    const top = this.found.indexOf((this.pointed = field)) * ENTRY_HEIGHT;
    if (top >= 0 && list.clientHeight > 0)
      list.scrollTop = clamp(list.scrollTop, top + ENTRY_HEIGHT - list.clientHeight, top);
    this.drawSoon();
  }

  private newEntry(field: number): HTMLElement {
    const { name, type } = this.fields[field];
    const check = Object.assign(element('span', 'check'), { title: 'Show or hide' });
    const entry = element(
      'div',
      'column',
      check,
      element('b', '', printable(name)),
      element('code', '', printable(type)),
    );
    entry.addEventListener('click', ({ target }) => {
      this.reveal(field);
      if (target === check) this.toggle(field);
      else this.actions.goToField(field);
    });
    return Object.assign(entry, { role: 'option', id: `column-${field}`, title: printable(`${name}: ${type}`) });
  }

  private draw(): void {
    const { list, found, fields, hidden } = this;
    const first = Math.floor(list.scrollTop / ENTRY_HEIGHT);
    const inView = found.slice(first, Math.ceil((list.scrollTop + list.clientHeight) / ENTRY_HEIGHT));
    const entries = this.entries.of(inView);
    for (const [i, entry] of entries.entries()) {
      entry.style.top = `${(first + i) * ENTRY_HEIGHT}px`;
      entry.ariaChecked = String(!hidden.has(inView[i]));
      entry.classList.toggle('current', inView[i] === this.pointed);
      Object.assign(entry, { ariaPosInSet: String(first + i + 1), ariaSetSize: String(found.length) });
    }
    setChildren(byId('column-extent'), entries);
    for (const owner of [list, this.search])
      setAttribute(owner, 'aria-activedescendant', inView.includes(this.pointed) ? `column-${this.pointed}` : null);
    const amount = found.length < fields.length ? `${grouped(found.length)} found` : counted(fields.length, 'column');
    const summary = hidden.size > 0 ? `${amount}, ${grouped(hidden.size)} hidden` : amount;
    if (byId('column-count').textContent !== summary) byId('column-count').textContent = summary;
  }
}
