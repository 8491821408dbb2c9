import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Chat, shell } from './support/chat.js';
import { test as base, expect } from './support/test.js';

const test = base.extend({
  /** Two function instances from the real package, a worker on another origin, and Azurite. */
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads what a fixture needs from this pattern.
  async cloud({}, use) {
    const child = spawn(join(import.meta.dirname, '../../bin/cloud'), { stdio: ['pipe', 'pipe', 'inherit'] });
    const ended = once(child, 'exit');
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    try {
      const url = (await lines.next()).value;
      await use({
        url,
        async deploy() {
          child.stdin.write('\n');
          expect((await lines.next()).value).toBe('deployed');
        },
      });
    } finally {
      child.stdin.end();
    }
    expect((await ended)[0]).toBe(0);
  },
});

// Starting the cloud builds the function package.
test.slow();

test('in the cloud, a chat goes from sign-in to an approved tool, and outlives a deploy', async ({ cloud, page }) => {
  const chat = new Chat(page);
  const sockets = [];
  page.on('websocket', (socket) => sockets.push(new URL(socket.url()).host));
  await page.goto(cloud.url);
  await chat.button('Sign in with GitHub').click();
  await chat.ask('<<say The word is kestrel.>>', 'kestrel');
  expect(sockets).not.toContain(new URL(cloud.url).host);

  await chat.send(shell('touch made && echo made-$((6 * 7))'));
  await chat.approval.getByRole('button', { name: 'Allow', exact: true }).click();
  await chat.answered('made-42');

  await chat.send('<<say Half an answer.>><<wait deploy>>');
  await expect(chat.answers.last()).toContainText('Half an answer.');
  await cloud.deploy();
  await expect(chat.button('Stop')).toBeHidden();
  await chat.ask('<<recall made-42>>', 'recalled=true');

  await page.reload();
  await expect(chat.prompts).toHaveCount(4);
  await expect(chat.log).toContainText('The word is kestrel.');
  await expect(chat.log).toContainText('Half an answer.');
});
