// Builds dist/. With --internals, also builds every module on its own into build/, for tests of inner parts.
// --no-types leaves out what only the installed package needs: the declarations, and the CommonJS and edge builds.
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { build } from 'esbuild';
import { awsApart, buildAws } from './build-aws.js';
import { builtinsForPackages, withBuiltinsFetched } from './build-builtins.js';
import { outsideSandbox, withOutsideImports, writeAsCommonJs } from './build-commonjs.js';
import { buildKernels } from './build-kernels.js';
import { MARKED_MEMBER, markPrivateMembers, minifyAgain } from './build-minify.js';
import { noticesFor } from './build-notices.js';
import { dropUnusedHelpers, kernelsAsText, pageCore, withSetUp } from './build-pages.js';
import { buildTypes } from './build-types.js';
import { wasmAsModules, wasmFromDisk } from './build-wasm.js';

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
  mainFields: ['module', 'main'],
  // The spelling suggestions are embedded: every program needs them, and a CommonJS package would cost each 5 ms.
  external: Object.keys(dependencies),
};
// A page without a bundler cannot resolve a package's name, so all but the word lists (megabytes) is embedded.
const forBrowser = {
  ...common,
  platform: 'browser',
  external: ['@faker-js/faker'],
  minify: true,
};
const library = { arrow: 'src/arrow.ts', generate: 'src/generate.ts' };
const DOORS = ['index', ...Object.keys(library)];
/** Entries of their own, so that Node can load them synchronously, by name. */
const optional = {
  'inlay-load': 'src/base/node/load-feature-entry.ts',
  'inlay-variant': 'src/extensions/variant/index.ts',
  'inlay-geometry': 'src/extensions/geo/index.ts',
};

/** The command's entry, which runs before the core has loaded. */
const LAUNCHER = 'src/tools/cli/main.ts';

/** The modules that `roots` load at once. */
function closureOf(roots, inputs) {
  const found = new Set(roots);
  for (const path of found)
    for (const { kind, external, path: next } of inputs[path].imports)
      if (kind !== 'dynamic-import' && !external) found.add(next);
  return found;
}

/**
 * Makes few files: Node pays about half a millisecond for each, and a page a request and worse compression.
 * esbuild makes a chunk for each set of entries that share code, and the core is shared in many ways.
 * When every module that starts a chunk imports `core`, all that `core` needs at once lands in one chunk.
 * Likewise each of the `groups` becomes one chunk, as whatever needs a part of it imports the whole.
 */
async function buildAround(core, options, rewrite = (source) => source, groups = []) {
  const { inputs, outputs } = (await build({ ...options, write: false, minify: false, sourcemap: false })).metafile;
  const starts = new Set(Object.values(outputs).flatMap(({ entryPoint }) => entryPoint ?? []));
  starts.delete(core);
  starts.delete(LAUNCHER);
  const added = new Map([...starts].map((start) => [start, [core]]));
  const placed = new Set(groups.length > 0 ? closureOf([core], inputs) : []);
  for (const group of groups) {
    const own = [...closureOf(group, inputs)].filter((path) => !placed.has(path));
    for (const start of starts) {
      const needed = closureOf([start], inputs);
      if (own.some((path) => needed.has(path))) added.get(start).push(...group.filter((path) => path !== start));
    }
    for (const path of own) placed.add(path);
  }
  const importsOf = new Map([...added].map(([start, paths]) => [resolve(start), paths]));
  const load = ({ path }) => {
    const imports = (importsOf.get(path) ?? []).map((other) => `import ${JSON.stringify(resolve(other))};`);
    return { contents: rewrite(readFileSync(path, 'utf8'), path) + imports.join(''), loader: 'ts' };
  };
  const plugin = { name: 'few-chunks', setup: ({ onLoad }) => onLoad({ filter: /\.ts$/ }, load) };
  return build({ ...options, plugins: [...options.plugins, plugin], ignoreAnnotations: true });
}

/** Modules that a job mostly loads together. One file of them loads sooner than the few that it needs would apart. */
const LOADED_TOGETHER = [
  ['scan/catalog-filter', 'scan/filtered-pieces', 'scan/filter-stages'],
  ['io/node/file-sink', 'io/node/folders', 'catalog/foreign-tables'],
  ['file/write/file-writer', 'parquet/codec/snappy-encode'],
  ['tools/cli/program', 'tools/cli/conversion', 'tools/cli/flags'],
  ['api/convert/convert', 'api/convert/from-parquet', 'api/convert/to-parquet', 'api/convert/to-bytes'],
].map((group) => group.map((name) => `src/${name}.ts`));

const FEATURE_LOADER = resolve('src/base/node/load-feature.ts');

/** Types such as `typeof import('x')` and `import('x').Name` stay. So does each line's number, for the source maps. */
function throughFeatureLoader(source, path) {
  const rewritten = source.replace(
    /(?<!typeof )\bimport\('(?:\.|@?[\w-]+[/'])[^)]*\)(?!\.[A-Z])/g,
    'loadFeature(() => $&)',
  );
  return [FEATURE_LOADER, resolve(LAUNCHER)].includes(path) || rewritten === source
    ? source
    : `${rewritten}import { loadFeature } from ${JSON.stringify(FEATURE_LOADER)};`;
}

/** The maps name files and lines of src/, which is too large to publish with them. */
const withSourceMaps = { sourcemap: true, sourcesContent: false };

const buildNode = () =>
  buildAround(
    'src/index.ts',
    {
      ...forNode,
      ...withSourceMaps,
      entryPoints: {
        ...library,
        ...optional,
        index: 'src/index.ts',
        cli: LAUNCHER,
        'inlay-worker': 'src/worker.ts',
      },
      outdir: 'dist/node',
      plugins: [awsApart, builtinsForPackages],
      // Names stay, for stack traces and profiles.
      minifyWhitespace: true,
      minifySyntax: true,
      lineLimit: 200,
    },
    (source, path) => withBuiltinsFetched(throughFeatureLoader(source, path)),
    LOADED_TOGETHER,
  );

const buildAwsForNode = () => buildAws({ ...forNode, outdir: 'dist/node' });

async function buildCommonJs() {
  const options = {
    ...forNode,
    ...outsideSandbox,
    define: { ...forNode.define, ...outsideSandbox.define },
    plugins: [wasmFromDisk, awsApart],
    // The request signer needs the same globals, so it is embedded.
    external: forNode.external.filter((name) => name !== 'aws4fetch'),
    entryPoints: { ...library, ...optional, index: 'src/index.ts', 'inlay-worker': 'src/worker.ts' },
    outdir: 'dist/cjs',
    write: false,
  };
  const result = await buildAround('src/index.ts', options, withOutsideImports);
  await writeAsCommonJs(result.outputFiles);
  await writeAsCommonJs((await buildAws(options)).outputFiles);
  return result;
}

async function buildBrowser() {
  const entryPoints = {
    ...Object.fromEntries(Object.entries(library).map(([name, path]) => [`${name}-code`, path])),
    reading: 'src/reading.ts',
    notations: 'src/schema/notations.ts',
    late: 'late:all',
    whole: 'src/index.ts',
  };
  const { plugins, rewrite } = await pageCore(entryPoints.reading, forBrowser);
  const options = { ...forBrowser, plugins, entryPoints };
  const result = await buildAround(
    entryPoints.reading,
    { ...options, mangleProps: MARKED_MEMBER, outdir: 'dist/browser' },
    (source, path) => markPrivateMembers(rewrite(source, path)),
  );
  dropUnusedHelpers(result.metafile);
  const [core] = Object.entries(result.metafile.outputs).find(([, { inputs }]) => 'src/scan/scan.ts' in inputs);
  await minifyAgain(core);
  const exportsOf = (entry) => result.metafile.outputs[`dist/browser/${entry}.js`].exports;
  const write = (name, code) => writeFileSync(`dist/browser/${name}.js`, code);
  const rest = exportsOf('whole').filter((name) => name !== 'Schema' && !exportsOf('reading').includes(name));
  for (const name of Object.keys(library)) write(name, withSetUp(`${name}-code`, exportsOf(`${name}-code`)));
  write('rest', withSetUp('whole', rest));
  write(
    'schema',
    `import { addNotations } from './notations.js';\n${withSetUp('notations', ['Schema'])}addNotations();\n`,
  );
  write('index', ['reading', 'rest', 'schema'].map((name) => `export * from './${name}.js';\n`).join(''));
  return result;
}

/** One script with every job and codec, which works wherever a bundler or a user puts it. */
const buildWebWorker = () =>
  build({
    ...forBrowser,
    splitting: false,
    format: 'iife',
    define: { ...common.define, 'import.meta.url': 'location.href' },
    plugins: [kernelsAsText()],
    entryPoints: ['src/worker.ts'],
    outfile: 'dist/browser/inlay-worker.js',
  });

const buildEdge = () =>
  buildAround('src/index.ts', {
    ...forBrowser,
    conditions: ['workerd', 'module'],
    plugins: [wasmAsModules],
    entryPoints: { ...library, index: 'src/index.ts' },
    outdir: 'dist/edge',
    lineLimit: 200,
  });

/** The viewer writes Parquet only with snappy, and the brotli encoder is large. */
const withoutBrotliEncoder = {
  name: 'without-brotli-encoder',
  setup({ onLoad }) {
    onLoad({ filter: /brotli-lib.*encode-no-dict/ }, () => ({ contents: '' }));
  },
};

const VIEWER_ENTRIES = ['page/main.ts', 'reader/worker.ts', 'viewer.css', 'index.html', 'icon.svg'];

const buildViewer = () =>
  buildAround('src/reading.ts', {
    ...forBrowser,
    entryPoints: VIEWER_ENTRIES.map((file) => `src/tools/viewer/${file}`),
    entryNames: '[name]',
    loader: { '.html': 'copy', '.svg': 'copy' },
    plugins: [withoutBrotliEncoder, kernelsAsText()],
    outdir: 'dist/viewer',
  });

await buildKernels();
for (const folder of ['dist', 'build']) rmSync(folder, { recursive: true, force: true });
const isQuick = process.argv.includes('--no-types');
const builders = [
  buildNode,
  buildAwsForNode,
  ...(isQuick ? [] : [buildCommonJs, buildEdge]),
  buildBrowser,
  buildWebWorker,
  buildViewer,
];
const results = await Promise.all(builders.map((builder) => builder()));
const built = results.map(({ metafile }) => metafile);
chmodSync('dist/node/cli.js', 0o755);
writeFileSync('dist/NOTICES.txt', noticesFor(built));
writeFileSync('dist/viewer/NOTICES.txt', noticesFor(built.slice(-1)));

if (process.argv.includes('--internals')) {
  const modules = readdirSync('src', { recursive: true }).filter((file) => /(?<!\.d)\.ts$/.test(file));
  const entryPoints = modules.filter((file) => !file.includes('assembly')).map((file) => `src/${file}`);
  const named = Object.entries({ ...optional, 'inlay-worker': 'src/worker.ts' }).map(([out, path]) => ({
    out,
    in: path,
  }));
  const places = { entryPoints: [...entryPoints, ...named], outdir: 'build', outbase: 'src' };
  await build({ ...forNode, ...withSourceMaps, ...places });
}
if (!isQuick) buildTypes(DOORS);
