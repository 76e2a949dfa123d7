import { corrupt, InlayError } from '../../errors.js';
import { Encoding, encodingName, PHYSICAL_NAMES, Physical } from '../../format/constants.js';
import { decodeByteStreams } from './byte-streams.js';
import { decodeDeltaBytes, decodeDeltaLengths, decodeDeltas } from './delta.js';
import type { Decoder } from './encoded.js';
import { decodeBooleanRuns } from './hybrid.js';
import { decodePlain } from './plain.js';

const { bool, int32, int64, float, double, bytes, fixed } = Physical;

/** Each encoding of values, other than by dictionary, and the physical types that it is for. */
const DECODERS: Record<number, [Decoder, number[]] | undefined> = {
  [Encoding.plain]: [decodePlain, Object.values(Physical)],
  [Encoding.rle]: [decodeBooleanRuns, [bool]],
  [Encoding.delta]: [decodeDeltas, [int32, int64]],
  [Encoding.deltaLength]: [decodeDeltaLengths, [bytes]],
  [Encoding.deltaBytes]: [decodeDeltaBytes, [bytes, fixed]],
  [Encoding.byteStreamSplit]: [decodeByteStreams, [int32, int64, float, double, fixed]],
};

export function decoderOf(encoding: number, physical: number): Decoder {
  const known = DECODERS[encoding];
  if (!known) throw new InlayError('unsupported', `the encoding ${encodingName(encoding)} is not supported`);
  if (known[1].includes(physical)) return known[0];
  throw corrupt(`the encoding ${encodingName(encoding)} is not for ${PHYSICAL_NAMES[physical]} values`);
}

/** Adds the decoders that few files need. */
export async function loadRareDecoders(): Promise<void> {
  DECODERS[Encoding.alp] ??= [(await import('./alp.js')).decodeAlp, [float, double]];
}
