// Paints the storage: row groups from left to right, columns from top to bottom, each with the area of its bytes.
import { printable } from '../../../../base/show.js';
import type { Plan, Storage } from '../../questions.js';
import { startsOf, total } from '../../spans.js';

const LABEL_HEIGHT = 12;
/** Columns that are thinner than this many pixels are painted together. */
const LEAST_HEIGHT = 2;

/** Where each part starts, as a share of all. */
export const sharesOf = (sizes: readonly number[]): number[] =>
  startsOf(sizes).map((start, _, all) => start / (all.at(-1) || 1));

export const bandShares = ({ bands }: Storage): number[] => sharesOf(bands.map(({ sizes }) => total(sizes)));

export function paint(canvas: HTMLCanvasElement, storage: Storage, plan: Plan | undefined): void {
  const { clientWidth: width, clientHeight: height } = canvas;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  if (height === 0) return;
  const pen = canvas.getContext('2d')!;
  pen.scale(devicePixelRatio, devicePixelRatio);
  const style = getComputedStyle(canvas);
  const [readColour, skippedColour, ink] = ['--read', '--skipped', '--ink'].map((name) => style.getPropertyValue(name));
  const lefts = bandShares(storage);
  for (const [band, { sizes }] of storage.bands.entries()) {
    const [x, across] = [lefts[band] * width, (lefts[band + 1] - lefts[band]) * width];
    const w = across - Math.min(3, across / 6);
    const scale = height / (total(sizes) || 1);
    let [y, size, read] = [0, 0, 0];
    for (const [column, own] of sizes.entries()) {
      size += own;
      read += plan ? Math.min(own, plan.read[band][column]) : own;
      const down = size * scale;
      if (down < LEAST_HEIGHT && column < sizes.length - 1) continue;
      // Only a column that stands alone has a gap below it. Others overlap, so that no seam shows.
      const h = down > 4 ? down - 1.5 : down + 1;
      pen.fillStyle = skippedColour;
      if (read < size) pen.fillRect(x, y, w, h);
      pen.fillStyle = readColour;
      if (read > 0) pen.fillRect(x, y, Math.max(Math.min(2, w), (w * read) / size), h);
      [y, size, read] = [y + down, 0, 0];
    }
  }
  const tops = sharesOf(storage.bands[0]?.sizes ?? []).map((share) => share * height);
  Object.assign(pen, { font: `11px ${style.fontFamily}`, textBaseline: 'middle', fillStyle: ink });
  for (const [column, { name }] of storage.columns.entries()) {
    const [top, bottom] = [tops[column], tops[column + 1]];
    if (bottom - top >= LABEL_HEIGHT) pen.fillText(printable(name), 6, (top + bottom) / 2);
  }
}
