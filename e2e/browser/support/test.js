import { test as base, expect } from '@playwright/test';
import { Chat } from './chat.js';
import { Machine } from './machine.js';

export { expect };

export const test = base.extend({
  host: ['127.0.0.1', { option: true }],
  /** Variables for the server. */
  variables: [{}, { option: true }],
  /** Sessions to start with, as the arguments of Machine.generate. */
  home: [undefined, { option: true }],

  async machine({ host, variables, home }, use, info) {
    const machine = new Machine();
    try {
      await machine.setUp(host, variables);
      if (home) await machine.generate(home.kind, home.size);
      await machine.serve();
      await use(machine);
    } finally {
      await machine.tearDown();
      if (info.status !== info.expectedStatus) await info.attach('server', { body: machine.output });
    }
  },

  /** Every test also fails on an uncaught exception, or on anything that the CSP had to block. */
  async context({ context }, use) {
    const faults = [];
    context.on('weberror', (fault) => faults.push(fault.error().stack));
    context.on('console', (line) => line.text().includes('Content Security Policy') && faults.push(line.text()));
    await use(context);
    expect(faults).toEqual([]);
  },

  /** A tab that has signed in with the printed link. */
  async chat({ page, machine }, use) {
    await page.goto(machine.link);
    await expect(page.getByRole('button', { name: 'New chat' })).toBeVisible();
    await use(new Chat(page));
  },
});
