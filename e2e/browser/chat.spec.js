import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { shell, streamed, tool, words } from './support/chat.js';
import { expect, test } from './support/test.js';

test('a conversation goes to the real CLI and comes back', async ({ chat, machine, page }) => {
  await chat.ask('<<say The password is tangerine.>>', 'tangerine');
  await expect(page).toHaveURL(/\/s\/[0-9a-f-]{36}$/);
  await machine.kill();

  expect(await machine.copilot(`--resume=${chat.session}`, '--prompt', '<<recall tangerine>>')).toBe('recalled=true');

  await machine.serve();
  await page.reload();
  await expect(chat.answers).toHaveText(['The password is tangerine.', 'recalled=true']);
  await chat.ask('<<say Back again: >><<recall recalled=true>>', 'Back again: recalled=true');
});

test('thinking is open while it streams, then folds away', async ({ chat, machine }) => {
  await chat.send('<<think Let me see.>><<wait thought>><<say Seen.>>');
  const thought = chat.thoughts.getByText('Let me see.');
  await expect(thought).toBeVisible();
  await machine.release('thought');
  await chat.answered('Seen.');
  await expect(thought).toBeHidden();
  await chat.thoughts.getByText('Thinking').click();
  await expect(thought).toBeVisible();
});

test('a tool row has the command, live output without escapes, the exit code and all of a long output', async ({
  chat,
  machine,
}) => {
  await chat.send(
    shell(
      String.raw`touch ran; printf '\033[31mred\033[0m-%s\n' light; until [ -d go ]; do sleep 0.1; done; seq 4000; exit 3`,
    ),
  );
  await chat.button('Allow').click();
  await expect(chat.tools.locator('.result')).toHaveText('red-light');
  await expect(chat.tools.getByRole('img', { name: 'Running' })).toBeVisible();
  await expect(chat.tools).toContainText('until [ -d go ]');

  await mkdir(join(machine.work, 'go'));
  await expect(chat.tools).toContainText('Failed · exit 3');
  await expect(chat.tools).toContainText('bytes not shown');
  await chat.button('Show all').click();
  await expect(chat.tools).toContainText('1999 2000 2001');
});

test('a sub-agent’s work is nested under the call that started it', async ({ chat }) => {
  const task = {
    agent_type: 'explore',
    name: 'scout',
    description: 'Look around',
    prompt: 'Go.',
    model: 'claude-opus-4.6',
    mode: 'sync',
  };
  await chat.ask(`${tool('task', task)}<<say All done.>>`, 'All done.');
  await expect(chat.tools.locator('.nest .assistant')).toHaveText('Hello from fakehub.');
});

test('Stop keeps the partial answer, and the queue waits for Continue', async ({ chat }) => {
  await chat.send('<<say Half an answer>><<wait never>>');
  await expect(chat.answers).toContainText('Half an answer');
  await chat.send('<<say Next.>>');
  await expect(chat.waiting).toContainText('Queued');
  await chat.button('Stop').click();
  await expect(chat.answers).toHaveText(/Half an answer.*Interrupted/);
  await chat.button('Continue').click();
  await chat.answered('Next.');
});

test('follow-ups run in order, and one can be removed', async ({ chat, machine }) => {
  await chat.send('<<say One.>><<wait one>>');
  await expect(chat.answers).toHaveText('One.');
  for (const word of ['Two', 'Never', 'Three']) await chat.send(`<<say ${word}.>>`);
  await chat.waiting.filter({ hasText: 'Never' }).getByRole('button', { name: 'Remove' }).click();
  await expect(chat.waiting).toHaveText([/Two.*Queued/, /Three.*Queued/]);
  await machine.release('one');
  await expect(chat.answers).toHaveText(['One.', 'Two.', 'Three.']);
  await expect(chat.waiting).toHaveCount(0);
});

test('the model and its effort change mid-conversation', async ({ chat, machine, page }) => {
  const model = page.getByRole('combobox', { name: 'Model' });
  await model.selectOption('claude-opus-4.6');
  await chat.ask('<<model>>', 'model=claude-opus-4.6');
  await model.selectOption('claude-sonnet-4.6');
  await page.getByRole('combobox', { name: 'Reasoning effort' }).selectOption('high');
  await chat.ask('<<model>><<say , thinking hard>>', 'model=claude-sonnet-4.6');
  const [request] = await machine.hub('requests', { text: 'thinking hard' });
  expect(request).toMatchObject({ effort: 'high' });
});

test('the agent works in the chosen directory, and asks for another when it is gone', async ({
  chat,
  machine,
  page,
}) => {
  const inner = join(machine.work, 'inner');
  await mkdir(inner);
  await chat.button('Working directory').click();
  await chat.button('inner').click();
  await expect(page.getByRole('textbox', { name: 'Path' })).toHaveValue(inner);
  await chat.button('Use this directory').click();
  await expect(page.getByRole('dialog')).toBeHidden();
  await chat.send(shell('pwd; touch here'));
  await chat.button('Allow').click();
  await chat.answered(inner);

  await machine.kill();
  await rm(inner, { recursive: true });
  await machine.serve();
  await page.reload();
  await chat.send('<<say Moved.>>');
  await chat.button('Choose a directory').click();
  await chat.button('Use this directory').click();
  await chat.answered('Moved.');
});

test('sessions run side by side, each at its own address', async ({ chat, machine, page }) => {
  await chat.send('<<say Slow>><<wait slow>><<say  and done.>>');
  await expect(chat.answers).toHaveText('Slow');
  await chat.button('New chat').click();
  await expect(page).toHaveURL(`${machine.url}/`);
  await chat.ask('<<stream 100>>', 'w99');
  expect(await words(chat.answers)).toBe(streamed(100));
  await machine.release('slow');
  await page.goBack();
  await expect(chat.answers).toHaveText(['Slow and done.']);
});

test('model errors are in plain words, and the chat goes on', async ({ chat }) => {
  const errors = chat.log.locator('.error');
  for (const [status, plain] of [
    [429, 'too many requests'],
    [500, 'service failed'],
    [401, 'refused your sign-in'],
  ]) {
    await chat.send(`<<fail ${status}>>`);
    await expect(errors.last()).toContainText(plain);
  }
  await chat.ask('<<say Fine now.>>', 'Fine now.');
});

test('an unknown session says so, and is not passed off as new', async ({ chat, machine, page }) => {
  await page.goto(`${machine.url}/s/00000000-0000-4000-8000-000000000000`);
  await expect(page.getByRole('heading', { name: 'Session not found' })).toBeVisible();
  await chat.send('Is anyone there?');
  await expect(page.locator('#notices').getByRole('alert')).toContainText('There is no session');
  await expect(chat.message).toHaveValue('Is anyone there?');
  await expect(chat.waiting).toHaveCount(0);
});

test('a session without an event log continues from its plan, and says so', async ({ chat, machine, page }) => {
  const id = crypto.randomUUID();
  const folder = join(machine.copilotHome, 'session-state', id);
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, 'workspace.yaml'), `id: ${id}\ncwd: ${machine.work}\nname: Only a plan\n`);
  await writeFile(join(folder, 'plan.md'), '- [ ] Paint the hangar\n');
  await page.goto(`${machine.url}/s/${id}`);
  await expect(page.locator('#notices')).toContainText('plan');
  await chat.ask('<<say Painting.>>', 'Painting.');
  expect(JSON.stringify(await machine.hub('requests', { text: 'Painting.' }))).toContain('Paint the hangar');
});

test('the page shows that the runtime is being installed, and why that failed', async ({ chat, machine, page }) => {
  const npm = '#!/bin/sh\nuntil [ -d "$HOME/go" ]; do /bin/sleep 0.1; done; echo no network >&2; exit 1\n';
  await writeFile(join(machine.work, 'npm'), npm, { mode: 0o700 });
  await machine.kill();
  Object.assign(machine.env, { COPILOT_CLI_PATH: '', PATH: machine.work });
  await machine.serve();
  await expect(page.locator('#notices')).toContainText(/installing/i);
  await mkdir(join(machine.home, 'go'));
  await expect(page.locator('#notices')).toContainText('no network');
  await expect(chat.button('Check again')).toBeVisible();
});

test.describe('without a login or a provider', () => {
  test.use({ variables: { GH_TOKEN: '' } });

  test('the page says how to get a model', async ({ chat }) => {
    await expect(chat.page.locator('#notices')).toContainText('copilot login');
  });
});
