function latch() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

/** Keeps the page's requests for a URL waiting until `release`. `reached` settles when the first is made. */
export async function holdRoute(page, url) {
  const [reached, released] = [latch(), latch()];
  await page.route(url, async (route) => {
    reached.open();
    await released.opened;
    await route.continue();
  });
  return { reached: reached.opened, release: released.open };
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
      held?.reached.open();
      queue = queue.then(() => held?.released.opened).then(() => worker.send(frame));
    });
    worker.onMessage((frame) => loses(JSON.parse(frame)) || browser.send(frame));
  });
  await page.reload();
  return {
    /** Keeps the next request of a kind, and all that follow it, from the worker until `release`. */
    holdFrom(op) {
      hold = { op, reached: latch(), released: latch() };
      return { reached: hold.reached.opened, release: hold.released.open };
    },
    /** Loses the worker's messages that match, from now on. */
    lose(matches) {
      loses = matches;
    },
  };
}
