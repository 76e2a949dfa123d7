// What each feature of the .tdc language costs for a cell, beside an email address: the dearest of the basic generators.
import { assertSame } from '../data/digest.js';
import { configOf, FEATURES } from '../data/tdc-features.js';
import { times } from '../harness/report.js';

const REFERENCE = 'email';
const LIMIT = 2;

function inputOf(feature, cells) {
  return { config: configOf(feature), rows: Math.ceil(cells / (FEATURES[feature].columns?.length ?? 1)) };
}

function checks(races) {
  const costs = races
    .filter(({ results }) => results.inlay?.time && results[REFERENCE]?.time)
    .map(({ shape, results }) => ({ shape, cost: results.inlay.time / results[REFERENCE].time }))
    .sort((a, b) => b.cost - a.cost);
  return costs
    .filter(({ cost }, rank) => rank === 0 || cost > LIMIT)
    .map(({ shape, cost }) => ({
      text: `A cell of ${shape} takes ${times(cost)} as long as an email address (target: ${LIMIT}x for every feature)`,
      met: cost <= LIMIT,
    }));
}

export default {
  name: 'generator',
  title: 'Generator features, warm',
  isWarm: true,
  jobs: [
    {
      name: 'generate-cells',
      title: 'Generate a million cells',
      note: 'One thread makes the cells and writes them as Parquet to no file. At full scale, the milliseconds are the nanoseconds of a cell.',
      moreShapes: Object.keys(FEATURES).filter((feature) => feature !== REFERENCE),
      input(feature, { seed, scale }) {
        const cells = 1_000_000 * scale;
        return { seed, own: inputOf(feature, cells), reference: inputOf(REFERENCE, cells) };
      },
      contenders: {
        inlay: { library: 'inlay', action: 'generateCells', input: { side: 'own' } },
        [REFERENCE]: { library: 'inlay', action: 'generateCells', input: { side: 'reference' }, role: 'reference' },
      },
      check: ({ side, rows }, input) => assertSame(rows, input[side].rows),
    },
  ],
  checks,
};
