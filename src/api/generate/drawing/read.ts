// Reads a drawing from a file's content. Its libraries load only for a config that has one.
import { hasPngSignature } from 'fast-png';
import type { Drawing } from './drawing.js';
import { readPng } from './png.js';
import { readSvg } from './svg.js';

export function readDrawing(content: string | Uint8Array, inkThreshold = 0.5): Drawing {
  if (typeof content === 'string') return readSvg(content);
  return hasPngSignature(content) ? readPng(content, inkThreshold) : readSvg(new TextDecoder().decode(content));
}
