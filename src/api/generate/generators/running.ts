// A total down the rows. A pass finds the total that each batch starts from.

import { runningSums } from '../cells/arithmetic.js';
import { fixed, fromUnits } from '../cells/cells.js';
import { stringsOf } from '../cells/convert.js';
import { takeFloats } from '../cells/slots.js';
import type { Generator } from '../context.js';
import { type Decimal, isNone, type Num, rescale } from '../decimal.js';
import { DOUBLE, decimalsOf } from '../producer.js';
import type { Batch, Pass } from '../run/batch.js';
import { ACCUMULATORS, accumulate, amountsOf, numericTypeOf } from './amounts.js';

interface State {
  total?: Decimal;
  /** The cell of `reset` on the last row. */
  key?: string;
  /** The widest scale so far. */
  places: number;
}

/** Its total counts from the batch's last restart, without the base. */
interface Summary extends State {
  firstKey?: string;
  restarts: boolean;
}

export const running: Generator = {
  attributes: ['of', 'accumulate', 'base', 'reset', 'decimals'],
  refuses: 'all',
  compile(gen, { names, scope, passes }) {
    const source = names.named(gen, 'of');
    gen.need('accumulate');
    const operation = gen.choice('accumulate', ['sum', 'min', 'max'])!;
    const base = gen.decimal('base');
    const decimals = decimalsOf(gen);
    const reset = gen.has('reset') ? names.named(gen, 'reset') : undefined;

    /** `step` takes each slot in turn, and gives the total there. */
    function scanner(batch: Batch, from: State, restartAt: Decimal | undefined) {
      const { rows } = scope.slots(batch);
      const amounts = amountsOf(gen, source, batch, rows);
      const keys = reset && stringsOf(reset.cells(batch));
      const places = Math.max(from.places, amounts.places);
      const [opening, restart] = [from.total, restartAt].map((value) => (value ? rescale(value, places) : Number.NaN));
      const combine = ACCUMULATORS[operation];
      let [total, key, restarts, isFilled] = [opening, from.key, false, false];
      const step = (slot: number): Num => {
        if (keys && keys[rows[slot]] !== key) {
          if (key !== undefined) [total, restarts] = [restart, true];
          key = keys[rows[slot]];
        }
        const units = amounts.units[rows[slot]];
        if (isNone(units)) return units;
        const amount = places === amounts.places ? units : rescale({ units, places: amounts.places }, places);
        isFilled = true;
        return (total = isNone(total) ? amount : combine(total, amount));
      };
      /** All steps at once, for a plain sum of small numbers. */
      const stepAll = (): Float64Array | undefined => {
        const { units } = amounts;
        const isPlain = operation === 'sum' && !keys && places === amounts.places && units instanceof Float64Array;
        if (!isPlain || typeof total !== 'number') return undefined;
        const own = units.length === rows.length ? units : takeFloats(units, rows);
        const found = runningSums(own, total || 0);
        isFilled = !!found && own.some((amount) => !isNone(amount));
        if (isFilled) total = found!.total;
        return found?.sums;
      };
      const summary = (): Summary => ({
        total: isNone(total) ? undefined : { units: total, places },
        places: isFilled ? places : 0,
        firstKey: keys?.[rows[0]],
        key,
        restarts,
      });
      return { length: rows.length, places, step, stepAll, summary };
    }

    const pass: Pass<State, Summary> = {
      initial: { total: base, places: base?.places ?? 0 },
      carries: true,
      summarize(batch) {
        const { length, step, stepAll, summary } = scanner(batch, { places: 0 }, undefined);
        if (!stepAll()) for (let slot = 0; slot < length; slot++) step(slot);
        return summary();
      },
      fold(state, { total, key = state.key, firstKey = key, restarts, places }) {
        const opening = restarts || (state.key !== undefined && state.key !== firstKey) ? base : state.total;
        return { total: accumulate(operation, opening, total), key, places: Math.max(state.places, places) };
      },
    };
    passes.push(pass);
    const type = numericTypeOf(source);
    return {
      type:
        decimals || (type.kind === 'int' && (decimals ?? base?.places)) ? { ...DOUBLE, nullable: type.nullable } : type,
      cells(batch) {
        const { before, whole } = batch.known(pass);
        const { length, places, step, stepAll } = scanner(batch, { ...before, places: whole.places }, base);
        if ((decimals ?? places) === places) {
          const sums = stepAll();
          return sums ? fixed(sums, places) : fromUnits(length, places, 0, step);
        }
        return fromUnits(length, decimals!, 0, (slot) => {
          const units = step(slot);
          return isNone(units) ? units : rescale({ units, places }, decimals!);
        });
      },
    };
  },
};
