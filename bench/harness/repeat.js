// How often a call is repeated. The rule is the same for every contender; contenders/pyarrow_jobs.py follows it too.

/** A first call this many budgets long has warmed itself up, and is not repeated. */
const SLOW = 6;

/** `times` are those of the calls so far, and `budget` is the milliseconds to spend on warm calls. */
export function wantsAnotherCall([first, ...warm], budget) {
  return first < SLOW * budget && warm.reduce((sum, time) => sum + time, 0) < budget;
}
