// Chromium, for pages on this machine's loopback servers and nothing else.
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, extname, join } from 'node:path';
import { chromium } from 'playwright-core';
import { answer, startHttpServer } from './http-server.js';

export const STRICT_POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";

const FLAGS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-domain-reliability',
  '--disable-sync',
  '--no-pings',
  '--no-proxy-server',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
];
const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css', '.svg': 'image/svg+xml' };

export function launchChromium(flags = []) {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium'));
  const executablePath = process.env.CHROMIUM || onPath.find(existsSync);
  if (!executablePath) throw new Error('This needs chromium on PATH, or its path in $CHROMIUM.');
  return chromium.launch({ executablePath, args: [...FLAGS, ...flags] });
}

/** A static host for `files` and the folder `root`, as `startHttpServer` takes them. Pages get the CSP `policy`. */
export function startSite({ files = {}, root, policy = STRICT_POLICY }) {
  function intercept({ path }, response) {
    const name = path === '/' ? 'index.html' : path.slice(1);
    if (name === 'favicon.ico') return answer(response, 204);
    const type = TYPES[extname(name)];
    const body = type && (files[name] ?? (root && existsSync(join(root, name)) && readFileSync(join(root, name))));
    const headers = { 'content-type': `${type}; charset=utf-8`, ...(policy && { 'content-security-policy': policy }) };
    return Boolean(body) && answer(response, 200, headers, body);
  }
  return startHttpServer({ files, root, intercept });
}

/** Opens `url`. The page's `problems()` gives its uncaught errors and breaches of its policy so far. */
export async function openPage(browser, url, options) {
  const page = await browser.newPage(options);
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  await page.addInitScript(() => {
    globalThis.breaches = [];
    addEventListener('securitypolicyviolation', (event) => breaches.push(`CSP: ${event.blockedURI}`));
  });
  await page.goto(url);
  return Object.assign(page, { problems: async () => [...errors, ...(await page.evaluate(() => breaches))] });
}
