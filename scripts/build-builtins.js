// An `import` of one of Node's modules runs all of its lazy getters, which load a dozen other modules. That takes a
// command about 10 ms, so the build for Node fetches them with `process.getBuiltinModule` instead.

const fetched = (name) => `process.getBuiltinModule('${name}')`;

/** Each statement keeps its number of lines, for the source maps. */
export function withBuiltinsFetched(source) {
  return source.replace(/^import (\* as \w+|\{[^}]*\}) from '(node:[\w/]+)';/gm, (_, names, module) => {
    const pattern = names.replace('* as ', '').replace(/\btype \w+,?/g, '');
    return `const ${pattern.replaceAll(' as ', ': ')} = ${fetched(module)};`;
  });
}

/** The same for the `require` calls of embedded packages. */
export const builtinsForPackages = {
  name: 'builtins-for-packages',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^node:/ }, ({ path, kind }) =>
      kind === 'require-call' ? { path, namespace: 'builtin' } : undefined,
    );
    // Commander requires node:child_process for a feature that Inlay does not use, so that one loads on first use.
    onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents:
        path === 'node:child_process'
          ? `module.exports = new Proxy({}, { get: (_, key) => ${fetched(path)}[key] });`
          : `module.exports = ${fetched(path)};`,
    }));
  },
};
