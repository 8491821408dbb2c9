import { shell, tool } from './support/chat.js';
import { holdRoute, tapSocket } from './support/hold.js';
import { controlled, deliver, usePushService } from './support/push.js';
import { expect, test } from './support/test.js';

const phone = { width: 390, height: 844 };

async function turnOn(chat, machine) {
  const service = await usePushService(chat.page.context(), machine);
  await chat.page.reload();
  await chat.button('Settings').click();
  await chat.button('Turn on').click();
  await expect(chat.button('Turn off')).toBeVisible();
  await chat.page.keyboard.press('Escape');
  return service;
}

test('an approval is pushed once nobody looks, and a tap opens it', async ({ chat, page, context, machine }) => {
  const service = await turnOn(chat, machine);
  // After a reload with Shift, the page is not the service worker's own.
  const devtools = await context.newCDPSession(page);
  await Promise.all([page.waitForEvent('load'), devtools.send('Page.reload', { ignoreCache: true })]);
  await chat.ask('<<say Seen.>>', 'Seen.');
  await chat.button('New chat').click();
  await chat.send(`my password is hunter2 <<wait away>>${shell('touch hunter2')}<<wait done>><<say Made.>>`);
  await machine.hub('await', { name: 'away' });
  const path = `/s/${chat.session}`;
  await chat.button('New chat').click();
  await machine.release('away');

  // The turn that was watched ended earlier, so a message about it would have come first.
  const message = { title: 'Copilot needs your approval', body: 'project', path, count: 1 };
  await expect.poll(service.received).toEqual([message]);
  const [worker] = context.serviceWorkers();
  // Chromium forgets a notification that is listed while it is being shown, so the list waits for that to end.
  await worker.evaluate(() => {
    const show = registration.showNotification.bind(registration);
    self.shown = new Promise((resolve) => {
      registration.showNotification = (...args) => show(...args).then(resolve);
    });
  });
  await deliver(page, message);
  const titles = () => self.shown.then(async () => (await registration.getNotifications()).map(({ title }) => title));
  expect(await worker.evaluate(titles)).toEqual([message.title]);

  await worker.evaluate(async () => {
    const [notification] = await registration.getNotifications();
    // A made-up event may not extend the worker's life, or focus a window.
    const tap = Object.assign(new NotificationEvent('notificationclick', { notification }), {
      waitUntil: (work) => work.catch(() => {}),
    });
    dispatchEvent(tap);
  });
  await expect(page).toHaveURL(machine.url + path);
  await chat.button('Allow').click();
  await machine.hub('await', { name: 'done' });
  await page.close();
  await machine.release('done');
  await expect.poll(service.received).toEqual([message, { ...message, title: 'Copilot has finished' }]);
});

test('a turn that was watched to its end is seen, even before the inbox has listed it', async ({
  chat,
  page,
  machine,
}) => {
  const socket = await tapSocket(page);
  socket.lose((message) => message.inbox);
  await chat.ask('<<say Watched.>>', 'Watched.');
  await chat.button('New chat').click();
  await chat.send('<<wait away>><<say Missed.>>');
  await machine.hub('await', { name: 'away' });
  await chat.button('New chat').click();
  socket.lose(() => false);
  await machine.release('away');
  await chat.button('Inbox').click();
  await expect(page.getByRole('dialog', { name: 'Inbox' }).locator('.detail')).toHaveText([/Missed/]);
});

test('Settings joins a renewal that is under way, and shows when it is busy', async ({ chat, page, machine }) => {
  const service = await turnOn(chat, machine);
  await page.evaluate(() => localStorage.removeItem('subscription'));
  const renewal = await holdRoute(page, '**/api/push');
  await page.reload();
  await renewal.reached;
  await chat.button('Settings').click();
  await expect(chat.button('Turn on')).toBeDisabled();
  renewal.release();

  const trial = await holdRoute(page, '**/api/push/test');
  await chat.button('Try it').click();
  expect(service.endpoints).toHaveLength(2);
  await expect(chat.button('Try it')).toBeDisabled();
  trial.release();
  await expect.poll(service.received).toMatchObject([{ title: 'Notifications work' }]);
});

test('a subscription that ended is made anew, until it is turned off', async ({ chat, page, machine }) => {
  const service = await turnOn(chat, machine);
  await machine.hub('push-refuse', { endpoint: service.endpoints[0], status: 410 });
  await chat.button('Settings').click();
  await chat.button('Try it').click();
  await expect(page.getByRole('alert')).toContainText('the subscription has ended');

  await page.reload();
  await expect.poll(() => service.endpoints).toHaveLength(2);
  await chat.button('Settings').click();
  await chat.button('Try it').click();
  await expect.poll(service.received).toMatchObject([{ title: 'Notifications work' }]);
  await chat.button('Turn off').click();
  await expect(chat.button('Turn on')).toBeVisible();
  expect(await (await page.request.get(`${machine.url}/api/push`)).json()).not.toHaveProperty('endpoint');
});

test('the inbox follows all sessions on a phone, and outlives a crash', async ({ chat, page, machine }) => {
  await page.setViewportSize(phone);
  const scripts = {
    question: tool('ask_user', { question: 'Which bird?' }),
    answer: '<<say All done.>>',
    failure: `${shell('true')}<<fail 400>>`,
  };
  for (const [name, script] of Object.entries(scripts)) {
    await chat.send(`<<wait ${name}>>${script}`);
    await machine.hub('await', { name });
    await chat.button('New chat').click();
  }
  await expect(chat.button('Inbox')).toBeHidden();
  await machine.release('question');
  await chat.button('Inbox 1').click();
  const rows = page.getByRole('dialog', { name: 'Inbox' }).getByRole('link');
  await machine.release('answer');
  await expect(rows).toHaveCount(2);
  await machine.release('failure');
  await expect(rows.locator('.badge')).toHaveText(['Question', 'Failed', 'Finished']);
  await expect(rows.locator('.detail')).toContainText(['Which bird?', 'scripted failure', 'All done.']);

  await expect.poll(() => machine.savedInbox()).toContain('"failed"');
  await machine.kill();
  await machine.serve();
  await expect(rows.locator('.badge')).toHaveText(['Failed', 'Finished', 'Interrupted']);
  await chat.button('Mark as seen').first().click();
  await rows.filter({ hasText: 'Finished' }).click();
  await expect(chat.answers).toHaveText(['All done.']);
  await chat.button('New chat').click();
  await expect(chat.button('Inbox 1')).toBeVisible();
});

test('the app can be installed, and says why it is offline', async ({ chat, page, context, machine }) => {
  await controlled(page);
  const devtools = await context.newCDPSession(page);
  const { installabilityErrors } = await devtools.send('Page.getInstallabilityErrors');
  expect(installabilityErrors.filter(({ errorId }) => errorId !== 'in-incognito')).toEqual([]);
  expect((await devtools.send('Page.getAppManifest')).errors).toEqual([]);

  await chat.message.fill('A draft');
  machine.network.cut();
  await page.reload();
  await expect(page.getByRole('main')).toContainText('Check that the server is running');
  machine.network.mend();
  await expect(chat.message).toHaveValue('A draft');
  expect(await page.evaluate(() => caches.keys())).toEqual([]);
});

test('an installed app, which has no address bar, takes a pasted link', async ({ page, machine }) => {
  // Chromium cannot emulate a display mode.
  await page.addInitScript(() => {
    const real = matchMedia;
    window.matchMedia = (query) => real(query.replace('standalone', 'browser'));
  });
  await page.goto(machine.url);
  await page.getByRole('textbox', { name: 'Paste a sign-in link' }).fill(` ${machine.link} `);
  await page.keyboard.press('Enter');
  await expect(page.getByRole('button', { name: 'New chat' })).toBeVisible();
});

test('tabs that are open across an upgrade move to the new app, and lose nothing', async ({ chat, machine }) => {
  await chat.ask('<<say Before.>>', 'Before.');
  await controlled(chat.page);
  const busy = await chat.anotherTab();
  await busy.button('Settings').click();
  await expect(busy.page.getByRole('dialog')).toBeVisible();
  await chat.message.fill('A draft');

  await machine.upgrade((html) => html.replace('<body>', '<body class="upgraded">'));
  await expect(chat.page.locator('.upgraded')).toBeAttached();
  await expect(chat.message).toHaveValue('A draft');
  await expect(chat.answers).toHaveText(['Before.']);

  await expect(busy.page.getByText('Hangar has been upgraded')).toBeVisible();
  await busy.page.keyboard.press('Escape');
  await expect(busy.page.locator('.upgraded')).toBeAttached();
});

test('the app keeps clear of the notch, the home bar and a keyboard that covers it', async ({
  chat,
  page,
  context,
}) => {
  await page.setViewportSize(phone);
  const devtools = await context.newCDPSession(page);
  await devtools.send('Emulation.setSafeAreaInsetsOverride', { insets: { top: 59, bottom: 34 } });
  const edges = async () => {
    const [top, bottom] = await Promise.all([chat.button('Sessions'), chat.button('Send')].map((b) => b.boundingBox()));
    return { top: top.y, bottom: bottom.y + bottom.height };
  };
  await controlled(page);
  const whole = await edges();
  expect(whole.top).toBeGreaterThanOrEqual(59);
  expect(whole.bottom).toBeLessThanOrEqual(phone.height - 34);

  // What Safari reports with its keyboard up and the page panned. No emulation has such a keyboard.
  await page.evaluate(() => {
    Object.defineProperties(visualViewport, { height: { value: 500 }, offsetTop: { value: 100 } });
    visualViewport.dispatchEvent(new Event('resize'));
  });
  const typing = await edges();
  expect(typing.top).toBeGreaterThanOrEqual(100);
  expect(typing.bottom).toBeLessThanOrEqual(600);
  expect(typing.bottom).toBeGreaterThan(570);
});
