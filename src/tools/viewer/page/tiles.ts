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
   * a time, so what a fast scroll passes over is never asked for.
   */
  need(start: number, end: number, fields: number[]): boolean {
    const tiles = start < end ? range(Math.floor(start / this.tileRows), Math.ceil(end / this.tileRows)) : [];
    if (this.fetching && !tiles.includes(this.fetching.tile)) this.close();
    for (const tile of tiles) {
      const missing = fields.filter((field) => !this.kept.has(`${tile} ${field}`));
      if (missing.length === 0) continue;
      if (!this.fetching) void whileBusy(this.fetch(tile, missing.slice(0, MOST_TILE_FIELDS)));
      return false;
    }
    return true;
  }

  private async fetch(tile: number, fields: number[]): Promise<void> {
    const { connection, query, tileRows, kept } = this;
    const controller = new AbortController();
    this.fetching = { tile, controller };
    const columns = await connection
      .ask(controller.signal, 'tile', query, tile * tileRows, tileRows, fields)
      .catch(({ message }: Error) => fields.map(() => new Array<Cell>(tileRows).fill({ error: message })));
    if (controller.signal.aborted) return;
    this.fetching = undefined;
    for (const [i, field] of fields.entries()) kept.set(`${tile} ${field}`, columns[i]);
    for (const key of kept.keys()) if (kept.size * tileRows > MOST_KEPT_CELLS) kept.delete(key);
    this.onFetched(fields, columns);
  }

  /** Gives up the request that is under way. */
  close(): void {
    this.fetching?.controller.abort();
    this.fetching = undefined;
  }
}
