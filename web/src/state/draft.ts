import { signal } from '@preact/signals';
import { load, save } from './storage';

/** The name of the draft of a chat that has no prompt yet. Its session's id changes with each load. */
export const NEW_CHAT = 'new';

/** The composer's text. Each session has its own, which survives a reload. */
export class Draft {
  readonly text = signal('');
  #name = NEW_CHAT;

  open(name: string): void {
    this.#name = name;
    this.text.value = load<string>(`draft.${name}`) ?? '';
  }

  set(text: string): void {
    this.text.value = text;
    save(`draft.${this.#name}`, text || undefined);
  }

  /** Puts text in front of a draft, which need not be the open one. */
  prepend(name: string, text: string): void {
    const join = (rest = '') => (rest ? `${text}\n\n${rest}` : text);
    if (name === this.#name) this.set(join(this.text.value));
    else save(`draft.${name}`, join(load<string>(`draft.${name}`)));
  }
}
