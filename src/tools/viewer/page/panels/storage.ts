// The panel with the picture of the storage and what the filter skips of it. For a copy, it has the notes on reading.
import { printable } from '../../../../base/show.js';
import { counted, grouped, sizeText } from '../../../../base/wording.js';
import type { Band, Overview, Plan, Storage } from '../../questions.js';
import { clamp, spanAt, total } from '../../spans.js';
import type { Actions } from '../actions.js';
import type { Connection } from '../connection/connection.js';
import { byId, element, onKeys } from '../dom.js';
import { notify } from '../notices.js';
import { pause, Task } from '../task.js';
import { bandShares, paint, sharesOf } from './picture.js';

const IDLE_MS = 300;

function planText({ rowGroups, columns }: Storage, { read, skippedGroups, isEstimated }: Plan): string {
  const size = total(columns.map((column) => column.size));
  const skipped = size - total(read.map(total));
  if (skipped <= 0 && skippedGroups === 0) return 'The filter skips nothing';
  const bytes = `${isEstimated ? 'about ' : ''}${sizeText(skipped)} of ${sizeText(size)}`;
  return `The filter skips ${grouped(skippedGroups)} of ${counted(rowGroups, 'row group')}, and ${bytes}`;
}

const span = (ends: readonly unknown[]): string => [...new Set(ends)].join(' to ');

function bandText({ groups, files, rows }: Band): string[] {
  const name = `Row group${groups[0] === groups[1] ? '' : 's'} ${span(groups)}`;
  return [...(files ? [span(files)] : []), name, counted(rows, 'row')];
}

export class StoragePanel {
  private readonly canvas = byId<HTMLCanvasElement>('picture');
  private readonly caption = byId('caption');
  private readonly marker = byId('marker');
  private readonly planning = new Task(({ message }) => (this.caption.textContent = message));
  private overview: Overview | undefined;
  private lefts: number[] = [];
  private plan: Plan | undefined;
  /** Until it has been asked for. */
  private askForPlan: ((signal: AbortSignal) => Promise<Plan>) | undefined;
  private pointed: { band: number; column: number } | undefined;

  constructor(actions: Actions) {
    const { canvas } = this;
    new ResizeObserver(() => this.draw()).observe(canvas);
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => this.draw());
    const pick = (): void => {
      if (!this.pointed) return;
      const { bands, columns } = this.storage!;
      const field = this.overview!.fields.findIndex(({ name }) => name === columns[this.pointed!.column].field);
      if (field >= 0) actions.goToField(field);
      actions.goToGroup(bands[this.pointed.band].groups[0]);
    };
    const move = (across: number, down: number) => (): void =>
      this.point((this.pointed?.band ?? 0) + across, (this.pointed?.column ?? 0) + down);
    for (const name of ['pointermove', 'pointerdown'] as const)
      canvas.addEventListener(name, ({ offsetX, offsetY }) => {
        const band = spanAt(this.lefts, offsetX / canvas.clientWidth);
        this.point(band, spanAt(sharesOf(this.storage?.bands[band]?.sizes ?? []), offsetY / canvas.clientHeight));
      });
    canvas.addEventListener('pointerleave', ({ pointerType }) => pointerType === 'mouse' && this.summarize());
    canvas.addEventListener('blur', () => this.summarize());
    canvas.addEventListener('focus', move(0, 0));
    canvas.addEventListener('click', pick);
    onKeys(canvas, {
      ArrowLeft: move(-1, 0),
      ArrowRight: move(1, 0),
      ArrowUp: move(0, -1),
      ArrowDown: move(0, 1),
      Enter: pick,
    });
  }

  private get storage(): Storage | undefined {
    return this.overview?.storage;
  }

  show(overview: Overview): void {
    const { storage, copy } = (this.overview = overview);
    this.lefts = storage ? bandShares(storage) : [];
    byId('map').hidden = !storage;
    byId('notes').hidden = !copy;
    if (copy?.notes.length)
      notify(`Reading the source left ${counted(copy.notes.length, 'note')}, shown below the grid.`);
    byId('storage-tab').textContent = copy ? 'Notes' : 'Storage';
    const how = `The source is shown through a temporary Parquet copy.${copy?.notes.length ? ' Notes on reading it:' : ''}`;
    byId('notes').replaceChildren(...[how, ...(copy?.notes ?? [])].map((note) => element('p', '', printable(note))));
  }

  setFilter(connection: Connection, where: string): void {
    this.planning.stop();
    this.askForPlan = where && this.storage ? (signal) => connection.ask(signal, 'plan', where) : undefined;
    this.setPlan(undefined);
  }

  /** Each call puts the plan off a little longer, so that it holds up no rows while the user moves about. */
  fetchPlanWhenIdle(): void {
    const { askForPlan } = this;
    if (!askForPlan) return;
    void this.planning.start(async (signal) => {
      await pause(IDLE_MS, signal);
      this.askForPlan = undefined;
      this.setPlan(await askForPlan(signal));
    });
  }

  private setPlan(plan: Plan | undefined): void {
    this.plan = plan;
    this.summarize();
    this.draw();
  }

  private summarize(): void {
    const { plan, storage, askForPlan, planning } = this;
    this.pointed = undefined;
    this.marker.hidden = true;
    const waiting = askForPlan || planning.isRunning ? 'Finding what the filter skips…' : undefined;
    this.caption.textContent = plan
      ? planText(storage!, plan)
      : (waiting ?? 'Row groups across, columns down, by their bytes');
  }

  private point(band: number, column: number): void {
    if (!this.storage?.columns.length) return;
    const { bands, columns } = this.storage;
    band = clamp(band, 0, bands.length - 1);
    column = clamp(column, 0, columns.length - 1);
    if (this.pointed?.band === band && this.pointed.column === column) return;
    this.pointed = { band, column };
    const { sizes } = bands[band];
    const read = this.plan?.read[band][column];
    const fate = read === undefined ? [] : [read === 0 ? 'skipped' : `${sizeText(read)} read`];
    const facts = [...bandText(bands[band]), columns[column].name, sizeText(sizes[column]), ...fate];
    this.caption.textContent = printable(facts.join(' · '));
    const tops = sharesOf(sizes);
    const edges = [tops[column], 1 - this.lefts[band + 1], 1 - tops[column + 1], this.lefts[band]];
    this.marker.style.inset = edges.map((share) => `${(100 * share).toFixed(3)}%`).join(' ');
    this.marker.hidden = false;
  }

  private draw(): void {
    if (this.storage) paint(this.canvas, this.storage, this.plan);
  }
}
