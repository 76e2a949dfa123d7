// Makes the browser build smaller than esbuild alone does.
import { readFileSync, writeFileSync } from 'node:fs';
import { transformSync } from 'esbuild';
import { minify } from 'terser';

/** For esbuild's `mangleProps`: the properties that `markPrivateMembers` has marked. */
export const MARKED_MEMBER = /_private$/;

const PRIVATE_MEMBER = /\bprivate (?:readonly |async |get |set )*\*?(\w+)(?=[?!]?[:(<;]| =)/g;
const USE_THROUGH_THIS = /\bthis\.\w+|\{[\w\s,:]*\} = this;/g;
const tsconfigRaw = readFileSync('tsconfig.json', 'utf8');

function withMarks(script, names) {
  const mangleCache = Object.fromEntries(names.map((name) => [name, `${name}_private`]));
  const mangleProps = new RegExp(`^(${names.join('|')})$`);
  return transformSync(script, { mangleProps, mangleCache }).code;
}

/**
 * The type checker lets no other file use a private member, so one file can rename it. A name is marked only if the
 * file uses it for nothing else: apart from its declarations, it always follows `this`.
 */
export function markPrivateMembers(source) {
  const declared = [...source.matchAll(PRIVATE_MEMBER)].map(([, name]) => name);
  // One class may inherit a member under the name that is private in another.
  const mayInherit = /\bclass \w+.* extends |\babstract class /.test(source) && source.match(/\bclass \w/g).length > 1;
  if (declared.length === 0 || mayInherit) return source;
  // Types go first, because esbuild does not rename the field that a constructor's parameter declares.
  const script = transformSync(source, { loader: 'ts', tsconfigRaw }).code;
  const elsewhere =
    withMarks(script, declared)
      .replace(USE_THROUGH_THIS, '')
      .match(/\w+(?=_private\b)/g) ?? [];
  const count = (names, name) => names.filter((other) => other === name).length;
  const safe = declared.filter((name) => count(elsewhere, name) === count(declared, name));
  return safe.length > 0 ? withMarks(script, safe) : source;
}

/** terser's choice of names and forms compresses better. Inlined functions would compress worse. */
export async function minifyAgain(path) {
  const compress = { passes: 2, inline: false, reduce_funcs: false };
  const format = { ascii_only: true, preserve_annotations: true };
  const { code } = await minify(readFileSync(path, 'utf8'), { module: true, ecma: 2020, compress, format });
  writeFileSync(path, code);
}
