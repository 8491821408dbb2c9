import { signal } from '@preact/signals';
import type { Connection } from '../net/connection';
import { Refusal } from '../net/failure';
import type { PromptArgs } from '../protocol';
import { keys, load, save } from './storage';

/** How long an acknowledged prompt stays on screen while the update that carries it is on its way. */
const LINGER_MS = 2000;
const RETRY_MS = 3000;

export interface Letter {
  args: PromptArgs;
  at: number;
}

interface Held extends Letter {
  /** Whether localStorage has it. If it did and no longer does, another tab has had the reply. */
  stored: boolean;
  stage?: 'sent' | 'accepted';
}

export interface Recipient {
  accepted(args: PromptArgs): void;
  refused(args: PromptArgs, refusal: Refusal): void;
}

const keyOf = ({ args }: Letter): string => `outbox.${args.prompt.id}`;

/**
 * Prompts that the worker has not acknowledged, oldest first. Each has its own key in localStorage, so tabs
 * never overwrite each other. Any tab may send any of them again, since a session runs a prompt's id once.
 */
export class Outbox {
  readonly letters = signal<Held[]>([]);
  /** Why the worker cannot take prompts for the moment. */
  readonly delay = signal('');
  #connection: Connection;
  #recipient: Recipient;

  constructor(connection: Connection, recipient: Recipient) {
    this.#connection = connection;
    this.#recipient = recipient;
  }

  start(): void {
    this.#refresh();
    addEventListener('storage', ({ key }) => {
      if (!key?.includes('.outbox.')) return;
      this.#refresh();
      // The tab that wrote a prompt normally sends it. This one steps in if it is still there later.
      setTimeout(() => this.flush(), RETRY_MS);
    });
  }

  add(args: PromptArgs): void {
    const letter = { args, at: Math.max(Date.now(), (this.letters.value.at(-1)?.at ?? 0) + 1) };
    this.letters.value = [...this.letters.value, { ...letter, stored: save(keyOf(letter), letter) }];
    this.flush();
    // Whoever sends wants a connection now, also in a tab that was displaced.
    void this.#connection.connect();
    this.#connection.probe();
  }

  /** Takes in what earlier pages and other tabs have added or settled. */
  #refresh(): void {
    const stored = new Set(keys('outbox.'));
    const letters = this.letters.value.filter((held) => stored.delete(keyOf(held)) || !held.stored);
    for (const key of stored) {
      const letter = load<Letter>(key);
      if (letter) letters.push({ ...letter, stored: true });
    }
    this.letters.value = letters.sort((a, b) => a.at - b.at);
  }

  flush(): void {
    this.#refresh();
    if (this.#connection.state.value !== 'open') return;
    for (const held of this.letters.value) if (!held.stage) void this.#send(held);
  }

  /** Forgets a prompt that has appeared in its session. */
  arrived(promptId: string): void {
    const held = this.letters.value.find(({ args }) => args.prompt.id === promptId);
    if (held) this.#remove(held);
  }

  async #send(held: Held): Promise<void> {
    held.stage = 'sent';
    try {
      await this.#connection.request('prompt', held.args);
    } catch (error) {
      held.stage = undefined;
      if (!(error instanceof Refusal)) return;
      if (error.code === 'unavailable') {
        // An earlier try may have been taken, so handing the text back could make the user send it twice.
        this.delay.value = error.message;
        setTimeout(() => this.flush(), RETRY_MS);
        return;
      }
      // Of several tabs that were refused, only the first hands the text back.
      if (!held.stored || load(keyOf(held))) this.#recipient.refused(held.args, error);
      this.#remove(held);
      return;
    }
    this.delay.value = '';
    held.stage = 'accepted';
    held.stored = false;
    save(keyOf(held), undefined);
    this.#recipient.accepted(held.args);
    setTimeout(() => this.#remove(held), LINGER_MS);
  }

  #remove(held: Held): void {
    save(keyOf(held), undefined);
    this.letters.value = this.letters.value.filter((other) => other !== held);
  }
}
