// Draws a column's profile: small for its header, and with every bar named for the panel of details.
import { counted, grouped, sizeText } from '../../../base/wording.js';
import type { Bar, Profile } from '../questions.js';
import { oneLine, percent } from './cell-display.js';
import { button, element } from './dom.js';
import type { ProfileState } from './profiles.js';

const BARS_IN_HEADER = 3;

export interface ChartActions {
  narrow(condition: string): void;
  /** The user agrees to a costly profile. */
  allow(): void;
}

type DrawBar = (bar: Bar) => (Node | string)[];

function barsOf(profile: Profile, bars: Bar[], className: string, actions: ChartActions, draw: DrawBar): HTMLElement {
  // Where only nulls are counted, their bar shows their share of the rows.
  const most = profile.bars.length > 0 ? Math.max(...bars.map(({ count }) => count)) : profile.rows;
  const boxes = bars.map((bar) => {
    const { label, count, where } = bar;
    const box = where ? button('bar', () => actions.narrow(where), ...draw(bar)) : element('div', 'bar', ...draw(bar));
    if (count > 0) box.title = `${oneLine(label)}: ${counted(count, 'row')} (${percent(count, profile.rows)})`;
    box.classList.toggle('apart', profile.apart.includes(bar));
    box.classList.toggle('empty', count === 0);
    box.style.setProperty('--share', String(count / most));
    return box;
  });
  return element('div', className, ...boxes);
}

const named =
  (figure: (count: number) => string): DrawBar =>
  ({ label, count }) => [element('span', 'label', oneLine(label)), element('span', 'figure', figure(count))];

function chartOf(state: ProfileState, actions: ChartActions, draw: (profile: Profile) => HTMLElement): HTMLElement {
  if (!state) return element('div', 'pending');
  if ('error' in state) return element('p', 'failed', state.error);
  if ('costlyBytes' in state) return button('costly', actions.allow, `Profile (${sizeText(state.costlyBytes)})`);
  if (state.bars.length + state.apart.length > 0) return draw(state);
  return element('p', '', state.rows === 0 ? 'no rows' : state.figures.distinct ? 'too many values' : 'no nulls');
}

/** Its bars are for the pointer. The keyboard reaches the same ones in the large chart. */
export function smallChart(state: ProfileState, actions: ChartActions): HTMLElement {
  const chart = chartOf(state, actions, (profile) => {
    const { bars, apart, isHistogram, rows } = profile;
    if (isHistogram) return barsOf(profile, [...bars, ...apart], 'histogram', actions, () => []);
    if (apart.length === 0 && rows > BARS_IN_HEADER && bars[0].count === 1) return element('p', '', 'all different');
    const frequent = [...bars, ...apart].sort((a, b) => b.count - a.count).slice(0, BARS_IN_HEADER);
    return barsOf(
      profile,
      frequent,
      'ranking',
      actions,
      named((count) => percent(count, rows)),
    );
  });
  for (const control of [chart, ...chart.querySelectorAll('button')])
    if (control.matches('button')) control.tabIndex = -1;
  return chart;
}

export function largeChart(state: ProfileState, actions: ChartActions): HTMLElement {
  return chartOf(state, actions, (profile) => {
    const bars = [...profile.bars, ...profile.apart].filter(({ count }) => count > 0);
    return barsOf(profile, bars, 'ranking', actions, named(grouped));
  });
}
