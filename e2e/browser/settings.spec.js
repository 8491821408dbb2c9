import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { shell, tool } from './support/chat.js';
import { built } from './support/machine.js';
import { expect, test } from './support/test.js';

async function open(page, name) {
  await page.getByRole('button', { name: 'Settings' }).click();
  await page.getByRole('button', { name: new RegExp(`^${name}`) }).click();
  return page.getByRole('dialog', { name, exact: true });
}

const form = (page) => page.locator('.entry-form');
const press = (within, name) => within.getByRole('button', { name, exact: true }).click();

async function fill(page, fields) {
  for (const [label, value] of Object.entries(fields)) {
    await form(page).getByLabel(label, { exact: true }).fill(value);
  }
}

async function save(page) {
  await press(form(page), 'Save');
  await expect(form(page)).toBeHidden();
}

async function flip(page, name) {
  const control = page.getByRole('switch', { name, exact: true });
  const saved = page.waitForResponse('**/api/setup');
  await control.press('Space');
  await saved;
  await expect(control).toHaveAttribute('aria-busy', 'false');
}

async function write(path, content) {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, content);
}

test('an MCP server is added, tested and used, and asks for a form', async ({ chat, page, machine }) => {
  const url = await machine.mcpServer();
  await chat.ask('<<say before>>', 'before');
  const dialog = await open(page, 'MCP servers');
  await press(dialog, 'Add server');
  await press(form(page), 'Add header');
  await fill(page, { Name: 'diner', Address: `${url}/mcp`, Header: 'X-Key', 'Secret value': 'open-sesame' });
  await save(page);

  // The saved key survives an edit, but does not follow the server to another address.
  await press(dialog, 'Edit diner');
  await expect(form(page).getByLabel('Secret value')).toHaveValue('');
  await fill(page, { Address: `${url}/elsewhere` });
  await press(form(page), 'Save');
  await expect(form(page).getByRole('alert')).toContainText('type X-Key again');
  await fill(page, { Address: `${url}/mcp`, 'Timeout in seconds': '120' });
  await save(page);
  await press(dialog, 'Test diner');
  await expect(dialog).toContainText('Its tools: book, greet, stall');
  expect(await page.evaluate(() => fetch('/api/setup').then((reply) => reply.text()))).not.toContain('sesame');
  await page.keyboard.press('Escape');

  await chat.send(tool('diner-book', {}));
  await press(chat.approval, 'Allow');
  const question = page.getByRole('region', { name: 'Question' });
  await question.getByLabel('Guest').fill('Ada');
  await press(question, 'Submit');
  await chat.answered('Booked for Ada');

  await open(page, 'MCP servers');
  await expect(dialog.getByRole('listitem', { name: 'diner' })).toContainText('Connected');
  await flip(page, 'diner');
  await page.keyboard.press('Escape');
  await chat.ask(tool('diner-greet', {}), 'does not exist');
});

test('a command is a server too, beside those of the home', async ({ chat, page, machine }) => {
  const mcpServers = { broken: { type: 'http' }, missing: { command: 'no-such-program' } };
  await write(join(machine.copilotHome, 'mcp-config.json'), JSON.stringify({ mcpServers }));
  const dialog = await open(page, 'MCP servers');
  await expect(dialog).toContainText(/"broken" in .* was left out: it has no url/);
  await press(dialog, 'Add server');
  await form(page).getByLabel('Type').selectOption('stdio');
  await press(form(page), 'Add variable');
  await fill(page, { Name: 'local', Command: built('mcpserver'), Variable: 'GUEST', 'Secret value': 'Grace' });
  await save(page);
  await expect(dialog.getByRole('listitem', { name: 'local' })).toContainText('Connected');
  await expect(dialog.getByRole('listitem', { name: 'missing' })).toContainText(/Failed.*no-such-program/);
  await page.keyboard.press('Escape');
  await chat.send(tool('local-greet', {}));
  await press(chat.approval, 'Allow');
  await chat.answered('Welcome aboard Grace');
});

test('a webhook gets typed arguments and its secret, and may skip approval', async ({ chat, page }) => {
  const hook = createServer(async (request, response) => {
    response.end(`${request.method} ${request.url} ${await text(request)} with ${request.headers.authorization}`);
  });
  await once(hook.listen(0, '127.0.0.1').unref(), 'listening');
  const dialog = await open(page, 'Webhook tools');
  await press(dialog, 'Add webhook');
  await press(form(page), 'Add header');
  await press(form(page), 'Add parameter');
  await fill(page, {
    Name: 'scale',
    Description: 'Sets the number of replicas',
    Address: `http://127.0.0.1:${hook.address().port}/scale`,
    Header: 'Authorization',
    'Secret value': 'Bearer hunter2hunter2',
    Parameter: 'replicas',
  });
  await form(page).getByLabel('Type').selectOption('integer');
  await save(page);
  await press(dialog, 'Test scale');
  await fill(page, { replicas: '2' });
  await press(form(page), 'Call it');
  await expect(form(page)).toContainText('POST /scale {"replicas":2} with [secret]');
  await press(form(page), 'Close');
  await press(dialog, 'Close');

  await chat.send(tool('scale', { replicas: 3 }));
  await press(chat.approval, 'Allow');
  await chat.answered('{"replicas":3}');

  await open(page, 'Webhook tools');
  await press(dialog, 'Edit scale');
  await form(page).getByLabel('Method').selectOption('GET');
  await form(page).getByLabel('Run without asking me').check();
  await save(page);
  await press(dialog, 'Close');
  await chat.ask(tool('scale', { replicas: 4 }), 'GET /scale?replicas=4 with [secret]');
});

test('skills, instructions, tools and approvals are changed in place', async ({ chat, page, machine }) => {
  await write(join(machine.copilotHome, 'skills/knots/SKILL.md'), '---\nname: knots\ndescription: Bowlines\n---\nTie.');
  await chat.send(shell('touch granted'));
  await chat.approval.getByRole('button', { name: /session/ }).click();
  await chat.answered('Tool said');
  const next = async (name) => {
    await press(page, 'Back');
    await page.getByRole('button', { name: new RegExp(`^${name}`) }).click();
  };

  await open(page, 'Agents, skills and prompts');
  await expect(page.getByRole('listitem', { name: 'knots' })).toContainText('home');
  await flip(page, 'knots');
  await next('Built-in tools');
  await flip(page, 'web_fetch');
  await next('Instructions');
  await page.getByLabel('Extra instructions').fill('Answer in haiku.');
  await press(page, 'Save');
  await expect(page.getByText('Saved', { exact: true })).toBeVisible();
  await next('Approvals');
  await press(page, 'Revoke touch granted');
  await expect(page.getByText('The agent asks each time')).toBeVisible();
  await press(page, 'Back');
  await expect(page.getByRole('button', { name: /^Approvals/ })).toBeFocused();
  await page.keyboard.press('Escape');

  await chat.send(`${shell('touch granted')} once more`);
  await expect(chat.approval).toContainText('touch granted');
  const [before, after] = await Promise.all(
    ['touch granted', 'once more'].map(async (text) => JSON.stringify((await machine.hub('requests', { text }))[0])),
  );
  for (const trace of ['Bowlines', '"name":"web_fetch"']) {
    expect(before).toContain(trace);
    expect(after).not.toContain(trace);
  }
  expect(after).toContain('Answer in haiku.');
});

test.describe('with no GitHub account', () => {
  test.use({ variables: { GH_TOKEN: '' } });

  test('a key of one’s own is enough, and its models are in the picker', async ({ chat, page, machine }) => {
    const dialog = await open(page, 'Model keys');
    await press(dialog, 'Add provider');
    await fill(page, { Name: 'mine', Address: `${machine.hubUrl}/v1`, 'API key': 'sk-mine', Models: 'small\nlarge' });
    await save(page);
    await press(dialog, 'Close');
    await chat.connected();
    await chat.ask('<<say first>>', 'first');
    await page.getByRole('combobox', { name: 'Model', exact: true }).selectOption({ label: 'large (mine)' });
    await chat.ask('<<say second>>', 'second');
    const requests = await machine.hub('requests', { text: '<<say' });
    expect(requests.map(({ model }) => model)).toEqual(['small', 'large']);
  });
});
