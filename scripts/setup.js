// Makes a fresh clone ready: installs the dependencies if they are missing, then builds.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const { dependencies, devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const isInstalled = (name) => existsSync(`node_modules/${name}/package.json`);

if (!Object.keys({ ...dependencies, ...devDependencies }).every(isInstalled)) {
  execSync('npm ci --ignore-scripts', { stdio: 'inherit' });
}
execSync('node scripts/build.js --internals', { stdio: 'inherit' });
