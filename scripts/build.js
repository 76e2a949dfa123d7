// Builds dist/. With --internals, also builds every module on its own into build/, for tests of inner parts.
import { execSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { build } from 'esbuild';
import { buildKernels } from './build-kernels.js';

const { version, dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

// Few, bundled files: Node pays about a millisecond for each module that it loads.
const common = {
  bundle: true,
  splitting: true,
  format: 'esm',
  target: 'es2023',
  // Every program needs the spelling suggestions, and loading a CommonJS package would cost each 5 ms.
  external: Object.keys(dependencies).filter((name) => name !== 'fastest-levenshtein'),
  define: { INLAY_VERSION: JSON.stringify(version) },
  logLevel: 'warning',
};

const entries = (named) =>
  Object.entries(named)
    .filter(([, path]) => existsSync(path))
    .map(([out, path]) => ({ out, in: path }));
/** Entries of their own, so that Node can load them synchronously, by name. */
const optional = { 'inlay-variant': 'src/table/variant/index.ts', 'inlay-geometry': 'src/table/geo/index.ts' };
const library = { index: 'src/index.ts', arrow: 'src/arrow.ts', generate: 'src/generate.ts' };

/**
 * esbuild makes a chunk for each set of entries that share code, and the core is shared in many ways.
 * When every module that `starts` a chunk imports the library's entry, all that the entry needs at once lands in one chunk.
 */
const oneCoreChunk = (starts) => ({
  name: 'one-core-chunk',
  setup(plugin) {
    const core = resolve(library.index);
    plugin.onLoad({ filter: /\.ts$/ }, ({ path }) => {
      const isLoadedLater = starts.has(path) && path !== core;
      return isLoadedLater
        ? { contents: `${readFileSync(path, 'utf8')}import ${JSON.stringify(core)};`, loader: 'ts' }
        : undefined;
    });
  },
});

await buildKernels();
for (const folder of ['dist', 'build']) rmSync(folder, { recursive: true, force: true });
const forNode = {
  ...common,
  platform: 'node',
  entryPoints: entries({ ...library, ...optional, cli: 'src/cli/main.ts', 'inlay-worker': 'src/worker.ts' }),
  outdir: 'dist/node',
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
};
const { outputs } = (await build({ ...forNode, write: false, metafile: true })).metafile;
const starts = new Set(Object.values(outputs).map(({ entryPoint }) => entryPoint && resolve(entryPoint)));
await build({ ...forNode, plugins: [oneCoreChunk(starts)], ignoreAnnotations: true });
await build({ ...common, platform: 'browser', entryPoints: entries(library), outdir: 'dist/browser' });
if (existsSync('dist/node/cli.js')) chmodSync('dist/node/cli.js', 0o755);

if (process.argv.includes('--internals')) {
  const modules = readdirSync('src', { recursive: true }).filter((file) => /(?<!\.d)\.ts$/.test(file));
  const entryPoints = modules.filter((file) => !file.includes('assembly')).map((file) => `src/${file}`);
  await build({
    ...common,
    platform: 'node',
    entryPoints: [...entryPoints, ...entries(optional)],
    outdir: 'build',
    outbase: 'src',
  });
}
if (!process.argv.includes('--no-types')) {
  execSync('npx tsc --noCheck --declaration --emitDeclarationOnly --outDir dist/types', { stdio: 'inherit' });
}
