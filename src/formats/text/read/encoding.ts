// Turns text of another encoding into UTF-8.

import { InlayError, invalidOption } from '../../../base/errors.js';
import { optionName } from '../../../base/option-hint.js';
import { show } from '../../../base/show.js';

export function decoderFor(encoding: string | undefined): TextDecoder | undefined {
  try {
    const decoder = encoding === undefined ? undefined : new TextDecoder(encoding, { fatal: true });
    return decoder?.encoding === 'utf-8' ? undefined : decoder;
  } catch {
    throw invalidOption('encoding', `must be a label such as "windows-1252" or "utf-16le", not ${show(encoding)}`);
  }
}

export async function* recoded(chunks: AsyncIterable<Uint8Array>, decoder: TextDecoder): AsyncGenerator<Uint8Array> {
  const encoder = new TextEncoder();
  const recode = (chunk?: Uint8Array): Uint8Array => {
    try {
      return encoder.encode(decoder.decode(chunk, { stream: chunk !== undefined }));
    } catch (cause) {
      throw new InlayError('invalid-file', `the bytes are not ${decoder.encoding}, as ${optionName('encoding')} says`, {
        cause,
      });
    }
  };
  for await (const chunk of chunks) yield recode(chunk);
  yield recode();
}
