// The filter and order in the page's address, as in #where=delay>60&desc=delay&asc=origin. No server sees that part.
import type { Query } from './questions.js';

/** Empty, or the part from `#` on. */
export function addressOf({ where, order }: Query): string {
  const entries = order.map(({ column, descending }) => [descending ? 'desc' : 'asc', column]);
  const text = String(new URLSearchParams(where ? [['where', where], ...entries] : entries));
  return text && `#${text}`;
}

export function queryIn(address: string): Query {
  const entries = new URLSearchParams(address.slice(1));
  const keys = [...entries].filter(([name]) => name === 'asc' || name === 'desc');
  const order = keys.map(([name, column]) => ({ column, descending: name === 'desc' }));
  return { where: entries.get('where')?.trim() ?? '', order };
}
