import { Chat, shell, streamed, words } from './support/chat.js';
import { expect, test } from './support/test.js';

const halves = '<<think A thought.>><<stream 300 2>><<wait half>><<say  and the rest.>>';

async function expectWhole(chat) {
  await chat.answered('and the rest.');
  expect(await words(chat.answers)).toBe(`${streamed(300)} and the rest.`);
  await expect(chat.thoughts).toHaveCount(1);
  await expect(chat.thoughts).toContainText('A thought.');
  await expect(chat.prompts).toHaveCount(1);
}

test('a reload in mid-answer loses and repeats nothing', async ({ chat, machine, page }) => {
  await chat.send(halves);
  await expect(chat.answers).toContainText('w0');
  await page.reload();
  await expect(chat.answers).toContainText('w299');
  await machine.release('half');
  await expectWhole(chat);
});

test('an outage brings back the text, the tool row and the approval that it hid', async ({ chat, machine, page }) => {
  await chat.send(`${halves}${shell('touch made')}<<wait ran>>`);
  await expect(chat.answers).toContainText('w0');
  machine.network.cut();
  await expect(page.getByText('Reconnecting…')).toBeVisible();
  await machine.hub('await', { name: 'half' });
  await machine.release('half');
  machine.network.mend();
  await expect(chat.approval).toContainText('touch made');
  await expect(chat.tools).toHaveCount(1);
  expect(await words(chat.answers)).toBe(`${streamed(300)} and the rest.`);
  await expect(page.getByText('Reconnecting…')).toBeHidden();
});

test('a half-open socket is noticed without the user doing anything', async ({ chat, machine }) => {
  await chat.send(halves);
  await expect(chat.answers).toContainText('w0');
  machine.network.stall();
  await machine.release('half');
  await expect(chat.answers).toContainText('and the rest.', { timeout: 60_000 });
  await expectWhole(chat);
});

test('the agent goes on with every tab closed', async ({ chat, context, machine, page }) => {
  await chat.send(`${halves}<<wait end>>`);
  await expect(chat.answers).toContainText('w0');
  const address = page.url();
  await page.close();
  await machine.release('half');
  await machine.hub('await', { name: 'end' });
  await machine.release('end');
  const later = new Chat(await context.newPage());
  await later.page.goto(address);
  await expectWhole(later);
});

test('prompts written offline are sent once and in order, by whichever tabs come back', async ({
  chat,
  machine,
  page,
}) => {
  await chat.connected();
  machine.network.cut();
  await chat.send('<<say First.>>');
  await chat.send('<<say Second.>>');
  await expect(chat.waiting).toHaveText([/First.*Waiting for the connection/, /Second/]);
  const address = page.url();
  await page.goto('about:blank');

  machine.network.mend();
  const other = new Chat(await page.context().newPage());
  await Promise.all([page.goto(address), other.page.goto(address)]);
  await other.ask('<<say Third.>>', 'Third.');
  for (const tab of [chat, other]) await expect(tab.answers).toHaveText(['First.', 'Second.', 'Third.']);
  await expect(chat.waiting).toHaveCount(0);
});

test('a prompt whose acknowledgement was lost is not run twice', async ({ chat, machine }) => {
  await chat.connected();
  machine.network.deafen();
  await chat.send('<<say Just once.>><<wait arrived>>');
  await machine.hub('await', { name: 'arrived' });
  await machine.release('arrived');
  await chat.answered('Just once.');
  await chat.ask('<<say After.>>', 'After.');
  await expect(chat.answers).toHaveText(['Just once.', 'After.']);
});

test('two tabs watch and steer one session', async ({ chat }) => {
  await chat.send('<<say From the first.>><<wait never>>');
  await expect(chat.answers).toHaveText('From the first.');
  const other = await chat.anotherTab();
  await expect(other.answers).toHaveText('From the first.');
  await other.button('Stop').click();
  await expect(chat.button('Stop')).toBeHidden();
  await other.send('<<say From the second.>>');
  await chat.answered('From the second.');
});

test('after kill -9 the turn is interrupted, and one tap continues it', async ({ chat, machine, page }) => {
  await chat.send('<<say Before the crash.>><<wait never>>');
  await expect(chat.answers).toHaveText('Before the crash.');
  await machine.kill();
  await machine.serve();
  await expect(page.getByText('This turn was interrupted')).toBeVisible();
  await expect(chat.prompts).toHaveCount(1);
  await machine.release('never');
  await chat.button('Continue').click();
  await expect(chat.button('Continue')).toBeHidden();
  await expect(chat.log.locator('.assistant.done')).toHaveCount(1);
  await chat.ask('<<recall Before the crash>>', 'recalled=true');
});

test('a session that is open in a terminal is followed read-only, then taken over', async ({ chat, machine, page }) => {
  const id = crypto.randomUUID();
  const terminal = machine.copilot(`--session-id=${id}`, '--prompt', '<<wait terminal>><<say From the terminal.>>');
  await machine.hub('await', { name: 'terminal' });
  await page.goto(`${machine.url}/s/${id}`);
  await expect(page.getByText('This session is open in a terminal')).toBeVisible();
  await expect(chat.message).not.toBeEditable();
  await machine.release('terminal');
  await terminal;
  await expect(chat.answers).toHaveText('From the terminal.');
  await chat.ask('<<recall From the terminal>>', 'recalled=true');
});

test.describe('past the limit of tabs', () => {
  test.use({ variables: { MAX_SESSIONS_PER_USER: '1' } });

  test('the oldest is told why it was dropped, and can come back', async ({ chat }) => {
    await chat.connected();
    const other = await chat.anotherTab();
    await expect(chat.page.locator('#notices')).toContainText(/tabs|devices/);
    await chat.button('Use this tab').click();
    await expect(other.button('Use this tab')).toBeVisible();
    await chat.ask('<<say Back.>>', 'Back.');
  });
});
