// Finds the highest and the lowest ink in each column of a PNG.
import { convertIndexedToRgb, type DecodedPng, decode } from 'fast-png';
import { InlayError } from '../../../base/errors.js';
import type { Drawing, Points } from './drawing.js';

const MAX_PIXELS = 50_000_000;
/** Ink that spans no more rows than this is one line, and not a band. */
const LINE_PIXELS = 2;

/** Gives a pixel's channel, from 0 to 1. */
type Sample = (x: number, y: number, channel: number) => number;

function samplesOf(image: DecodedPng): { sample: Sample; channels: number } {
  const { width, height, palette } = image;
  const isIndexed = palette && image.channels === 1;
  const [data, depth] = isIndexed ? [convertIndexedToRgb(image), 8] : [image.data, image.depth];
  const channels = isIndexed ? palette[0].length : image.channels;
  const brightest = 2 ** depth - 1;
  if (depth >= 8)
    return { channels, sample: (x, y, channel) => data[(y * width + x) * channels + channel] / brightest };
  const rowBytes = data.length / height;
  const sample: Sample = (x, y) =>
    ((data[y * rowBytes + ((x * depth) >> 3)] >> (8 - depth - ((x * depth) & 7))) & brightest) / brightest;
  return { channels, sample };
}

function decoded(bytes: Uint8Array): DecodedPng {
  const header = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  if (bytes.length > 24 && header.getUint32(16) * header.getUint32(20) > MAX_PIXELS) {
    throw new InlayError('limit', `the picture has over ${MAX_PIXELS} pixels; scale it down`);
  }
  try {
    return decode(bytes);
  } catch (cause) {
    throw new InlayError('invalid-file', `the PNG is damaged (${(cause as Error).message})`, { cause });
  }
}

/** Whether a pixel is ink: an opaque one if the picture has a clear background, and else a dark one. */
function inkTest(image: DecodedPng, threshold: number): (x: number, y: number) => boolean {
  const { sample, channels } = samplesOf(image);
  const clearColor = image.palette ? undefined : image.transparency;
  const isOpaque = (x: number, y: number): boolean =>
    channels % 2 === 0
      ? sample(x, y, channels - 1) >= 0.5
      : !clearColor?.every((level, channel) => sample(x, y, channel) === level / (2 ** image.depth - 1));
  for (let y = 0; y < image.height; y++) for (let x = 0; x < image.width; x++) if (!isOpaque(x, y)) return isOpaque;
  if (channels < 3) return (x, y) => sample(x, y, 0) <= threshold;
  return (x, y) => 0.299 * sample(x, y, 0) + 0.587 * sample(x, y, 1) + 0.114 * sample(x, y, 2) <= threshold;
}

export function readPng(bytes: Uint8Array, threshold: number): Drawing {
  const image = decoded(bytes);
  const isInk = inkTest(image, threshold);
  const ceiling = image.height - 1;
  const xs: number[] = [];
  const [upper, lower]: Points[] = [
    { xs, ys: [] },
    { xs, ys: [] },
  ];
  for (let x = 0; x < image.width; x++) {
    let [top, bottom] = [0, ceiling];
    while (top <= ceiling && !isInk(x, top)) top++;
    if (top > ceiling) continue;
    while (!isInk(x, bottom)) bottom--;
    if (bottom - top < LINE_PIXELS) top = bottom = (top + bottom) / 2;
    xs.push(x);
    upper.ys.push(ceiling - top);
    lower.ys.push(ceiling - bottom);
  }
  if (xs.length < 2) throw new InlayError('invalid-file', 'the picture has no line; draw one, or raise ink_threshold');
  return { upper, lower, floor: 0, ceiling };
}
