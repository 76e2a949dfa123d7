// The panels around the grid: the edges that resize them, and the tabs that choose one in a narrow window.
import { clamp } from '../../spans.js';
import { byId, followDrag, onKeys } from '../dom.js';

const KEY_STEP = 40;
/** The pixels that are left to a panel, and to the rest of the page. */
const [LEAST_PANEL, LEAST_REST] = [90, 220];

const work = byId('work');
const tabs = [...document.querySelectorAll<HTMLElement>('#tabs button')];

function showPanel(name: string): void {
  work.dataset.panel = name;
  for (const tab of tabs) tab.ariaPressed = String(tab.dataset.panel === name);
}

/** Focuses the panel's main control, or else the panel. */
export function focusPanel(name: 'value' | 'columns' | 'details'): void {
  showPanel(name);
  const panel = byId(`${name}-panel`);
  (panel.querySelector<HTMLElement>('[data-first], .ranking button, .costly') ?? panel).focus();
}

/** The panel lies between the splitter and the window's right or bottom edge. `property` is its size in the styles. */
function setUpSplitter(splitter: HTMLElement, property: string): void {
  const isUpright = splitter.ariaOrientation === 'vertical';
  const [side, grow, shrink] = isUpright
    ? (['right', 'ArrowLeft', 'ArrowRight'] as const)
    : (['bottom', 'ArrowUp', 'ArrowDown'] as const);
  const size = (): number => work.getBoundingClientRect()[side] - splitter.getBoundingClientRect()[side];
  function resize(pixels: number): void {
    const whole = isUpright ? work.clientWidth : work.clientHeight;
    const share = Math.round((1000 * clamp(pixels, LEAST_PANEL, whole - LEAST_REST)) / whole) / 10;
    work.style.setProperty(property, `${share}%`);
    splitter.ariaValueNow = String(share);
  }
  splitter.addEventListener('pointerdown', (start) => {
    const from = size();
    followDrag(start, ({ x, y }) => resize(from + (isUpright ? start.x - x : start.y - y)));
  });
  onKeys(splitter, { [grow]: () => resize(size() + KEY_STEP), [shrink]: () => resize(size() - KEY_STEP) });
}

export function setUpPanels(): void {
  for (const tab of tabs) tab.addEventListener('click', () => showPanel(tab.dataset.panel!));
  showPanel('value');
  setUpSplitter(byId('bottom-splitter'), '--bottom');
  setUpSplitter(byId('side-splitter'), '--side');
  const enlarge = byId('enlarge');
  enlarge.addEventListener('click', () => (enlarge.ariaPressed = String(work.classList.toggle('enlarged'))));
}
