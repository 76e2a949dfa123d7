// The current column: its profile under the filter, and how it is stored.
import { printable } from '../../../../base/show.js';
import { grouped, sizeText } from '../../../../base/wording.js';
import type { ColumnSummary, Overview } from '../../questions.js';
import type { Actions } from '../actions.js';
import { oneLine } from '../cell-display.js';
import { largeChart } from '../charts.js';
import { byId, element, onKeys, termList } from '../dom.js';
import type { ProfileState, Profiles } from '../profiles.js';
import type { Results } from '../results.js';

const BOUND_CHARACTERS = 40;
const ONE_LINE_CHARACTERS = 28;
/** A struct may have thousands of fields. */
const MOST_PARTS = 50;

const boundText = (bound: string): string =>
  bound === '' ? '""' : oneLine(bound.length > BOUND_CHARACTERS ? `${bound.slice(0, BOUND_CHARACTERS)}…` : bound);

function rangeText({ min, max, isExact }: NonNullable<ColumnSummary['range']>): string {
  const gap = min.length + max.length > ONE_LINE_CHARACTERS ? '\n' : ' ';
  return `${isExact ? '' : 'within '}${boundText(min)}${gap}to ${boundText(max)}`;
}

function factsOf({ name, field, codecs, encodings, size, uncompressedSize, nulls, range }: ColumnSummary): HTMLElement {
  const ratio = size < uncompressedSize ? ` ${(uncompressedSize / size).toFixed(1)}×` : '';
  return termList({
    part: name === field ? undefined : printable(name),
    size: `${sizeText(size)}, ${codecs.join(', ')}${ratio}`,
    encoding: encodings.join(', ').toLowerCase() || undefined,
    nulls: nulls === undefined ? 'not recorded' : nulls === 0 ? 'none' : grouped(nulls),
    range: range ? rangeText(range) : 'not recorded',
  });
}

function storedParts({ storage, rows }: Overview, name: string): HTMLElement[] {
  if (!storage || rows === 0) return [];
  const parts = storage.columns.filter(({ field }) => field === name);
  const facts = parts.slice(0, MOST_PARTS).map(factsOf);
  if (parts.length > MOST_PARTS) facts.push(element('p', '', `and ${grouped(parts.length - MOST_PARTS)} more parts`));
  if (parts.length === 0) facts.push(element('p', '', "Not in the files under this name, as with a partition's key."));
  return [element('h3', '', 'In storage'), ...facts];
}

export class ColumnDetails {
  private shown: { overview?: Overview; field?: number; state?: ProfileState | null } = {};

  constructor(private readonly actions: Actions) {
    byId('sort-column').addEventListener('click', ({ shiftKey }) => actions.sortBy(this.shown.field!, shiftKey));
    byId('hide-column').addEventListener('click', () => actions.setHidden([this.shown.field!], true));
    const move = (by: number) => () => {
      const bars = [...byId('profile').querySelectorAll('button')];
      bars[bars.indexOf(document.activeElement as HTMLButtonElement) + by]?.focus();
    };
    onKeys(byId('profile'), { ArrowUp: move(-1), ArrowDown: move(1) });
  }

  show({ overview }: Results, profiles: Profiles, field: number | undefined): void {
    byId('details').hidden = field === undefined;
    if (field === undefined) return;
    if (overview !== this.shown.overview || field !== this.shown.field) {
      const { name, type } = overview.fields[field];
      byId('details-name').textContent = printable(name);
      byId('details-type').textContent = oneLine(type);
      byId('stored').replaceChildren(...storedParts(overview, name));
      this.shown = { overview, field, state: null };
    }
    const state = profiles.of(field);
    if (state === this.shown.state) return;
    this.shown.state = state;
    const chart = largeChart(state, {
      narrow: (where) => this.actions.narrow(where),
      allow: () => profiles.allow(field),
    });
    byId('profile').replaceChildren(...(state && 'figures' in state ? [termList(state.figures)] : []), chart);
  }
}
