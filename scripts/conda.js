// Installs the other programs that tests and benchmarks need, from conda-forge, under .cache/conda/.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('../.cache/conda', import.meta.url));
const INSTALLERS = ['micromamba', 'mamba', 'conda'];
const POLL_MS = 200;

/** Makes the environment `name` unless it already holds exactly `packages`, and returns its bin folder. */
export function ensureEnvironment(name, packages) {
  const prefix = join(ROOT, name);
  const stamp = join(prefix, 'packages.txt');
  const wanted = packages.toSorted().join('\n');
  const isReady = () => existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted;
  if (!isReady()) {
    withLock(() => {
      if (isReady()) return;
      rmSync(prefix, { recursive: true, force: true });
      install(prefix, packages);
      writeFileSync(stamp, wanted);
    });
  }
  return join(prefix, 'bin');
}

function install(prefix, packages) {
  const installer = INSTALLERS.find((program) => spawnSync(program, ['--version']).status === 0);
  if (!installer) {
    throw new Error(`Installing ${packages.join(', ')} needs one of ${INSTALLERS.join(', ')} on PATH; none was found.`);
  }
  console.error(`Installing ${packages.join(', ')} into ${prefix}`);
  const args = ['create', '--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  const { status, stdout, stderr } = spawnSync(installer, [...args, ...packages], { encoding: 'utf8' });
  if (status !== 0) throw new Error(`${installer} could not install ${packages.join(', ')}:\n${stdout}${stderr}`);
}

/** One lock serves all environments, because they share the installer's package cache. */
function withLock(action) {
  const lock = join(ROOT, 'install.lock');
  mkdirSync(ROOT, { recursive: true });
  for (;;) {
    try {
      writeFileSync(lock, String(process.pid), { flag: 'wx' });
      break;
    } catch (error) {
      if (error.code !== 'EEXIST') throw error;
      if (isAbandoned(lock)) rmSync(lock, { force: true });
      else Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, POLL_MS * (1 + Math.random()));
    }
  }
  try {
    action();
  } finally {
    rmSync(lock, { force: true });
  }
}

function isAbandoned(lock) {
  try {
    const owner = Number(readFileSync(lock, 'utf8'));
    // An empty lock is one that its owner is about to fill in.
    if (!owner) return Date.now() - statSync(lock).mtimeMs > 10_000;
    process.kill(owner, 0);
    return false;
  } catch (error) {
    return error.code === 'ESRCH';
  }
}
