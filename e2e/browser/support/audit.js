import { join } from 'node:path';
import { expect } from '@playwright/test';
import axe from 'axe-core';

const WCAG = ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa'];
/** A theme changes only colours, so the second one needs only these rules. */
const COLOURS = ['color-contrast', 'link-in-text-block'];

/** The desktop is last, so that is where a tour goes on. */
const devices = [
  { name: 'phone', size: { width: 390, height: 844 }, touch: true, themes: ['light', 'dark'] },
  { name: 'desktop', size: { width: 1280, height: 800 }, touch: false, themes: ['dark', 'light'] },
];

/** People's scripts find these by a part of the name, so no other element's name may contain one. */
const buttons = ['Send', 'Stop', 'Allow', 'Deny', 'New chat', 'Sessions', 'Settings', 'Sign in with GitHub'];
const promised = [
  ['textbox', 'Message'],
  ['log', 'Conversation'],
  ['searchbox', 'Search sessions'],
  ...buttons.map((name) => ['button', name]),
];

/**
 * Checks what a page shows, on both devices and in both themes. `shows` lists the promised names that must be there.
 * SCREENS, a pattern, picks the screens to check. With SCREENSHOTS set to a folder, it saves the phone's dark look and
 * the desktop's light one.
 */
export async function audit(page, devtools, screen, shows) {
  if (!new RegExp(process.env.SCREENS ?? '').test(screen)) return;
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  await expect(page.locator('.placeholder .spinner')).toHaveCount(0);
  for (const { name, size, touch, themes } of devices) {
    const where = `${screen}, ${name}`;
    await devtools.send('Emulation.setTouchEmulationEnabled', { enabled: touch });
    await page.setViewportSize(size);
    for (const colorScheme of themes) {
      await page.emulateMedia({ colorScheme });
      const rules = colorScheme === themes[0] ? { type: 'tag', values: WCAG } : { type: 'rule', values: COLOURS };
      expect.soft(await page.evaluate(faults, rules), `${where}, ${colorScheme}`).toEqual([]);
    }
    const counts = await Promise.all(promised.map(([role, name]) => page.getByRole(role, { name }).count()));
    const wrong = promised.filter(([, name], at) => counts[at] > 1 || (counts[at] === 0 && shows.includes(name)));
    expect.soft(wrong, `${where}: names that do not match exactly one element`).toEqual([]);
    const folder = process.env.SCREENSHOTS;
    if (folder) await page.screenshot({ path: join(folder, `${screen}-${name}.png`) });
  }
}

/** Plants one fault of each kind, and returns the kinds that are found. */
export async function plantedFaults(page) {
  await page.evaluate(axe.source);
  await page.evaluate(() => {
    const tiny = () => Object.assign(document.createElement('button'), { style: 'width: 8px; height: 8px' });
    const faint = Object.assign(document.createElement('p'), { textContent: 'Faint', style: 'color: var(--line)' });
    document.body.prepend(faint, tiny(), tiny());
    faint.animate({ translate: ['0', '1px'] }, { duration: 1000, iterations: Infinity });
  });
  return (await page.evaluate(faults, { type: 'tag', values: WCAG })).map((fault) => fault.split(':')[0]);
}

/** Runs in the page, which has asked for reduced motion. Fading in is not motion. */
async function faults(runOnly) {
  await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  const found = [];
  for (const animation of document.getAnimations()) {
    if (animation.animationName === 'appear') animation.finish();
    else found.push(`motion: ${animation.animationName ?? animation.transitionProperty}`);
  }
  for (const box of document.querySelectorAll('html, #header, .scroller, .composer-bar, dialog, .dialog-body')) {
    if (box.scrollWidth > box.clientWidth + 1) found.push(`too wide: ${box.cloneNode().outerHTML}`);
  }
  const { violations } = await window.axe.run({ runOnly, preload: false, resultTypes: ['violations'] });
  return [...found, ...violations.flatMap(({ id, nodes }) => nodes.map((n) => `${id}: ${n.html} ${n.failureSummary}`))];
}
