// The cells of one query, fetched a tile at a time, and only for what is in view.
import { type Cell, MOST_TILE_FIELDS, MOST_TILE_ROWS, type Query } from '../questions.js';
import { range } from '../spans.js';
import type { Connection } from './connection/connection.js';
import { whileBusy } from './notices.js';

const TILE_ROWS = 200;
const MOST_KEPT_CELLS = 300_000;

export class Tiles {
  /** By the tile's number and the field. */
  private readonly kept = new Map<string, Cell[]>();
  private readonly tileRows: number;
  private fetching: { tile: number; controller: AbortController } | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly query: Query,
    private readonly onFetched: (fields: number[], cells: Cell[][]) => void,
  ) {
    // Each tile in another order costs a sort, whatever its size.
    this.tileRows = query.order.length > 0 ? MOST_TILE_ROWS : TILE_ROWS;
  }

  /** Undefined while it is not here yet. */
  cell(row: number, field: number): Cell | undefined {
    return this.kept.get(`${Math.floor(row / this.tileRows)} ${field}`)?.[row % this.tileRows];
  }

  /**
   * Fetches what is missing of the rows from `start` to `end`, and says whether nothing is. One request is under way at
   * a time, so what a fast scroll passes over is never asked for. `rows` are those counted so far.
   */
  need(start: number, end: number, fields: number[], rows: number): boolean {
    const tiles = start < end ? range(Math.floor(start / this.tileRows), Math.ceil(end / this.tileRows)) : [];
    if (this.fetching && !tiles.includes(this.fetching.tile)) this.close();
    for (const tile of tiles) {
      const rowsBefore = (row: number): number => Math.min(this.tileRows, row - tile * this.tileRows);
      const missing = fields.filter((field) => (this.kept.get(`${tile} ${field}`)?.length ?? 0) < rowsBefore(end));
      if (missing.length === 0) continue;
      // To ask for rows beyond those counted would hold back the first matches until the search had found more.
      const limit = this.query.order.length > 0 ? this.tileRows : rowsBefore(rows);
      if (!this.fetching) void whileBusy(this.fetch(tile, limit, missing.slice(0, MOST_TILE_FIELDS)));
      return false;
    }
    return true;
  }

  private async fetch(tile: number, limit: number, fields: number[]): Promise<void> {
    const { connection, query, tileRows, kept } = this;
    const controller = new AbortController();
    this.fetching = { tile, controller };
    const columns = await connection
      .ask(controller.signal, 'tile', query, tile * tileRows, limit, fields)
      .catch(({ message }: Error) => fields.map(() => new Array<Cell>(limit).fill({ error: message })));
    if (controller.signal.aborted) return;
    this.fetching = undefined;
    // A tile that comes short must not be asked for again and again.
    for (const [i, field] of fields.entries())
      kept.set(`${tile} ${field}`, Object.assign([...columns[i]], { length: limit }));
    for (const key of kept.keys()) if (kept.size * tileRows > MOST_KEPT_CELLS) kept.delete(key);
    this.onFetched(fields, columns);
  }

  /** Gives up the request that is under way. */
  close(): void {
    this.fetching?.controller.abort();
    this.fetching = undefined;
  }
}
