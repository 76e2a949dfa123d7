// A process that stays alive, and takes a turn whenever the runner sends it a message.
import { rmSync } from 'node:fs';
import { median } from './score.js';

/** An untimed turn lasts at least this long, so that quick calls also get compiled. */
const WARM_UP_MS = 150;

const { library, action, input } = JSON.parse(process.argv[2]);
const contender = await (await import(`../contenders/${library}.js`))[action](input);
const prepared = await contender.prepare?.();
let stopProfile;
let lastTime = Infinity;

// A function of its own, so that no result is still held during the next call.
async function call(isChecked) {
  if (input.output) rmSync(input.output, { recursive: true, force: true });
  const argument = contender.beforeEach ? await contender.beforeEach(prepared) : prepared;
  const cpuBefore = process.cpuUsage();
  const start = performance.now();
  const result = await contender.run(argument);
  const time = contender.time?.(result) ?? performance.now() - start;
  const { user, system } = process.cpuUsage(cpuBefore);
  const digest = isChecked ? JSON.stringify(await contender.digest?.(result)) : undefined;
  await contender.afterEach?.(result);
  lastTime = time;
  return { time, cpu: contender.time ? time : (user + system) / 1000, stretch: contender.stretch?.(result), digest };
}

/** Collects the heap, then lets native addons' finalizers run, before another contender's turn. */
async function settle() {
  if (!input.profile) globalThis.gc();
  await new Promise(setImmediate);
}

process.on('message', async ({ calls, isTimed }) => {
  if (isTimed && input.profile) stopProfile ??= await (await import('./profile.js')).startProfile(input.profile);
  const samples = [];
  const start = performance.now();
  if (isTimed) while (samples.length < calls - 1) samples.push(await call(false));
  else while (performance.now() - start + lastTime < WARM_UP_MS) await call(false);
  samples.push(await call(true));
  await settle();
  const [time, cpu] = ['time', 'cpu'].map((metric) => median(samples.map((sample) => sample[metric])));
  const { stretch, digest } = samples.at(-1);
  process.send({ time, cpu, stretch, digest });
});

process.on('disconnect', async () => {
  await stopProfile?.();
  await contender.close?.();
  process.exit();
});

await settle();
process.send('ready');
