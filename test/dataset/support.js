import { mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { toBytes } from 'inlay';
import { temporaryFolder } from '../support/cli.js';
import { footerOf, replaceFooter } from '../support/footer.js';

const root = temporaryFolder();
let count = 0;

/** A path that nothing has used. */
export const fresh = () => join(root, `d${count++}`);

/** A folder of files: rows, `[rows, write options]`, bytes or text, by path. */
export async function folderOf(files, folder = fresh()) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    const [rows, options] = Array.isArray(content[0]) ? content : [content];
    writeFileSync(join(folder, path), Array.isArray(content) ? await toBytes(rows, options) : content);
  }
  return folder;
}

/** The file with its footer changed, and only its first `kept` bytes before that. */
export function withFooter(bytes, change, kept) {
  return replaceFooter(bytes, change(footerOf(bytes)), kept);
}

export function filesIn(folder) {
  const all = readdirSync(folder, { recursive: true });
  return all.filter((path) => statSync(join(folder, path)).isFile()).sort();
}

export const ids = (rows) => rows.map(({ id }) => id);
export const byId = (rows) => rows.toSorted((a, b) => Number(a.id) - Number(b.id));
export const typesOf = ({ fields }) => Object.fromEntries(fields.map(({ name, type }) => [name, type]));

/** Values that break careless escaping. */
export const AWKWARD_KEYS = [
  ...['plain', 'Plain', 'a b', 'a+b', '50%', '%41', 'a/b', '../../up', '..', '.', 'a\\b', 'k=v', 'a:b*?"<>|#[]{}'],
  ...[
    'São Paulo',
    '東京 😀',
    'line\nbreak',
    '_hidden',
    '.dot',
    'a.tmp',
    'b.crc',
    '007',
    'NULL',
    '__HIVE_DEFAULT_PARTITION__',
    null,
    '',
  ],
];
