// The grid's sizes in pixels, as styles/grid.css has them.

export const ROW_HEIGHT = 28;
export const HEAD_HEIGHT = 86;
/** On both sides of a cell's text together, with a little to spare. */
export const CELL_PADDING = 26;

let pen: CanvasRenderingContext2D | undefined;

/** In the grid's font. Counting characters would not do, since those of Japanese, for one, are wider. */
export function textWidth(text: string): number {
  if (!pen) {
    pen = document.createElement('canvas').getContext('2d')!;
    pen.font = getComputedStyle(document.documentElement).getPropertyValue('--mono');
  }
  return Math.ceil(pen.measureText(text).width);
}
