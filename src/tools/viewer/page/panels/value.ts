// The current cell's whole value: as text, as a tree, or as the picture that its bytes are.
import { printable } from '../../../../base/show.js';
import { grouped } from '../../../../base/wording.js';
import { holdsBytes, kindOf } from '../../column-kind.js';
import { equalTo } from '../../conditions.js';
import type { Field } from '../../questions.js';
import type { Actions } from '../actions.js';
import { byId, element } from '../dom.js';
import { imageOf } from '../images.js';
import { notify, whileBusy } from '../notices.js';
import type { Results } from '../results.js';
import { pause, Task } from '../task.js';
import { parseBranch } from './json-nodes.js';
import { longText } from './long-text.js';
import { treeOf } from './tree.js';

/** A cell that the user only passes over is not fetched whole. */
const SETTLING_MS = 60;

function richView(text: string, { type }: Field): HTMLElement | undefined {
  if (kindOf(type) === 'bytes') return imageOf(text);
  const root = parseBranch(text);
  return root?.children?.length ? treeOf(root, holdsBytes(type)) : undefined;
}

export class ValuePanel {
  private readonly box = byId('value');
  private readonly asText = byId('as-text');
  private readonly fetching = new Task(({ message }) => this.box.replaceChildren(element('span', 'failed', message)));
  private place: { results?: Results; row?: number; field?: number; isHere?: boolean } = {};
  /** Once it is here whole. */
  private value: { text: string | null; field: Field } | undefined;

  constructor(
    private readonly actions: Actions,
    onCopy: () => void,
  ) {
    this.asText.addEventListener('click', () => {
      this.asText.ariaPressed = String(this.asText.ariaPressed !== 'true');
      this.draw();
    });
    byId('copy-value').addEventListener('click', onCopy);
    byId('filter-by-value').addEventListener('click', () => this.filterByValue());
  }

  private get condition(): string | undefined {
    return this.value && equalTo(this.value.field, this.value.text);
  }

  filterByValue(): void {
    if (this.condition) this.actions.narrow(this.condition);
    else notify('No filter can name this value.');
  }

  show(results: Results, row: number, place: number | undefined): void {
    const cell = place === undefined ? undefined : results.tiles.cell(row, place);
    const was = this.place;
    // Drawing it again would fold the tree, and drop what the user has selected in it.
    if (was.results === results && was.row === row && was.field === place && (was.isHere || cell === undefined)) return;
    this.place = { results, row, field: place, isHere: cell !== undefined };
    this.fetching.stop();
    const field = results.overview.fields[place!];
    byId('place').textContent = cell === undefined ? 'Value' : `${printable(field.name)}, row ${grouped(row + 1)}`;
    this.value = cell === null || typeof cell === 'string' ? { text: cell, field } : undefined;
    this.box.scrollTop = 0;
    this.draw();
    if (typeof cell !== 'object' || cell === null) return;
    if ('error' in cell) this.box.append(element('span', 'failed', cell.error));
    else this.fetchWhole(results, row, place!, cell.start);
  }

  private fetchWhole({ connection, query, overview }: Results, row: number, place: number, start: string): void {
    this.box.append(element('span', 'partial', `${start}…`));
    void this.fetching.start(async (signal) => {
      await pause(SETTLING_MS, signal);
      const text = await whileBusy(connection.ask(signal, 'value', query, row, place));
      this.value = { text, field: overview.fields[place] };
      this.draw();
    });
  }

  private draw(): void {
    const { value, box, asText } = this;
    const rich = value?.text ? richView(value.text, value.field) : undefined;
    asText.hidden = !rich;
    byId<HTMLButtonElement>('copy-value').disabled = !value;
    byId<HTMLButtonElement>('filter-by-value').disabled = !this.condition;
    if (!value) box.replaceChildren();
    else if (value.text === null) box.replaceChildren(element('span', 'null', 'null'));
    else box.replaceChildren(...(rich && asText.ariaPressed !== 'true' ? [rich] : longText(value.text)));
  }
}
