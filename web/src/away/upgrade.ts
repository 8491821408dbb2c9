// Nothing caches the page, so only a tab that stays open across an upgrade can be out of date. This is part of the
// first load, because by then the files that load on demand are gone.
import { signal } from '@preact/signals';
import type { Connection } from '../net/connection';
import { api } from '../net/http';
import type { Build } from '../protocol';
import { keys, load } from '../state/storage';
import { failedLoads } from '../ui/lazy';

/** The functions can be upgraded while the worker keeps its sockets open. */
const CHECK_MS = 10 * 60_000;
const PAUSE_MS = 5000;

export const outdated = signal(false);

export function watchForUpgrades({ state }: Connection): void {
  // An upgrade takes the old files away.
  failedLoads.subscribe((count) => count && void checkForUpgrade());
  let dropped = false;
  state.subscribe((now) => {
    if (now !== 'open') dropped ||= now !== 'connecting';
    else if (dropped) void checkForUpgrade();
  });
  const check = () => document.hidden || checkForUpgrade();
  document.addEventListener('visibilitychange', check);
  setInterval(check, CHECK_MS);
}

async function checkForUpgrade(): Promise<void> {
  const current = await api<Build>('GET', 'build').catch(() => undefined);
  if (!current || current.build === window.early.boot.build || outdated.value) return;
  outdated.value = true;
  reloadWhenFree();
}

/** A reload keeps a stored draft. It would lose a form's text, an upload, or the keyboard of someone who is typing. */
function reloadWhenFree(earlier?: string): void {
  const fields = document.querySelectorAll<HTMLInputElement>('textarea, input:not([type=checkbox], [type=radio])');
  const text = [...fields].map(({ value }) => value).join('');
  const kept = !text || (text === earlier && keys('draft.').some((key) => load(key) === text));
  if (kept && !document.querySelector('dialog[open], .user.waiting, .tray li, .listening')) location.reload();
  else setTimeout(reloadWhenFree, PAUSE_MS, text);
}
