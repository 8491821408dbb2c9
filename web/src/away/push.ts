import { signal } from '@preact/signals';
import { api } from '../net/http';
import type { PushState } from '../protocol';
import { load, save } from '../state/storage';

/** The user's choice in this browser. It outlives a sign-in that expires, and goes with signing out. */
const CHOICE = 'notifications';

export const pushing = signal(false);
/** The renewal that is under way. A second beside it would replace its subscription. */
let renewal: Promise<void> | undefined;

/** Why this browser cannot be notified, and what to do about it. */
export function obstacle(): string | undefined {
  if (!isSecureContext) return 'Browsers notify only for an https address or localhost. Serve Hangar over HTTPS.';
  if (!('PushManager' in window && 'serviceWorker' in navigator)) {
    return 'standalone' in navigator
      ? 'On an iPhone or iPad, choose Share, then Add to Home Screen, and open Hangar from there.'
      : 'This browser, or this private window, cannot receive notifications.';
  }
  if (Notification.permission === 'denied')
    return 'This browser blocks them. Change that in its settings for this site.';
  return undefined;
}

export function wanted(): boolean {
  return !!load<boolean>(CHOICE) && !obstacle() && Notification.permission === 'granted';
}

export async function register(): Promise<ServiceWorkerRegistration> {
  await navigator.serviceWorker.register('/sw.js');
  return navigator.serviceWorker.ready;
}

export async function turnOn(): Promise<void> {
  // Safari shows the question only in direct answer to a tap, so nothing is awaited before it.
  if ((await Notification.requestPermission()) !== 'granted') throw new Error('The browser was not given permission.');
  await subscribe();
  save(CHOICE, true);
}

export async function turnOff(): Promise<void> {
  await api('DELETE', 'push');
  save(CHOICE, undefined);
  pushing.value = false;
  await (await (await register()).pushManager.getSubscription())?.unsubscribe();
}

/** Subscribes again after a new sign-in, a new key on the server or a subscription that the push service ended. */
export async function renewPush(): Promise<void> {
  if (!wanted() || pushing.value) return;
  renewal ??= subscribe().finally(() => {
    renewal = undefined;
  });
  await renewal;
}

async function subscribe(): Promise<void> {
  const [{ pushManager }, { key, endpoint }] = await Promise.all([register(), api<PushState>('GET', 'push')]);
  let subscription = await pushManager.getSubscription();
  if (!subscription || subscription.endpoint !== endpoint || !madeWith(subscription, key)) {
    // One that the server does not have may be dead, or have been another user's.
    const replaces = subscription?.endpoint;
    await subscription?.unsubscribe();
    subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: key }).catch((error) => {
      throw new Error(`The browser could not reach its push service. ${error.message}`);
    });
    await api('PUT', 'push', { ...subscription.toJSON(), replaces });
  }
  pushing.value = true;
}

function madeWith({ options }: PushSubscription, key: string): boolean {
  const own = String.fromCharCode(...new Uint8Array(options.applicationServerKey ?? []));
  return own === atob(key.replaceAll('-', '+').replaceAll('_', '/'));
}
