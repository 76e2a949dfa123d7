// Runs tests, and reports which lines of src/ they reached, in any process or thread. V8 does not measure the kernels.
// Usage: node scripts/coverage.js [SUITE...]
import { spawnSync } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { CoverageReport } from 'monocart-coverage-reports';

const RAW = resolve('.cache/coverage-raw');
const suites = process.argv.length > 2 ? process.argv.slice(2) : ['quick', 'slow'];

rmSync(RAW, { recursive: true, force: true });
mkdirSync(RAW, { recursive: true });
// One test runs as another user.
chmodSync(RAW, 0o777);
for (const suite of suites) {
  const env = { ...process.env, NODE_V8_COVERAGE: RAW };
  const { status } = spawnSync(process.execPath, ['scripts/test.js', suite], { stdio: 'inherit', env });
  if (status !== 0) process.exitCode = 1;
}
// A test that kills a process, or limits the size of its files, leaves a record that is cut short.
for (const file of readdirSync(RAW).map((name) => join(RAW, name))) {
  try {
    JSON.parse(readFileSync(file, 'utf8'));
  } catch {
    rmSync(file);
  }
}
const report = new CoverageReport({
  name: 'Inlay',
  outputDir: '.cache/coverage',
  entryFilter: ({ url }) => /\/(dist\/node|build)\//.test(url) && !url.includes('/node_modules/'),
  sourceFilter: (path) => path.startsWith('src/') && !path.includes('/generated/'),
  reports: [['console-details', { skipPercent: 90, metrics: ['lines', 'functions'] }], 'v8'],
});
await report.addFromDir(RAW);
await report.generate();
rmSync(RAW, { recursive: true });
