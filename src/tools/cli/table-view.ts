// Shows rows as an aligned table.
import { once } from 'node:events';
import { Writable } from 'node:stream';
import type { Schema } from '../../index.js';
import { CELL_FORMAT, cellsOf } from '../viewer/cell-text.js';
import { Grid, type GridColumn } from './grid.js';
import { endBar } from './progress.js';
import { counted, say } from './terminal.js';

/** Rows that are laid out together. */
const PAGE_ROWS = 2000;

export const shown = (cell: string | null): string => (cell === '' || cell === 'null' ? `"${cell}"` : (cell ?? 'null'));

export function columnsOf({ fields }: Schema): GridColumn[] {
  return fields.map(({ name, type }) => ({
    heading: [name, type.replace(/\|null$/, '')],
    isNumber: /^(u?int(8|16|32|64)|float|double|decimal)/.test(type),
    isTime: /^(time|date|int96)/.test(type),
  }));
}

export class TableView {
  /** What `convert` must write to `stream`. */
  static readonly format = CELL_FORMAT;
  readonly stream = new Writable({
    write: (chunk: Buffer, _, done) => void this.take(chunk.toString()).then(() => done(), done),
  });
  hasBytes = false;
  private grid = new Grid([]);
  private columnCount = 0;
  private page: string[][] = [];

  start(schema: Schema): void {
    this.columnCount = schema.fields.length;
    this.hasBytes = schema.fields.some(({ type }) => /^bytes(\|null)?$/.test(type));
    this.grid = new Grid(columnsOf(schema));
  }

  private async take(text: string): Promise<void> {
    for (const row of cellsOf(text))
      if (this.page.push(row.slice(0, this.columnCount).map(shown)) === PAGE_ROWS) await this.flush();
  }

  private async flush(): Promise<void> {
    if (process.stdout.isTTY) endBar();
    const lines = this.grid.add(this.page.splice(0));
    if (lines.length > 0 && !process.stdout.write(`${lines.join('\n')}\n`)) await once(process.stdout, 'drain');
  }

  async finish(): Promise<void> {
    await this.flush();
    const hidden = this.columnCount - this.grid.widths.length;
    if (hidden > 0) say(`… and ${counted(hidden, 'more column')}; choose with --columns, or use --format jsonl`);
  }
}
