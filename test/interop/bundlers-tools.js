// Heavy tools that only these tests need, installed apart under .cache/, and a project that has the package installed.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

/** Packages by name and version, installed on first use in .cache/NAME. */
export function toolSet(name, versions) {
  const folder = join(ROOT, '.cache', name);
  const isInstalled = ([tool, version]) => {
    const home = join(folder, 'node_modules', tool);
    return existsSync(home) && manifestOf(home).version === version;
  };
  function modules() {
    if (!Object.entries(versions).every(isInstalled)) {
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, dependencies: versions }));
      execFileSync('npm', ['install', '--prefix', folder, '--ignore-scripts', '--no-audit', '--no-fund']);
    }
    return join(folder, 'node_modules');
  }
  return {
    modules,
    toolPath: (program) => join(modules(), '.bin', program),
    importTool: (tool) => import(pathToFileURL(createRequire(modules()).resolve(tool))),
  };
}

export const { toolPath, importTool } = toolSet('bundlers', {
  '@arethetypeswrong/cli': '0.18.5',
  publint: '0.3.25',
  vite: '8.4.6',
  webpack: '5.114.5',
});

/** Unpacks into `project` the files that npm would publish, beside links to the dependencies alone. */
export function installPackage(project) {
  const home = join(project, 'node_modules/inlay');
  // npm would run `prepare` in the real folder, and so rebuild dist/ under other tests.
  const staged = join(project, 'staged');
  const { scripts, ...manifest } = manifestOf(ROOT);
  for (const folder of [home, staged]) mkdirSync(folder, { recursive: true });
  // npm applies the globs itself.
  const published = manifest.files.map((pattern) => pattern.split('/')[0]);
  execFileSync('cp', ['-R', ...published, 'README.md', 'LICENSE', staged], { cwd: ROOT });
  writeFileSync(join(staged, 'package.json'), JSON.stringify(manifest));
  const tarball = join(project, String(execFileSync('npm', ['pack', '--silent', staged], { cwd: project })).trim());
  execFileSync('tar', ['-xzf', tarball, '-C', home, '--strip-components=1']);
  for (const name of Object.keys(manifest.dependencies)) {
    const link = join(project, 'node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules', name), link);
  }
  writeFileSync(join(project, 'package.json'), '{ "type": "module", "dependencies": { "inlay": "*" } }');
  return tarball;
}
