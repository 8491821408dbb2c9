import { mkdir, readFile, rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { shell } from './support/chat.js';
import { holdRoute, tapSocket } from './support/hold.js';
import { expect, test } from './support/test.js';

test('what is typed and sent before the app has loaded is kept and sent', async ({ chat, machine, page }) => {
  const app = await holdRoute(page, '**/assets/*');
  await page.goto(machine.url, { waitUntil: 'commit' });
  await chat.send('<<say Early.>>');
  await page.keyboard.type('and more');
  app.release();
  await chat.answered('Early.');
  await expect(chat.prompts).toHaveText(['<<say Early.>>']);
  await expect(chat.message).toHaveValue('and more');
  await expect(chat.message).toBeFocused();
});

test('Shift-Enter and the Enter that confirms a composition do not send', async ({ chat, context, page }) => {
  await chat.message.fill('<<say Sent.>>');
  await chat.message.press('Shift+Enter');

  const ime = await context.newCDPSession(page);
  await ime.send('Input.imeSetComposition', { text: 'にほん', selectionStart: 3, selectionEnd: 3 });
  await ime.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 13 });
  await ime.send('Input.insertText', { text: '日本' });
  // Safari's comes after the composition has ended.
  await ime.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 229 });
  await expect(chat.message).toHaveValue('<<say Sent.>>\n日本');

  await chat.message.press('Enter');
  await chat.answered('Sent.');
  await expect(chat.prompts).toHaveText(['<<say Sent.>>\n日本']);
});

test('each chat has its own draft, which survives a reload', async ({ chat, page }) => {
  await chat.ask('<<say Hello.>>', 'Hello.');
  await chat.message.fill('for the old chat');
  await chat.button('New chat').click();
  await expect(chat.message).toHaveValue('');
  await chat.message.fill('for the new chat');
  await page.reload();
  await expect(chat.message).toHaveValue('for the new chat');
  await page.goBack();
  await expect(chat.message).toHaveValue('for the old chat');
});

test('a first prompt runs with an option that the worker has yet to acknowledge', async ({ chat, page }) => {
  const socket = await tapSocket(page);
  await chat.connected();
  const mode = page.getByRole('combobox', { name: 'Way of working' });
  await mode.selectOption('autopilot');
  await expect(page.locator('.autopilot-mode')).toBeVisible();
  const held = socket.holdFrom('configure');
  await mode.selectOption('ask');
  await chat.send(shell('touch made'));
  held.release();
  await expect(chat.approval).toContainText('touch made');
  await expect(mode).toHaveValue('ask');
});

test('a mode is not shown as chosen when the first prompt has left without it', async ({ chat, machine, page }) => {
  await chat.connected();
  const mode = page.getByRole('combobox', { name: 'Way of working' });
  await mode.selectOption('autopilot');
  machine.network.cut();
  await chat.send('<<say Sent.>>');
  await expect(chat.waiting).toContainText('Waiting for the connection');
  await mode.selectOption('ask');
  await expect(mode).toHaveValue('autopilot');
});

test('a directory that is refused is taken back, and a choice made meanwhile stays', async ({
  chat,
  machine,
  page,
}) => {
  const gone = join(machine.home, 'gone');
  await mkdir(gone);
  const socket = await tapSocket(page);
  await chat.connected();
  await chat.button('Working directory: project').click();
  await page.getByRole('textbox', { name: 'Path' }).fill(gone);
  const held = socket.holdFrom('configure');
  await chat.button('Use this directory').click();
  await held.reached;
  await rmdir(gone);
  await page.keyboard.press('Escape');
  await page.getByRole('combobox', { name: 'Way of working' }).selectOption('plan');
  await expect(chat.button('Working directory: gone')).toBeVisible();
  held.release();
  await expect(chat.button('Working directory: project')).toBeVisible();
  await expect(page.locator('.plan-mode')).toBeVisible();
  await chat.ask('<<say Here.>>', 'Here.');
});

test('a message at the limit is sent as it is, and one past it as an attachment', async ({ chat, machine }) => {
  const script = '<<say Fits.>>';
  const full = script + '𝒳'.repeat(10_000 - script.length);
  await chat.ask(full, 'Fits.');
  await expect(chat.prompts).toHaveText([full]);

  await chat.ask(`<<say Attached.>>${'𝒳'.repeat(10_000)}`, 'Attached.');
  const [{ prompt }] = await machine.hub('requests', { text: 'The whole message is in message.txt.' });
  expect(await readFile(/^\* (\S+)/m.exec(prompt)[1], 'utf8')).toBe(`<<say Attached.>>${'𝒳'.repeat(10_000)}`);
});

test.describe('on a phone, at a plain-http address', () => {
  test.use({ host: 'hangar.test', viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true });

  test('Enter starts a new line, Send sends, and nothing is wider than the screen', async ({ chat, page }) => {
    expect(await page.evaluate(() => isSecureContext)).toBe(false);
    await chat.send(`<<say ${'long'.repeat(60)}\n\n\`\`\`\n${'wide '.repeat(60)}\n\`\`\`>>`);
    await expect(chat.message).toHaveValue(/>>\n$/);
    await chat.button('Send').tap();
    await chat.answered('wide');
    const labels = await chat.recordLabels();
    await chat.button('Copy code').tap();
    await expect.poll(labels).toContain('Copied');
    expect(await chat.scroller.evaluate((box) => box.scrollWidth)).toBe(390);
  });
});
