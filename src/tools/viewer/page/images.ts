// Bytes that are a picture. Cells print bytes as base64.

import { fromBase64 } from '../../../base/base64.js';
import { element } from './dom.js';

/** How each format starts, in base64. SVG is left out, since it can hold scripts. */
const SIGNATURES = {
  PNG: /^iVBORw0KGg/,
  JPEG: /^\/9j\//,
  GIF: /^R0lGOD/,
  WebP: /^UklGR.{6}XRUJQ/,
  AVIF: /^AAAA..Z0eXBhdml/,
  BMP: /^Qk.{6}AAAAA/,
};
/** In pixels. A larger picture is drawn smaller. */
const LONGEST_SIDE = 2048;

export const imageFormat = (base64: string): string | undefined =>
  Object.entries(SIGNATURES).find(([, signature]) => signature.test(base64))?.[0];

/** A canvas shows it under any content security policy, unlike a `blob:` or `data:` address. */
async function draw(base64: string, format: string): Promise<HTMLElement[]> {
  const bitmap = await createImageBitmap(new Blob([fromBase64(base64)!]));
  const scale = Math.min(1, LONGEST_SIDE / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.ceil(side * scale));
  const caption = `${format} image, ${bitmap.width} × ${bitmap.height}`;
  const canvas = Object.assign(element('canvas', ''), { width, height, role: 'img', ariaLabel: caption });
  canvas.getContext('2d')!.drawImage(bitmap, 0, 0, width, height);
  bitmap.close();
  return [canvas, element('figcaption', '', caption)];
}

/** Undefined unless the bytes start as a picture does. */
export function imageOf(base64: string): HTMLElement | undefined {
  const format = imageFormat(base64);
  if (!format) return undefined;
  const figure = element('figure', 'image');
  draw(base64, format).then(
    (parts) => figure.append(...parts),
    () => figure.append(element('figcaption', '', `The bytes start like ${format}, but the browser cannot show them.`)),
  );
  return figure;
}
