// Builds the declarations that the package's entries reach.
import { execSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const ALL = 'dist/all-types';

export function buildTypes(entries) {
  execSync(`npx tsc --noCheck --declaration --emitDeclarationOnly --outDir ${ALL}`, { stdio: 'inherit' });
  const reached = new Set(entries.map((entry) => `${entry}.d.ts`));
  for (const file of reached) {
    const imports = readFileSync(join(ALL, file), 'utf8').matchAll(/(?:from |import\(?\s?)['"](\.[^'"]*)\.js['"]/g);
    for (const [, path] of imports) reached.add(join(dirname(file), `${path}.d.ts`));
    // Before version 5.8, TypeScript lets `require` see only declarations that are CommonJS.
    for (const folder of ['dist/types', 'dist/types-cjs']) cpSync(join(ALL, file), join(folder, file));
  }
  writeFileSync('dist/types-cjs/package.json', '{ "type": "commonjs" }\n');
  rmSync(ALL, { recursive: true });
}
