import { computed, signal } from '@preact/signals';
import { api } from '../net/http';
import type { Boot, Settings } from '../protocol';

const fragment = new URLSearchParams(location.hash.slice(1));
const token = fragment.get('link');
/** Why a sign-in on GitHub's own page failed. */
const refusal = fragment.get('error');

export const boot = signal<Boot>(window.early.boot);

export const settings = computed<Settings>(
  () => boot.value.settings ?? { theme: 'system', model: '', effort: '', cwd: '' },
);

/** Set while the browser is signed out: why, or '' if it never was signed in. */
export const signedOut = signal<string | undefined>(boot.value.user || token ? undefined : (refusal ?? ''));

/** Signs in with the one-time link that opened the page, if there is one and it is needed. */
export async function redeemLink(): Promise<void> {
  // Pasting a link into this tab changes only the fragment, which loads nothing.
  addEventListener('hashchange', () => location.hash.startsWith('#link=') && location.reload());
  if (token || refusal) history.replaceState(null, '', location.pathname);
  if (!token || boot.value.user) return;
  try {
    boot.value = await api<Boot>('POST', 'auth/redeem', { token });
  } catch (error) {
    signedOut.value = (error as Error).message;
  }
}

export async function saveSettings(change: Partial<Settings>): Promise<void> {
  const saved = await api<Settings>('PATCH', 'settings', change);
  boot.value = { ...boot.value, settings: saved };
}
