// A tag of a config. Reading an attribute checks it.

import { InlayError } from '../../../base/errors.js';
import { show } from '../../../base/show.js';
import { didYouMean } from '../../../base/suggest.js';
import { type Decimal, isNumeric, parseDecimal } from '../decimal.js';
import type { ConfigError, ConfigText } from './text.js';

export interface Attribute {
  value: string;
  /** Offsets in the config. */
  at: number;
  valueAt: number;
}

/** The nearest choice, or else all of them. */
export function suggest(given: string, choices: readonly string[]): string {
  if (choices.length === 0) return '';
  const listed = choices.slice(0, 30).join(', ') + (choices.length > 30 ? ', …' : '');
  return didYouMean(given, choices) || `; expected ${choices.length > 1 ? 'one of ' : ''}${listed}`;
}

export class Element {
  readonly attributes = new Map<string, Attribute>();
  readonly children: Element[] = [];
  /** What a `<data>` or `<map>` holds. */
  body = '';
  bodyAt = 0;
  /** A fault that is noted already, and that keeps the tag from being compiled. */
  fault?: ConfigError;

  constructor(
    readonly config: ConfigText,
    readonly tag: string,
    readonly at: number,
  ) {}

  get label(): string {
    const type = this.tag === 'gen' ? this.text('type') : undefined;
    return type ? `<gen type=${show(type)}>` : `<${this.tag}>`;
  }

  get line(): number {
    return this.config.positionOf(this.at).line;
  }

  /** Points at an attribute's name, or at a character of its value, or else at the tag. */
  offsetOf(name?: string, inValue?: number): number {
    const attribute = this.attributes.get(name ?? '');
    return !attribute ? this.at : inValue === undefined ? attribute.at : attribute.valueAt + inValue;
  }

  error(reason: string, name?: string, inValue?: number): ConfigError {
    return this.config.error(this.offsetOf(name, inValue), reason);
  }

  /** The same for a fault that shows only in the data. `row` counts from 0. */
  errorInRow(row: number, reason: string, name?: string, inValue?: number): InlayError {
    return new InlayError('invalid-value', this.error(reason, name, inValue).reason, { row: row + 1 });
  }

  warn(reason: string, name?: string, inValue?: number): void {
    this.config.warn(this.offsetOf(name, inValue), reason);
  }

  refusal(what: string, name?: string, inValue?: number, advice?: string): ConfigError {
    return this.config.refusal(this.offsetOf(name, inValue), what, advice);
  }

  expected(name: string, wanted: string): ConfigError {
    return this.error(`${name} must be ${wanted}, not ${show(this.text(name))}`, name, 0);
  }

  allowAttributes(attributes: readonly string[]): this {
    if (!this.fault) {
      const unknown = [...this.attributes.keys()].filter((name) => name !== 'comment' && !attributes.includes(name));
      [this.fault] = unknown.map((name) =>
        this.config.note(
          this.error(`unknown attribute ${show(name)} on ${this.label}${suggest(name, attributes)}`, name),
        ),
      );
    }
    if (this.fault) throw this.fault;
    return this;
  }

  /** Checks the names of the attributes and of the child tags. A stray tag is noted as a fault, and taken out. */
  allow(attributes: readonly string[], tags: readonly string[] = []): this {
    const holds = tags.length > 0 ? tags.map((tag) => `<${tag}>`).join(', ') : 'no tags';
    for (const stray of this.children.filter((child) => !tags.includes(child.tag))) {
      const advice = stray.tag === 'gen' ? '; declare it in a <sequence> in <env>, and print it as ${{Name}}' : '';
      this.config.note(stray.error(`<${stray.tag}> may not appear in <${this.tag}>, which holds ${holds}${advice}`));
      this.children.splice(this.children.indexOf(stray), 1);
    }
    return this.allowAttributes(attributes);
  }

  /** The one child with this tag, if any. */
  child(tag: string): Element | undefined {
    const [first, second] = this.children.filter((child) => child.tag === tag);
    if (second) throw second.error(`<${this.tag}> holds only one <${tag}>; join the two`);
    return first;
  }

  descendants(): Element[] {
    return this.children.flatMap((child) => [child, ...child.descendants()]);
  }

  has(name: string): boolean {
    return this.attributes.has(name);
  }

  need(...names: string[]): void {
    const absent = names.find((name) => !this.has(name));
    if (absent) throw this.error(`${this.label} needs the attribute ${absent}; add ${absent}="…"`);
  }

  /** `name` makes sense only beside `other`. */
  needBeside(name: string, other: string): void {
    if (this.has(name) && !this.has(other)) throw this.error(`${name} needs ${other}; add it, or remove ${name}`, name);
  }

  exclude(name: string, ...others: string[]): void {
    const other = this.has(name) && others.find((other) => this.has(other));
    if (other) throw this.error(`${name} and ${other} cannot be combined; remove one`, other);
  }

  text(name: string): string | undefined {
    return this.attributes.get(name)?.value;
  }

  required(name: string): string {
    this.need(name);
    return this.text(name)!;
  }

  number(name: string, wanted = 'a number', fits = (_: number) => true): number | undefined {
    const text = this.text(name)?.trim();
    if (text === undefined) return undefined;
    if (!isNumeric(text) || !Number.isFinite(Number(text)) || !fits(Number(text))) throw this.expected(name, wanted);
    return Number(text);
  }

  decimal(name: string): Decimal | undefined {
    return this.number(name) === undefined ? undefined : parseDecimal(this.text(name)!.trim());
  }

  integer(name: string, min: number, max: number): number | undefined {
    const fits = (value: number): boolean => Number.isInteger(value) && value >= min && value <= max;
    return this.number(name, `a whole number from ${min} to ${max}`, fits);
  }

  positive(name: string): number | undefined {
    return this.number(name, 'a number above 0', (value) => value > 0);
  }

  notNegative(name: string): number | undefined {
    return this.number(name, 'a number, 0 or more', (value) => value >= 0);
  }

  probability(name: string): number | undefined {
    return this.number(name, 'a number from 0 to 1', (value) => value >= 0 && value <= 1);
  }

  choice<Choice extends string>(name: string, choices: readonly Choice[]): Choice | undefined {
    const text = this.text(name) as Choice | undefined;
    if (text === undefined || choices.includes(text)) return text;
    throw this.error(`unknown ${name} ${show(text)}${suggest(text, choices)}`, name, 0);
  }

  flag(name: string): boolean | undefined {
    return this.has(name) ? this.choice(name, ['true', 'false']) === 'true' : undefined;
  }
}
