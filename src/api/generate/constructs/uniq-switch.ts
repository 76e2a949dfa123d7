// A <uniq> that needs the values of a <switch>. Those follow its subject, so the rows are parted by the subject first,
// and each part is made unique by itself.
import { take } from '../cells/combine.js';
import type { Element } from '../config/element.js';
import { alternatives, type Context, partContext } from '../context.js';
import { domainOf, MAX_LISTED, valuesIn } from '../domain.js';
import type { Domain, Producer } from '../producer.js';
import { lookUpCells, type Switch } from './switch.js';
import { unique } from './uniq.js';

export const isSwitch = (producer: Producer): producer is Switch => 'lookup' in producer;

/** Leaves out the values that are `seen`, and adds the others to those. */
function unseen(domain: Domain | undefined, seen: Set<string>): Domain | undefined {
  if (!domain || domain.size > MAX_LISTED) return undefined;
  const values = valuesIn(domain);
  const weights = values.map((value, index) => (seen.has(value) ? 0n : (domain.weights?.[index] ?? 1n)));
  for (const value of values) seen.add(value);
  const left = domainOf(values, weights);
  return left.size > 0 ? { ...left, weights: domain.weights && left.weights } : undefined;
}

/** `sources` are the members as others read them. Undefined if the parts could not be kept apart. */
export function uniqueBySubject(
  group: Element,
  members: Producer[],
  sources: Producer[],
  context: Context,
): Producer[] | undefined {
  const lead = members.find(isSwitch);
  if (!lead) return undefined;
  const { subject } = lead.lookup;
  const inside = members[sources.indexOf(subject)];
  // A subject that is not plainly drawn might read a member, whose cells would then depend on it.
  if (inside && !inside.domain?.()) return undefined;
  const followers = members.filter(isSwitch).filter(({ lookup }) => lookup.subject === subject);
  const entriesOf = (key?: string): number[] =>
    followers.map(({ lookup }) => lookup.entryOf.get(key!) ?? lookup.otherwise);

  // A subject in the group tells its own values apart. Otherwise the values of the first switch must do so.
  const keys = [...new Set(followers.flatMap(({ lookup }) => [...lookup.entryOf.keys()])), undefined];
  const labels = keys.map((key, index) => (inside ? index : entriesOf(key).join()));
  const partOf = (index: number): number => labels.indexOf(labels[index]);
  const marks = new Map(keys.slice(0, -1).map((key, index) => [key!, partOf(index)]));
  const chosen = lookUpCells(subject, marks, partOf(keys.length - 1), context.scope);
  const seen = new Set<string>();
  const parts = [...keys.keys()]
    .filter((index) => partOf(index) === index)
    .map((part) => {
      const scope = context.scope.where(chosen, part);
      const entries = entriesOf(keys[part]);
      const own = lead.domainAt(entries[0]);
      const leading = inside ? own : unseen(own, seen);
      const domains = members.map((member) => {
        // The subject stays as it is drawn, so within a part it counts as one value.
        if (member === inside) return domainOf(['']);
        const follower = followers.indexOf(member as Switch);
        return follower === 0
          ? leading
          : follower > 0
            ? followers[follower].domainAt(entries[follower])
            : member.domain?.();
      });
      const narrowed = members.map(
        ({ type, cells }, index): Producer => ({
          type,
          cells: (batch) => take(cells(batch), scope.slots(batch).outer),
          domain: () => domains[index] && { ...domains[index], isLastResort: false },
        }),
      );
      const producers = unique(group, narrowed, partContext(context, part, scope));
      if (inside || leading) return { scope, producers };
      const fail = (): never => {
        throw group.refusal(
          'uniq over a <switch> whose cases cannot be told apart',
          undefined,
          undefined,
          'put its subject in the <uniq>',
        );
      };
      return {
        scope,
        producers: narrowed.map(
          (member): Producer => ({
            ...member,
            cells: (batch) => (scope.ranks(batch).total > 0 ? fail() : member.cells(batch)),
          }),
        ),
      };
    });
  return members.map((member, index) => {
    if (member === inside) return member;
    const own = parts.map(({ scope, producers }) => ({ scope, producer: producers[index] }));
    return { ...member, unformatted: undefined, cells: alternatives(context, own) };
  });
}
