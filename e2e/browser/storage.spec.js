import { execFileSync } from 'node:child_process';
import { mkdir, rename, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { shell } from './support/chat.js';
import { expect, test } from './support/test.js';

const account = (machine) => join(machine.env.HANGAR_DATA_DIR, 'bucket/users/owner');

/** Repoints the link to the stored sessions in one step, since the server would make a missing folder anew. */
async function storeIn(machine, name) {
  const link = join(account(machine), 'sync');
  await symlink(name, `${link}.next`);
  await rename(`${link}.next`, link);
}

// This runs before the first tab opens, which would have the server make the folder.
test.beforeEach(async ({ machine }) => {
  await mkdir(join(account(machine), 'folder'), { recursive: true });
  await storeIn(machine, 'folder');
});

test('a chat starts in a clone, and the page says when saving is behind', async ({ chat, page, machine }) => {
  const script = `git init -q -b main; echo on-main >file; git add .; git commit -qm one
    git switch -qc feature; echo on-feature >file; git commit -qam two; git switch -q main`;
  await writeFile(join(machine.home, '.gitconfig'), '[user]\nname = alice\nemail = alice@example.com\n');
  execFileSync('sh', ['-ec', script], { cwd: machine.work, env: machine.env });
  await machine.hub('repository', { name: 'alice/app', dir: join(machine.work, '.git') });

  await chat.connected();
  await chat.button('Repository').click();
  await chat.button('alice/app').click();
  await expect(chat.button('main Default')).toBeVisible();
  await page.keyboard.type('feat');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('dialog')).toBeHidden();
  await expect(chat.button('Repository: alice/app · feature')).toBeVisible();
  await chat.ask(`${shell('cat file')}<<say Done.>>`, 'Done.');
  await expect(chat.tools).toContainText('on-feature');
  await expect(page.locator('.heading')).toContainText('alice/app · feature');

  // A file where the sessions' folder should be fails every operation on them.
  await writeFile(join(account(machine), 'file'), '');
  await storeIn(machine, 'file');
  await chat.ask('<<say Still here.>>', 'Still here.');
  const behind = page.getByRole('status').filter({ hasText: 'Saving is behind' });
  await expect(behind).toBeVisible();
  await storeIn(machine, 'folder');
  await expect(behind).toBeHidden();
});
