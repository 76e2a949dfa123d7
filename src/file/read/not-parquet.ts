import { InlayError } from '../../base/errors.js';
import { functionHint } from '../../base/option-hint.js';

/** Says, from its first bytes, what a file is that does not end as Parquet does. */
export function notParquet(start: Uint8Array, name: string): InlayError {
  const head = String.fromCharCode(...start);
  if (head === 'PARE')
    return new InlayError(
      'invalid-file',
      'the encrypted file has no footer: it was cut short, or is still being written',
    );
  if (head === 'PAR1') {
    return new InlayError('invalid-file', 'the file has no footer: it was cut short, or is still being written', {
      kind: 'recoverable',
    });
  }
  // Other gzip files, such as logs, are passed over in a folder like any file that is not Parquet.
  if (head.startsWith('\x1f\x8b') && /\.(parquet|parq|pq)(\.gz|\.gzip)?$/i.test(name)) {
    return new InlayError('invalid-file', 'the whole file is compressed with gzip; unpack it first, as with gunzip');
  }
  if (start.length === 0) return new InlayError('invalid-file', 'the file is empty', { kind: 'empty-file' });
  const advice = /\.([ct]sv|jsonl?)(\.gz)?$/i.test(name) ? `; ${functionHint('convert')} makes one from text` : '';
  return new InlayError('invalid-file', `it is not a Parquet file${advice}`, { kind: 'not-parquet' });
}
