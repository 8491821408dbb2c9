import { execFileSync } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { audit, plantedFaults } from './support/audit.js';
import { shell, tool } from './support/chat.js';
import { built } from './support/machine.js';
import { controlled } from './support/push.js';
import { expect, test } from './support/test.js';

const markdown = `## Fixed

Tax was rounded **down** in \`total\`. See [the rule](https://example.com/tax).

\`\`\`js
// To the nearest cent.
const tax = Math.round(net * 0.2, 'half-up');
\`\`\`

| Net | Before | Now |
|--:|--:|--:|
| 19.99 | 23.98 | 23.99 |

- [x] Both tests pass`;

const agentPages = {
  'MCP servers': 'Add server',
  'Webhook tools': 'Add webhook',
  'Model keys': 'Add provider',
  'Agents, skills and prompts': '',
  Instructions: '',
  'Built-in tools': '',
  Approvals: '',
};

test.use({ home: { kind: 'bulk', size: 4 }, variables: { GITHUB_CLIENT_ID: 'fakehub-client' } });

// To add a screen, open it and call `check`, or `visit` for a dialog. Every check is soft, so one run finds all faults.
test('every screen meets WCAG 2.2 AA, keeps still and keeps its names', async ({ chat, page, context, machine }) => {
  test.slow();
  await page.emulateMedia({ reducedMotion: 'reduce' });
  const devtools = await context.newCDPSession(page);
  const check = (screen, ...shows) => test.step(screen, () => audit(page, devtools, screen, shows));
  const close = () => page.keyboard.press('Escape');
  const dialogs = page.locator('dialog[open]');
  async function visit(screen, button, inside) {
    const before = await dialogs.count();
    await chat.button(button).last().click();
    await expect(dialogs).toHaveCount(before + 1);
    await check(screen);
    await inside?.();
    await close();
    await expect(dialogs).toHaveCount(before);
  }

  execFileSync('git', ['init', '-q'], { cwd: machine.work, env: machine.env });
  const servers = { mcpServers: { diner: { type: 'stdio', command: built('mcpserver'), args: [], tools: ['*'] } } };
  await writeFile(join(machine.copilotHome, 'mcp-config.json'), JSON.stringify(servers));
  await chat.connected();
  await check('welcome', 'Message', 'Conversation', 'Send', 'New chat', 'Sessions', 'Settings');
  await visit('directory', 'Working directory');
  await visit('repository', /^Repository/);
  await visit('empty inbox', 'Inbox');
  await visit('attach', 'Attach and more');
  await page.keyboard.press('ControlOrMeta+/');
  await expect(dialogs).toContainText('Find a session');
  await check('shortcuts');
  await close();
  const orders = { name: 'orders.csv', mimeType: 'text/csv', buffer: Buffer.from('id,cents\n1,1999\n') };
  await page.locator('input[type=file]').setInputFiles(orders);
  await expect(chat.button('Remove orders.csv')).toBeVisible();
  await chat.message.fill('/');
  await expect(page.getByRole('listbox').getByRole('option').first()).toBeVisible();
  await check('palette', 'Message', 'Send');

  const file = join(machine.work, 'total.js');
  await chat.ask('Fix the rounding<<say Looking.>>', 'Looking.');
  await chat.send(
    `<<think It rounds down.>>${shell('touch made; echo 1 failing; exit 1')}` +
      `${tool('create', { path: file, file_text: 'export const rate = 0.2;\n' })}<<wait work>><<say ${markdown}>>`,
  );
  await expect(chat.approval).toContainText('touch made');
  await chat.approval.getByRole('heading').click(); // This stops the countdown.
  await check('approval', 'Allow', 'Deny', 'Stop');
  await chat.button('Allow').click();
  await expect(chat.approval).toContainText('rate = 0.2');
  await chat.approval.getByRole('heading').click();
  await check('approval of an edit');
  await chat.button('Allow').click();
  await machine.hub('await', { name: 'work' });
  await chat.send('<<fail 429>>');
  await expect(chat.waiting).toContainText('Queued');
  await check('working', 'Stop');
  await machine.release('work');
  await expect(chat.log.locator('.item.error')).toBeVisible();
  await expect(chat.log.locator('.hljs-keyword').first()).toBeVisible();
  await check('conversation');
  await visit('rewind', 'Try this turn again');
  await visit('usage', /^Usage/);
  await visit('changes', /^Changes/, async () => {
    await chat.button('1 + export const rate').click();
    await expect(page.getByRole('textbox', { name: 'Comment on line 1' })).toBeVisible();
    await check('comment');
    await chat.button('Cancel').click();
  });

  const plan = join(machine.copilotHome, 'session-state', chat.session, 'plan.md');
  await page.getByRole('combobox', { name: 'Way of working' }).selectOption('plan');
  await chat.send(
    tool('ask_user', { question: 'How should half a cent be rounded?', choices: ['Up', 'To even'] }) +
      tool('create', { path: plan, file_text: '# Rounding\n\n- [x] Find the cause\n- [ ] Round to even\n' }) +
      tool('exit_plan_mode', { summary: 'Round tax to the even cent.' }),
  );
  await expect(chat.button('To even')).toBeVisible();
  await check('question');
  await chat.button('To even').click();
  await expect(chat.button('Approve plan')).toBeVisible();
  await check('plan approval');
  await visit('plan', 'Review and edit');

  await chat.button('New chat').click();
  const scout = { name: 'scout', description: 'Read the changelog', agent_type: 'explore', model: 'claude-sonnet-4.6' };
  // Escaped, so that only the sub-agent's model reads it as a script.
  const script = '<<say It has an Unreleased part.>><<wait away>>'
    .replaceAll('<', '\\u003c')
    .replaceAll('>', '\\u003e');
  await chat.send(
    `Update the changelog${tool('diner-book', {})}${tool('task', { ...scout, prompt: '@' }).replace('@', script)}<<say Added.>>`,
  );
  await chat.button('Allow').click();
  await page.getByLabel('Guest').fill('Ada');
  await check('form');
  await chat.button('Submit').click();
  await expect(chat.tools.locator('.nest')).toContainText('Unreleased');
  await check('sub-agent');
  await chat.button('New chat').click();
  await machine.release('away');
  await visit('inbox', 'Inbox 2');

  await visit('sessions', 'Sessions', async () => {
    await page.getByRole('searchbox').fill('needle2');
    await expect(page.locator('dialog mark')).toBeVisible();
    await check('search', 'Search sessions');
    await chat.button('Details').click();
    await visit('rename', /^Rename/);
    await check('preview');
  });
  await visit('settings', 'Settings', async () => {
    await visit('delete all data', 'Delete…');
    await check('end of settings');
    for (const [name, add] of Object.entries(agentPages)) {
      await chat.button(new RegExp(`^${name}`)).click();
      await check(name);
      if (add) await visit(add, add);
      await chat.button(/^Back/).click();
    }
  });

  await page.goto(`${machine.url}/s/gone`);
  await expect(page.getByText('Session not found')).toBeVisible();
  await check('not found');
  await controlled(page);
  machine.network.cut();
  await expect(page.getByText('Reconnecting…')).toBeVisible();
  await check('reconnecting');
  await page.reload();
  await check('offline');
  await context.clearCookies();
  machine.network.mend();
  await expect(chat.button('Sign in with GitHub')).toBeVisible();
  await check('sign-in', 'Sign in with GitHub');
  await machine.hub('next-login', { login: '' });
  await chat.button('Sign in with GitHub').click();
  await expect(page.getByText('Waiting for GitHub')).toBeVisible();
  await check('device code');

  expect(await plantedFaults(page)).toEqual(expect.arrayContaining(['motion', 'color-contrast', 'button-name']));
});

test('the keyboard alone gets through a turn and every panel, and always shows where it is', async ({ chat, page }) => {
  const { keyboard } = page;
  /** Each stop on the way must show that it has the focus: with a ring on itself or its frame, or with a caret. */
  async function tabTo(target, key) {
    await expect(target).toBeVisible();
    for (let stops = 0; !(await target.evaluate((element) => element === document.activeElement)); stops++) {
      expect(stops, `Tab never reaches ${target}`).toBeLessThan(60);
      await keyboard.press(key);
      const unmarked = await page.evaluate(() => {
        const at = document.activeElement;
        const ringed = [at, at.parentElement].some((box) => getComputedStyle(box).outlineStyle !== 'none');
        return ringed || at.matches('body, textarea, input') ? '' : at.outerHTML;
      });
      expect(unmarked).toBe('');
    }
  }
  async function press(name) {
    await tabTo(chat.button(name), 'Shift+Tab');
    await keyboard.press('Enter');
  }

  await expect(chat.message).toBeFocused();
  await keyboard.insertText(shell('touch made') + tool('ask_user', { question: 'Which bird?', choices: ['Ibis'] }));
  await keyboard.press('Enter');
  await press('Allow');
  await press('Ibis');
  await chat.answered('Ibis');
  await expect(chat.message).toBeFocused();

  const openers = ['Attach and more', 'Changes', 'Working directory', 'Try this turn again', /^Usage/];
  for (const opener of [...openers, 'Settings', 'Inbox', 'Sessions']) {
    await press(opener);
    const dialog = page.getByRole('dialog');
    await expect(dialog).toBeVisible();
    await expect(dialog.locator('.placeholder .spinner')).toHaveCount(0);
    await tabTo(dialog.getByRole('button', { disabled: false }).last(), 'Tab');
    await keyboard.press('Escape');
    await expect(chat.button(opener)).toBeFocused();
  }
});
