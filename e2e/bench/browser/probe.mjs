// This runs inside the page, before the app. Acting and timing from there keeps Playwright's own scripts and
// polling out of the figures, to which they would add hundreds of milliseconds on a slowed CPU.
export function installProbe({ selectors, buttons }) {
  /** Resolves with the first truthy result of check, which is given each batch of changes to the page. */
  function until(check) {
    return new Promise((resolve) => {
      const observer = new MutationObserver(look);
      function look(changes) {
        const found = check(changes);
        if (!found) return;
        observer.disconnect();
        resolve(found);
      }
      observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
      look([]);
    });
  }

  const composer = () => until(() => document.querySelector(`${selectors.message}:enabled`));
  const nameOf = (element) => element.ariaLabel ?? element.textContent.trim();
  const button = (which) =>
    until(() => [...document.querySelectorAll('button:enabled')].find((found) => nameOf(found) === buttons[which]));

  /** Resolves with the time at which the next frame has been drawn. */
  const painted = () =>
    new Promise((resolve) => requestAnimationFrame(() => setTimeout(() => resolve(performance.now()))));

  /** Resolves with the time at which text appears in a part. It reads only what changed, so it stays cheap. */
  async function shown(part, text) {
    const holds = (node) => node.textContent.includes(text) && node.isConnected;
    const inPart = () => document.querySelector(selectors[part])?.textContent.includes(text);
    const changed = (change) => (change.type === 'characterData' ? [change.target] : [...change.addedNodes]);
    await until((changes) => changes.flatMap(changed).some(holds) && inPart());
    return painted();
  }

  async function send(prompt) {
    (await composer()).focus();
    document.execCommand('insertText', false, prompt);
    (await button('send')).click();
  }

  /** Clicks, and resolves with the milliseconds until text appears in a part. */
  async function timeClick(target, part, text) {
    const [appeared, clicked] = [shown(part, text), performance.now()];
    target.click();
    return (await appeared) - clicked;
  }

  const listed = (title) =>
    [...document.querySelectorAll(`${selectors.panel} :is(a, button)`)].find((row) => row.textContent.includes(title));

  globalThis.confirm = () => true; // the peer asks before it opens a session
  globalThis.probe = {
    ready: () => composer().then(painted),
    async ask(prompt, answer) {
      const answered = shown('conversation', answer);
      await send(prompt);
      return answered;
    },
    openPanel: async (title) => timeClick(await button('sessions'), 'panel', title),
    press: async (which, part, text) => timeClick(await button(which), part, text),
    async scrollBackTo(text) {
      const [appeared, began] = [shown('conversation', text), performance.now()];
      const scrolling = setInterval(() => document.querySelector(selectors.scroller).scrollTo(0, 0), 5);
      return (await appeared.finally(() => clearInterval(scrolling))) - began;
    },
    async showDiff(file, text) {
      const began = performance.now();
      document.querySelector(selectors.filter).focus();
      document.execCommand('insertText', false, file);
      const row = await until(() => document.querySelector(`${selectors.panel} summary[title$="${file}"]`));
      await timeClick(row, 'panel', text);
      return performance.now() - began;
    },
    async openSession(title, text) {
      if (!buttons.resume) return timeClick(listed(title), 'conversation', text);
      listed(title).click();
      return timeClick(await button('resume'), 'conversation', text);
    },
  };
}
