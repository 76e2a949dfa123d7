// The flags for encrypted files. Keys come from a file or the environment, since any user can see a command's arguments.
import { readFileSync } from 'node:fs';
import { parseJsonObject } from '../../base/json.js';
import { keyNameOf, keyOfText } from '../../base/key-text.js';
import { show } from '../../base/show.js';
import type { Flag, FlagGroup, Flags } from './command.js';
import { UsageError } from './command.js';
import * as parse from './parsers.js';

const FORM = 'JSON in UTF-8, such as {"footer": "hex:00ff...", "pii": "base64:..."}';

/** No message here quotes the text, or the path, which may be a key given by mistake. */
function keysText(path: string | undefined): string | undefined {
  const file = path ?? process.env.INLAY_KEYS_FILE;
  try {
    return file ? readFileSync(file, 'utf8') : process.env.INLAY_KEYS;
  } catch (error) {
    const from = path ? '--keys' : 'INLAY_KEYS_FILE';
    throw new UsageError(`${from} must name a file of keys that can be read (${(error as { code: string }).code})`);
  }
}

function keyOf(spelt: unknown, place: number): Uint8Array {
  const key = typeof spelt === 'string' && keyOfText(spelt);
  if (key) return key;
  throw new UsageError(`key number ${place + 1} must be hex:, base64: or text:, and then the key in that form`);
}

/** By name, which is the metadata that files store. A pipe can be read only once. */
let loaded: Map<string, Uint8Array> | undefined;

function loadKeys({ keys: path }: Flags): Map<string, Uint8Array> | undefined {
  if (loaded) return loaded;
  const text = keysText(path)?.trim();
  if (!text && !path) return undefined;
  const named = parseJsonObject(text);
  if (!named) throw new UsageError(`the keys must be ${FORM}`);
  loaded = new Map(Object.entries(named).map(([name, spelt], place) => [name, keyOf(spelt, place)]));
  return loaded;
}

export const KEYS_FLAG: Flag = [
  '--keys <file>',
  'a JSON file of keys by name (default: INLAY_KEYS_FILE, or the text of INLAY_KEYS)',
];

/** The library's `keys`. */
export function keysOption(flags: Flags): unknown {
  const keys = loadKeys(flags);
  return keys && ((metadata: Uint8Array, { column }: { column?: string }) => keys.get(keyNameOf(metadata, column)));
}

export const ENCRYPTION: FlagGroup = {
  heading: 'Encrypting the output, with keys named in --keys',
  flags: [
    ['--encrypt <name>', 'the name of the key for the footer, and for all columns unless some are chosen'],
    [
      '--encrypt-column <column=name>',
      'encrypt only this column, with the key of this name; may be repeated',
      parse.pairs('='),
    ],
    ['--plaintext-columns <names>', 'leave these columns in the clear, as a,b', parse.names],
    ['--plaintext-footer', 'sign the footer, and leave it and the other columns open to all'],
    ['--encrypt-algorithm <name>', 'by default AES_GCM_V1', ['AES_GCM_V1', 'AES_GCM_CTR_V1']],
    ['--encrypt-aad-prefix <text>', 'bind the file to this name'],
    ['--no-store-aad-prefix', 'leave the prefix for readers to supply'],
    ['--decrypt', 'write the encrypted columns of the input in the clear'],
  ],
  options({ encrypt, decrypt, ...own }, all) {
    if (encrypt === undefined) {
      if (Object.keys(own).length > 0) throw new UsageError("name the footer's key too, as in --encrypt footer");
      return decrypt ? { encryption: false } : {};
    }
    if (decrypt) throw new UsageError('give --encrypt or --decrypt, not both');
    function named(metadata: string, use: string): object {
      const key = loadKeys(all)?.get(metadata);
      if (!key) throw new UsageError(`the key for ${use} is not among those of --keys or INLAY_KEYS; give its name`);
      return { key, metadata };
    }
    const chosen = Object.entries<string>(own.encryptColumn ?? {});
    const columns = chosen.map(([column, name]) => [
      column,
      name === encrypt || named(name, `the column ${show(column)}`),
    ]);
    const encryption = {
      footerKey: named(encrypt, 'the footer'),
      columns: columns.length > 0 ? Object.fromEntries(columns) : undefined,
      plaintextColumns: own.plaintextColumns,
      plaintextFooter: own.plaintextFooter,
      algorithm: own.encryptAlgorithm,
      aadPrefix: own.encryptAadPrefix,
      storeAadPrefix: own.storeAadPrefix,
    };
    return { encryption };
  },
};
