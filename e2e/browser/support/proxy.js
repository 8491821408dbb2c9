import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** The network between the browser and the server, which a test can break in the ways that real ones do. */
export class Network {
  /** The server's port. */
  target = 0;
  #down = false;
  #links = new Set();
  #server = createServer((browser) => this.#accept(browser));

  async listen() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    return this.#server.address().port;
  }

  /** Resets every connection, and refuses new ones until mend. */
  cut() {
    this.#down = true;
    for (const link of this.#links) link.end();
  }

  mend() {
    this.#down = false;
  }

  /** Leaves every socket half-open: nothing arrives, and neither end is told. New connections work. */
  stall() {
    for (const link of this.#links) if (link.isSocket) link.up = link.down = false;
  }

  /** Lets the browser's messages arrive, and loses the replies. */
  deafen() {
    for (const link of this.#links) if (link.isSocket) link.down = false;
  }

  close() {
    this.cut();
    this.#server.close();
  }

  #accept(browser) {
    if (this.#down) return browser.destroy();
    const server = connect(this.target, '127.0.0.1');
    const end = () => {
      this.#links.delete(link);
      browser.destroy();
      server.destroy();
    };
    const link = { up: true, down: true, isSocket: false, end };
    this.#links.add(link);
    browser.setNoDelay().on('data', (data) => {
      link.isSocket ||= data.includes('GET /socket ');
      if (link.up) server.write(data);
    });
    server.setNoDelay().on('data', (data) => link.down && browser.write(data));
    browser.on('error', () => {}).on('close', () => link.up && server.end());
    server.on('error', () => {}).on('close', () => link.down && browser.end());
  }
}
