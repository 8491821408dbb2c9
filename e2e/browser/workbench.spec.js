import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { shell, tool } from './support/chat.js';
import { expect, test } from './support/test.js';

const mode = (chat) => chat.page.getByRole('combobox', { name: 'Way of working' });

test('a question survives a reload and is answered inline', async ({ chat, page }) => {
  await chat.send(tool('ask_user', { question: 'Which bird?', choices: ['Egret', 'Ibis'] }));
  await expect(page.getByRole('region', { name: 'Question' })).toContainText('Which bird?');
  await page.reload();
  await chat.button('Ibis').click();
  await chat.answered('Ibis');
});

test('autopilot runs unasked, stays in sight and ends with a summary', async ({ chat, page, machine }) => {
  await mode(chat).selectOption('autopilot');
  await chat.ask(shell('touch made') + tool('task_complete', { summary: 'Made the file.' }), /./);
  await expect(chat.answers.filter({ hasText: /^Made the file/ })).toBeVisible();
  expect(existsSync(join(machine.work, 'made'))).toBe(true);
  await page.reload();
  await expect(mode(chat)).toHaveValue('autopilot');
});

test('a plan is edited as a checklist, follows the disk and is never overwritten', async ({ chat, page, machine }) => {
  await chat.ask('<<say Ready.>>', 'Ready.');
  const path = join(machine.copilotHome, 'session-state', chat.session, 'plan.md');
  const onDisk = () => readFile(path, 'utf8');
  await mode(chat).selectOption('plan');
  await chat.send(
    `${tool('create', { path, file_text: '# Birds\n\n- [ ] Egret\n' })}${tool('exit_plan_mode', { summary: 'Feed them' })}`,
  );
  await chat.button('Review and edit').click();
  await page.getByRole('checkbox', { name: 'Step 1 done' }).check();
  await page.getByRole('textbox', { name: 'New step' }).fill('Ibis');
  await page.keyboard.press('Enter');
  await expect.poll(onDisk).toBe('# Birds\n\n- [x] Egret\n- [ ] Ibis\n');

  const first = page.getByRole('textbox', { name: 'Step 1' });
  await expect(page.getByText('Saved', { exact: true })).toBeVisible();
  await writeFile(path, '- [ ] Gannet\n');
  await expect(first).toHaveValue('Gannet');

  machine.network.cut();
  await first.fill('<<say Begun.>>');
  await writeFile(path, '- [ ] Theirs\n');
  machine.network.mend();
  await expect(page.locator('.clash')).toContainText('Theirs');
  expect(await onDisk()).toBe('- [ ] Theirs\n');
  await chat.button('Keep mine').click();
  await page.getByRole('button', { name: 'Close' }).click();
  await chat.button('Approve plan').click();
  await chat.answered('Begun.');
  expect(await onDisk()).toBe('- [ ] <<say Begun.>>\n');
  await expect(mode(chat)).toHaveValue('ask');
});

test('a fleet’s agent shows its own output and status', async ({ chat, machine }) => {
  const task = {
    name: 'scout',
    description: 'Scout',
    agent_type: 'explore',
    model: 'claude-sonnet-4.6',
    prompt: 'SCRIPT',
  };
  // Escaped, so that only the sub-agent's model reads it as a script.
  const script = '<<say Looking.>><<wait scout>>'.replaceAll('<', '\\u003c').replaceAll('>', '\\u003e');
  await mode(chat).selectOption('fleet');
  await chat.send(`${tool('task', task).replace('SCRIPT', script)}<<say All back.>>`);
  await expect(chat.tools.locator('.nest')).toContainText('Looking.');
  await expect(chat.tools.getByRole('img', { name: 'Running' })).toBeVisible();
  await machine.hub('release', { name: 'scout' });
  await expect(chat.tools.getByRole('img', { name: 'Succeeded' })).toBeVisible();
});

test('a turn is forked or rewound, and its prompt comes back', async ({ chat, page }) => {
  await chat.ask('<<say One.>>', 'One.');
  await chat.ask('<<say Two.>>', 'Two.');
  const original = page.url();
  for (const action of ['Fork before this turn', 'Rewind to here']) {
    await page.goto(original);
    await expect(chat.prompts).toHaveCount(2);
    await chat.button('Try this turn again').last().click();
    await chat.button(action).click();
    await expect(chat.message).toHaveValue('<<say Two.>>');
    await expect(chat.answers).toHaveText(['One.']);
    expect(page.url() === original).toBe(action === 'Rewind to here');
  }
});

test('usage shows the allowance, the context and the cost, and compacts', async ({ chat, page }) => {
  await chat.ask('<<say One.>>', 'One.');
  await chat.ask('<<say Two.>>', 'Two.');
  await chat.button(/^Usage, 240 premium left, context \d+% full/).click();
  await expect(page.getByText('60 used, 240 left')).toContainText('Resets on');
  await expect(page.getByRole('row', { name: 'Whole session 200 20 2' })).toBeVisible();
  await chat.button('Compact').click();
  await expect(chat.log).toContainText('Earlier turns were summarised');
});
