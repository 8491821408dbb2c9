// Builds web/dist from web/src. The same sources and package-lock.json always give the same bytes.
import { cp, mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { build, transform } from 'esbuild';

const FIRST_LOAD_BUDGET = 35_000;

const root = join(import.meta.dirname, '..');
const src = join(root, 'web/src');
const dist = join(root, 'web/dist');
const main = join(src, 'main.tsx');
const target = ['chrome123', 'firefox121', 'safari17.5'];
// With preserveSymlinks the hashes are the same when node_modules is a link.
const common = {
  absWorkingDir: root,
  preserveSymlinks: true,
  bundle: true,
  minify: true,
  write: false,
  legalComments: 'none',
  target,
};

/** `import './x.css'` adopts the sheet when its module runs, so a lazy module's styles are lazy too. */
const adoptedStyles = {
  name: 'adopted-styles',
  setup(plugin) {
    plugin.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const { code } = await transform(await readFile(path, 'utf8'), { loader: 'css', minify: true, target });
      return { contents: `import { adopt } from './styles/adopt'; adopt(${JSON.stringify(code)});`, resolveDir: src };
    });
  },
};

/**
 * esbuild makes a chunk for each set of entry points that share code, which would scatter the first load
 * over many requests. When every lazy module depends on the whole app, the app stays in one chunk.
 */
const oneAppChunk = {
  name: 'one-app-chunk',
  setup(plugin) {
    plugin.onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) =>
      kind === 'dynamic-import' ? { namespace: 'lazy', path: join(resolveDir, path).slice(src.length + 1) } : null,
    );
    plugin.onLoad({ filter: /./, namespace: 'lazy' }, ({ path }) => ({
      contents: `import './main'; export * from ${JSON.stringify(`./${path}`)};`,
      resolveDir: src,
    }));
  },
};

async function inline(entry) {
  const { outputFiles } = await build({ ...common, entryPoints: [join(src, entry)], loader: { '.html': 'text' } });
  return outputFiles[0].text.trim();
}

async function licences(inputs) {
  const names = inputs.flatMap((path) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []);
  const sections = [];
  for (const name of [...new Set(names)].sort()) {
    const dir = join(root, 'node_modules', name);
    const files = (await readdir(dir)).filter((file) => /^licen[cs]e/i.test(file)).sort();
    if (files.length === 0) throw new Error(`${name} is bundled, but its package has no licence file.`);
    for (const file of files) sections.push(`==== ${name} ====\n\n${await readFile(join(dir, file), 'utf8')}`);
  }
  return sections.join('\n\n');
}

const { outputFiles, metafile } = await build({
  ...common,
  entryPoints: [main],
  format: 'esm',
  splitting: true,
  metafile: true,
  outdir: join(dist, 'assets'),
  entryNames: '[name]-[hash]',
  plugins: [adoptedStyles, oneAppChunk],
});

// The entry point is only a stub that imports the app's chunk, so the page loads that chunk itself.
const outputs = Object.entries(metafile.outputs);
const [stub] = outputs.find(([, output]) => output.entryPoint === 'web/src/main.tsx');
const [app] = outputs.find(([, output]) => 'web/src/main.tsx' in output.inputs);

const [styles, early] = await Promise.all([inline('styles/shell.css'), inline('early.ts')]);
const page = (await readFile(join(src, 'index.html'), 'utf8'))
  .replace(/\n\s*/g, '\n')
  .replace('<!--styles-->', () => `<style>${styles}</style>`)
  .replace('<!--early-->', () => `<script>${early}</script>`)
  .replace('<!--app-->', `<script type="module" src="/assets/${basename(app)}"></script>`);

await rm(dist, { recursive: true, force: true });
await mkdir(join(dist, 'assets'), { recursive: true });
await writeFile(join(dist, 'index.html'), page);
await writeFile(join(dist, 'sw.js'), await inline('away/worker/sw.ts'));
await cp(join(root, 'web/public'), dist, { recursive: true });
await writeFile(join(dist, 'LICENSES.txt'), await licences(Object.keys(metafile.inputs)));

let firstLoad = gzipSync(styles + early).length;
for (const { path, contents } of outputFiles) {
  if (basename(path) === basename(stub)) continue;
  const brotli = brotliCompressSync(contents);
  const gzip = gzipSync(contents, { level: 9 });
  gzip[9] = 255; // The header's operating system byte would make the file differ between machines.
  await Promise.all([writeFile(path, contents), writeFile(`${path}.br`, brotli), writeFile(`${path}.gz`, gzip)]);
  if (basename(path) === basename(app)) firstLoad += gzip.length;
  console.log(`${String(brotli.length).padStart(7)} br  ${basename(path)}`);
}
console.log(`${String(firstLoad).padStart(7)} gz  first load`);
if (firstLoad > FIRST_LOAD_BUDGET) {
  throw new Error(`The first load is past its budget of ${FIRST_LOAD_BUDGET} bytes. Load something with import().`);
}
