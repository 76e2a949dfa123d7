// Keys, rows and ways of encrypting them, for the tests of encryption.
const keyOf = (size, seed) => Uint8Array.from({ length: size }, (_, i) => (i * 37 + seed) & 255);

export const KEYS = { footer: keyOf(16, 1), names: keyOf(24, 2), pay: keyOf(32, 3) };
export const named = (metadata) => ({ key: KEYS[metadata], metadata });
export const nameOf = (metadata) => new TextDecoder().decode(metadata);
export const keys = (metadata) => KEYS[nameOf(metadata)];
export const only =
  (...names) =>
  (metadata) =>
    names.includes(nameOf(metadata)) ? keys(metadata) : undefined;

export const rowsOf = (length) =>
  Array.from({ length }, (_, id) => ({
    id,
    name: id % 11 === 3 ? null : `SECRET-${String(id * 2).padStart(6, '0')}`,
    pay: { grade: `SECRET-${(id % 3) * 2}`, history: [id + 0.25, id + 0.5].slice(id % 3) },
  }));

export const footerKey = named('footer');
export const columns = { name: named('names'), pay: named('pay') };

export const MODES = {
  'one key': { footerKey },
  'one key, CTR': { footerKey, algorithm: 'AES_GCM_CTR_V1' },
  'one key, signed footer': { footerKey, plaintextFooter: true },
  'column keys': { footerKey, columns, aadPrefix: 'staff' },
  'column keys, CTR, signed footer': { footerKey, columns, plaintextFooter: true, algorithm: 'AES_GCM_CTR_V1' },
  "chosen columns with the footer's key": { footerKey, columns: ['name', 'pay'] },
};

/** One chunk of them is large enough for its pages to be shared among threads. */
export const longRows = () => Array.from({ length: 30_000 }, (_, id) => ({ text: `SECRET-${id} `.repeat(10) }));
