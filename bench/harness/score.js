// Turns races into ratios. A race is `{ job, shape, rows, results }`, with each contender's measurements by name.

const geometricMean = (values) => Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

export const isInlay = (name) => /^inlay\b/.test(name);

/** The best peer's figure over Inlay's, so that above 1 Inlay is ahead; undefined if either is missing. */
export function ratio({ job, results }, { metric = 'time', against } = {}) {
  const isPeer = (name) => (against ? against.includes(name) : !isInlay(name) && !job.contenders[name].reference);
  const [best] = Object.entries(results)
    .filter(([name, result]) => isPeer(name) && result[metric] !== undefined)
    .sort((a, b) => a[1][metric] - b[1][metric]);
  const own = results.inlay?.[metric];
  return best && own !== undefined ? { peer: best[0], value: best[1][metric] / own } : undefined;
}

/** Each target of each job, with the geometric mean over the shapes that were run. */
export function scoreTargets(races) {
  return [...new Set(races.map((race) => race.job))].flatMap((job) => {
    const own = races.filter((race) => race.job === job);
    return (job.targets ?? []).flatMap((target) => {
      const ratios = own.flatMap((race) => ratio(race, target)?.value ?? []);
      if (ratios.length === 0) return [];
      const mean = geometricMean(ratios);
      // A shape that Inlay fails must not help it by dropping out of the mean.
      const met = mean >= target.ratio && !own.some((race) => race.results.inlay?.error);
      const title = target.label ? `${job.title}, ${target.label}` : job.title;
      return { title, mean, target: target.ratio, met, shapes: `${ratios.length} of ${job.shapes.length}` };
    });
  });
}

/** Every shape where a peer beats Inlay in time or in another metric that has a target, worst first. */
export function shapesBehind(races) {
  return races
    .flatMap((race) => {
      const metrics = new Set(['time', ...(race.job.targets ?? []).map((target) => target.metric ?? 'time')]);
      return [...metrics].map((metric) => ({ race, metric, ...ratio(race, { metric }) }));
    })
    .filter(({ value }) => value < 1)
    .sort((a, b) => a.value - b.value);
}
