// The rows that match a filter, counted by runs of row groups, so that any of them can be read without a scan.
import type { Dataset, ReadOptions } from '../../../index.js';

/** A run starts at the least number of rows, and doubles while runs are quick, as where statistics skip them. */
const [LEAST_RUN_ROWS, MOST_RUN_ROWS] = [200_000, 6_400_000];
const QUICK_RUN_MS = 20;

export class Matches {
  count = 0;
  private readonly runs: { rowGroups: number[]; start: number; end: number }[] = [];
  private counted = 0;
  private runRows = LEAST_RUN_ROWS;
  private counting: Promise<void> | undefined;

  /** `groupRows` has the number of rows in each row group. */
  constructor(
    private readonly dataset: Dataset,
    private readonly where: string,
    private readonly groupRows: readonly number[],
  ) {}

  get isCounted(): boolean {
    return this.counted === this.groupRows.length;
  }

  countMore(): Promise<void> {
    return (this.counting ??= this.countRun().finally(() => (this.counting = undefined)));
  }

  private async countRun(): Promise<void> {
    const rowGroups: number[] = [];
    for (let at = this.counted, rows = 0; at < this.groupRows.length && rows < this.runRows; at++) {
      rowGroups.push(at);
      rows += this.groupRows[at];
    }
    const start = performance.now();
    const found = await this.dataset.count({ where: this.where, rowGroups });
    const isQuick = performance.now() - start < QUICK_RUN_MS;
    this.runRows = isQuick ? Math.min(MOST_RUN_ROWS, this.runRows * 2) : LEAST_RUN_ROWS;
    this.runs.push({ rowGroups, start: this.count, end: this.count + found });
    this.count += found;
    this.counted += rowGroups.length;
  }

  /** The options that read `limit` matches, from `offset` on. */
  async locate(offset: number, limit: number, signal: AbortSignal): Promise<ReadOptions> {
    while (this.count < offset + limit && !this.isCounted && !signal.aborted) await this.countMore();
    const runs = this.runs.filter(({ start, end }) => start < end && end > offset && start < offset + limit);
    const rowGroups = runs.flatMap((run) => run.rowGroups);
    return { where: this.where, rowGroups, offset: offset - (runs[0]?.start ?? 0), limit };
  }
}
