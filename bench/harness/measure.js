// Measures one contender on one input, and checks its result.
import { existsSync, rmSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { assertSame } from '../data/digest.js';
import { launch, MEMORY_CAP_MB } from './launch.js';
import { wantsAnotherCall } from './repeat.js';

const CHILD = fileURLToPath(new URL('child.js', import.meta.url));
const NODE = [process.execPath, '--expose-gc', `--max-old-space-size=${MEMORY_CAP_MB}`];

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

function removeOutput({ output }) {
  if (output) rmSync(output, { recursive: true, force: true });
}

/** A program that times its own calls: it reads the task from stdin and reports on descriptor 3. */
async function askProgram(command, task, oneCore) {
  const { report } = await launch(command, { oneCore, stdin: JSON.stringify(task) });
  const measured = JSON.parse(report);
  if (measured.error) throw new Error(measured.error);
  return measured;
}

async function timeCalls(command, task, { oneCore, processes = 1 }) {
  const reports = [await askProgram(command, task, oneCore)];
  while (reports.length < processes) {
    reports.push(await askProgram(command, { ...task, budget: 0, profile: undefined }, oneCore));
  }
  return { ...reports[0], firstCall: median(reports.map(({ loadTime, times }) => loadTime + times[0])) };
}

async function timeCommand(command, { input, budget }, oneCore) {
  const runs = [];
  const times = () => runs.map((run) => run.time);
  do {
    removeOutput(input);
    runs.push(await launch(command, { oneCore, watchEveryMs: 10 }));
  } while (wantsAnotherCall(times(), budget));
  const [{ time, memory, stdout }] = runs;
  return { times: times(), cpuTimes: runs.map((run) => run.cpu), firstCall: time, memory, digest: stdout };
}

async function time({ suite, job, name, input, budget, profile }) {
  const contender = job.contenders[name];
  const { oneCore } = suite;
  const { expected, ...given } = input;
  const task = { suiteUrl: suite.url, jobName: job.name, contenderName: name, input: given, budget, profile };
  await contender.install?.();
  if (contender.command) return timeCommand(await contender.command(given), task, oneCore);
  const command = contender.program ? await contender.program(given) : [...NODE, CHILD];
  return timeCalls(command, task, { oneCore, processes: job.processes });
}

/** Gives `{ time, cpu, calls, firstCall, memory, size }` in milliseconds and bytes, or `{ error }`. */
export async function measure(entry) {
  const { job, name, input } = entry;
  try {
    const { times, cpuTimes, firstCall, memory, digest } = await time(entry);
    if (job.check) await job.check(digest, input, name);
    else if (input.expected === undefined) throw new Error('the job has neither a check nor an expected result');
    else assertSame(digest, input.expected);
    const output = input.output && existsSync(input.output) ? statSync(input.output) : undefined;
    const size = output?.isFile() ? output.size : undefined;
    const best = (values) => values.reduce((a, b) => Math.min(a, b));
    return { time: best(times), cpu: best(cpuTimes), calls: times.length, firstCall, memory, size };
  } catch (error) {
    return { error: error.message.split('\n')[0].slice(0, 200) };
  } finally {
    removeOutput(input);
  }
}
