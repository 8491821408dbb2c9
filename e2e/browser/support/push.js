/**
 * Has a browser subscribe with the stand-in's push service. Chromium would ask Google's, so the page's two calls that
 * reach a service are replaced; the service worker, the permission and the notifications are real.
 */
export async function usePushService(context, machine) {
  const endpoints = [];
  await context.grantPermissions(['notifications']);
  await context.exposeFunction('subscribeOnLoopback', async (key) => {
    const subscription = await machine.hub('push-subscribe', { key });
    endpoints.push(subscription.endpoint);
    return subscription;
  });
  await context.addInitScript(() => {
    PushManager.prototype.getSubscription = async () => {
      const { key, subscription } = JSON.parse(localStorage.subscription ?? '{}');
      if (!subscription) return null;
      return {
        endpoint: subscription.endpoint,
        options: { applicationServerKey: Uint8Array.fromBase64(key, { alphabet: 'base64url' }).buffer },
        toJSON: () => subscription,
        unsubscribe: async () => localStorage.removeItem('subscription'),
      };
    };
    PushManager.prototype.subscribe = async function ({ applicationServerKey: key }) {
      localStorage.subscription = JSON.stringify({ key, subscription: await window.subscribeOnLoopback(key) });
      return this.getSubscription();
    };
  });
  return { endpoints, received: () => machine.hub('pushes', { endpoint: endpoints.at(-1) }) };
}

/** Hands a decrypted message to the page's service worker, as the browser's push client does. */
export async function deliver(page, message) {
  const devtools = await page.context().newCDPSession(page);
  const known = new Promise((resolve) => {
    devtools.on('ServiceWorker.workerRegistrationUpdated', ({ registrations: [first] }) => first && resolve(first));
  });
  await devtools.send('ServiceWorker.enable');
  const { registrationId, scopeURL } = await known;
  await devtools.send('ServiceWorker.deliverPushMessage', {
    origin: scopeURL,
    registrationId,
    data: JSON.stringify(message),
  });
}

export function controlled(page) {
  return page.waitForFunction(() => navigator.serviceWorker.controller?.state === 'activated');
}
