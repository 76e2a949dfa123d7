// The rows of one query: how many there are, as far as they are counted, and the cells that have been fetched.
import type { Cell, Overview, Query } from '../questions.js';
import type { Connection } from './connection/connection.js';
import { setProblem, whileBusy } from './notices.js';
import { Task } from './task.js';
import { Tiles } from './tiles.js';

export class Results {
  rows: number;
  isCounted: boolean;
  /** The count has stopped short. */
  hasFailed = false;
  readonly tiles: Tiles;
  private readonly counting = new Task(({ message }) => {
    this.hasFailed = true;
    setProblem('query', message);
    this.onCounted();
  });

  constructor(
    readonly connection: Connection,
    readonly overview: Overview,
    readonly query: Query,
    private readonly onCounted: () => void,
    onFetched: (fields: number[], cells: Cell[][]) => void,
  ) {
    this.isCounted = query.where === '';
    this.rows = this.isCounted ? overview.rows : 0;
    this.tiles = new Tiles(connection, query, onFetched);
    if (!this.isCounted) void whileBusy(this.counting.start((signal) => this.count(signal)));
  }

  private async count(signal: AbortSignal): Promise<void> {
    while (!this.isCounted) {
      ({ rows: this.rows, isFinal: this.isCounted } = await this.connection.ask(signal, 'count', this.query.where));
      this.onCounted();
    }
  }

  close(): void {
    this.counting.stop();
    this.tiles.close();
  }
}
