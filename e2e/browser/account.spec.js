import { Chat } from './support/chat.js';
import { expect, test } from './support/test.js';

test('without a link the page says how to get one, and a link works once', async ({ browser, machine, page }) => {
  await page.goto(machine.url);
  await expect(page.getByRole('main')).toContainText('open the link that hangar serve printed');
  await expect(page.getByRole('textbox', { name: 'Message' })).toBeHidden();

  await page.goto(machine.link);
  await new Chat(page).connected();
  await expect(page).toHaveURL(`${machine.url}/`);

  const stranger = await browser.newPage();
  await stranger.goto(machine.link);
  await expect(stranger.getByRole('alert')).toContainText('link');
  await stranger.close();
});

test('settings follow the user, and signing out ends every tab and removes the drafts', async ({ chat, page }) => {
  const background = (tab) => tab.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background(page);
  await page.emulateMedia({ colorScheme: 'dark' });
  const dark = await background(page);
  expect(dark).not.toBe(light);
  await page.emulateMedia({ colorScheme: 'light' });

  await chat.button('Settings').click();
  await page.getByRole('combobox', { name: 'Theme' }).selectOption('dark');
  await expect.poll(() => background(page)).toBe(dark);
  const saved = page.waitForResponse('**/api/settings');
  await page.getByRole('combobox', { name: 'Default model' }).selectOption('claude-opus-4.6');
  await saved;
  await expect(page.getByRole('combobox', { name: 'Default effort' })).toBeVisible();

  const other = await chat.anotherTab();
  expect(await background(other.page)).toBe(dark);
  await other.ask('<<model>>', 'model=claude-opus-4.6');
  await other.message.fill('a private draft');

  // The worker can sign the page out before the reply arrives, on which the page removes the drafts and loads anew.
  await Promise.all([page.waitForEvent('load'), chat.button('Sign out').click()]);
  await expect(page.getByRole('heading', { name: 'Sign in to Hangar' })).toBeVisible();
  expect(await page.evaluate(() => localStorage.length)).toBe(0);
  await expect(other.page.getByRole('heading', { name: 'Sign in to Hangar' })).toBeVisible();
});

test.describe('at an address that other devices can reach', () => {
  test.use({ host: 'hangar.test' });

  test('a QR code adds a phone', async ({ browser, chat, page }) => {
    await chat.button('Settings').click();
    const reply = page.waitForResponse('**/api/auth/link');
    await chat.button('Show QR code').click();
    await expect(page.getByRole('img', { name: 'QR code' })).toBeVisible();

    const phone = new Chat(await browser.newPage());
    await phone.page.goto((await (await reply).json()).url);
    await phone.ask('<<say Hello, phone.>>', 'Hello, phone.');
    await phone.page.close();
  });
});

const github = { GITHUB_CLIENT_ID: 'fakehub-client', ALLOWED_GITHUB_USERS: 'alice' };

test.describe('with GitHub sign-in', () => {
  test.use({ variables: github });

  test('a stranger is refused, and the owner gets in by device flow', async ({ machine, page }) => {
    const chat = new Chat(page);
    await page.goto(machine.url);
    await machine.hub('next-login', { login: 'mallory' });
    await chat.button('Sign in with GitHub').click();
    await expect(page.getByRole('alert')).toBeVisible();

    await machine.hub('next-login', { login: '' });
    await chat.button('Sign in with GitHub').click();
    await expect(page.locator('.user-code')).toHaveText(/\w{4}-\w{4}/);
    await expect(page.getByRole('link', { name: 'Open GitHub' })).toHaveAttribute('href', /\/login\/device$/);
    await machine.hub('approve', { login: 'alice' });
    await chat.ask('<<say Welcome.>>', 'Welcome.');
  });
});

test.describe('with a client secret too', () => {
  test.use({ variables: { ...github, GITHUB_CLIENT_SECRET: 'fakehub-secret' } });

  test('one click signs in, and a refusal is explained', async ({ machine, page }) => {
    const chat = new Chat(page);
    await page.goto(machine.url);
    await machine.hub('next-login', { login: 'mallory' });
    await chat.button('Sign in with GitHub').click();
    await expect(page.getByRole('alert')).toBeVisible();
    await machine.hub('next-login', { login: 'alice' });
    await chat.button('Sign in with GitHub').click();
    await chat.connected();
  });
});

test.describe('with two devices', () => {
  test.use({ variables: { ...github, GITHUB_CLIENT_SECRET: 'fakehub-secret' } });

  test('one revokes the other, exports the data and deletes it', async ({ browser, chat, machine, page }) => {
    const phone = new Chat(await browser.newPage());
    await phone.page.goto(machine.url);
    await phone.button('Sign in with GitHub').click();
    await phone.connected();

    await chat.button('Settings').click();
    await expect(page.getByText('This device', { exact: true })).toBeVisible();
    await chat.button(/^Revoke/).click();
    await expect(chat.button(/^Revoke/)).toBeHidden();
    await expect(phone.page.getByRole('alert')).toContainText('signed out');
    await phone.page.close();

    const download = page.waitForEvent('download');
    await page.getByRole('link', { name: 'Export' }).click();
    expect((await download).suggestedFilename()).toMatch(/\.zip$/);

    await chat.button('Delete…').click();
    await chat.button('Delete for good').click();
    await expect(page.getByRole('heading', { name: 'Sign in to Hangar' })).toBeVisible();
  });
});
