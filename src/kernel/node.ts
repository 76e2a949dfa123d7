// Moves text in and out of kernel memory with Buffer, which copies where TextDecoder would transcode.
import { heap, type Pointer } from './memory.js';

let buffer = Buffer.alloc(0);

function heapBuffer(): Buffer {
  if (buffer.buffer !== heap.buffer) buffer = Buffer.from(heap.buffer as ArrayBuffer);
  return buffer;
}

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  return Buffer.from(text, 'base64');
}

export function readAscii(start: Pointer, size: number): string {
  return heapBuffer().toString('latin1', start, start + size);
}

export function readUtf16(start: Pointer, units: number): string {
  return heapBuffer().toString('utf16le', start, start + units * 2);
}

export function writeUtf16(text: string, start: Pointer): void {
  heapBuffer().write(text, start, text.length * 2, 'utf16le');
}
