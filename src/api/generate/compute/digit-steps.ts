// A <reduce> over digits that looks at nothing outside its loop, as a check digit's does. Its totals take few values, so
// the step from each total with each digit is worked out once for the run, and a kernel follows those steps.

import { expectBadInput } from '../../../base/errors.js';
import { generateKernel } from '../../../kernel/generated/generate.js';
import { batchArray, onArrays } from '../cells/arena.js';
import { spread } from '../cells/arithmetic.js';
import { ascending, type Cells, choiceOf } from '../cells/cells.js';
import { asText } from '../cells/convert.js';
import type { Batch } from '../run/batch.js';
import { Uniform } from './column.js';
import { type Evaluate, Frame } from './frame.js';

const DIGITS = [...'0123456789'];
/** A step is stored in 16 bits. */
const MAX_STEPS = 2 ** 16;
const ANY_DEPTH = 2 ** 31 - 1;
/** Fewer cells do not repay the work on totals that none of them has. */
const LEAST_CELLS = 1000;

export class DigitSteps {
  /** The total of each state. */
  private totals: Float64Array;
  /** Where the steps of the state with each total start. */
  private readonly starts = new Map<number, number>();
  /** For each state and digit, where the steps of the next state start. The last states have no steps yet. */
  private steps = new Uint16Array(0);
  /** The most digits that the steps cover. */
  private depth = 0;
  private isStuck = false;

  constructor(
    opening: number,
    private readonly body: Evaluate,
    /** Whether the body reads a digit's place, so that each place needs states of its own. */
    private readonly readsIndex: boolean,
  ) {
    this.totals = Float64Array.of(opening);
  }

  /** Undefined where the loop must be run, which also finds a failure with its row. */
  reduce(cells: Cells, batch: Batch): Float64Array | undefined {
    if (cells.length < LEAST_CELLS) return undefined;
    const { views, length } = asText(cells);
    const results = batchArray(Float64Array, length);
    for (;;) {
      const { steps, totals, depth } = this;
      const wanted = onArrays(generateKernel().followDigits, views, length, depth, steps, totals, results);
      if (wanted <= 0) return wanted === 0 ? results : undefined;
      while (this.depth < wanted) if ((this.isStuck ||= !this.deepen(batch))) return undefined;
    }
  }

  /** Adds the steps for one more digit. False if they are too many, or if one fails or gives no small integer. */
  private deepen(batch: Batch): boolean {
    const last = this.totals.subarray(this.steps.length / DIGITS.length);
    const lanes = ascending(last.length * DIGITS.length);
    const digits = lanes.map((lane) => lane % DIGITS.length);
    const before = Float64Array.from(lanes, (lane) => last[Math.floor(lane / DIGITS.length)]);
    const frame = new Frame(batch, lanes).bind('current', choiceOf(DIGITS, digits)).bind('acc', before);
    const after = this.totalsIn(frame.bind('current_index', new Uniform(this.depth, lanes.length)));
    if (!after) return false;
    const { starts } = this;
    if (this.readsIndex) starts.clear();
    const added = [...new Set(after)].filter((total) => !starts.has(total));
    if ((this.totals.length + added.length) * DIGITS.length > MAX_STEPS) return false;
    for (const [at, total] of added.entries()) starts.set(total, (this.totals.length + at) * DIGITS.length);
    const steps = new Uint16Array(this.steps.length + after.length);
    steps.set(this.steps);
    for (let lane = 0; lane < after.length; lane++) steps[this.steps.length + lane] = starts.get(after[lane])!;
    this.steps = steps;
    this.totals = Float64Array.from([...this.totals, ...added]);
    this.depth = added.length > 0 ? this.depth + 1 : ANY_DEPTH;
    return true;
  }

  private totalsIn(frame: Frame): Float64Array | undefined {
    try {
      const column = this.body(frame);
      if (column instanceof Uniform) return spread(column.value, column.length);
      return column instanceof Float64Array ? column : undefined;
    } catch (error) {
      expectBadInput(error);
      return undefined;
    }
  }
}
