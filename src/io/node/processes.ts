// Tells whether another process that left its id in a file is still running.
import { createHash } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import type { Processes } from '../store.js';
import { hasCode } from './error-code.js';

/** Containers can share a host's name and still number their processes apart. */
function describeMachine(): string {
  if (process.platform !== 'linux') return hostname();
  return `${hostname()} ${readFileSync('/proc/sys/kernel/random/boot_id')} ${readlinkSync('/proc/self/ns/pid')}`;
}

function hasExited(pid: number): boolean {
  if (!Number.isInteger(pid) || pid <= 0) return false;
  try {
    // Signal 0 only asks whether there is such a process.
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return hasCode(error, 'ESRCH');
  }
}

export function processes(): Processes | undefined {
  let description: string;
  try {
    description = describeMachine();
  } catch {
    // A sandbox may keep these to itself.
    return undefined;
  }
  // Whoever reads the file need not learn the host's name.
  return { machine: createHash('sha256').update(description).digest('hex').slice(0, 16), pid: process.pid, hasExited };
}
