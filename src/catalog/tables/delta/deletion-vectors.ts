// Finds the deletion vector of a file: in the log itself, or in a file that holds several.
import { corrupt, located } from '../../../base/errors.js';
import { toHex } from '../../../base/hex.js';
import { show } from '../../../base/show.js';
import { percentDecode } from '../../../io/remote/url.js';
import type { DataFile } from '../../../scan/catalog.js';
import type { TableAccess } from '../access.js';
import { badLog, lacking } from '../log.js';
import { deletedRowsOf, FRAME_BYTES, unframed } from '../roaring.js';
import type { DeletionVector } from './actions.js';

const Z85 = '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#';
const UUID_CHARACTERS = 20;

/** Five characters stand for four bytes. */
function fromZ85(text: string): Uint8Array {
  const view = new DataView(new ArrayBuffer(Math.ceil(text.length / 5) * 4));
  for (let at = 0; at < text.length; at += 5) {
    let word = 0;
    for (let i = at; i < at + 5; i++) {
      const digit = i < text.length ? Z85.indexOf(text[i]) : -1;
      if (digit < 0) throw corrupt('the deletion vector is damaged: its text is not Z85');
      word = word * 85 + digit;
    }
    view.setUint32((at / 5) * 4, word);
  }
  return new Uint8Array(view.buffer);
}

function relativePath(encoded: string): string {
  const prefix = encoded.slice(0, -UUID_CHARACTERS);
  const uuid = toHex(fromZ85(encoded.slice(-UUID_CHARACTERS))).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  return `${prefix && `${prefix}/`}deletion_vector_${uuid}.bin`;
}

/** `rows` are those that the data file stores, where the log tells them. */
export function deletedRowsFor(
  access: TableAccess,
  { storageType, pathOrInlineDv: text, offset, sizeInBytes, cardinality }: DeletionVector,
  file: string,
  rows = Infinity,
): DataFile['deletedRows'] {
  if (!/^[uip]$/.test(storageType)) throw lacking(access.name, `deletion vectors stored as ${show(storageType)}`);
  const count = Number(cardinality);
  const isWhole = (number: number): boolean => Number.isSafeInteger(number) && number >= 0;
  if (typeof text !== 'string' || ![count, sizeInBytes, offset ?? 0].every(isWhole) || count > rows)
    throw badLog(file, "the table's log describes its deletion vector wrongly");
  async function read(): Promise<Uint8Array> {
    if (storageType === 'i') return fromZ85(text).subarray(0, sizeInBytes);
    const location = access.locate(storageType === 'p' ? percentDecode(text) : relativePath(text));
    // The file's first byte is its version, so no vector starts there.
    return unframed(await access.readBytes(location, { offset: offset || 1, length: sizeInBytes + FRAME_BYTES }));
  }
  const load = async () => deletedRowsOf(await read(), count, access.limits);
  return { count, load: () => load().catch((error) => Promise.reject(located(error, { file }))) };
}
