// What the scenarios share.

export async function openIdle(newDevice) {
  const device = await newDevice();
  await device.page.goto('/', { waitUntil: 'networkidle' });
  await device.page.evaluate(() => globalThis.probe.ready());
  await device.devtools.send('Performance.enable');
  return device;
}

/** Chromium's counters for a page, by name. */
export async function metricsOf(devtools) {
  const { metrics } = await devtools.send('Performance.getMetrics');
  return Object.fromEntries(metrics.map(({ name, value }) => [name, value]));
}
