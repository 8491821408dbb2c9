import { expect } from '@playwright/test';

/** One tab, by the names that its user sees. */
export class Chat {
  constructor(page) {
    this.page = page;
    this.message = page.getByRole('textbox', { name: 'Message' });
    this.log = page.getByRole('log', { name: 'Conversation' });
    this.approval = page.getByRole('region', { name: 'Approval' });
    this.scroller = page.locator('.scroller');
    this.prompts = this.log.locator('.user:not(.waiting)');
    this.waiting = this.log.locator('.user.waiting');
    this.answers = this.log.locator('.assistant');
    this.thoughts = this.log.locator('.reasoning');
    this.tools = this.log.locator('.tool');
  }

  get session() {
    return new URL(this.page.url()).pathname.replace('/s/', '');
  }

  button(name) {
    return this.page.getByRole('button', { name });
  }

  /** The model picker is the last thing to arrive on a new page. */
  async connected() {
    await expect(this.page.getByRole('combobox', { name: 'Model', exact: true })).toBeAttached();
  }

  async send(text) {
    await this.message.fill(text);
    await this.message.press('Enter');
  }

  /** Sends a prompt, and waits for its turn to end with the answer. */
  async ask(prompt, answer) {
    await this.send(prompt);
    await this.answered(answer);
  }

  async answered(answer) {
    await expect(this.answers.last()).toContainText(answer);
    await expect(this.button('Stop')).toBeHidden();
  }

  async anotherTab() {
    const page = await this.page.context().newPage();
    await page.goto(this.page.url());
    return new Chat(page);
  }

  /** Records the names that the conversation's buttons change to, since some last only a moment. */
  async recordLabels() {
    const labels = await this.log.evaluateHandle((log) => {
      const seen = [];
      const observer = new MutationObserver((changes) => seen.push(...changes.map(({ target }) => target.ariaLabel)));
      observer.observe(log, { subtree: true, attributeFilter: ['aria-label'] });
      return seen;
    });
    return () => labels.jsonValue();
  }

  distanceFromEnd() {
    return this.scroller.evaluate((box) => box.scrollHeight - box.clientHeight - box.scrollTop);
  }
}

/** A step of the stand-in model's script that calls a tool. */
export function tool(name, args) {
  return `<<tool ${name} ${JSON.stringify(args)}>>`;
}

export function shell(command) {
  return tool('bash', { command, description: 'Run a command' });
}

/** The text of <<stream count>>, without its line breaks. */
export function streamed(count) {
  return Array.from({ length: count }, (_, index) => `w${index}`).join(' ');
}

/** What a reader sees in an element, with all space made single. */
export async function words(locator) {
  return (await locator.innerText()).replace(/\s+/g, ' ').trim();
}
