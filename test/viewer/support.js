import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { startInlay } from '../support/cli.js';

/** Runs `inlay view` until the test ends, and gives its address. */
export async function startViewer(t, args, options) {
  const { child, ended } = startInlay(['view', '--no-open', ...args], options);
  t.after(() => {
    child.kill();
    return ended;
  });
  const started = await Promise.race([once(child.stdout, 'data'), ended]);
  if (!Array.isArray(started)) throw new Error(started.stderr);
  return started[0].trim();
}

/** Unlike `fetch`, it sends the path and the Host header as they are given. */
export const send = (url, options, body) =>
  new Promise((resolve, reject) => {
    const reply = async (response) => resolve({ status: response.statusCode, ...response, body: await text(response) });
    request(url, options, reply).on('error', reject).end(body);
  });

export async function ask(url, question, ...given) {
  const { status, body } = await send(`${url}ask/${question}`, { method: 'POST' }, JSON.stringify(given));
  if (status !== 200) throw new Error(body);
  return JSON.parse(body);
}

/** Each key of the order is a column's name, after a minus if it is descending. */
export const query = (where = '', ...keys) => ({
  where,
  order: keys.map((key) => ({ column: key.replace(/^-/, ''), descending: key[0] === '-' })),
});
