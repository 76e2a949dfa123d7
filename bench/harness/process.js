// What Linux knows of a process. getrusage would not do for memory: its peak includes the parent's, from before exec.
import { readFileSync } from 'node:fs';

const MS_PER_TICK = 10;

/** The most bytes that the process has had resident; 0 once it has ended. */
export function peakMemory(pid) {
  try {
    return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0) * 1024;
  } catch {
    return 0;
  }
}

/** The milliseconds of CPU used so far by this process's finished children. */
export function childrenCpuTime() {
  const fields = readFileSync('/proc/self/stat', 'utf8').split(') ').at(-1).split(' ');
  return (Number(fields[13]) + Number(fields[14])) * MS_PER_TICK;
}

export function lastAllowedCore() {
  return /Cpus_allowed_list:.*?(\d+)\n/.exec(readFileSync('/proc/self/status', 'utf8'))[1];
}
