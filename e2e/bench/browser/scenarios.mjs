// Each scenario returns its figures, in milliseconds or kilobytes. A page's times count from its navigation.
import assert from 'node:assert/strict';
import { metricsOf, openIdle } from './device.mjs';
import * as scale from './scale.mjs';

/** Opens the app and sends a prompt the moment that it can be typed. */
async function firstToken({ newDevice, phone }) {
  const { page } = await newDevice({ phone });
  // A browser that has only just been launched is still busy with itself, which a user's is not.
  await page.waitForTimeout(1500);
  await page.addInitScript(() => {
    const { probe } = globalThis;
    globalThis.times = probe.ready().then(async (ready) => ({ ready, token: await probe.ask('<<stream 1>>', 'w0') }));
  });
  await page.goto('/', { waitUntil: 'commit' });
  return page.evaluate(() => globalThis.times);
}

async function stream({ newDevice, hub, tokens }) {
  const { page, devtools } = await openIdle(newDevice);
  const loaded = await page.evaluate(() =>
    performance
      .getEntries()
      .filter((entry) => entry.entryType === 'navigation' || /\.(m?js|css)(\?|$)/.test(entry.name))
      .reduce((bytes, entry) => bytes + entry.encodedBodySize, 0),
  );

  let socket = 0;
  devtools.on('Network.webSocketFrameReceived', ({ response }) => {
    socket += Buffer.byteLength(response.payloadData);
  });
  await devtools.send('Network.enable');
  const busy = async () => 1000 * (await metricsOf(devtools)).TaskDuration;

  const before = await busy();
  const shown = await page.evaluate(
    async (count) => performance.timeOrigin + (await globalThis.probe.ask(`<<stream ${count} 1>>`, `w${count - 1}`)),
    tokens,
  );
  const mainThread = (await busy()) - before;
  const sent = await (await fetch(`${hub}/_last-token`)).json();

  const words = new Set((await page.locator('body').innerText()).match(/\bw\d+\b/g));
  assert.equal(words.size, tokens, 'every token is on the page');
  return { loaded: loaded / 1000, mainThread, lag: shown - sent, socket: socket / 1000 };
}

async function panel({ newDevice, title }) {
  const { page } = await openIdle(newDevice);
  return { shown: await page.evaluate((newest) => globalThis.probe.openPanel(newest), title) };
}

async function openSession({ newDevice, title, text }) {
  const { page } = await openIdle(newDevice);
  await page.evaluate((name) => globalThis.probe.openPanel(name), title);
  return { shown: await page.evaluate((args) => globalThis.probe.openSession(...args), [title, text]) };
}

/** Has a conversation on each of several devices. */
async function devices({ newDevice, count }) {
  for (let i = 0; i < count; i++) {
    const { page } = await openIdle(newDevice);
    await page.evaluate(() => globalThis.probe.ask('<<stream 100>>', 'w99'));
  }
  return {};
}

export const scenarios = { firstToken, stream, panel, openSession, devices, ...scale };
