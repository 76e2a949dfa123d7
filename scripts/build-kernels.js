// Compiles each folder of src/kernel/assembly to one WebAssembly module, embedded in src/kernel/generated.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const SOURCES = 'src/kernel/assembly';
const OUTPUT = 'src/kernel/generated';
// The modules share one memory, so each gets its own region for static data. See STATIC_BYTES in kernel/memory.ts.
const REGION_BYTES = 128 * 1024;
const REGIONS = 32;
const FLAGS = '-O3 --noAssert --runtime stub --enable simd --importMemory --noExportMemory --use abort= --bindings raw';

const filesOf = (folder) => readdirSync(join(SOURCES, folder)).map((file) => `${SOURCES}/${folder}/${file}`);

// A decorator on a function is not valid TypeScript, so the sources spell it inside the doc comment.
const withDecorators = (source) => source.replace(/@inline\s+\*\//g, '*/ @inline');

async function compile(name, region) {
  const { default: asc } = await import('assemblyscript/asc');
  const outputs = new Map();
  const { error, stderr } = await asc.main(
    [...filesOf(name), ...FLAGS.split(' '), '--memoryBase', String(region * REGION_BYTES + 64), '-o', 'kernel.wasm'],
    {
      readFile: (file) => (existsSync(file) ? withDecorators(readFileSync(file, 'utf8')) : null),
      writeFile: (file, content) => void outputs.set(file, content),
    },
  );
  if (error) throw new Error(`the ${name} kernel does not compile\n${stderr}`);
  const signatures = [...outputs.get('kernel.d.ts').matchAll(/export function (.*;)/g)].map((match) => match[1]);
  return `import { defineKernel } from '../load.js';

export interface Exports {
  ${signatures.join('\n  ')}
}

export const ${name}Kernel = /* @__PURE__ */ defineKernel<Exports>('${Buffer.from(outputs.get('kernel.wasm')).toString('base64')}');
`;
}

export async function buildKernels() {
  mkdirSync(OUTPUT, { recursive: true });
  const names = readdirSync(SOURCES).filter((name) => name !== 'shared');
  if (names.length > REGIONS) throw new Error(`more than ${REGIONS} kernels need more static regions`);
  for (const [region, name] of names.entries()) {
    const hash = createHash('sha1').update(`${region} ${FLAGS}`);
    for (const file of [...filesOf(name), ...filesOf('shared')]) hash.update(readFileSync(file));
    const stamp = `// Generated from ${SOURCES}/${name} (${hash.digest('hex')})\n`;
    const target = `${OUTPUT}/${name}.ts`;
    if (existsSync(target) && readFileSync(target, 'utf8').startsWith(stamp)) continue;
    writeFileSync(target, stamp + (await compile(name, region)));
  }
}
