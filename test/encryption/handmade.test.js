import assert from 'node:assert/strict';
import { createCipheriv, randomBytes } from 'node:crypto';
import { test } from 'node:test';
import { readRows, verify } from 'inlay';
import { columnFile, concat, int32s, leaf, page } from '../support/handmade.js';
import { KEYS } from './support.js';

const UNIQUE = concat('one file');

function moduleOf(plain, ...suffix) {
  const nonce = randomBytes(12);
  const cipher = createCipheriv('aes-128-gcm', KEYS.footer, nonce).setAAD(concat(UNIQUE, Uint8Array.from(suffix)));
  const sealed = concat(nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag());
  return concat(int32s(sealed.length), sealed);
}

test('a version 2 page whose levels lie in the clear before its module', async () => {
  const place = [0, 0, 0, 0, 0, 0];
  const only = page({
    values: int32s(4, 5),
    defs: [1, 0, 1],
    version: 2,
    compress: (values) => moduleOf(values, 2, ...place),
    editHeader: (header) => moduleOf(header, 4, ...place),
  });
  const file = columnFile(leaf('optional', 'int32', 'v'), 3, [only], {
    edit(footer) {
      footer.encryption = { gcm: { aadFileUnique: UNIQUE } };
      footer.rowGroups[0].columns[0].crypto = { footerKey: {} };
    },
    editBytes(footer) {
      const module = moduleOf(footer, 0);
      return concat(footer, module.subarray(4, 16), module.subarray(-16));
    },
  });
  const options = { keys: () => KEYS.footer };
  assert.deepEqual(await readRows(file, options), [{ v: 4 }, { v: null }, { v: 5 }]);
  assert.deepEqual((await verify(file, options)).problems, []);
});
