// Parses a config's tags. It only looks like XML: there are no entities, and a <data> body is raw.
import { show } from '../../../base/show.js';
import { Element, suggest } from './element.js';
import type { ConfigText } from './text.js';

export const FIXTURES = [
  'before',
  'after',
  'before_block',
  'after_block',
  'delimiter_block',
  'before_line',
  'after_line',
  'delimiter_line',
] as const;
const TAGS = [
  ...'tdc env block line data sequence gen mix case switch map default pool uniq distinct assert compute'.split(' '),
  ...FIXTURES,
];
const MAX_DEPTH = 100;

const NAME = /[A-Za-z_][A-Za-z0-9_]*/y;
const SPACE = /\s*/y;
const VALUE = /[^"\n]*/y;

/** Names are inserted only into a <data> and a template's path. Anywhere else the marks would be taken as text. */
function refuseInsertions(element: Element): void {
  for (const [name, { value }] of element.attributes) {
    if (name === 'comment' || name === 'inject' || !value.includes('${{')) continue;
    if (name === 'value' && element.text('type') === 'template') continue;
    const advice = name === 'value' ? 'use a conditional sequence' : 'an expression names a source bare';
    const refusal = element.refusal(`\${{...}} in the attribute "${name}"`, name, value.indexOf('${{'), advice);
    element.fault = element.config.note(refusal);
  }
}

class Parser {
  private at = 0;
  private readonly pairs = new Set<string>();
  private readonly text: string;

  constructor(private readonly config: ConfigText) {
    this.text = config.text;
  }

  private take(pattern: RegExp): string {
    pattern.lastIndex = this.at;
    const taken = pattern.exec(this.text)?.[0] ?? '';
    this.at += taken.length;
    return taken;
  }

  private accept(text: string): boolean {
    const found = this.text.startsWith(text, this.at);
    if (found) this.at += text.length;
    return found;
  }

  private unexpected(wanted: string, advice = ''): Error {
    const rest = /.{0,20}/u.exec(this.text.slice(this.at, this.at + 40))![0];
    const found = this.at === this.text.length ? 'the end of the config' : rest ? show(rest) : 'the end of the line';
    return this.config.error(this.at, `expected ${wanted} but found ${found}${advice && `; ${advice}`}`);
  }

  /** The text up to `closer`, which is skipped too. */
  private until(closer: string, what: string, start: number): string {
    const end = this.text.indexOf(closer, this.at);
    if (end < 0) throw this.config.error(start, `${what} is never closed; end it with ${closer}`);
    const text = this.text.slice(this.at, end);
    this.at = end + closer.length;
    return text;
  }

  private skipBetweenTags(): void {
    for (this.take(SPACE); ; this.take(SPACE)) {
      const start = this.at;
      if (this.accept('<!--')) this.until('-->', 'the comment', start);
      else if (this.accept('<?xml')) this.until('?>', '<?xml', start);
      else if (this.accept('<!')) {
        const what = this.accept('[CDATA[') ? 'CDATA' : this.take(NAME) || '"<!"';
        throw this.config.refusal(start, what, 'a config is not XML, and a <data> body is raw already');
      } else return;
    }
  }

  private attribute(element: Element): void {
    const at = this.at;
    const name = this.take(NAME);
    if (!name) throw this.unexpected('an attribute, ">" or "/>"', 'a value may not hold a double quote');
    if (this.accept(':')) throw this.config.refusal(at, `the namespace "${name}:"`, 'a config is not XML');
    if (element.has(name)) throw this.config.error(at, `the attribute ${name} is given twice; remove one`);
    this.take(SPACE);
    if (!this.accept('=')) throw this.unexpected(`"=" after ${name}`, `write ${name}="…"`);
    this.take(SPACE);
    if (!this.accept('"')) throw this.unexpected('a value in straight double quotes', `write ${name}="…"`);
    element.attributes.set(name, { at, valueAt: this.at, value: this.take(VALUE) });
    if (!this.accept('"')) throw this.unexpected(`the closing quote of ${name}`, 'a value stays on one line');
  }

  /** A <data> with a `pair` ends only at a closing tag that repeats it, so it may hold a plain `</data>`. */
  private closerOf(element: Element): string {
    const pair = element.tag === 'data' ? element.text('pair') : undefined;
    if (pair === undefined) return `</${element.tag}>`;
    if (this.pairs.has(pair))
      this.config.note(element.error(`the pair ${show(pair)} is used twice; rename one`, 'pair'));
    this.pairs.add(pair);
    // No later step has a use for it.
    element.attributes.delete('pair');
    return `</data pair="${pair}">`;
  }

  /** The tags in a <compute> are a language of their own, which checks them itself. */
  private element(depth: number, isInCompute = false): Element {
    const at = this.at;
    if (!this.accept('<')) throw this.unexpected('a tag', 'text belongs inside <data>');
    const element = new Element(this.config, this.take(NAME), at);
    const { tag } = element;
    if (!tag) throw this.unexpected("a tag's name");
    if (this.accept(':')) throw element.refusal(`the namespace "${tag}:"`, undefined, 0, 'a config is not XML');
    const isUnknown = !isInCompute && !TAGS.includes(tag);
    if (isUnknown) element.fault = this.config.note(element.error(`unknown tag <${tag}>${suggest(tag, TAGS)}`));
    if (depth > MAX_DEPTH) throw element.error(`tags are nested more than ${MAX_DEPTH} deep; flatten them`);
    for (this.take(SPACE); this.text[this.at] !== '>' && !this.text.startsWith('/>', this.at); this.take(SPACE)) {
      this.attribute(element);
    }
    if (!isInCompute) refuseInsertions(element);
    if (this.accept('/>')) {
      if (tag === 'env') throw element.error('<env> may not close itself; write <env …></env>');
      return element;
    }
    element.bodyAt = ++this.at;
    if (tag === 'data' || tag === 'map') element.body = this.until(this.closerOf(element), `<${tag}>`, at);
    else this.children(element, depth, isInCompute || isUnknown || tag === 'compute');
    return element;
  }

  private children(element: Element, depth: number, isInCompute: boolean): void {
    const advice = `end it with </${element.tag}>${element.tag === 'gen' ? ', or write <gen …/>' : ''}`;
    for (this.skipBetweenTags(); !this.accept('</'); this.skipBetweenTags()) {
      if (this.at === this.text.length) throw element.error(`<${element.tag}> is never closed; ${advice}`);
      const child = this.element(depth + 1, isInCompute);
      if (isInCompute || TAGS.includes(child.tag)) element.children.push(child);
    }
    const at = this.at - 2;
    const tag = this.take(NAME);
    if (tag !== element.tag) {
      throw this.config.error(at, `</${tag}> does not close the <${element.tag}> of line ${element.line}; ${advice}`);
    }
    this.take(SPACE);
    if (!this.accept('>')) throw this.unexpected('">"');
  }

  document(): Element {
    this.skipBetweenTags();
    if (this.text[this.at] !== '<') throw this.unexpected('<tdc>', 'a config is <tdc>…</tdc>');
    const root = this.element(0);
    if (root.tag !== 'tdc')
      throw root.fault ?? root.error(`a config starts with <tdc>, not <${root.tag}>; wrap it in <tdc>…</tdc>`);
    this.skipBetweenTags();
    if (this.at < this.text.length) throw this.unexpected('nothing after </tdc>', 'remove it');
    return root;
  }
}

export function parseMarkup(config: ConfigText): Element {
  return new Parser(config).document();
}
