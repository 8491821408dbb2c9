import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { shell, tool } from './support/chat.js';
import { expect, test } from './support/test.js';

test('Deny runs nothing, Allow runs once, and Always does not ask again', async ({ chat, machine }) => {
  const file = join(machine.work, 'made');
  const command = 'echo x | tee -a made';
  const turn = (answer) => chat.send(`${shell(command)}<<say ${answer}>>`);

  await turn('Refused.');
  await expect(chat.approval.locator('pre').first()).toHaveText(command);
  await chat.button('Deny').click();
  await chat.answered('Refused.');
  await expect(chat.tools).toContainText('Denied');
  expect(existsSync(file)).toBe(false);

  await turn('Once.');
  await chat.button('Allow').click();
  await chat.answered('Once.');
  await turn('Twice.');
  await chat.button('Always for this session').click();
  await chat.answered('Twice.');
  await turn('Unasked.');
  await chat.answered('Unasked.');
  expect(await readFile(file, 'utf8')).toBe('x\nx\nx\n');
});

test('an edit shows its diff before and after', async ({ chat, machine }) => {
  const path = join(machine.work, 'greeting.txt');
  await writeFile(path, 'hello\nworld\n');
  await chat.send(tool('edit', { path, old_str: 'world', new_str: 'there' }));
  await expect(chat.approval.locator('.removed')).toHaveText('-world');
  await expect(chat.approval.locator('.added')).toHaveText('+there');
  await chat.button('Allow').click();
  await expect(chat.tools.locator('.added')).toHaveText('+there');
  expect(await readFile(path, 'utf8')).toBe('hello\nthere\n');
});

test('characters that could disguise a command are spelt out', async ({ chat }) => {
  await chat.send(shell('touch a\u202Etxt.sh b\u200Bc'));
  await expect(chat.approval.locator('pre').first()).toHaveText('touch aU+202Etxt.sh bU+200Bc');
});

test('a command whose end is pushed out of sight says so', async ({ chat }) => {
  await chat.send(shell(`ls${'\n'.repeat(60)}touch hidden`));
  await expect(chat.approval.getByText('There is more than fits here')).toBeVisible();
  await expect(chat.approval).toContainText('touch hidden');
});

test('the countdown follows the server’s clock, runs only while seen, and stops at a touch', async ({ chat, page }) => {
  await page.clock.setSystemTime(Date.now() + 3 * 3600_000);
  await chat.send(shell('touch made'));
  const timer = chat.approval.getByRole('timer');
  await expect(timer).toHaveText(/Denied in (30|[12]\d) s/);

  await chat.button('Settings').click();
  await expect(page.locator('[role=timer]')).toHaveText('Waiting for you');
  await page.keyboard.press('Escape');
  await expect(timer).toHaveText(/Denied in/);

  await chat.approval.getByRole('heading').click();
  await expect(timer).toHaveText('Waiting for you');
});

test('an approval survives a reload, and any tab can answer it', async ({ chat, machine, page }) => {
  await chat.send(`${shell('touch made')}<<say Made.>>`);
  await expect(chat.approval).toBeVisible();
  await page.reload();
  await expect(chat.approval).toContainText('touch made');
  const other = await chat.anotherTab();
  await other.button('Allow').click();
  await chat.answered('Made.');
  await expect(chat.approval).toBeHidden();
  expect(existsSync(join(machine.work, 'made'))).toBe(true);
});

test('a session that allowed everything in a terminal asks again here', async ({ chat, machine, page }) => {
  const id = crypto.randomUUID();
  await machine.copilot(`--session-id=${id}`, '--prompt', shell('touch first'));
  await page.goto(`${machine.url}/s/${id}`);
  await chat.send(shell('touch second'));
  await expect(chat.approval).toContainText('touch second');
  expect(existsSync(join(machine.work, 'second'))).toBe(false);
});
