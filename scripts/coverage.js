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

/** For each file of src/, whether each of its lines ran. Tests use two builds, which the reporter cannot merge. */
const reached = new Map();
for (const build of ['dist/node/', 'build/']) {
  const report = new CoverageReport({
    outputDir: '.cache/coverage',
    logging: 'error',
    entryFilter: ({ url }) => url.includes(resolve(build)),
    sourceFilter: (path) => path.startsWith('src/'),
    reports: ['none'],
  });
  await report.addFromDir(RAW);
  for (const { sourcePath, data } of (await report.generate())?.files ?? []) {
    if (!sourcePath.startsWith('src/') || sourcePath.includes('/generated/')) continue;
    const lines = reached.get(sourcePath) ?? new Map();
    // A line that ran in part has a count such as "1/2".
    for (const [line, count] of Object.entries(data.lines)) lines.set(line, lines.get(line) || count !== 0);
    reached.set(sourcePath, lines);
  }
}
rmSync(RAW, { recursive: true });

const total = { lines: 0, missed: 0 };
for (const [path, lines] of [...reached].sort()) {
  const missed = [...lines].filter(([, hasRun]) => !hasRun).map(([line]) => line);
  total.lines += lines.size;
  total.missed += missed.length;
  if (missed.length > 0)
    console.log(`${path}: ${missed.length} of ${lines.size} lines did not run: ${missed.join(' ')}`);
}
console.log(
  `${(100 - (100 * total.missed) / total.lines).toFixed(1)}% of ${total.lines} lines ran, in ${reached.size} files.`,
);
