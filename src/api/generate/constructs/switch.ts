// Decides which branch of a <switch> each row takes.
import { show } from '../../../base/show.js';
import { asChoice } from '../cells/convert.js';
import { takeInts } from '../cells/slots.js';
import type { Element } from '../config/element.js';
import type { Context } from '../context.js';
import type { Domain, Producer } from '../producer.js';
import { type Batch, perBatch } from '../run/batch.js';
import type { Scope } from '../run/scope.js';

export interface Lookup {
  subject: Producer;
  /** The entry of each key, and that of any other text. */
  entryOf: Map<string, number>;
  otherwise: number;
  /** The <case>s and the <default>. */
  branches: Element[];
  /** The values of the <map>s, after an empty one for a row that matches nothing. */
  literals: string[];
  /** For each slot, the number of a branch, or the number of branches plus that of a literal. */
  entries(batch: Batch): Int32Array;
}

export function compileLookup(element: Element, { names, scope }: Context): Lookup {
  const subject = names.named(element, 'on');
  const branches = element.children.filter(({ tag }) => tag !== 'map');
  const literals = [''];
  const entryOf = new Map<string, number>();
  const add = (keys: string, entry: number): void => {
    for (const key of keys.split('|')) if (!entryOf.has(key.trim())) entryOf.set(key.trim(), entry);
  };
  for (const map of element.children.filter(({ tag }) => tag === 'map')) {
    let at = map.allow([]).bodyAt;
    for (const record of map.body.split(',')) {
      const [colon, text] = [record.indexOf(':'), record.trim()];
      if (colon >= 0) add(record.slice(0, colon), branches.length + literals.push(record.slice(colon + 1).trim()) - 1);
      else if (text !== '') {
        map.config.warn(
          at + record.indexOf(text),
          `${show(text)} is left out, as it is not KEY:VALUE; a value with a comma needs a <case>`,
        );
      }
      at += record.length + 1;
    }
  }
  for (const [index, branch] of branches.entries()) if (branch.tag === 'case') add(branch.required('is'), index);
  const fallback = element.child('default');
  if (entryOf.size === 0 && !fallback)
    throw element.error('the <switch> is empty; add <map>KEY:VALUE</map> or a <case>');
  const otherwise = fallback ? branches.indexOf(fallback) : branches.length;
  return { subject, entryOf, otherwise, branches, literals, entries: lookUpCells(subject, entryOf, otherwise, scope) };
}

/** Looks up the cell of `subject` for each of a scope's slots. */
export function lookUpCells(subject: Producer, marks: Map<string, number>, otherwise: number, scope: Scope) {
  return perBatch((batch) => {
    const { options, indices } = asChoice(subject.cells(batch));
    const found = Int32Array.from(options.map((option) => marks.get(option) ?? otherwise));
    return takeInts(found, takeInts(indices, scope.slots(batch).rows));
  });
}

/** What a <switch> compiles to. */
export interface Switch extends Producer {
  lookup: Lookup;
  /** The values of one entry. */
  domainAt(entry: number): Domain | undefined;
}
