// Holds the import rules of docs/architecture.md. Usage: node scripts/check-imports.js [FOLDER]
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';

/** Each may import only from itself and from those before it. `entries` are the files directly under src/. */
const LAYERS = [
  'base',
  'kernel',
  'metadata',
  'schema',
  'vector',
  'values',
  'compute',
  'extensions',
  'parquet',
  'exec',
  'io',
  'file',
  'scan',
  'catalog',
  'table',
  'formats',
  'api',
  'entries',
  'tools',
  'host',
];

/** For these rules, a part of a host lies in the folder that it serves. Nothing imports the rest of host/. */
const HOST_PARTS = {
  code: 'base',
  bytes: 'kernel',
  memory: 'base',
  codecs: 'parquet/codec',
  aes: 'parquet/crypto',
  threads: 'exec',
  files: 'io',
  logins: 'io/remote',
  network: 'io/remote',
  streams: 'io',
  paths: 'api',
};

/** An `import()` counts like any other import, except these, by which a file loads a feature that is built on it. */
const LAZY_FEATURES = {
  'values/extensions.ts': ['extensions/variant/index.ts', 'extensions/geo/index.ts'],
  'file/write/carried.ts': ['formats/arrow/metadata.ts'],
};

const APART = ['parquet/decode/', 'parquet/encode/'];
const MAY_USE_NODE = /^tools\/cli\/|(^|\/)node\//;
const IMPORT = /(\bfrom |^import |\bimport\(|\bgetBuiltinModule\()'([^']+)'/gm;

function placeOf(file) {
  const part = /^#?host\/(?:\w+\/)?(\w+)/.exec(file)?.[1];
  if (part in HOST_PARTS) return `${HOST_PARTS[part]}/#host-${part}`;
  return file.includes('/') ? file : `entries/${file}`;
}

const layerOf = (file) => placeOf(file).split('/')[0];

function importsOf(root, file) {
  return [...readFileSync(`${root}/${file}`, 'utf8').matchAll(IMPORT)]
    .filter(([, , specifier]) => /^(\.|#host\/|node:)/.test(specifier))
    .map(([, syntax, specifier]) => {
      const path = posix.join(posix.dirname(file), specifier).replace(/(\.js)?$/, '.ts');
      return { file, specifier, target: specifier.startsWith('.') ? path : specifier, isLazy: syntax === 'import(' };
    })
    .filter(({ target, isLazy }) => !(isLazy && LAZY_FEATURES[file]?.includes(target)));
}

function problemWith({ file, target }) {
  if (target.startsWith('node:')) return !MAY_USE_NODE.test(file) && 'only node/ folders and the command may use Node';
  if (file === 'host/host.ts') return false;
  if (MAY_USE_NODE.test(target) && !MAY_USE_NODE.test(file)) return 'a module for Node alone is reached through #host';
  if (target.startsWith('host/') && !file.startsWith('host/')) return 'a host is reached through #host';
  const [from, to] = [layerOf(file), layerOf(target)];
  if (from === 'tools' && !['tools', 'entries', 'base'].includes(to)) return 'tools use the public entries only';
  const sides = [file, target].map((path) => APART.find((folder) => path.startsWith(folder)));
  if (sides[0] && sides[1] && sides[0] !== sides[1]) return `${APART.join(' and ')} stay apart`;
  return LAYERS.indexOf(to) > LAYERS.indexOf(from) && `${to} lies above ${from}`;
}

/**
 * An import ties together two members, files or folders, of the nearest folder that holds both of its ends.
 * A cycle of files always shows as a cycle of such members, so one search finds both kinds.
 */
function membersTiedBy({ file, target }) {
  const [from, to] = [file, target].map((path) => placeOf(path).split('/'));
  const depth = from.findIndex((name, index) => name !== to[index]);
  return depth < 0 ? [] : [from, to].map((names) => names.slice(0, depth + 1).join('/'));
}

/** Each cycle is a list of imports. */
function findCycles(imports) {
  const graph = new Map();
  for (const step of imports) {
    const [from, to] = membersTiedBy(step);
    if (from) graph.set(from, (graph.get(from) ?? new Map()).set(to, step));
  }
  const cycles = [];
  const finished = new Set();
  const visit = (member, path) => {
    const start = path.findIndex(({ from }) => from === member);
    if (start >= 0) return cycles.push(path.slice(start).map(({ step }) => step));
    if (finished.has(member)) return;
    for (const [next, step] of graph.get(member) ?? []) visit(next, [...path, { from: member, step }]);
    finished.add(member);
  };
  for (const member of graph.keys()) visit(member, []);
  return cycles;
}

const root = process.argv[2] ?? 'src';
const files = readdirSync(root, { recursive: true })
  .map((file) => file.replaceAll('\\', '/'))
  .filter((file) => file.endsWith('.ts'));
const imports = files.flatMap((file) => importsOf(root, file));
const spell = ({ file, specifier }) => `${root}/${file} imports ${specifier}`;
const problems = [
  ...files.filter((file) => !LAYERS.includes(layerOf(file))).map((file) => `${root}/${file} belongs to no layer`),
  ...imports.filter(problemWith).map((step) => `${spell(step)}: ${problemWith(step)}`),
  ...findCycles(imports.filter((step) => !step.target.startsWith('node:') && !problemWith(step))).map(
    (cycle) =>
      `a cycle between ${cycle.map((step) => membersTiedBy(step)[0]).join(', ')}:\n  ${cycle.map(spell).join('\n  ')}`,
  ),
];
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
