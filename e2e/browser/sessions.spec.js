import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from './support/test.js';

async function openPanel(chat) {
  await chat.button('Sessions').click();
  const panel = chat.page.getByRole('dialog', { name: 'Sessions' });
  return { panel, rows: panel.locator('.session'), search: panel.getByRole('searchbox', { name: 'Search sessions' }) };
}

test.describe('with many sessions', () => {
  test.use({ home: { kind: 'bulk', size: 150 } });

  test('the list is grouped and windowed, and scrolling reaches every session', async ({ chat }) => {
    const { panel, rows } = await openPanel(chat);
    await expect(panel.getByText('150 sessions')).toBeVisible();
    await expect(panel.getByRole('heading', { name: /^acme\/service-\d+/ }).first()).toBeVisible();
    expect(await rows.count()).toBeLessThan(30);

    const seen = new Set();
    await expect(async () => {
      const addresses = await panel.locator('.session-list').evaluate((list) => {
        const atEnd = list.scrollTop + list.clientHeight >= list.scrollHeight - 1;
        list.scrollTop = atEnd ? 0 : list.scrollTop + list.clientHeight;
        return [...list.querySelectorAll('a')].map((link) => link.href);
      });
      for (const address of addresses) seen.add(address);
      expect(seen.size).toBe(150);
    }).toPass({ intervals: [50] });

    await panel.getByRole('checkbox', { name: 'Group' }).uncheck();
    await panel.getByRole('combobox', { name: 'Sort by' }).selectOption('name');
    await expect(async () => {
      const titles = await rows.locator('strong').allInnerTexts();
      expect(titles.length).toBeGreaterThan(5);
      expect(titles).toEqual(titles.toSorted());
    }).toPass();
  });

  test('a search shows its snippet and preview, and the keyboard opens the matching turn', async ({ chat, page }) => {
    const { panel, rows, search } = await openPanel(chat);
    await search.fill('nosuchword');
    await expect(panel.getByText('Nothing matches “nosuchword”')).toBeVisible();
    await search.fill('needle148');
    await expect(rows.locator('mark')).toHaveText(['needle148']);
    await expect(rows.getByText('Plan', { exact: true })).toBeVisible();

    await rows.getByRole('button', { name: 'Details' }).click();
    const preview = panel.getByRole('region', { name: 'Preview' });
    await expect(preview).toContainText('/home/dev/src/service-');
    await expect(preview.getByRole('checkbox')).toHaveCount(2);
    await expect(preview).toContainText('Recent turns');

    await search.press('ArrowDown');
    await page.keyboard.press('Enter');
    await expect(panel).toBeHidden();
    await expect(chat.answers.filter({ hasText: 'needle148' })).toBeInViewport();
  });
});

test('a session is renamed, pinned, exported and deleted', async ({ chat, machine, page }) => {
  await chat.ask('<<say Worth keeping.>>', 'Worth keeping.');
  const folder = join(machine.copilotHome, 'session-state', chat.session);
  const { panel, rows } = await openPanel(chat);
  await rows.getByRole('button', { name: 'Details' }).click();

  await chat.button('Rename').click();
  await page.getByRole('textbox', { name: 'Name' }).fill('<b>Mine</b>');
  await page.keyboard.press('Enter');
  await expect(rows.locator('strong')).toHaveText('<b>Mine</b>');
  await expect(page).toHaveTitle('<b>Mine</b> · Hangar');
  expect(await readFile(join(folder, 'workspace.yaml'), 'utf8')).toContain('<b>Mine</b>');

  await chat.button('Pin').click();
  await expect(rows.getByRole('img', { name: 'Pinned' })).toBeVisible();

  await chat.button('Export').click();
  const [download] = await Promise.all([page.waitForEvent('download'), chat.button('Download').click()]);
  expect(await readFile(await download.path(), 'utf8')).toContain('Worth keeping.');

  await chat.button('Delete').click();
  await chat.button('Delete for good').click();
  await expect(panel.getByText('There are no sessions yet')).toBeVisible();
  await expect(page).toHaveURL(`${machine.url}/`);
  expect(existsSync(folder)).toBe(false);
});

test('the lists follow what happens elsewhere, and a working session is not deleted', async ({
  chat,
  machine,
  page,
}) => {
  const other = await chat.anotherTab();
  const { panel, rows } = await openPanel(chat);
  await expect(panel.getByText('There are no sessions yet')).toBeVisible();
  await other.send('<<say Busy.>><<wait busy>>');
  await expect(rows.getByText('Working')).toBeVisible();

  await rows.getByRole('button', { name: 'Details' }).click();
  await chat.button('Delete').click();
  await chat.button('Delete for good').click();
  await expect(page.getByRole('alert')).toContainText('Stop it first');
  await chat.button('Cancel').click();

  await machine.release('busy');
  await expect(rows.getByText('Working')).toBeHidden();
  await page.keyboard.press('Escape');
  await page.getByRole('navigation').getByRole('link').click();
  await expect(chat.answers).toHaveText('Busy.');
});
