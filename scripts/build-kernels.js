// Compiles each folder of src/kernel/assembly to one WebAssembly module, embedded in src/kernel/generated.
import { createHash } from 'node:crypto';
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const SOURCES = 'src/kernel/assembly';
const CACHE = '.cache/kernels';
const OUTPUT = 'src/kernel/generated';
// The modules share one memory, so each gets its own region for static data. See STATIC_BYTES in kernel/memory.ts.
const REGION_BYTES = 128 * 1024;
const REGIONS = 32;
const FLAGS = '-O3 --noAssert --runtime stub --enable simd --importMemory --noExportMemory --use abort= --bindings raw';

/** For a profile, `--readable` keeps the names of the kernels' functions. */
const NAMES = process.argv.includes('--readable') ? ['--debug'] : [];

const filesOf = (folder) => readdirSync(join(SOURCES, folder)).map((file) => `${SOURCES}/${folder}/${file}`);

// A decorator on a function is not valid TypeScript, so the sources spell it inside the doc comment.
const withDecorators = (source) => source.replace(/@inline\s+\*\//g, '*/ @inline');

const camelCase = (name) => name.replace(/-(.)/g, (_, letter) => letter.toUpperCase());

async function compile(name, region) {
  const { default: asc } = await import('assemblyscript/asc');
  const { rotateLoops } = await import('./rotate-loops.js');
  const outputs = new Map();
  const { error, stderr } = await asc.main(
    [
      ...filesOf(name),
      ...FLAGS.split(' '),
      ...NAMES,
      '--memoryBase',
      String(region * REGION_BYTES + 64),
      '-o',
      'kernel.wasm',
    ],
    {
      transforms: [rotateLoops],
      readFile: (file) => (existsSync(file) ? withDecorators(readFileSync(file, 'utf8')) : null),
      writeFile: (file, content) => void outputs.set(file, content),
    },
  );
  if (error) throw new Error(`the ${name} kernel does not compile\n${stderr}`);
  const signatures = [...outputs.get('kernel.d.ts').matchAll(/export function (.*;)/g)].map((match) => match[1]);
  return `// Generated from ${SOURCES}/${name}.
import { defineKernel } from '../load.js';

export interface Exports {
  ${signatures.join('\n  ')}
}

export const ${camelCase(name)}Kernel = /* @__PURE__ */ defineKernel<Exports>('${Buffer.from(outputs.get('kernel.wasm')).toString('base64')}');
`;
}

export async function buildKernels() {
  for (const folder of [OUTPUT, CACHE]) mkdirSync(folder, { recursive: true });
  const names = readdirSync(SOURCES).filter((name) => name !== 'shared');
  if (names.length > REGIONS) throw new Error(`more than ${REGIONS} kernels need more static regions`);
  for (const [region, name] of names.entries()) {
    const hash = createHash('sha1')
      .update(`${region}${NAMES}`)
      .update(readFileSync(new URL(import.meta.url)))
      .update(readFileSync(new URL('rotate-loops.js', import.meta.url)));
    for (const file of [...filesOf(name), ...filesOf('shared')]) hash.update(readFileSync(file));
    const cached = `${CACHE}/${name}-${hash.digest('hex')}.ts`;
    if (!existsSync(cached)) {
      writeFileSync(`${cached}.${process.pid}`, await compile(name, region));
      renameSync(`${cached}.${process.pid}`, cached);
    }
    copyFileSync(cached, `${OUTPUT}/${name}.ts`);
  }
}
