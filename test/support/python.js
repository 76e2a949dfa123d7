// Runs Python with pyarrow, pandas and Polars, the independent readers and writers. The first use installs them.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { ensureEnvironment } from '../../scripts/conda.js';

const PACKAGES = ['python=3.12', 'pyarrow', 'pandas', 'polars', 'numpy', 'python-lzo', 'pyftpdlib'];

export function pythonPath() {
  return join(ensureEnvironment('python', PACKAGES), 'python');
}

/** Runs `code` with `args` as `sys.argv[1:]`, and returns what it printed. */
export const python = (code, ...args) => runPython(pythonPath(), code, args);

/** The writers of the two table formats need different versions of Python. */
export function deltalake(code, ...args) {
  return runPython(join(ensureEnvironment('deltalake', ['python=3.12', 'pyarrow', 'deltalake']), 'python'), code, args);
}

export function pyiceberg(code, ...args) {
  const bin = ensureEnvironment('pyiceberg', ['python=3.13', 'pyarrow', 'pyiceberg', 'sqlalchemy']);
  return runPython(join(bin, 'python'), code, args);
}

/** Validators of tax numbers and other identifiers. */
export function stdnum(code, ...args) {
  return runPython(join(ensureEnvironment('stdnum', ['python=3.12', 'python-stdnum']), 'python'), code, args);
}

const FINISHED = 'The script has finished.';

function runPython(program, script, args) {
  const code = `${script}\nimport sys\nsys.stdout.flush()\nprint('${FINISHED}', file=sys.stderr)`;
  // Isolated mode keeps out the user's own packages and the working folder.
  const { error, status, signal, stdout, stderr } = spawnSync(program, ['-I', '-X', 'utf8', '-c', code, ...args], {
    encoding: 'utf8',
    maxBuffer: 2 ** 29,
  });
  if (error) throw error;
  // Now and then one of pyarrow's threads aborts the process while Python shuts down.
  const abortedAtExit = signal === 'SIGABRT' && stderr.includes(FINISHED);
  if (status !== 0 && !abortedAtExit) throw new Error(`Python failed (${signal ?? `exit code ${status}`}):\n${stderr}`);
  return stdout;
}

export function pythonJson(code, ...args) {
  return JSON.parse(python(code, ...args));
}
