// The long run of test/fuzz: node scripts/fuzz.js [--inputs 1000000] [--from 0] [--target NAME]
// The inputs run in a worker, so that this thread can name the one that hangs or exhausts the heap.
import { parseArgs } from 'node:util';
import { isMainThread, Worker, workerData } from 'node:worker_threads';

const MOST_MEGABYTES = 512;
const MOST_MS = 2000;
const MOST_SHOWN = 3;
const usedMs = () => (({ user, system }) => (user + system) / 1000)(process.cpuUsage());

async function work({ inputs, from, only, progress }) {
  const { Fuzzer, loadTargets } = await import('../test/fuzz/runner.js');
  const targets = (await loadTargets()).filter(({ name }) => !only || name === only);
  if (targets.length === 0) throw new Error(`there is no target ${only}`);
  const weights = targets.reduce((total, { weight }) => total + weight, 0);
  for (const target of targets) {
    const fuzzer = await Fuzzer.of(target);
    const count = Math.ceil((inputs * target.weight) / weights);
    const faults = new Map();
    let [slowest, peak] = [0, process.resourceUsage().maxRSS];
    console.log(`${target.name}: ${count} inputs`);
    for (let number = from; number < from + count; number++) {
      Atomics.store(progress, 0, number);
      const start = usedMs();
      try {
        await fuzzer.run(number);
        const took = usedMs() - start;
        slowest = Math.max(slowest, took);
        if (took > MOST_MS) throw new Error(`it took ${Math.round(took)} ms`);
        if (peak < (peak = process.resourceUsage().maxRSS) && peak > MOST_MEGABYTES * 1024)
          throw new Error(`memory reached ${peak >> 10} MB`);
      } catch (error) {
        const kind = String(error.reason ?? error.message)
          .split('\n')[0]
          .replace(/\d+/g, 'N')
          .slice(0, 60);
        faults.set(kind, (faults.get(kind) ?? 0) + 1);
        if (faults.get(kind) <= MOST_SHOWN)
          console.log(`  FAULT --target ${target.name} --from ${number} --inputs 1: ${kind}`);
        if (inputs === 1) console.log(fuzzer.inputOf(number)[0], error);
        process.exitCode = 1;
      }
    }
    const total = [...faults.values()].reduce((a, b) => a + b, 0);
    console.log(
      `  ${fuzzer.results} results, ${fuzzer.refusals} refusals, ${total} faults; slowest ${Math.round(slowest)} ms, peak ${peak >> 10} MB`,
    );
  }
}

function watch() {
  const text = { type: 'string' };
  const { inputs = 1e6, from = 0, target } = parseArgs({ options: { inputs: text, from: text, target: text } }).values;
  const progress = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(new URL(import.meta.url), {
    workerData: { inputs: Number(inputs), from: Number(from), only: target, progress },
    resourceLimits: { maxOldGenerationSizeMb: MOST_MEGABYTES },
  });
  const fail = (what) => {
    console.error(`input ${progress[0]}: ${what}`);
    process.exit(1);
  };
  // Time is counted on the processor, so that a busy machine fails nothing.
  let [number, since] = [-1, 0];
  setInterval(() => {
    if (number !== progress[0]) [number, since] = [progress[0], usedMs()];
    else if (usedMs() - since > 15 * MOST_MS) fail('it does not end');
  }, 1000).unref();
  worker.on('error', (error) => fail(error.stack));
  worker.on('exit', (code) => (code > 1 ? fail('it waits for ever') : (process.exitCode = code)));
}

if (isMainThread) watch();
else await work(workerData);
