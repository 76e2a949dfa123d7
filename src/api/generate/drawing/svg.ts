// Follows the outlines of an SVG's shapes, and finds their top and bottom edges.
import { parseXml, XmlElement } from '@rgrove/parse-xml';
import svgPath from 'svgpath';
import { InlayError } from '../../../base/errors.js';
import { firstAbove } from '../run/shares.js';
import type { Drawing, Points } from './drawing.js';

/** A straight piece, from left to right. */
type Segment = [x0: number, y0: number, x1: number, y1: number];

/** The straight pieces that stand for one curve. */
const CURVE_STEPS = 64;
/** The edges are measured at every corner up to this many, and at least this often across the drawing. */
const MAX_CORNERS = 4096;
const EVEN_STEPS = 512;
/** What these hold is not drawn where it stands. */
const UNDRAWN = ['defs', 'clipPath', 'mask', 'marker', 'pattern', 'symbol'];

const invalid = (reason: string, cause?: unknown): InlayError => new InlayError('invalid-file', reason, { cause });

/** A shape as the `d` of a path. */
function outlineOf(tag: string, attributes: Record<string, string>): string {
  const numbers = (...names: string[]): number[] => names.map((name) => Number.parseFloat(attributes[name]) || 0);
  switch (tag) {
    case 'path':
      return attributes.d ?? '';
    case 'polyline':
    case 'polygon':
      return attributes.points?.trim() ? `M${attributes.points}${tag === 'polygon' ? 'Z' : ''}` : '';
    case 'line':
      return `M${numbers('x1', 'y1', 'x2', 'y2')}`;
    case 'rect': {
      const [x, y, width, height] = numbers('x', 'y', 'width', 'height');
      // A size in percent is that of the page, as a background has.
      return attributes.width?.endsWith('%') ? '' : `M${x},${y}h${width}v${height}h${-width}Z`;
    }
    case 'circle':
    case 'ellipse': {
      const [x, y, rx, ry] = numbers('cx', 'cy', ...(tag === 'circle' ? ['r', 'r'] : ['rx', 'ry']));
      return `M${x - rx},${y}A${rx},${ry} 0 0 0 ${x + rx},${y}A${rx},${ry} 0 0 0 ${x - rx},${y}`;
    }
    default:
      return '';
  }
}

/** A coordinate of a Bézier curve of any degree, by de Casteljau's method. */
function along(controls: number[], t: number): number {
  if (controls.length === 1) return controls[0];
  return along(
    controls.slice(1).map((next, i) => (controls[i] === next ? next : controls[i] * (1 - t) + next * t)),
    t,
  );
}

function addSegments(outline: string, transform: string, segments: Segment[]): void {
  const path = svgPath(outline);
  if (path.err) throw invalid(`a shape of the SVG is malformed (${path.err})`);
  let start = [0, 0];
  path
    .abs()
    .unshort()
    .unarc()
    .transform(transform)
    .iterate(([command, ...given], _, x, y) => {
      const numbers = given as number[];
      if (command === 'M') return void (start = numbers);
      const rest =
        command === 'H' ? [numbers[0], y] : command === 'V' ? [x, numbers[0]] : numbers.length > 0 ? numbers : start;
      const controls = [x, y, ...rest];
      // In SVG, y grows downwards.
      const [xs, ys] = [controls.filter((_, i) => i % 2 === 0), controls.filter((_, i) => i % 2 === 1).map((y) => -y)];
      const steps = xs.length > 2 ? CURVE_STEPS : 1;
      for (let step = 0; step < steps; step++) {
        const [a, b] = [step / steps, (step + 1) / steps].map((t): [number, number] => [along(xs, t), along(ys, t)]);
        segments.push(a[0] <= b[0] ? [...a, ...b] : [...b, ...a]);
      }
    });
}

function collect(element: XmlElement, outer: string, segments: Segment[]): void {
  const { attributes, children } = element;
  const tag = element.name.replace(/^.*:/, '');
  if (UNDRAWN.includes(tag) || attributes.display === 'none') return;
  const transform = `${outer} ${attributes.transform ?? ''}`;
  addSegments(outlineOf(tag, attributes), transform, segments);
  for (const child of children) if (child instanceof XmlElement) collect(child, transform, segments);
}

/** Where the edges are measured. Between the corners of one line there is nothing more to learn. */
function columnsOf(segments: Segment[]): number[] {
  const corners = [...new Set(segments.flatMap(([x0, , x1]) => [x0, x1]))].sort((a, b) => a - b);
  const [left, right] = [corners[0], corners.at(-1)!];
  if (!(left < right)) throw invalid('the SVG has no shape with any width; draw a line from left to right');
  const covered = segments.reduce((total, [x0, , x1]) => total + x1 - x0, 0);
  if (corners.length <= MAX_CORNERS && covered < (right - left) * 1.000001) return corners;
  const isFew = corners.length <= MAX_CORNERS;
  const steps = isFew ? EVEN_STEPS : MAX_CORNERS;
  const even = Array.from({ length: steps }, (_, step) => left + ((right - left) * step) / steps);
  return [...new Set([...even, ...(isFew ? corners : [right])])].sort((a, b) => a - b);
}

export function readSvg(text: string): Drawing {
  let root: XmlElement;
  try {
    root = parseXml(text.trimStart(), { ignoreUndefinedEntities: true }).root!;
  } catch (cause) {
    throw invalid(`it is neither a PNG nor an SVG (${(cause as Error).message.split('\n')[0]})`, cause);
  }
  const segments: Segment[] = [];
  collect(root, '', segments);
  if (!segments.every((segment) => segment.every((value) => Math.abs(value) < 1e150))) {
    throw invalid('a shape of the SVG is too large');
  }
  const columns = Float64Array.from(columnsOf(segments));
  const [highs, lows] = [-Infinity, Infinity].map((start) => columns.map(() => start));
  for (const [x0, y0, x1, y1] of segments) {
    for (let i = Math.max(firstAbove(columns, x0) - 1, 0); columns[i] <= x1; i++) {
      if (columns[i] < x0) continue;
      const heights = x0 === x1 ? [y0, y1] : [along([y0, y1], (columns[i] - x0) / (x1 - x0))];
      highs[i] = Math.max(highs[i], ...heights);
      lows[i] = Math.min(lows[i], ...heights);
    }
  }
  const isDrawn = (_: number, i: number): boolean => highs[i] >= lows[i];
  const xs = [...columns.filter(isDrawn)];
  const [upper, lower] = [highs, lows].map((ys): Points => ({ xs, ys: [...ys.filter(isDrawn)] }));
  return { upper, lower, floor: Math.min(...lower.ys), ceiling: Math.max(...upper.ys) };
}
