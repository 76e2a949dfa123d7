// Runs one process under the benchmark's limits.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { childrenCpuTime, lastAllowedCore, peakMemory } from './process.js';

export const MEMORY_CAP_MB = 4096;
const TIME_LIMIT_S = 120;

/**
 * Gives its wall and CPU time, peak memory, and what it wrote to stdout and to descriptor 3; throws if it fails.
 * Memory is capped by watching it, because WebAssembly reserves far more address space than it uses.
 */
export async function launch(command, { oneCore, stdin = '', watchEveryMs = 200 }) {
  const [program, ...args] = oneCore ? ['taskset', '--cpu-list', lastAllowedCore(), ...command] : command;
  const cpuBefore = childrenCpuTime();
  const start = performance.now();
  const child = spawn(program, args, { stdio: ['pipe', 'pipe', 'pipe', 'pipe'] });
  // A process that ends without reading its input is reported by its exit code.
  child.stdin.on('error', () => {}).end(stdin);
  let memory = 0;
  let breach;
  const watch = setInterval(() => {
    memory = Math.max(memory, peakMemory(child.pid));
    if (memory > MEMORY_CAP_MB * 2 ** 20) breach = `used more than ${MEMORY_CAP_MB} MB`;
    if (performance.now() - start > TIME_LIMIT_S * 1000) breach = `took more than ${TIME_LIMIT_S} s`;
    if (breach) child.kill('SIGKILL');
  }, watchEveryMs);
  const [[code, signal], stdout, stderr, report] = await Promise.all([
    once(child, 'exit'),
    ...child.stdio.slice(1).map(text),
  ]).finally(() => clearInterval(watch));
  if (code !== 0) {
    const lines = stderr.trim().split('\n');
    const cause = lines.findLast((line) => /error\b|panicked/i.test(line)) ?? lines.at(-1);
    throw new Error(breach ?? `${signal ?? `exit code ${code}`}: ${cause}`);
  }
  return { time: performance.now() - start, cpu: childrenCpuTime() - cpuBefore, memory, stdout, report };
}
