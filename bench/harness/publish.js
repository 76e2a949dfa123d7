// Rewrites a suite's section of docs/benchmarks.md, and the chart of all the published suites.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, totalmem, type } from 'node:os';
import { fileURLToPath } from 'node:url';
import { chart } from './chart.js';
import { details, summary } from './report.js';
import { scoreTargets } from './score.js';

const PAGE = new URL('../../docs/benchmarks.md', import.meta.url);
const CHART = new URL('../../docs/benchmarks.svg', import.meta.url);
const CHART_LINK = '![The best peer over Inlay, by job](benchmarks.svg)';

/** Replaces what stands between the markers of `name`; they are added at the end if the page lacks them. */
function replaceSection(page, name, content) {
  const [open, close] = [`<!-- ${name} -->`, `<!-- /${name} -->`];
  const section = `${open}\n${content}\n${close}`;
  const start = page.indexOf(open);
  if (start < 0) return `${page}\n${section}\n`;
  const end = page.indexOf(close, start);
  if (end < 0) throw new Error(`docs/benchmarks.md has ${open} but no ${close}`);
  return page.slice(0, start) + section + page.slice(end + close.length);
}

export async function publish(suite, races, { seed, budget }) {
  const hardware = `${cpus()[0].model}, ${availableParallelism()} cores, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  const software = [type(), `Node ${process.versions.node}`, ...((await suite.versions?.()) ?? [])].join(', ');
  const command = `npm run bench -- --suite ${suite.name} --seed ${seed} --budget ${budget}`;
  const content = [
    `## ${suite.title}`,
    suite.method,
    `Measured with \`${command}\` on ${hardware}; ${software}.`,
    summary(suite, races),
    details(races),
    // The page keeps each suite's bars, so that publishing one suite can redraw them all.
    `<!-- bars ${JSON.stringify({ title: suite.title, targets: scoreTargets(races) })} -->`,
  ];
  let page = replaceSection(readFileSync(PAGE, 'utf8'), `suite ${suite.name}`, content.filter(Boolean).join('\n\n'));
  page = replaceSection(page, 'chart', CHART_LINK);
  writeFileSync(PAGE, page);
  execFileSync('npx', ['biome', 'format', '--write', fileURLToPath(PAGE)], { stdio: 'pipe' });
  writeFileSync(CHART, chart([...page.matchAll(/^<!-- bars (.*) -->$/gm)].map((match) => JSON.parse(match[1]))));
}
