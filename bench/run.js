// `npm run bench`: runs the suites of bench/suites/, one contender at a time. See bench/README.md.
import { mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { measure } from './harness/measure.js';
import { parseOptions } from './harness/options.js';
import { topFunctions } from './harness/profile.js';
import { publish } from './harness/publish.js';
import { ratioText, resultLine, summary } from './harness/report.js';
import { isInlay } from './harness/score.js';

const SUITES = new URL('suites/', import.meta.url);
const PROFILES = fileURLToPath(new URL('../.cache/bench/profiles', import.meta.url));

const options = parseOptions();
const chosen = (names, wanted) => names.filter((name) => !wanted || wanted.includes(name));

async function loadSuite(name) {
  const url = new URL(`${name}.js`, SUITES).href;
  return { ...(await import(url)).default, name, url };
}

/** The races of a suite that the options select. */
function plan(suite) {
  return suite.jobs
    .filter((job) => !options.job || options.job.includes(job.name))
    .map((job) => ({ job, names: chosen(Object.keys(job.contenders), options.only) }))
    .filter(({ names }) => names.length > 0)
    .flatMap(({ job, names }) => chosen(job.shapes, options.shape).map((shape) => ({ job, shape, names })));
}

async function race(suite, { job, shape, names }, context) {
  const input = { threads: options.threads, ...(await job.input(shape, context)) };
  const size = input.rows ? ` (rows: ${input.rows.toLocaleString('en-US')})` : '';
  console.log(`\n${suite.name} ${job.name} ${shape}${size}`);
  const outcome = { job, shape, input, rows: input.rows, results: {} };
  const budget = options.budget * (job.budgets ?? 1);
  for (const name of names) {
    const isProfiled = options.profile && isInlay(name) && typeof job.contenders[name] === 'function';
    const profile = isProfiled ? join(PROFILES, `${suite.name}-${job.name}-${shape}-${name}.cpuprofile`) : undefined;
    const result = await measure({ suite, job, name, input, budget, profile });
    outcome.results[name] = result;
    console.log(resultLine(name, result, options));
    if (profile && !result.error) console.log(`${topFunctions(profile)}\n  Saved as ${profile}`);
  }
  const [byTime, byCpu] = [ratioText(outcome), ratioText(outcome, 'cpu')];
  if (byTime) console.log(`  best peer / Inlay: ${byTime}${options.cpu ? `; by CPU time ${byCpu}` : ''}`);
  return outcome;
}

async function runSuite(suite) {
  const folder = mkdtempSync(join(tmpdir(), 'inlay-bench-'));
  const cleanUps = [() => rmSync(folder, { recursive: true, force: true })];
  const context = { seed: options.seed, scale: options.scale, folder, onEnd: (action) => cleanUps.push(action) };
  const cleanUp = async () => {
    while (cleanUps.length > 0) await cleanUps.pop()();
  };
  const interrupt = () => cleanUp().finally(() => process.exit(130));
  process.once('SIGINT', interrupt).once('SIGTERM', interrupt);
  try {
    Object.assign(context, await suite.setUp?.(context));
    const races = [];
    for (const entry of plan(suite)) races.push(await race(suite, entry, context));
    return races;
  } finally {
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
    await cleanUp();
  }
}

function listJobs(suites) {
  const describe = ({ name, shapes, contenders }) =>
    `  ${name}\n    shapes: ${shapes.join(' ')}\n    contenders: ${Object.keys(contenders).join(' ')}`;
  return suites.flatMap((suite) => [`${suite.name}: ${suite.title}`, ...suite.jobs.map(describe)]).join('\n');
}

async function run(suites) {
  const start = performance.now();
  const summaries = [];
  mkdirSync(PROFILES, { recursive: true });
  for (const suite of suites) {
    try {
      const races = await runSuite(suite);
      summaries.push([suite.title, summary(suite, races)]);
      if (races.some(({ results }) => results.inlay?.error)) process.exitCode = 1;
      if (options.publish) await publish(suite, races, options);
    } catch (error) {
      summaries.push([suite.title, `The suite failed: ${error.message}`]);
      process.exitCode = 1;
    }
  }
  for (const [title, text] of summaries) if (text) console.log(`\n## ${title}\n\n${text}`);
  console.log(`\nDone in ${Math.round((performance.now() - start) / 1000)} s.`);
}

const suiteNames = readdirSync(SUITES)
  .filter((file) => file.endsWith('.js'))
  .map((file) => basename(file, '.js'));
const loaded = await Promise.all(chosen(suiteNames, options.suite).map(loadSuite));
const suites = loaded.filter((suite) => plan(suite).length > 0);
const planned = suites.flatMap((suite) =>
  plan(suite).flatMap(({ job, shape, names }) => [suite.name, job.name, shape, ...names]),
);
const unmatched = [options.suite, options.job, options.shape, options.only]
  .flatMap((names) => names ?? [])
  .filter((name) => !planned.includes(name));

if (unmatched.length > 0) {
  console.error(`Nothing to run for ${unmatched.join(', ')}; --list shows the names.`);
  process.exitCode = 2;
} else if (options.list) console.log(listJobs(suites));
else await run(suites);
