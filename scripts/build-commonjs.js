// Jest, and Node before 22.12, cannot require() an ES module. They get the Node build's chunks, each made CommonJS.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { transform } from 'esbuild';

const FROM_NODE = [
  'crypto',
  'Headers',
  'MessageChannel',
  'ReadableStream',
  'setImmediate',
  'structuredClone',
  'TextDecoder',
  'TextEncoder',
];

/** Options for esbuild that take these globals from Node itself, whatever a sandbox has under their names. */
export const outsideSandbox = {
  inject: ['src/host/node/sandbox.ts'],
  define: Object.fromEntries(FROM_NODE.map((name) => [name, `nodeGlobal.${name}`])),
};

export const withOutsideImports = (source) =>
  source.replaceAll("import('@faker-js/", "importOutsideSandbox('@faker-js/");

/** Takes esbuild's output files. It splits only ES modules into chunks, so they are converted afterwards. */
export async function writeAsCommonJs(files) {
  const folder = dirname(files[0].path);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), '{ "type": "commonjs" }\n');
  for (const { path, text } of files) {
    const source = text.replaceAll('import.meta.url', "require('node:url').pathToFileURL(__filename).href");
    const { code } = await transform(source, {
      format: 'cjs',
      platform: 'node',
      supported: { 'dynamic-import': false },
      minify: true,
      lineLimit: 200,
    });
    writeFileSync(path, code);
  }
}
