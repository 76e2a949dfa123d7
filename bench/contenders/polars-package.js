// nodejs-polars is a large native addon that only the benchmark needs, so it is installed apart, under .cache/.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

export const VERSION = '0.26.1';
const FOLDER = fileURLToPath(new URL(`../../.cache/bench/polars-${VERSION}/`, import.meta.url));
const ADDON = `nodejs-polars-linux-${process.arch}-gnu`;

export function installPolars() {
  if (existsSync(`${FOLDER}node_modules/${ADDON}/package.json`)) return;
  console.error(`Installing nodejs-polars into ${FOLDER}`);
  mkdirSync(FOLDER, { recursive: true });
  // The addon asks for Node 22, so on Node 20 npm leaves it out unless it is named and forced. It runs there all the same.
  const flags = ['--prefix', FOLDER, '--force', '--ignore-scripts', '--no-audit', '--no-fund'];
  execFileSync('npm', ['install', ...flags, `nodejs-polars@${VERSION}`, `${ADDON}@${VERSION}`], { stdio: 'pipe' });
}

export const loadPolars = () => createRequire(FOLDER)('nodejs-polars');
