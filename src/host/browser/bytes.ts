// Moves text in and out of kernel memory with what every runtime has.
import { heap, type Pointer, viewAt } from '../../kernel/memory.js';

const utf8 = new TextDecoder();
const utf16 = new TextDecoder('utf-16le', { ignoreBOM: true });

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

/** The browser build embeds the kernels in this form: base 86 without the backslash, with # or $ as a leading 1 or 2. */
export function fromKernelText(text: string): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(text.length);
  let size = 0;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code < 38) bytes[size] = (code - 34) * 86;
    else bytes[size++] += code - (code < 92 ? 38 : 39);
  }
  return bytes.subarray(0, size);
}

export function readAscii(start: Pointer, size: number): string {
  return utf8.decode(viewAt(start, size));
}

export function readUtf16(start: Pointer, units: number): string {
  return utf16.decode(viewAt(start, units * 2));
}

const WORTH_ENCODING = 256;

export function writeUtf16(text: string, start: Pointer): void {
  const units = new Uint16Array(heap.buffer, start, text.length);
  const bytes = text.length > WORTH_ENCODING ? new TextEncoder().encode(text) : undefined;
  // Only ASCII has a byte for each unit, and the runtime widens it far faster than a loop does.
  if (bytes?.length === text.length) units.set(bytes);
  else for (let i = 0; i < units.length; i++) units[i] = text.charCodeAt(i);
}

export function allocateUnset(size: number): Uint8Array {
  return new Uint8Array(size);
}
