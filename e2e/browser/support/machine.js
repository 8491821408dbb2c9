import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { glob, mkdir, mkdtemp, readdir, readFile, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Network } from './proxy.js';

const root = join(import.meta.dirname, '../../..');
const platform = `${process.platform}-${process.arch}`;
const runtime = join(root, `node_modules/@github/copilot-sdk-${platform}/prebuilds/${platform}/copilot-runtime`);
const cli = join(root, `node_modules/@github/copilot-${platform}/copilot`);
/** `make test-browser` builds these. */
export const built = (name) => join(root, 'bin', name);

/** A scratch computer with the stand-in for GitHub, and `hangar serve` behind a network that can break. */
export class Machine {
  network = new Network();
  /** Everything that its programs have printed. */
  output = '';
  #children = [];
  #hangar = built('hangar');

  async setUp(host, variables) {
    this.home = await realpath(await mkdtemp(join(tmpdir(), 'hangar-browser-')));
    this.work = join(this.home, 'project');
    this.copilotHome = join(this.home, '.copilot');
    await Promise.all([mkdir(this.work), mkdir(this.copilotHome)]);
    this.url = `http://${host}:${await this.network.listen()}`;
    this.hubUrl = (await this.#start(built('fakehub'), [], { PATH: process.env.PATH }, /^(http\S+)\n/)).match;
    this.env = {
      PATH: process.env.PATH,
      LANG: 'C.UTF-8',
      HOME: this.home,
      COPILOT_HOME: this.copilotHome,
      COPILOT_AUTO_UPDATE: 'false',
      COPILOT_CLI_PATH: runtime,
      HANGAR_DATA_DIR: join(this.home, 'hangar-data'),
      BASE_URL: this.url,
      GH_TOKEN: 'gho_alice',
      GITHUB_SERVER_URL: this.hubUrl,
      GITHUB_API_URL: this.hubUrl,
      COPILOT_API_URL: this.hubUrl,
      COPILOT_DEBUG_GITHUB_API_URL: this.hubUrl,
      // The full CLI, whoever starts it, also calls api.github.com, which no variable redirects. As its proxy, the stand-in refuses.
      HTTPS_PROXY: this.hubUrl,
      NO_PROXY: '127.0.0.1,localhost',
      ...variables,
    };
  }

  async serve() {
    // The server picks its own port, and names its local key after it. One that was killed has left its key behind.
    const keys = () => Array.fromAsync(glob('local-*.key', { cwd: this.env.HANGAR_DATA_DIR }));
    for (const key of await keys()) await rm(join(this.env.HANGAR_DATA_DIR, key));
    const { child, match } = await this.#start(this.#hangar, ['serve'], { ...this.env, PORT: '0' }, /^Open (\S+)\n/m);
    const [key] = await keys();
    this.network.target = Number(/\d+/.exec(key)[0]);
    this.server = child;
    this.link = match;
  }

  async kill() {
    await end(this.server, 'SIGKILL');
  }

  /** Replaces the server with a build whose page has been edited. */
  async upgrade(edit) {
    const page = join(root, 'web/dist/index.html');
    const [edited, overlay, next] = ['index.html', 'overlay.json', 'hangar'].map((name) => join(this.home, name));
    await writeFile(edited, edit(await readFile(page, 'utf8')));
    await writeFile(overlay, JSON.stringify({ Replace: { [page]: edited } }));
    // With the Makefile's flags, nearly all of it is in Go's cache. Compiling it afresh takes most of a test's time.
    const build = ['build', '-buildvcs=false', '-overlay', overlay, '-o', next, './cmd/hangar'];
    await promisify(execFile)('go', build, { cwd: root, env: { ...process.env, CGO_ENABLED: '0' } });
    await end(this.server, 'SIGTERM');
    this.#hangar = next;
    await this.serve();
  }

  /** The text of the worker's inbox file, which is written a moment after each change. */
  async savedInbox() {
    const [name] = await Array.fromAsync(glob('{.cache,Library/Caches}/**/inbox-*.json', { cwd: this.home }));
    return name ? readFile(join(this.home, name), 'utf8') : '';
  }

  /** Calls one of the stand-in's controls. */
  async hub(control, query) {
    const response = await fetch(`${this.hubUrl}/_${control}?${new URLSearchParams(query)}`);
    return response.json();
  }

  release(name) {
    return this.hub('release', { name });
  }

  /** Starts an MCP server on loopback, and returns its address. */
  async mcpServer() {
    return (await this.#start(built('mcpserver'), ['listen'], {}, /^(http\S+)\n/)).match;
  }

  /** Has the real CLI run one turn, and returns the answer. */
  copilot(...args) {
    return this.#run(cli, ['--allow-all', '--silent', ...args]);
  }

  /** Writes sessions into the Copilot home, and notes their ids. Later, a tab's draft has a folder among them. */
  async generate(kind, size) {
    await this.#run(built('homes'), [kind, this.copilotHome, String(size)]);
    this.generated = await readdir(join(this.copilotHome, 'session-state'));
  }

  async tearDown() {
    this.network.close();
    for (const child of this.#children.reverse()) await end(child, 'SIGTERM');
    await rm(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  async #run(program, args) {
    const running = promisify(execFile)(program, args, { cwd: this.work, env: this.env });
    this.#children.push(running.child);
    running.child.stdin.end();
    return (await running).stdout.trim();
  }

  #start(program, args, env, ready) {
    const child = spawn(program, args, { cwd: this.work, env, stdio: ['ignore', 'pipe', 'pipe'] });
    this.#children.push(child);
    child.stderr.on('data', (data) => {
      this.output += data;
    });
    return new Promise((resolve, reject) => {
      let printed = '';
      child.stdout.on('data', (data) => {
        printed += data;
        const match = ready.exec(printed)?.[1];
        if (match) resolve({ child, match });
      });
      child.on('error', reject).on('close', () => reject(new Error(`${program} ended early:\n${this.output}`)));
    });
  }
}

async function end(child, signal) {
  if (child.kill(signal)) await once(child, 'exit');
}
