// The process of one JavaScript contender: reads its task from stdin, and writes its measurements to descriptor 3.
import { readFileSync, writeFileSync } from 'node:fs';
import { peakMemory } from './process.js';
import { wantsAnotherCall } from './repeat.js';

const { suiteUrl, jobName, contenderName, input, budget, profile } = JSON.parse(readFileSync(0, 'utf8'));

async function timed(action) {
  const cpuBefore = process.cpuUsage();
  const start = performance.now();
  const result = await action();
  const time = performance.now() - start;
  const { user, system } = process.cpuUsage(cpuBefore);
  return { result, time, cpu: (user + system) / 1000 };
}

async function measure() {
  const { default: suite } = await import(suiteUrl);
  const start = suite.jobs.find((job) => job.name === jobName).contenders[contenderName];
  const { result: contender, time: loadTime } = await timed(() => start(input));
  const prepared = await contender.prepare?.();
  const measured = { times: [], cpuTimes: [], loadTime };

  // A function of its own, so that no result is still held during the next call.
  async function call() {
    const argument = contender.beforeEach ? await contender.beforeEach(prepared) : prepared;
    const { result, time, cpu } = await timed(() => contender.run(argument));
    if (measured.times.length === 0) {
      measured.memory = peakMemory('self');
      measured.digest = await contender.digest?.(result);
    }
    await contender.afterEach?.(result);
    measured.times.push(time);
    measured.cpuTimes.push(cpu);
  }

  // Collecting a large result is no part of the next call; after a quick one it would only cool the caches.
  const collect = () => measured.times.at(-1) < 50 || globalThis.gc();
  const stopProfile = profile && (await (await import('./profile.js')).startProfile(profile));
  if (prepared) collect();
  await call();
  while (wantsAnotherCall(measured.times, budget, contender.slowStart)) {
    if (!profile) collect();
    await call();
  }
  if (profile) await stopProfile();
  return measured;
}

const report = await measure().catch((error) => ({ error: String(error?.message ?? error) }));
writeFileSync(3, JSON.stringify(report));
process.exit();
