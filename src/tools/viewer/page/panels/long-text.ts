// Laying out megabytes of text would freeze the page, so the rest of a long text waits behind a button.
import { grouped } from '../../../../base/wording.js';
import { button } from '../dom.js';

const FIRST_CHARACTERS = 20_000;

export function longText(text: string): (Node | string)[] {
  if (text.length <= FIRST_CHARACTERS) return [text];
  const start = document.createTextNode(text.slice(0, FIRST_CHARACTERS));
  function showAll(): void {
    more.closest<HTMLElement>('[tabindex]')?.focus();
    start.data = text;
    more.remove();
  }
  const more = button('more', showAll, `Show all ${grouped(text.length)} characters`);
  return [start, more];
}
