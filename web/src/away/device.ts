// What makes the page an app on its device. None of it is needed at once, so it loads when the page has settled.
import { effect } from '@preact/signals';
import { boot, settings } from '../state/account';
import { connection, needs } from '../state/chat';
import { avoidKeyboard } from './keyboard';
import { inbox } from './needs';
import { register, renewPush } from './push';

/** The browser's own bars take the page's colour. */
function tintBars(): void {
  const meta = document.head.appendChild(Object.assign(document.createElement('meta'), { name: 'theme-color' }));
  const tint = () =>
    requestAnimationFrame(() => {
      meta.content = getComputedStyle(document.body).backgroundColor;
    });
  settings.subscribe(tint);
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', tint);
}

/** Keeps the count on the app's icon true, and takes back the notifications that have been dealt with. */
function mirrorInbox(registration: ServiceWorkerRegistration): void {
  let shown: string[] = [];
  effect(() => {
    if (connection.state.value !== 'open') return;
    navigator.setAppBadge?.(inbox.value.length).catch(() => {}); // It needs a permission that is the user's to give.
    const paths = needs.value.map(({ session }) => `/s/${session}`);
    for (const tag of shown.filter((path) => !paths.includes(path))) {
      void registration.getNotifications?.({ tag }).then((found) => found[0]?.close());
    }
    shown = paths;
  });
}

async function install(): Promise<void> {
  const registration = await register();
  mirrorInbox(registration);
  if (boot.value.user) await renewPush();
}

avoidKeyboard();
tintBars();
// Plain HTTP and some private windows have no service worker. The app works without, and Settings says why.
install().catch(() => {});
