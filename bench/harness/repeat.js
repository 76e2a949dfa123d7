// How often a call is repeated. contenders/pyarrow_jobs.py follows the same rule.

/** A first call this many budgets long has warmed itself up, and is not repeated. */
const SLOW = 16;

/** `times` are those of the calls so far, and `budget` is the milliseconds to spend on warm calls. */
export function wantsAnotherCall([first, ...warm], budget, slowStart) {
  return (slowStart || first < SLOW * budget) && warm.reduce((sum, time) => sum + time, 0) < budget;
}
