/** A module of the package, loaded at once. Undefined where a bundler has moved the files. */
export function requireBeside(path: string): unknown {
  try {
    return process.getBuiltinModule('node:module').createRequire(import.meta.url)(path);
  } catch {
    return undefined;
  }
}

const MIB = 2 ** 20;

/** The part of the heap in which lasting objects live. V8 reports it only together with the nursery. */
export function heapLimit(): number {
  const whole = process.getBuiltinModule('node:v8').getHeapStatistics().heap_size_limit;
  const flags = `${process.env.NODE_OPTIONS} ${process.execArgv.join(' ')}`;
  const named = Number([...flags.matchAll(/--max[-_]old[-_]space[-_]size[= ](\d+)/g)].at(-1)?.[1]) * MIB;
  return named > 0 && named < whole ? named : whole - Math.min(Math.max(48 * MIB, whole / 22), 192 * MIB, whole / 2);
}

export function heapUsed(): number {
  return process.getBuiltinModule('node:v8').getHeapStatistics().used_heap_size;
}

const IMPATIENCE = 'detect-ineffective-gcs-near-heap-limit';
const PATIENCE_MS = 5000;
let restoring: NodeJS.Timeout | undefined;

/** V8 ends the process after four collections that leave the heap 80% full. This suspends that rule for a while. */
export function allowFullHeap(): void {
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  if (!restoring) setFlagsFromString(`--no-${IMPATIENCE}`);
  clearTimeout(restoring);
  restoring = setTimeout(() => {
    restoring = undefined;
    setFlagsFromString(`--${IMPATIENCE}`);
  }, PATIENCE_MS).unref();
}

let collect: (() => void) | undefined;

/** Without the garbage. It takes a full collection, so it is for a heap that looks full. */
export function heapLive(): number {
  if (!(collect ??= globalThis.gc)) {
    const { setFlagsFromString } = process.getBuiltinModule('node:v8');
    setFlagsFromString('--expose-gc');
    collect = process.getBuiltinModule('node:vm').runInNewContext('gc');
    setFlagsFromString('--no-expose-gc');
  }
  collect!();
  return heapUsed();
}

/** That of the machine, or of the container. */
export function machineMemory(): number {
  return Math.min(process.getBuiltinModule('node:os').totalmem(), process.constrainedMemory() || Infinity);
}
