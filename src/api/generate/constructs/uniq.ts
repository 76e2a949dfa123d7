// Gives each row its own combination of values, from the row's number alone, so that no row need be remembered.
//
// The rows are shuffled into places. Members with a `percent` cut the places into runs, one for each combination of
// their values. Within a run, members with equal shares cycle through all their combinations, and each lap takes
// another combination of the members that are drawn freely.
import { batchFloats } from '../cells/arena.js';
import { calculateAll, digitsAt } from '../cells/arithmetic.js';
import { takeFloats } from '../cells/slots.js';
import type { Element } from '../config/element.js';
import type { Context } from '../context.js';
import type { Domain, Producer } from '../producer.js';
import { type Batch, perBatch } from '../run/batch.js';
import { Random } from '../run/random.js';
import { bucketsOf, permuted, quotasOf, shuffled } from '../run/shares.js';

/** More than any count, and still exact in sums. */
const MAX_COMBINATIONS = 2 ** 51;

const product = (domains: Domain[]): number => domains.reduce((total, { size }) => total * size, 1);
const commonDivisor = (a: number, b: number): number => (b === 0 ? a : commonDivisor(b, a % b));

interface Run {
  rows: number;
  values: number[];
}

/** Splits the rows by each member's quotas in turn. Fails if a run would have more than `capacity` rows. */
function runsOf(weighted: Domain[], total: number, capacity: number): Run[] | undefined {
  let runs: Run[] = [{ rows: total, values: [] }];
  for (const [index, { weights }] of weighted.entries()) {
    const most = capacity * product(weighted.slice(index + 1));
    const left = quotasOf(weights!, total);
    const split: Run[] = [];
    for (const { rows, values } of runs.sort((a, b) => b.rows - a.rows)) {
      const taken = quotasOf(left.map(BigInt), rows).map((quota) => Math.min(quota, most));
      let spare = rows - taken.reduce((a, b) => a + b);
      for (const value of [...left.keys()].sort((a, b) => left[b] - left[a])) {
        const more = Math.min(spare, Math.min(most, left[value]) - taken[value]);
        spare -= more;
        left[value] -= taken[value] += more;
        if (taken[value] > 0) split.push({ rows: taken[value], values: [...values, value] });
      }
      if (spare > 0) return undefined;
    }
    runs = split;
  }
  return runs.every(({ rows }) => rows <= capacity) ? runs : undefined;
}

/** The remainder of whole numbers below 2^52. It is several times as fast as `%`, which is slow on doubles. */
const remainder = (value: number, divisor: number): number => value - Math.floor(value / divisor) * divisor;

/** Members with a `percent`, with equal shares, and with none. */
function kindsOf(domains: (Domain | undefined)[]): [weighted: Domain[], even: Domain[], free: Domain[]] {
  const [weighted, even, free]: Domain[][] = [[], [], []];
  for (const domain of domains) {
    // A lone member has each value once at most, so shares mean nothing to it.
    const weights = domains.length > 1 ? domain?.weights : undefined;
    const kind = !weights ? free : weights.every((weight) => weight === weights[0]) ? even : weighted;
    if (domain && product(kind) * domain.size <= MAX_COMBINATIONS) kind.push(domain);
  }
  return [weighted, even, free];
}

function suffice(domains: (Domain | undefined)[], rows: number): boolean {
  const [weighted, even, free] = kindsOf(domains);
  return rows === 0 || runsOf(weighted, rows, product(even) * product(free)) !== undefined;
}

export function canBeUnique(members: Producer[], rows: number): boolean {
  return (
    members.some(({ neverRepeats }) => neverRepeats) ||
    suffice(
      members.map(({ domain }) => domain?.()),
      rows,
    )
  );
}

/** The members, with their cells arranged so that no two slots of the scope agree in all of them. */
export function unique(element: Element, members: Producer[], { key, scope, recipe }: Context): Producer[] {
  if (members.some(({ neverRepeats }) => neverRepeats)) return members;
  const all = members.map(({ domain }) => domain?.());
  const preferred = all.map((domain) => (domain?.isLastResort ? undefined : domain));
  const domains = all.some((domain) => domain?.isLastResort) && suffice(preferred, recipe.count) ? preferred : all;
  const [weighted, even, free] = kindsOf(domains);
  const [lap, laps] = [product(even), product(free)];

  let plan: { total: number; runs: Run[]; ends: Float64Array } | undefined;
  const planFor = (total: number) => {
    if (plan?.total === total) return plan;
    const runs = total === 0 ? [] : runsOf(weighted, total, lap * laps);
    let end = 0;
    if (runs) return (plan = { total, runs, ends: Float64Array.from(runs, ({ rows }) => (end += rows)) });
    const most = product(weighted) * lap * laps;
    if (domains.includes(undefined)) {
      const shortfall = domains.some(Boolean) ? `the others make ${most} combinations for ${total} rows; ` : '';
      const advice = `${shortfall}use a list, a range, a regex or a counter, without missing, anomaly, repeat, row or a check digit`;
      throw element.refusal('uniq that rests on values which cannot be listed', 'uniq', undefined, advice);
    }
    const limit =
      most < total ? `there are only ${most} different values` : 'its percent shares leave too few combinations';
    throw element.error(`uniq is impossible for ${total} rows: ${limit}; add values or lower count`, 'uniq');
  };
  if (scope.total !== undefined) planFor(scope.total);

  const places = perBatch((batch) => shuffled(`${key}\nplaces`, scope, batch));
  const random = new Random(key);
  const combinations = perBatch((batch) => {
    if (lap === 1 && weighted.length === 0) return shuffled(key, scope, batch, laps);
    const [own, turns] = [places(batch), batchFloats(places(batch).length)];
    for (let i = 0; i < turns.length; i++) {
      const turn = Math.floor(own[i] / lap);
      turns[i] = remainder(turn + random.at(own[i] - turn * lap).below(laps), laps);
    }
    return permuted(key, laps, turns);
  });

  function indicesOf(domain: Domain): ((batch: Batch) => Float64Array) | undefined {
    const { size } = domain;
    if (free.includes(domain)) {
      const unit = product(free.slice(0, free.indexOf(domain)));
      if (free.length === 1) return combinations;
      return (batch) => digitsAt(combinations(batch), unit, size);
    }
    if (even.includes(domain)) {
      // Whenever this member and the earlier ones are back in step, this one skips a value.
      const earlier = product(even.slice(0, even.indexOf(domain)));
      const [period, inStep] = [earlier * size, (earlier / commonDivisor(earlier, size)) * size];
      return (batch) => {
        const skips = calculateAll('//', digitsAt(places(batch), 1, period), inStep);
        const indices = digitsAt(calculateAll('+', places(batch), skips) as Float64Array, 1, size);
        return permuted(`${key}\n${earlier}`, size, indices);
      };
    }
    const index = weighted.indexOf(domain);
    if (index < 0) return undefined;
    return (batch) => {
      const { runs, ends } = plan!;
      const values = Float64Array.from(runs, (run) => run.values[index]);
      return takeFloats(values, bucketsOf(places(batch), ends));
    };
  }

  return members.map((member, index) => {
    const domain = domains[index];
    const indices = domain && indicesOf(domain);
    const cells: Producer['cells'] = (batch) => {
      planFor(scope.ranks(batch).total);
      return indices ? domain.at(indices(batch)) : member.cells(batch);
    };
    return indices ? { ...member, cells, unformatted: undefined } : { ...member, cells };
  });
}
