// An `import` of one of Node's modules runs all of its lazy getters, which load a dozen other modules. That takes a
// command about 10 ms, so the build for Node fetches them with `process.getBuiltinModule` instead.

const fetched = (name) => `process.getBuiltinModule(${JSON.stringify(name)})`;

export const builtinsOnDemand = {
  name: 'builtins-on-demand',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^node:/ }, ({ path, kind }) =>
      kind === 'dynamic-import' ? undefined : { path, namespace: kind === 'require-call' ? 'required' : 'imported' },
    );
    onLoad({ filter: /./, namespace: 'imported' }, ({ path }) => ({ contents: `module.exports = ${fetched(path)};` }));
    // Commander requires node:child_process for a feature that Inlay does not use, so these load on first use.
    onLoad({ filter: /./, namespace: 'required' }, ({ path }) => ({
      contents:
        path === 'node:child_process'
          ? `module.exports = new Proxy({}, { get: (_, key) => ${fetched(path)}[key] });`
          : `module.exports = ${fetched(path)};`,
    }));
  },
};
