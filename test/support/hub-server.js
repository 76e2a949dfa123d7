// The Hugging Face Hub, as far as reading a dataset needs it.
import { answer, startHttpServer } from './http-server.js';

/** The private dataset owner/name, whose listings come in pages of two and whose files lie on a second server. */
export async function startHubServer(files) {
  const cdn = await startHttpServer({ files });
  const hub = await startHttpServer({
    intercept({ url, path, headers }, response) {
      const refuse = (status, code) => answer(response, status, { 'x-error-code': code });
      if (headers.authorization !== 'Bearer secret') return refuse(401, 'RepoNotFound');
      const [, file] = /^\/datasets\/owner\/name\/resolve\/main\/(.+)/.exec(path) ?? [];
      if (file && !files[file]) return refuse(404, 'EntryNotFound');
      if (file) return answer(response, 302, { location: `${cdn.url}/${encodeURI(file)}?Signature=1` });
      const [isTree, folder] = /^\/api\/datasets\/owner\/name\/tree\/main(?:\/(.+))?$/.exec(path) ?? [];
      if (!isTree) return refuse(404, 'RevisionNotFound');
      const next = new URL(url, hub.url);
      const prefix = folder ? `${folder}/` : '';
      const paths = Object.keys(files).flatMap((file) =>
        file.split('/').map((_, i, parts) => parts.slice(0, i + 1).join('/')),
      );
      const isDeep = next.searchParams.get('recursive') === 'true';
      const items = [...new Set(paths)]
        .filter((path) => path.startsWith(prefix) && (isDeep || !path.includes('/', prefix.length)))
        .map((path) => ({ type: files[path] ? 'file' : 'directory', path, size: files[path]?.length ?? 0, oid: 'ab' }));
      if (items.length === 0) return refuse(404, 'EntryNotFound');
      const start = Number(next.searchParams.get('cursor'));
      next.searchParams.set('cursor', start + 2);
      const link = start + 2 < items.length ? { link: `<${next}>; rel="next"` } : {};
      return answer(response, 200, link, JSON.stringify(items.slice(start, start + 2)));
    },
  });
  const close = () => Promise.all([cdn.close(), hub.close()]);
  return { hub, cdn, close, storage: { hf: { endpoint: hub.url, token: 'secret' } } };
}
