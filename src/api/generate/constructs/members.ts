import { concatenate } from '../cells/combine.js';
import type { Element } from '../config/element.js';
import { domainOf } from '../domain.js';
import type { Domain, Producer } from '../producer.js';

const COMPUTED = ['running', 'stat', 'formula'];

function checkDrawn(element: Element, rule: string): void {
  for (const part of [element, ...element.descendants()]) {
    if (part.tag === 'compute' || (part.tag === 'gen' && (COMPUTED.includes(part.text('type')!) || part.has('of')))) {
      throw part.error(
        `${part.label} is computed and not drawn, so ${rule} cannot change it; put ${rule} on what it reads`,
      );
    }
    if (part.text('type') === 'pool') throw part.refusal(`${rule} on a pool's members`);
    const isInnerMix = part !== element && part.tag === 'mix';
    const extra = ['flag', 'anomaly_flag', ...(isInnerMix ? ['name'] : [])].find((name) => part.has(name));
    if (extra) throw part.refusal(`${extra} under ${rule}`, extra, undefined, 'remove it');
  }
}

export function checkMember(member: Element, group: string): void {
  checkDrawn(member, group);
  if (member.tag !== 'sequence') return;
  if (member.children.some((child) => child.has('name') || child.tag === 'distinct')) {
    throw member.error(`a member of <${group}> must have a single value, and this one has fields; move it out`);
  }
  if (member.flag('uniq')) throw member.error(`uniq cannot be combined with <${group}>; remove one`, 'uniq');
}

/** For a sequence with `uniq="true"`. */
export function checkUnique(sequence: Element): void {
  checkDrawn(sequence, 'uniq');
  const stray = sequence.children.find((child) => child.tag === 'distinct' || child.has('if'));
  if (stray) throw stray.error(`uniq cannot be combined with ${stray.has('if') ? 'if' : '<distinct>'}; remove one`);
}

/** Text around one generator leaves its values as different as they were. */
export function domainOfJoined(parts: (string | Producer)[]): Pick<Producer, 'domain' | 'neverRepeats'> {
  const [only, spare] = parts.filter((part) => typeof part !== 'string');
  if (spare) return {};
  if (!only) return { domain: () => domainOf([parts.join('')]) };
  const domain = (): Domain | undefined => {
    const inner = only.domain?.();
    const pieces = (indices: Float64Array) =>
      parts.map((part) => (typeof part === 'string' ? part : inner!.at(indices)));
    return inner && { ...inner, at: (indices) => concatenate(indices.length, pieces(indices)) };
  };
  return { domain, neverRepeats: only.neverRepeats };
}
