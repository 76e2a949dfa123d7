// Starts a contender's processes under the benchmark's limits. Either way of starting gives `{ takeTurn, close }`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { childrenCpuTime, lastAllowedCore, peakMemory } from './process.js';

const MEMORY_CAP_MB = 4096;
const TIME_LIMIT_S = 120;
const WATCH_MS = 20;
const HEAP = `--max-old-space-size=${MEMORY_CAP_MB}`;

const script = (name, { library, action, input }) => [
  fileURLToPath(new URL(name, import.meta.url)),
  JSON.stringify({ library, action, input }),
];

function launch({ node, build, oneCore }, args, channels = []) {
  const [program, ...rest] = [...(oneCore ? ['taskset', '--cpu-list', lastAllowedCore()] : []), node, ...args];
  // Extra certificates add 30 ms to the start of every Node 20 process, which would pull each ratio towards 1.
  const env = { ...process.env, INLAY_BUILD: build, NODE_EXTRA_CA_CERTS: undefined };
  const child = spawn(program, rest, { env, stdio: ['ignore', 'pipe', 'pipe', ...channels] });
  let breach;
  const ended = Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)]).then(
    ([[code, signal], stdout, stderr]) => {
      const lines = stderr.trim().split('\n');
      const cause = lines.findLast((line) => /^\w*error\b|panicked/i.test(line)) ?? lines.at(-1);
      return { stdout, failure: code === 0 ? undefined : (breach ?? `${signal ?? `exit code ${code}`}: ${cause}`) };
    },
  );

  /** Memory is capped by watching it, because WebAssembly reserves far more address space than it uses. */
  async function watch(work) {
    const start = performance.now();
    let memory = 0;
    const look = () => {
      memory = Math.max(memory, peakMemory(child.pid));
      if (memory > MEMORY_CAP_MB * 2 ** 20) breach = `used more than ${MEMORY_CAP_MB} MB`;
      if (performance.now() - start > TIME_LIMIT_S * 1000) breach = `took more than ${TIME_LIMIT_S} s`;
      if (breach) child.kill('SIGKILL');
    };
    const timer = setInterval(look, WATCH_MS);
    const outcome = await work.finally(() => clearInterval(timer));
    if (outcome.failure) throw new Error(outcome.failure);
    look();
    return { ...outcome, memory };
  }
  return { child, ended, watch };
}

/** Each turn is a new process, timed from its start to its exit. */
export function startOnce(entrant) {
  const { command, parse, build, input } = entrant;
  const args = command ? [`${build}/dist/node/cli.js`, ...command(input)] : [HEAP, ...script('once.js', entrant)];
  const reportOf = command ? (stdout) => ({ digest: JSON.stringify(parse?.(stdout)) }) : JSON.parse;
  return {
    async takeTurn() {
      const [cpuBefore, start] = [childrenCpuTime(), performance.now()];
      const { ended, watch } = launch(entrant, args);
      const { stdout, memory } = await watch(ended);
      const [time, cpu] = [performance.now() - start, childrenCpuTime() - cpuBefore];
      const { untimed = { time: 0, cpu: 0 }, ...report } = reportOf(stdout);
      return { time: time - untimed.time, cpu: cpu - untimed.cpu, memory, ...report };
    },
    close() {},
  };
}

/** One process takes every turn, and times its own calls. */
export async function startWarm(entrant) {
  const { child, ended, watch } = launch(entrant, ['--expose-gc', HEAP, ...script('warm.js', entrant)], ['ipc']);
  const died = ended.then(({ failure }) => ({ failure: failure ?? 'it ended before its turn did' }));
  const reply = () => watch(Promise.race([once(child, 'message').then(([report]) => ({ report })), died]));
  await reply();
  return {
    async takeTurn(turn) {
      child.send(turn);
      const { report, memory } = await reply();
      return { ...report, memory };
    },
    async close() {
      if (child.connected) child.disconnect();
      await ended;
    },
  };
}
