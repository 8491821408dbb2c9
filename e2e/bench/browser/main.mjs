// Runs one scenario for the benchmark command and prints its figures. The pages stay open until SIGTERM, so that
// the server's memory can be measured.
import { execSync } from 'node:child_process';
import { chromium } from '@playwright/test';
import { apps } from './apps.mjs';
import { installProbe } from './probe.mjs';
import { scenarios } from './scenarios.mjs';

const job = JSON.parse(process.argv[2]);
const app = apps[job.app];
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM_PATH || execSync('command -v chromium', { encoding: 'utf8' }).trim(),
  args: ['--disable-gpu'],
});

// Signing in opens no page, so the first page finds the server and the browser's cache cold.
const signedIn = await browser.newContext({ baseURL: job.url, extraHTTPHeaders: { origin: job.url } });
await app.signIn(signedIn.request, job.link);
const storageState = await signedIn.storageState();

async function newDevice({ phone = false } = {}) {
  const screen = phone
    ? { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true }
    : { viewport: { width: 1280, height: 800 } };
  // The peer reloads its page when its service worker takes over, which would cut a measurement short.
  const context = await browser.newContext({ baseURL: job.url, storageState, serviceWorkers: 'block', ...screen });
  await context.addInitScript(installProbe, { selectors: app.selectors, buttons: app.buttons });
  const page = await context.newPage();
  const devtools = await context.newCDPSession(page);
  if (phone) {
    const throughput = 1_600_000 / 8;
    await devtools.send('Emulation.setCPUThrottlingRate', { rate: 4 });
    await devtools.send('Network.enable');
    await devtools.send('Network.emulateNetworkConditions', {
      offline: false,
      latency: 150,
      downloadThroughput: throughput,
      uploadThroughput: throughput,
    });
  }
  return { page, devtools };
}

const figures = await scenarios[job.scenario]({ newDevice, hub: job.hub, ...job.args });
console.log('figures', JSON.stringify(figures));
