/** Keeps the page's requests for a URL waiting until `release`. `reached` settles when the first is made. */
export async function holdRoute(page, url) {
  const [reached, released] = [Promise.withResolvers(), Promise.withResolvers()];
  await page.route(url, async (route) => {
    reached.resolve();
    await released.promise;
    await route.continue();
  });
  return { reached: reached.promise, release: released.resolve };
}

/** Reloads the page, with a socket whose messages a test can keep waiting or lose. */
export async function tapSocket(page) {
  let hold;
  let loses = () => false;
  await page.routeWebSocket(/\/socket/, (browser) => {
    const worker = browser.connectToServer();
    let queue = Promise.resolve();
    browser.onMessage((frame) => {
      const held = hold?.op === JSON.parse(frame).op ? hold : undefined;
      held?.reached.resolve();
      queue = queue.then(() => held?.released.promise).then(() => worker.send(frame));
    });
    worker.onMessage((frame) => loses(JSON.parse(frame)) || browser.send(frame));
  });
  await page.reload();
  return {
    /** Keeps the next request of a kind, and all that follow it, from the worker until `release`. */
    holdFrom(op) {
      hold = { op, reached: Promise.withResolvers(), released: Promise.withResolvers() };
      return { reached: hold.reached.promise, release: hold.released.resolve };
    },
    /** Loses the worker's messages that match, from now on. */
    lose(matches) {
      loses = matches;
    },
  };
}
