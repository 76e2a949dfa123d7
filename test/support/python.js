// Runs Python with pyarrow, pandas and Polars, the independent readers and writers. The first use installs them.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { ensureEnvironment } from '../../scripts/conda.js';

const PACKAGES = ['python=3.12', 'pyarrow', 'pandas', 'polars', 'numpy', 'python-lzo', 'pyftpdlib'];

export function pythonPath() {
  return join(ensureEnvironment('python', PACKAGES), 'python');
}

/** Runs `code` with `args` as `sys.argv[1:]`, and returns what it printed. */
export function python(code, ...args) {
  // Isolated mode keeps out the user's own packages and the working folder.
  const { error, status, signal, stdout, stderr } = spawnSync(pythonPath(), ['-I', '-X', 'utf8', '-c', code, ...args], {
    encoding: 'utf8',
    maxBuffer: 2 ** 29,
  });
  if (error) throw error;
  if (status !== 0) throw new Error(`Python failed (${signal ?? `exit code ${status}`}):\n${stderr}`);
  return stdout;
}

export function pythonJson(code, ...args) {
  return JSON.parse(python(code, ...args));
}
