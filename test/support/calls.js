// Counts the calls of the library's functions. Import the library from build/, and only after this module.
import { Session } from 'node:inspector/promises';
import { after } from 'node:test';

const session = new Session();
session.connect();
after(() => session.disconnect());
await session.post('Profiler.enable');
// V8 counts only in code that it loads from here on.
await session.post('Profiler.startPreciseCoverage', { callCount: true });

/** The result of `work`, and a function that tells how often it called the library's functions of a name. */
export async function counted(work) {
  await session.post('Profiler.takePreciseCoverage');
  const result = await work();
  const scripts = (await session.post('Profiler.takePreciseCoverage')).result;
  const functions = scripts.filter(({ url }) => url.includes('/build/')).flatMap((script) => script.functions);
  const callsOf = (name) =>
    functions.reduce((calls, { functionName, ranges }) => calls + (functionName === name ? ranges[0].count : 0), 0);
  return [result, callsOf];
}
