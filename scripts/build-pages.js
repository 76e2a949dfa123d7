// Keeps small what a page loads to read rows: the modules that src/reading.ts imports at once, called the core here.
import { readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { build } from 'esbuild';

const sourcePath = (name) => resolve(`src/${name}.ts`);
const importedPath = (importer, specifier) => resolve(dirname(importer), specifier.replace(/\.js$/, '.ts'));
const quoted = JSON.stringify;

/** The modules of each part in src/base/late-code.ts. */
const LATE_PARTS = {
  textForms: ['kernel/generated/text-form', 'values/json-text'],
  partialReads: [
    'file/read/chunk-reader',
    'file/read/checksums',
    'parquet/decode/page-runs',
    'scan/window-job',
    'scan/partial-windows',
  ],
  // Only features such as filters list rows, and each of those loads every part.
  listedRows: ['parquet/decode/picked-rows'],
  wideFooters: ['metadata/picked-fields', 'metadata/picked-page-header'],
  reshaping: ['schema/parse', 'schema/edit', 'scan/expected'],
  rareCases: ['file/read/not-parquet', 'api/read/reopen', 'io/remote/private-urls'],
};
const LATE_CODE = sourcePath('base/late-code');
/** Node loads this on first use. A page nearly always needs it, and would wait a round trip for it. */
const HTTP_STORE = sourcePath('io/remote/http');
/** What the core loads from these folders needs no late part. Any other feature may, so all of them load beside it. */
const SELF_CONTAINED = /src.(parquet|io|exec).[^.]*\.ts$/;

const NAMED_IMPORT = /^import \{([^}]*)\} from '(\.[^']*)';/gm;
const DYNAMIC_IMPORT = /(?<!typeof )\bimport\('(\.[^']*)'\)(?!\.[A-Z])/g;

const partOf = (path) => Object.keys(LATE_PARTS).find((part) => LATE_PARTS[part].map(sourcePath).includes(path));

/** One character for most bytes, and two for the rest. Gzip makes this a third shorter than base64. */
export function asText(base64) {
  const digit = (value) => String.fromCharCode(value + (value < 54 ? 38 : 39));
  const prefix = (byte) => ['', '#', '$'][Math.floor(byte / 86)];
  return [...Buffer.from(base64, 'base64')].map((byte) => prefix(byte) + digit(byte % 86)).join('');
}

const KERNEL_BYTES = /\('(.+)'\)/;
const isKernel = (path) => /kernel.generated/.test(path);
const kernelText = (path) => quoted(asText(KERNEL_BYTES.exec(readFileSync(path, 'utf8'))[1]));

/** The kernels in `together` are embedded side by side, where they compress a fifth better than amid JavaScript. */
export const kernelsAsText = (together = []) => ({
  name: 'kernels-as-text',
  setup({ onLoad, onResolve }) {
    onResolve({ filter: /^kernels:/ }, ({ path }) => ({ path, namespace: 'kernels' }));
    onLoad({ filter: /./, namespace: 'kernels' }, () => ({ contents: `export default [${together.map(kernelText)}]` }));
    onLoad({ filter: /kernel.generated/ }, ({ path }) => {
      const index = together.indexOf(path);
      const [imports, text] = index < 0 ? ['', kernelText(path)] : ["import all from 'kernels:';", `all[${index}]`];
      const source = readFileSync(path, 'utf8').replace(KERNEL_BYTES, () => `(${text}, fromKernelText)`);
      return { contents: `import { fromKernelText } from '#host/bytes';${imports}${source}`, loader: 'ts' };
    });
  },
});

export async function findCore(entry, options) {
  const stop = ({ kind, importer, path }) =>
    kind === 'dynamic-import' || partOf(importedPath(importer, path)) ? { external: true } : undefined;
  const { metafile } = await build({
    ...options,
    entryPoints: [entry, HTTP_STORE],
    outdir: '.',
    write: false,
    plugins: [{ name: 'core-only', setup: ({ onResolve }) => onResolve({ filter: /./ }, stop) }],
  });
  return Object.keys(metafile.inputs).map((path) => resolve(path));
}

/** For each part, the values that the core takes from it, each with its module. */
function lateImportsOf(core) {
  const parts = new Map(Object.keys(LATE_PARTS).map((part) => [part, new Map()]));
  for (const importer of core) {
    for (const [, names, specifier] of readFileSync(importer, 'utf8').matchAll(NAMED_IMPORT)) {
      const path = importedPath(importer, specifier);
      for (const name of names.match(/(?<!type )\b(?!type )\w+/g) ?? []) parts.get(partOf(path))?.set(name, path);
    }
  }
  return [...parts];
}

/**
 * `late:PART` has the values of a part, and `late:` a variable for each, which the core imports in its place.
 * `late:all` sets them all without waiting, for the entries that bring every part with them.
 */
function lateModules(entry, parts) {
  const each = (write) => parts.map(([part, values]) => write(part, [...values.keys()])).join('\n');
  const modules = {
    // As in `buildAround`, this keeps the core in one chunk.
    'late:core': `export * from ${quoted(entry)};`,
    'late:': `${each((part, names) => `export let ${names}; export const ${part}Setter = (all) => { [${names}] = all; };`)}
      const loaders = { ${each((part) => `${part}: () => import('late:${part}').then((all) => ${part}Setter(all.default)),`)} };
      const loads = {};
      export const loadLatePart = (part) => (loads[part] ??= loaders[part]().catch((error) => { delete loads[part]; throw error; }));
      export const withLateParts = async (feature) => (await Promise.all([feature, ...Object.keys(loaders).map(loadLatePart)]))[0];`,
    'late:all': `import * as late from 'late:'; ${each((part) => `import ${part} from 'late:${part}';`)}
      export function addLateParts() { ${each((part) => `late.${part}Setter(${part});`)} }`,
  };
  for (const [part, values] of parts) {
    const imports = [...values].map(([name, path]) => `import { ${name} } from ${quoted(path)};`).join('');
    modules[`late:${part}`] = `import {} from 'late:core';${imports}export default [${[...values.keys()]}];`;
  }
  return modules;
}

/** The plugins, and the rewriting of sources, by which the core of `entry` leaves the late parts for later. */
export async function pageCore(entry, options) {
  const core = await findCore(entry, options);
  const modules = lateModules(resolve(entry), lateImportsOf(core));
  const late = {
    name: 'late-parts',
    setup({ onLoad, onResolve }) {
      onResolve({ filter: /^late:/ }, ({ path }) => ({ path, namespace: 'late' }));
      onResolve({ filter: /^\./ }, ({ importer, kind, path }) => {
        const target = importedPath(importer, path);
        // Only the build that plans the chunks, which rewrites nothing, meets this import.
        if (target === HTTP_STORE && kind === 'dynamic-import' && core.includes(importer)) return { external: true };
        if (target === LATE_CODE || (partOf(target) && core.includes(importer)))
          return { path: 'late:', namespace: 'late' };
      });
      onLoad({ filter: /./, namespace: 'late' }, ({ path }) => ({ contents: modules[path], resolveDir: '.' }));
    },
  };
  function rewrite(source, path) {
    if (!core.includes(path)) return source;
    const added = new Set();
    const rewritten = source.replace(DYNAMIC_IMPORT, (call, specifier) => {
      const target = importedPath(path, specifier);
      if (target === HTTP_STORE) {
        added.add(`import { httpStore } from ${quoted(target)};`);
        return '({ httpStore })';
      }
      if (SELF_CONTAINED.test(target)) return call;
      added.add("import { withLateParts } from 'late:';");
      return `withLateParts(${call})`;
    });
    return rewritten + [...added].join('');
  }
  return { plugins: [late, kernelsAsText(core.filter(isKernel))], rewrite };
}

/**
 * A file that declares `names` anew, from the built file `from`, and sets up what they need. esbuild loads, with a page,
 * every file that declares an export of index.js and that anything uses, however late. It leaves this one out unless the
 * page imports one of the names.
 */
export function withSetUp(from, names) {
  const imports = names.map((name) => `${name} as _${name}`).join(', ');
  const aliases = names.map((name) => `export const ${name} = _${name};\n`).join('');
  return `import { addLateParts } from './late.js';\nimport { ${imports} } from './${from}.js';\naddLateParts();\n${aliases}`;
}

/**
 * esbuild makes every chunk import its helpers for CommonJS, which few use and which have no side effects.
 */
export function dropUnusedHelpers({ outputs }) {
  const scripts = Object.entries(outputs).filter(([path]) => path.endsWith('.js'));
  const helpers = scripts.find(([, { inputs, entryPoint }]) => !entryPoint && Object.keys(inputs).length === 0);
  if (!helpers) return;
  const unused = `import"./${basename(helpers[0])}";`;
  for (const [path] of scripts) writeFileSync(path, readFileSync(path, 'utf8').replace(unused, ''));
}
