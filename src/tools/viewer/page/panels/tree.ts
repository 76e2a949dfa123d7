// Shows a nested value as a tree. A branch's elements are made when it is first unfolded.
import { printable } from '../../../../base/show.js';
import { counted, grouped } from '../../../../base/wording.js';
import { button, element } from '../dom.js';
import { imageOf } from '../images.js';
import type { JsonNode } from './json-nodes.js';
import { longText } from './long-text.js';

const CHILDREN_AT_ONCE = 400;
/** Branches start unfolded until the tree has this many lines. */
const UNFOLDED_LINES = 40;

class Tree {
  private lines = 0;

  constructor(private readonly mayHoldImages: boolean) {}

  childrenOf(children: JsonNode[], start = 0): HTMLElement[] {
    const some = children.slice(start, start + CHILDREN_AT_ONCE);
    this.lines += some.length;
    const made = some.map((child) => (child.children?.length ? this.branch(child) : this.leaf(child)));
    const left = children.length - start - some.length;
    if (left === 0) return made;
    const showMore = (): void => {
      const next = this.childrenOf(children, start + some.length);
      more.replaceWith(...next);
      Object.assign(next[0], { tabIndex: -1 }).focus();
    };
    const more = button('more', showMore, `Show more (${grouped(left)} left)`);
    return [...made, more];
  }

  private leaf({ key, text, children }: JsonNode): HTMLElement {
    const isString = text[0] === '"';
    const image = isString && this.mayHoldImages && imageOf(text.slice(1, -1));
    const shown = children ? (text === '[' ? '[]' : '{}') : text;
    const value = image || element('span', isString ? 'string' : text === 'null' ? 'null' : '', ...longText(shown));
    return element('div', 'leaf', element('span', 'key', printable(key)), value);
  }

  private branch(node: JsonNode): HTMLElement {
    const { length } = node.children!;
    const size = node.text === '[' ? `[${counted(length, 'item')}]` : `{${counted(length, 'field')}}`;
    const summary = element('summary', '', element('span', 'key', printable(node.key)), element('span', 'size', size));
    const details = element('details', '', summary);
    const fill = (): void => void (details.children.length === 1 && details.append(...this.childrenOf(node.children!)));
    details.open = this.lines + length <= UNFOLDED_LINES;
    if (details.open) fill();
    else details.addEventListener('toggle', fill);
    return details;
  }
}

export function treeOf(root: JsonNode, mayHoldImages: boolean): HTMLElement {
  return element('div', 'tree', ...new Tree(mayHoldImages).childrenOf(root.children!));
}
