// Draws the published ratios as bars, with a tick at each target.
import { times } from './report.js';

const WIDTH = 860;
const LEFT = 370;
const SPAN = 420;
const ROW = 24;

const escapeXml = (text) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
const label = (x, y, text, style = '') => `<text x="${x}" y="${y}" ${style}>${escapeXml(text)}</text>`;

/** `suites` is a list of `{ title, targets }`, with targets as scoreTargets gives them. */
export function chart(suites) {
  const values = suites.flatMap(({ targets }) => targets.flatMap(({ mean, target }) => [mean, target]));
  const x = (value) => Math.round(LEFT + (SPAN * value) / Math.max(1, ...values));
  const parts = [
    label(
      16,
      26,
      "The best peer's figure over Inlay's: longer is better. Ticks are targets; the dashed line is a tie.",
    ),
  ];
  let y = 36;
  for (const { title, targets } of suites.filter((suite) => suite.targets.length > 0)) {
    y += ROW + 8;
    parts.push(label(16, y, title, 'font-weight="bold"'));
    for (const { title, mean, target, met } of targets) {
      y += ROW;
      parts.push(
        label(LEFT - 10, y, title, 'text-anchor="end"'),
        `<rect x="${LEFT}" y="${y - 13}" width="${x(mean) - LEFT}" height="16" fill="${met ? '#2f7ed8' : '#e08a1e'}"/>`,
        `<path d="M${x(target)} ${y - 16}v22" stroke="#222" stroke-width="2"/>`,
        label(x(Math.max(mean, target)) + 8, y, times(mean)),
      );
    }
  }
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${y + 20}" font-family="sans-serif" font-size="13" fill="#222">
<rect width="100%" height="100%" fill="#fff"/>
${parts.join('\n')}
<path d="M${x(1)} 50V${y + 10}" stroke="#777" stroke-dasharray="3 3"/>
</svg>
`;
}
