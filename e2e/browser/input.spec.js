import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { holdRoute, tapSocket } from './support/hold.js';
import { expect, test } from './support/test.js';

const file = (name, content) => ({ name, mimeType: '', buffer: Buffer.from(content) });
const tray = (page) => page.getByRole('list', { name: 'Attachments' }).getByRole('listitem');

async function write(dir, files) {
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(dir, path)), { recursive: true });
    await writeFile(join(dir, path), content);
  }
}

async function pick(chat, choice, files) {
  await chat.button('Attach and more').click();
  const chooser = chat.page.waitForEvent('filechooser');
  await chat.page.getByRole('button', { name: choice, exact: true }).click();
  await (await chooser).setFiles(files);
}

async function drop(page, files) {
  const devtools = await page.context().newCDPSession(page);
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    await devtools.send('Input.dispatchDragEvent', { type, x: 600, y: 300, data });
  }
}

/** The model's first request for the prompt that has the text, and the files that it was pointed to. */
async function told(machine, text) {
  const [request] = await machine.hub('requests', { text });
  const paths = [...request.prompt.matchAll(/^\* (.*) \(\d+ \w+\)$/gm)].map((match) => match[1]);
  return { ...request, paths };
}

test('picked files and folders reach the model, and stay in the draft and the transcript', async ({
  chat,
  machine,
  page,
}) => {
  await write(machine.home, { 'docs/a/one.md': 'one', 'docs/tool.exe': '', 'docs/node_modules/x.js': '' });
  await pick(chat, 'Files or photos', [
    file('shot.png', await page.screenshot()),
    file('orders.csv', 'a,b\n'),
    file('setup.exe', 'MZ'),
    file('huge.log', Buffer.alloc(10 * 2 ** 20 + 1)),
  ]);
  await expect(page.getByRole('alert')).toContainText('setup.exe was not attached: .exe is not a supported type');
  await expect(page.getByRole('alert')).toContainText(
    'huge.log was not attached: it is larger than the limit of 10 MB',
  );
  await pick(chat, 'Folder', join(machine.home, 'docs'));
  await expect(tray(page).last()).toContainText('1 file of other types left out');
  await pick(chat, 'Files or photos', [file('4.txt', ''), file('5.txt', ''), file('6.txt', '')]);
  await expect(page.getByRole('alert')).toHaveText('6.txt was not attached: a message takes 5 uploads.');
  await chat.button('Remove 4.txt').click();
  await chat.button('Remove 5.txt').click();
  await expect(page.getByRole('progressbar')).toHaveCount(0);

  await page.reload();
  await expect(tray(page)).toHaveText([/shot.png/, /orders.csv/, /docs/]);
  await chat.ask('<<say Got them.>>', 'Got them.');
  await expect(tray(page)).toHaveCount(0);
  const { body, paths } = await told(machine, 'Got them.');
  expect(JSON.stringify(body)).toContain('"url":"data:image/png;base64,');
  expect(await readFile(paths[0], 'utf8')).toBe('a,b\n');
  expect(await readFile(join(paths[1], 'a/one.md'), 'utf8')).toBe('one');

  await machine.kill();
  await machine.serve();
  await page.reload();
  await expect(chat.prompts.getByRole('listitem')).toHaveText(['shot.png', 'orders.csv', 'docs']);
  await expect(chat.prompts.locator('img')).toHaveJSProperty('naturalWidth', 1280);
  const download = page.waitForEvent('download');
  await chat.button('Download orders.csv').click();
  expect(await readFile(await (await download).path(), 'utf8')).toBe('a,b\n');
});

test('what is dropped or pasted is attached, and is sent once the connection is back', async ({
  chat,
  context,
  machine,
  page,
}) => {
  await write(machine.home, { 'site/css/main.css': 'a{}', 'notes.txt': 'notes' });
  await chat.connected();
  await drop(page, [join(machine.home, 'site'), join(machine.home, 'notes.txt')]);
  await expect(tray(page)).toHaveText(['site', 'notes.txt']);

  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.evaluate(async () => {
    const canvas = new OffscreenCanvas(8, 8);
    canvas.getContext('2d');
    await navigator.clipboard.write([new ClipboardItem({ 'image/png': await canvas.convertToBlob() })]);
  });
  await chat.message.press('ControlOrMeta+v');
  await expect(tray(page).locator('img')).toHaveJSProperty('naturalWidth', 8);

  await machine.kill();
  const log = 'a line of a log\n'.repeat(1000);
  await page.evaluate((text) => navigator.clipboard.writeText(text), log);
  await chat.message.press('ControlOrMeta+v');
  await expect(tray(page).last()).toContainText('pasted.txt');
  await expect(chat.message).toHaveValue('');
  await chat.send('<<say All here.>>');
  await expect(page.getByText('as soon as its uploads are done')).toBeVisible();
  await machine.serve();
  await chat.answered('All here.');
  const { paths } = await told(machine, 'All here.');
  expect(await readFile(join(paths[0], 'css/main.css'), 'utf8')).toBe('a{}');
  expect(await readFile(paths[2], 'utf8')).toBe(log);
});

test('a message waits for a file that has yet to join the draft', async ({ chat, machine, page }) => {
  const held = await holdRoute(page, '**/assets/uploads-*');
  await pick(chat, 'Files or photos', file('orders.csv', 'a,b\n'));
  await held.reached;
  await chat.send('<<say Got it.>>');
  held.release();
  await chat.answered('Got it.');
  expect((await told(machine, 'Got it.')).paths).toEqual([expect.stringContaining('orders.csv')]);
});

test('a message waits for a dropped folder to be read, and stays if that fails', async ({ chat, machine, page }) => {
  await write(machine.home, { 'site/main.css': 'a{}' });
  await chat.connected();
  await page.evaluate(() => {
    const { webkitGetAsEntry } = DataTransferItem.prototype;
    window.reading = new Promise((started) => {
      DataTransferItem.prototype.webkitGetAsEntry = function () {
        const createReader = () => ({ readEntries: (_, fail) => started({ fail }) });
        return Object.assign(webkitGetAsEntry.call(this), { createReader });
      };
    });
  });
  await drop(page, [join(machine.home, 'site')]);
  const reading = await page.evaluateHandle(() => window.reading);
  await chat.send('Look at this.');
  await reading.evaluate(({ fail }) => fail(new Error('unreadable')));
  await expect(page.getByRole('alert')).toContainText('site was not attached');
  await expect(chat.message).toHaveValue('Look at this.');
});

test.describe('on a phone, with the worker on another origin', () => {
  test.use({ viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true, bypassCSP: true });

  test('a photo shows its progress, and is sent without words', async ({ chat, context, machine, page }) => {
    await chat.connected();
    // A ticket can be fetched only from a server that is up, and the page asks as soon as it is down.
    let restarted;
    await page.route('**/api/ticket', async (route) => {
      await restarted;
      const ticket = await (await route.fetch()).json();
      await route.fulfill({ json: { ...ticket, worker: `http://127.0.0.1:${machine.network.target}` } });
    });
    const heard = page
      .waitForEvent('websocket', (one) => one.url().includes(`:${machine.network.target}/`))
      .then((socket) => socket.waitForEvent('framereceived'));
    restarted = machine.kill().then(() => machine.serve());
    await Promise.all([restarted, heard]);
    // Playwright answers preflights itself for as long as it routes anything.
    await page.unrouteAll();

    const devtools = await context.newCDPSession(page);
    const limit = (uploadThroughput) =>
      devtools.send('Network.emulateNetworkConditions', {
        offline: false,
        latency: 0,
        downloadThroughput: -1,
        uploadThroughput,
      });
    await limit(100_000);
    await pick(
      chat,
      'Camera',
      file('photo.jpg', Buffer.concat([await page.screenshot({ type: 'jpeg' }), Buffer.alloc(2e6)])),
    );
    await expect(page.locator('input[type=file]')).toHaveAttribute('capture', 'environment');
    await expect.poll(() => page.getByRole('progressbar').evaluate((bar) => bar.value)).toBeGreaterThan(0);
    await chat.button('Send').tap();
    await limit(-1);
    await expect(chat.prompts.locator('img')).toHaveJSProperty('naturalWidth', 390);
    expect(await page.locator('.composer-bar').evaluate((bar) => bar.scrollWidth - bar.clientWidth)).toBe(0);
  });
});

test('@, # and / complete by keyboard', async ({ chat, machine, page }) => {
  await write(machine.work, { 'src/total.js': '', 'src/my totals.txt': '' });
  await write(machine.copilotHome, { 'prompts/triage.prompt.md': '---\ndescription: Sort it\n---\n<<say Sorted.>>\n' });
  await machine.hub('issue', { repository: 'alice/api', title: 'Login fails' });
  await chat.connected();
  const options = page.getByRole('listbox').getByRole('option');
  const type = (text) => page.keyboard.type(text);

  await chat.message.fill('/tri');
  await expect(options).toHaveText(['triage Sort it']);
  await page.keyboard.press('Enter');
  await type('@tot');
  await expect(options).toHaveText(['total.js src/', 'my totals.txt src/']);
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Tab');
  // A list may show the right entries while it is still behind the typing, and then it chooses a moment later.
  await expect(chat.message).toHaveValue(/totals.txt" $/);
  await type('#login');
  await expect(options).toHaveText(['Login fails alice/api#1 · open']);
  await page.keyboard.press('Enter');
  await expect(chat.message).toHaveValue(/api#1 $/);
  await type('@src');
  await expect(options.first()).toHaveText('src');
  await page.keyboard.press('Escape');
  await expect(chat.message).toHaveValue('<<say Sorted.>> @"src/my totals.txt" alice/api#1 @src');
  await page.keyboard.press('Enter');
  await chat.answered('Sorted.');

  const { prompt, paths } = await told(machine, 'Sorted.');
  expect(paths).toEqual([join(machine.work, 'src/my totals.txt'), join(machine.work, 'src')]);
  expect(prompt).toContain('#1 - Login fails [issue] [open]');
  await expect(chat.prompts.getByRole('link')).toHaveAttribute('href', `${machine.hubUrl}/alice/api/issues/1`);

  await type('/plan\n');
  await expect(page.getByRole('combobox', { name: 'Way of working' })).toHaveValue('plan');
  await expect(chat.message).toHaveValue('');
});

test('Enter on a list of issues that is behind the typing chooses, and does not send', async ({
  chat,
  machine,
  page,
}) => {
  await machine.hub('issue', { repository: 'alice/api', title: 'Login fails' });
  const socket = await tapSocket(page);
  await chat.connected();
  await chat.message.fill('Fix #');
  await expect(page.getByRole('listbox').getByRole('option')).toContainText(['Login fails']);
  const held = socket.holdFrom('issues');
  await page.keyboard.type('login\n');
  held.release();
  await expect(chat.message).toHaveValue('Fix alice/api#1 ');
  await expect(chat.prompts).toHaveCount(0);
});

test('shortcuts, dictation and reading aloud', async ({ chat, page }) => {
  // The browser's own speech needs a microphone, a speaker and its maker's servers.
  await page.addInitScript(() => {
    window.SpeechRecognition = class {
      start = () => this.onresult({ results: [[{ transcript: 'spoken' }], [{ transcript: ' words' }]] });
      stop = () => this.onend();
      abort = () => this.onend();
    };
    window.spoken = [];
    speechSynthesis.speak = ({ text }) => window.spoken.push(text);
  });
  await page.reload();
  await chat.message.fill('Some');
  await chat.button('Dictate').click();
  await chat.button('End dictation').click();
  await expect(chat.message).toHaveValue('Some spoken words');
  await chat.button('Dictate').click();
  await expect(chat.button('End dictation')).toBeVisible();
  await chat.message.fill('Typing ends it too');
  await expect(chat.button('Dictate')).toBeVisible();

  await chat.send('<<say **Bold** start. Second one.\n\n```\ncode\n```>><<wait never>>');
  await expect(chat.answers.locator('pre')).toBeVisible();
  await page.keyboard.press('ControlOrMeta+.');
  await chat.button('Read aloud').click();
  await expect(chat.button('End reading')).toBeVisible();
  expect(await page.evaluate(() => window.spoken)).toEqual(['Bold start.', 'Second one.']);

  await page.keyboard.press('ControlOrMeta+/');
  await expect(page.getByRole('dialog', { name: 'Keyboard shortcuts' })).toContainText('Find a session');
  await page.keyboard.press('Escape');
  await page.keyboard.press('ControlOrMeta+Shift+o');
  await expect(chat.prompts).toHaveCount(0);
  await page.keyboard.press('ControlOrMeta+k');
  await expect(page.getByRole('searchbox', { name: 'Search sessions' })).toBeVisible();
});

test('a search that is typed before its panel has loaded is not taken for a prompt', async ({ chat, page }) => {
  const panel = await holdRoute(page, '**/assets/Sessions-*');
  await page.reload({ waitUntil: 'commit' });
  await chat.button('New chat').click();
  await page.keyboard.press('ControlOrMeta+k');
  await page.keyboard.type('quinx');
  await page.keyboard.press('Backspace');
  await page.keyboard.press('Enter');
  panel.release();
  const search = page.getByRole('searchbox', { name: 'Search sessions' });
  await expect(search).toBeFocused();
  await page.keyboard.type('ce');
  await expect(search).toHaveValue('quince');
  await expect(page.locator('#message')).toHaveValue('');
  await page.keyboard.press('Escape');
  await expect(chat.prompts).toHaveCount(0);
});
