// The checksums and conditions that go with a request.
import { md5 } from '#host/network';
import { toBase64 } from '../../../base/base64.js';
import type { NewObject } from './upload.js';

export const md5InBase64 = async (bytes: Uint8Array): Promise<string> => toBase64(await md5(bytes));

export function conditionHeaders({ isNew, ifVersion }: NewObject): Record<string, string> {
  return isNew ? { 'if-none-match': '*' } : ifVersion ? { 'if-match': ifVersion } : {};
}
