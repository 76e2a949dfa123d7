import assert from 'node:assert/strict';
import { test } from 'node:test';
import { encode } from 'fast-png';
import { mean, near, nearShare, numbersOf } from './support.js';

const drawn = (attributes, count, content) =>
  numbersOf(`type="pattern" ${content ? 'src="f"' : ''} ${attributes}`, count, { files: { f: content ?? '' } });
const svg = (shapes) => `<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg">${shapes}</svg>`;
const ends = (values) => [Math.min(...values), Math.max(...values)];

/** A square picture of 11 pixels a side. */
function png(channels, pixelAt) {
  const pixels = Array.from({ length: 121 }, (_, i) => pixelAt(i % 11, Math.floor(i / 11)));
  return encode({ width: 11, height: 11, channels, data: Uint8Array.from(pixels.flat()) });
}

test('a band is filled evenly, and without lower it reaches down to 0', async () => {
  const band = await drawn('upper="0,80 9,80" lower="0,60 9,60" y_range="0..10" decimals="1"', 3000);
  assert.deepEqual(ends(band), [6, 8]);
  near(mean(band), 7, 0.05);
  assert.deepEqual(ends(await drawn('upper="0,50 1,50" y_range="0..10" spread="1"', 500)), [-1, 6]);
});

test('a density gives each stretch of the range the share of its area', async () => {
  const density = (more) => drawn(`mode="density" y_range="0..100" decimals="3" ${more}`, 5000);
  const below = (values, limit) => values.filter((value) => value < limit).length;
  const triangle = await density('points="0,10 25,10 50,90 75,10 100,10"');
  assert.deepEqual([below(triangle, 25), below(triangle, 75.001)], [0, 5000]);
  nearShare(below(triangle, 37.5), 5000, 1 / 8);
  nearShare(below(await density('points="0,30 1,10 2,0" interp="step"'), 50), 5000, 3 / 4);
  nearShare(below(await density('points="0,0 1,9 2,0" interp="smooth"'), 50), 5000, 1 / 2);
  nearShare(below(await density('points="0,5 1,5"'), 20), 5000, 1 / 5);
});

test('an SVG is followed through its curves and transforms, with up as more', async () => {
  const range = 'y_range="0..100"';
  assert.deepEqual(await drawn(range, 5, svg('<polyline points="0,9 5,1 10,5"/>')), [0, 50, 100, 75, 50]);
  const flipped = '<g transform="scale(1,-1)"><path transform="translate(7,7)" d="M0 0q5 10 10 0"/></g>';
  assert.deepEqual(
    await drawn(range, 5, svg(`<defs><rect width="99" height="99"/></defs>${flipped}`)),
    [0, 75, 100, 75, 0],
  );
  const lines = svg('<line x2="9"/><line y1="4" x2="9" y2="4"/>');
  assert.deepEqual(
    await drawn(`${range} fit="60..80"`, 50, lines),
    await drawn(`${range} upper="0,80 1,80" lower="0,60 1,60"`, 50),
  );
  const disc = await drawn('y_range="-1..1" decimals="4"', 201, svg('<circle r="3"/>'));
  assert.ok(disc.every((y, row) => Math.hypot(row / 100 - 1, y) < 1.002) && Math.max(...disc) > 0.9);
});

test('the ink of a PNG is what is opaque, or else what is dark', async () => {
  const range = 'y_range="0..100"';
  const rising = png(4, (x, y) => [255, 255, 255, x + y === 10 ? 255 : 0]);
  assert.deepEqual(await drawn(range, 3, rising), [0, 50, 100]);
  const two = png(1, (_, y) => (y === 8 ? 0 : y === 3 ? 180 : 255));
  assert.deepEqual(ends(await drawn(range, 200, two)), [20, 20]);
  assert.deepEqual(ends(await drawn(`${range} ink_threshold="0.8"`, 2000, two)), [20, 70]);
  await assert.rejects(
    drawn(
      range,
      1,
      png(3, () => [255, 255, 255]),
    ),
    /has no line/,
  );
  await assert.rejects(drawn(range, 1, rising.slice(0, 50)), /the PNG is damaged/);
});
