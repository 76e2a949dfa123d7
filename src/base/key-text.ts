// How users name and spell the keys of an encrypted file, for the command and the viewer.

import { fromBase64 } from './base64.js';
import { fromHex } from './hex.js';

/** Each form's pattern, and its bytes. */
const FORMS: Record<string, [RegExp, (text: string) => Uint8Array]> = {
  hex: [/^([\da-f]{2})+$/i, (text) => fromHex(text)!],
  base64: [
    /^(?=.)([\w+/-]{4})*([\w+/-]{2,3}={0,2})?$/,
    (text) => fromBase64(text.replaceAll('-', '+').replaceAll('_', '/').replaceAll('=', ''))!,
  ],
  text: [/./, (text) => new TextEncoder().encode(text)],
};

/** The bytes of `hex:…`, `base64:…` or `text:…`, or undefined for anything else. */
export function keyOfText(spelt: string): Uint8Array | undefined {
  const [, form, rest] = /^(hex|base64|text):(.*)$/s.exec(spelt) ?? [];
  return form && FORMS[form][0].test(rest) ? FORMS[form][1](rest) : undefined;
}

/** A key's name is the metadata that files store for it. Without any, it is its column's name, or "footer". */
export const keyNameOf = (metadata: Uint8Array, column = 'footer'): string =>
  new TextDecoder().decode(metadata) || column;
