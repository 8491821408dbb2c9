// The service worker shows notifications and the offline page. It has no cache, so it cannot serve a stale app.
import type { PushMessage } from '../../protocol';
import offlinePage from './offline.html';

declare const self: ServiceWorkerGlobalScope;

/** Where the browser has it, this keeps requests from waiting for the worker to start. */
interface Router {
  addRoutes?(rules: object[]): Promise<void>;
}

self.addEventListener('install', (event: ExtendableEvent & Router) => {
  void self.skipWaiting();
  const rules = ['cors', 'no-cors', 'same-origin'].map((requestMode) => ({
    condition: { requestMode },
    source: 'network',
  }));
  event.addRoutes?.(rules).catch(() => {}); // Without the routes, it is only slower.
});

self.addEventListener('activate', (event) => {
  // With preloading, the page is requested while this worker starts, instead of afterwards.
  event.waitUntil(Promise.all([self.registration.navigationPreload.enable(), self.clients.claim()]));
});

self.addEventListener('fetch', (event) => {
  if (event.request.mode === 'navigate') event.respondWith(navigate(event));
});

async function navigate(event: FetchEvent): Promise<Response> {
  try {
    const response: Response = (await event.preloadResponse) ?? (await fetch(event.request));
    // These are a proxy's words for a server that is down.
    return response.status === 502 || response.status === 504 ? offline() : response;
  } catch {
    return offline();
  }
}

function offline(): Response {
  const nonce = crypto.randomUUID();
  const own = `'nonce-${nonce}'`;
  return new Response(offlinePage.replaceAll('NONCE', nonce), {
    status: 503,
    headers: {
      'Content-Type': 'text/html; charset=utf-8',
      'Content-Security-Policy': `default-src 'none'; style-src ${own}; script-src ${own}; img-src data:; connect-src 'self'; frame-ancestors 'none'`,
    },
  });
}

self.addEventListener('push', (event) => {
  if (event.data) event.waitUntil(show(event.data.json()));
});

async function show({ title, body, path, count }: PushMessage): Promise<void> {
  const options = { body, tag: path, renotify: true, icon: '/icon-192.png', badge: '/badge-96.png' };
  await self.registration.showNotification(title, options);
  if (count) await self.navigator.setAppBadge?.(count);
}

self.addEventListener('notificationclick', (event) => {
  event.notification.close();
  event.waitUntil(open(event.notification.tag));
});

/** Uses the window that was used last, since a user may have only so many connected. */
async function open(path: string): Promise<void> {
  const [chosen] = await self.clients.matchAll({ type: 'window', includeUncontrolled: true });
  if (!chosen) return void (await self.clients.openWindow(path));
  chosen.postMessage(path); // It moves without a reload, which would lose whatever is being edited.
  await chosen.focus();
}
