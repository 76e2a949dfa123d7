// Builds the declarations that the package's entries reach.
import { execSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const ALL = 'dist/all-types';

/**
 * Lets every optional property be `undefined`, as the code does, also under a user's `exactOptionalPropertyTypes`.
 * tsc starts each property on a line of its own, and ends a longer one on a line with the same indent.
 */
function withUndefined(declarations) {
  const optionalProperty = /^( +)((?:readonly )?[\w$]+\?: )(.*|.*\{\n(?:\1.*\n)*?\1\}.*);$/gm;
  return declarations.replace(optionalProperty, (whole, indent, name, type) => {
    const isLastParameter = type.split(')').length > type.split('(').length;
    return isLastParameter ? whole : `${indent}${name}(${withUndefined(type)}) | undefined;`;
  });
}

export function buildTypes(entries) {
  execSync(`npx tsc --noCheck --declaration --emitDeclarationOnly --outDir ${ALL}`, { stdio: 'inherit' });
  const reached = new Set(entries.map((entry) => `${entry}.d.ts`));
  for (const file of reached) {
    const declarations = withUndefined(readFileSync(join(ALL, file), 'utf8'));
    writeFileSync(join(ALL, file), declarations);
    const imports = declarations.matchAll(/(?:from |import\(?\s?)['"](\.[^'"]*)\.js['"]/g);
    for (const [, path] of imports) reached.add(join(dirname(file), `${path}.d.ts`));
    cpSync(join(ALL, file), join('dist/types-cjs', file));
  }
  // Before version 5.8, TypeScript lets `require` see only declarations that are CommonJS. A module can see both kinds.
  mkdirSync('dist/types', { recursive: true });
  for (const entry of entries) writeFileSync(`dist/types/${entry}.d.ts`, `export * from '../types-cjs/${entry}.js';\n`);
  writeFileSync('dist/types-cjs/package.json', '{ "type": "commonjs" }\n');
  rmSync(ALL, { recursive: true });
}
