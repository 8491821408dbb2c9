import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { defineConfig } from '@playwright/test';

const onPath = process.env.PATH.split(delimiter).map((dir) => join(dir, 'chromium'));
const executablePath = process.env.CHROMIUM_PATH || onPath.find(existsSync);
if (!executablePath) throw new Error('Chromium was not found. Put `chromium` on PATH, or set CHROMIUM_PATH.');

// The limits are long because they only ever run out on a test that is failing anyway.
export default defineConfig({
  outputDir: '../../test-results',
  fullyParallel: true,
  workers: 2,
  forbidOnly: !!process.env.CI,
  reporter: 'list',
  timeout: 120_000,
  expect: { timeout: 30_000 },
  use: {
    viewport: { width: 1280, height: 800 },
    actionTimeout: 30_000,
    screenshot: 'only-on-failure',
    launchOptions: {
      executablePath,
      args: [
        '--disable-gpu',
        '--disable-quic',
        '--disable-background-networking',
        // hangar.test stands for a plain-http address on a home network. No other name resolves.
        '--host-resolver-rules=MAP hangar.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
      ],
    },
  },
});
