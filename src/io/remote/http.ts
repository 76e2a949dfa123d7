import { isCrossOrigin } from '#host/network';
import type { StorageOptions } from '../store.js';
import { headersWithin } from './headers.js';
import { HttpClient } from './http/client.js';
import { isReadable, refusal } from './http/reply.js';
import { HttpSource } from './http/source.js';
import { secretsFrom } from './private-urls.js';
import type { StreamingStore } from './streaming.js';
import { joinUrl, nameOf, parseUrl, takeLogin } from './url.js';

export function httpStore(options: StorageOptions): StreamingStore {
  const client = new HttpClient(options);
  // A browser fetches this code only when it is given private URLs.
  const withSecrets = secretsFrom?.(options) ?? String;
  return {
    join: joinUrl,
    open(location, size) {
      const url = parseUrl(withSecrets(location));
      const name = nameOf(url);
      const headers = { ...takeLogin(url), ...headersWithin(options, url.origin) };
      const get = async (range: string | undefined, signal: AbortSignal | undefined) => {
        const reply = await client.send({ file: name, url, headers, range, signal, source: url });
        if (isReadable(reply)) return reply;
        reply.close();
        throw refusal(name, reply);
      };
      return new HttpSource(
        { name, crossOrigin: isCrossOrigin(url), link: client.linkTo(url), get },
        client.schedule,
        size,
      );
    },
  };
}
