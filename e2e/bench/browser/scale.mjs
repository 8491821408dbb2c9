// Scenarios in which drawing is the cost. Each step gives its wall time, the main thread's time and the page's heap.
import { metricsOf, openIdle } from './device.mjs';

/** Opens a session from the panel. The figures grow with each step. */
async function open({ newDevice, title, last }) {
  const { page, devtools } = await openIdle(newDevice);
  const figures = {};
  async function step(name, work, argument) {
    const before = await metricsOf(devtools);
    figures[`${name} wall`] = await page.evaluate(work, argument);
    const after = await metricsOf(devtools);
    figures[`${name} cpu`] = 1000 * (after.TaskDuration - before.TaskDuration);
    figures[`${name} memory`] = after.JSHeapUsedSize / 1e6;
  }
  await page.evaluate((name) => globalThis.probe.openPanel(name), title);
  await step('open', (args) => globalThis.probe.openSession(...args), [title, last]);
  return { step, figures };
}

export async function pageBack(job) {
  const { step, figures } = await open(job);
  const scroll = (text) => globalThis.probe.scrollBackTo(text);
  await step('scroll back 100 turns', scroll, job.from);
  await step('scroll on through a tenth', scroll, job.to);
  return figures;
}

export async function showAll(job) {
  const { step, figures } = await open(job);
  await step('show all', (text) => globalThis.probe.press('showAll', 'conversation', text), job.wanted);
  return figures;
}

export async function reviewChanges(job) {
  const { step, figures } = await open(job);
  await step('list the changes', () => globalThis.probe.press('changes', 'panel', 'Show more files'));
  await step('find a file and show its diff', (args) => globalThis.probe.showDiff(...args), [job.file, job.wanted]);
  return figures;
}
