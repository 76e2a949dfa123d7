// Copies the selection: one cell as its whole text, and several as tab-separated rows.
import { counted, grouped } from '../../../base/wording.js';
import { MOST_EXCERPT_CELLS } from '../questions.js';
import type { Grid } from './grid/grid.js';
import type { Selection } from './grid/selection.js';
import { notify, whileBusy } from './notices.js';
import type { Results } from './results.js';
import { Task } from './task.js';

export class Copier {
  private readonly task = new Task(({ message }) => notify(`Nothing was copied: ${message}`));
  /** Text that the browser would not take once its key press was over. The next one copies it. */
  private refused: { selection: Selection; text: string } | undefined;

  constructor(
    private readonly grid: Grid,
    private readonly results: () => Results,
  ) {
    addEventListener('copy', (event) => {
      if (document.activeElement !== grid.element) return;
      event.preventDefault();
      const text = this.textAtHand();
      if (text === undefined) this.copy();
      else {
        event.clipboardData!.setData('text/plain', text);
        notify('Copied.');
      }
    });
  }

  private textAtHand(): string | undefined {
    const { selection, field } = this.grid;
    if (this.refused?.selection === selection) return this.refused.text;
    const { current, anchor } = selection;
    if (field === undefined || current.row !== anchor.row || current.column !== anchor.column) return undefined;
    const cell = this.results().tiles.cell(current.row, field);
    return cell === null ? '' : typeof cell === 'string' ? cell : undefined;
  }

  /** Call it while the user's key or click lasts. */
  copy(selection = this.grid.selection): void {
    const { connection, query, rows } = this.results();
    const [start, end] = selection.span('row');
    const fields = this.grid.columns.fields.slice(...selection.span('column'));
    const cells = rows > 0 ? (end - start) * fields.length : 0;
    if (cells === 0) return;
    void this.task.start(async (signal) => {
      if (cells > MOST_EXCERPT_CELLS)
        throw new Error(`download the rows to get more than ${grouped(MOST_EXCERPT_CELLS)} cells.`);
      const asked =
        cells === 1
          ? connection.ask(signal, 'value', query, start, fields[0])
          : connection.ask(signal, 'excerpt', query, start, end - start, fields);
      const arriving = whileBusy(asked.then((text) => text ?? ''));
      const [text, isCopied] = await Promise.all([arriving, writeToClipboard(arriving)]);
      this.refused = isCopied ? undefined : { selection: this.grid.selection, text };
      if (!isCopied) this.grid.element.focus();
      notify(isCopied ? `Copied ${counted(cells, 'cell')}.` : 'The text is ready. Press Ctrl-C or ⌘C to copy it.');
    });
  }
}

/** False where the browser refuses, or has no such clipboard, as on a host without HTTPS. */
async function writeToClipboard(text: Promise<string>): Promise<boolean> {
  if (!navigator.clipboard) return false;
  const blob = text.then((arrived) => new Blob([arrived], { type: 'text/plain' }));
  const [, written] = await Promise.allSettled([
    blob,
    navigator.clipboard.write([new ClipboardItem({ 'text/plain': blob })]),
  ]);
  return written.status === 'fulfilled';
}
