import { execFileSync } from 'node:child_process';
import { expect, test } from './support/test.js';

function run(machine, script) {
  const git = 'git config --global user.name alice; git config --global user.email alice@example.com';
  execFileSync('sh', ['-ec', `${git}; ${script}`], { cwd: machine.work, env: machine.env });
}

test.use({ viewport: { width: 390, height: 844 } });

test('changes are listed by file, and a comment on a line goes to the agent', async ({ chat, machine, page }) => {
  const dialog = page.getByRole('dialog', { name: 'Changes' });
  const files = dialog.locator('summary');
  await chat.button('Changes').click();
  await expect(dialog).toContainText('is not in a git repository');
  await page.keyboard.press('Escape');

  run(
    machine,
    `git init -qb main; seq 20 >count.txt; git add .; git commit -qm one; git switch -qc topic
    echo done >done.txt; git add .; git commit -qm two
    sed 's/^12$/twelve/' count.txt >next; mv next count.txt; echo '<b>${'wide'.repeat(50)}' >new.html`,
  );
  await chat.button('Changes').click();
  await expect(files).toHaveText([/count.txt.*\+1.*−1/, /done.txt.*New/, /new.html.*New/]);
  await expect(dialog.getByRole('button', { name: '1 + <b>wide' })).toBeVisible();
  expect(await dialog.locator('.files').evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);
  await dialog.getByRole('combobox', { name: 'Compare with' }).selectOption('Uncommitted');
  await expect(files).toHaveCount(2);

  const removed = dialog.getByRole('button', { name: '12 − 12' });
  await expect(removed).toBeVisible();
  await files.first().focus();
  for (const key of ['Tab', 'ArrowDown', 'ArrowDown', 'ArrowDown', 'ArrowDown', 'Enter'])
    await page.keyboard.press(key);
  await expect(dialog.getByRole('textbox', { name: 'Comment on line 12' })).toBeFocused();
  await page.keyboard.type('Use digits. <<say Will do.>>');
  await page.keyboard.press('Control+Enter');
  await removed.click();
  await dialog.getByRole('textbox', { name: 'Comment on removed line 12' }).fill('Keep this.');
  await chat.button('Add to draft').click();
  await page.keyboard.press('Escape');
  await chat.answered('Will do.');
  const [{ prompt }] = await machine.hub('requests', { text: 'Use digits.' });
  expect(prompt).toContain('On line 12 of count.txt:\n> twelve\n\nUse digits.');
  await expect(chat.message).toHaveValue('On removed line 12 of count.txt:\n> 12\n\nKeep this.');

  run(machine, 'mkdir many; cd many; seq 5000 | xargs touch; echo last >5000');
  await chat.button('Changes').click();
  await expect(dialog).toContainText('5,003 files');
  await expect(files).toHaveCount(100);
  await dialog.getByRole('searchbox', { name: 'Filter files' }).fill('many/5000');
  await files.click();
  await expect(dialog.getByRole('button', { name: '1 + last' })).toBeVisible();
});
