// Makes and finds elements. Strings become text nodes, so that nothing from a file is ever markup.

type Tag = keyof HTMLElementTagNameMap;

export function element<Name extends Tag>(
  tag: Name,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Name] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const child of children) made.append(child);
  return made;
}

export function button(className: string, onClick: () => void, ...children: (Node | string)[]): HTMLButtonElement {
  const made = Object.assign(element('button', className, ...children), { type: 'button' });
  made.addEventListener('click', onClick);
  return made;
}

export const byId = <Kind extends HTMLElement = HTMLElement>(id: string): Kind => document.getElementById(id) as Kind;

export function termList(terms: Record<string, string | undefined>): HTMLElement {
  const given = Object.entries(terms).filter(([, text]) => text !== undefined);
  return element('dl', '', ...given.flatMap(([term, text]) => [element('dt', '', term), element('dd', '', text!)]));
}

/** Null removes it. Writing the value that it has would still make the browser work out the element's style again. */
export function setAttribute(target: Element, name: string, value: string | null): void {
  if (value === null) target.removeAttribute(name);
  else if (target.getAttribute(name) !== value) target.setAttribute(name, value);
}

/** Children that stay are not touched, so that a click, a hover or a screen reader keeps its place on them. */
export function setChildren(parent: Element, children: Element[]): void {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

/** The things for the keys that are in view. Each is made once, and forgotten when it leaves the view. */
export class InView<Thing> {
  private things = new Map<number, Thing>();

  constructor(private readonly make: (key: number) => Thing) {}

  of(keys: readonly number[]): Thing[] {
    this.things = new Map(keys.map((key) => [key, this.things.get(key) ?? this.make(key)]));
    return [...this.things.values()];
  }

  clear(): void {
    this.things.clear();
  }
}

/** A function that runs `draw` before the next frame, once however often it is called. */
export function oncePerFrame(draw: () => void): () => void {
  let isDue = false;
  return () => {
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      draw();
    });
  };
}

/**
 * Calls the action that `actions` has for a key, in place of the browser's own. A character with Ctrl or ⌘ goes by a
 * name such as `Control+a`, so the browser keeps its other shortcuts.
 */
export function onKeys(target: HTMLElement, actions: Record<string, (event: KeyboardEvent) => void>): void {
  target.addEventListener('keydown', (event) => {
    const isCharacter = event.key.length === 1;
    const isTyped = isCharacter && (event.target as Element).matches('input, textarea, select');
    const name = isCharacter && (event.ctrlKey || event.metaKey) ? `Control+${event.key}` : event.key;
    if (event.altKey || event.isComposing || event.defaultPrevented || isTyped || !Object.hasOwn(actions, name)) return;
    event.preventDefault();
    actions[name](event);
  });
}

/** Follows the pointer of a `pointerdown` until it lets go. */
export function followDrag(start: PointerEvent, onMove: (event: PointerEvent) => void): void {
  const target = start.currentTarget as HTMLElement;
  const ended = new AbortController();
  target.setPointerCapture(start.pointerId);
  target.addEventListener('pointermove', onMove, { signal: ended.signal });
  for (const name of ['pointerup', 'pointercancel'])
    addEventListener(name, () => ended.abort(), { signal: ended.signal });
}
