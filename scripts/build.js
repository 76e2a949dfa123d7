// Builds dist/. With --internals, also builds every module on its own into build/, for tests of inner parts.
import { execSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { build } from 'esbuild';
import { buildKernels } from './build-kernels.js';
import { noticesFor } from './build-notices.js';

const { version, dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

const common = {
  bundle: true,
  splitting: true,
  format: 'esm',
  target: 'es2023',
  define: { INLAY_VERSION: JSON.stringify(version) },
  metafile: true,
  logLevel: 'warning',
};
const forNode = {
  ...common,
  platform: 'node',
  // Every program needs the spelling suggestions, and loading a CommonJS package would cost each 5 ms.
  external: Object.keys(dependencies).filter((name) => name !== 'fastest-levenshtein'),
};
// A page without a bundler cannot resolve a package's name, so all but the word lists (megabytes) is embedded.
const forBrowser = { ...common, platform: 'browser', external: ['@faker-js/faker'], minify: true, lineLimit: 2000 };
const library = { arrow: 'src/arrow.ts', generate: 'src/generate.ts' };
/** Entries of their own, so that Node can load them synchronously, by name. */
const optional = { 'inlay-variant': 'src/table/variant/index.ts', 'inlay-geometry': 'src/table/geo/index.ts' };

/**
 * Makes few files: Node pays about a millisecond for each, and a page a request and worse compression.
 * esbuild makes a chunk for each set of entries that share code, and the core is shared in many ways.
 * When every module that starts a chunk imports `core`, all that `core` needs at once lands in one chunk.
 */
async function buildAround(core, options) {
  const { outputs } = (await build({ ...options, write: false, minify: false })).metafile;
  const starts = new Set(Object.values(outputs).map(({ entryPoint }) => entryPoint && resolve(entryPoint)));
  starts.delete(resolve(core));
  const importing = (path) => `${readFileSync(path, 'utf8')}import ${JSON.stringify(resolve(core))};`;
  const load = ({ path }) => (starts.has(path) ? { contents: importing(path), loader: 'ts' } : undefined);
  const plugin = { name: 'one-core-chunk', setup: ({ onLoad }) => onLoad({ filter: /\.ts$/ }, load) };
  return (await build({ ...options, plugins: [plugin], ignoreAnnotations: true })).metafile;
}

const buildNode = () =>
  buildAround('src/index.ts', {
    ...forNode,
    entryPoints: {
      ...library,
      ...optional,
      index: 'src/index.ts',
      cli: 'src/cli/main.ts',
      'inlay-worker': 'src/worker.ts',
    },
    outdir: 'dist/node',
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
  });

async function buildBrowser() {
  const entryPoints = { ...library, reading: 'src/reading.ts', whole: 'src/index.ts' };
  const metafile = await buildAround(entryPoints.reading, { ...forBrowser, entryPoints, outdir: 'dist/browser' });
  // Bundlers drop whole files more surely than names: a page that uses only reading.js gets nothing of whole.js.
  const names = metafile.outputs['dist/browser/reading.js'].exports.join(', ');
  writeFileSync('dist/browser/index.js', `export { ${names} } from './reading.js';\nexport * from './whole.js';\n`);
  return metafile;
}

const buildViewer = () =>
  buildAround('src/reading.ts', {
    ...forBrowser,
    entryPoints: ['main.ts', 'viewer.css', 'index.html', 'icon.svg'].map((file) => `src/viewer/${file}`),
    loader: { '.html': 'copy', '.svg': 'copy' },
    outdir: 'dist/viewer',
  });

await buildKernels();
for (const folder of ['dist', 'build']) rmSync(folder, { recursive: true, force: true });
const built = await Promise.all([buildNode(), buildBrowser(), buildViewer()]);
chmodSync('dist/node/cli.js', 0o755);
writeFileSync('dist/NOTICES.txt', noticesFor(built));
writeFileSync('dist/viewer/NOTICES.txt', noticesFor(built.slice(-1)));

if (process.argv.includes('--internals')) {
  const modules = readdirSync('src', { recursive: true }).filter((file) => /(?<!\.d)\.ts$/.test(file));
  const entryPoints = modules.filter((file) => !file.includes('assembly')).map((file) => `src/${file}`);
  const named = Object.entries(optional).map(([out, path]) => ({ out, in: path }));
  await build({ ...forNode, entryPoints: [...entryPoints, ...named], outdir: 'build', outbase: 'src' });
}
if (!process.argv.includes('--no-types')) {
  execSync('npx tsc --noCheck --declaration --emitDeclarationOnly --outDir dist/types', { stdio: 'inherit' });
}
