// Gathers the licence notices of the packages that a build embeds, from their own files.
import { readdirSync, readFileSync } from 'node:fs';

const RULE = `\n\n${'='.repeat(100)}\n`;

/** Code inside these packages' WebAssembly, whose notices the packages leave out. */
const COMPILED_IN = {
  'brotli-dec-wasm': 'scripts/notices/brotli-dec-wasm.txt',
  '@hpcc-js/wasm-zstd': 'scripts/notices/wasm-zstd.txt',
};

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
  const own = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  if (own.length === 0) throw new Error(`${name} is embedded in the build, but has no licence file`);
  const files = [...own.map((file) => `${folder}/${file}`), COMPILED_IN[name] ?? []].flat();
  return [`${name} ${version} (${license})`, ...files.map((file) => readFileSync(file, 'utf8').trimEnd())].join('\n\n');
}

/** Takes esbuild's metafiles. */
export function noticesFor(builds) {
  const inputs = builds.flatMap(({ inputs }) => Object.keys(inputs));
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const inlay = `Inlay\n\n${readFileSync('LICENSE', 'utf8')}\nIts built files hold code of the packages below.`;
  return `${[inlay, ...[...folders].sort().map(noticeOf)].join(RULE)}\n`;
}
