import { signal } from '@preact/signals';
import type { Attachment } from '../protocol';
import { load, save } from './storage';
import { uuid } from './uuid';

/** The name of the draft of a chat that has no prompt yet. Its session's id changes with each load. */
export const NEW_CHAT = 'new';

/** One attachment of a draft. */
export interface Attached {
  key: string;
  attachment: Attachment;
  /** Set until the worker has its bytes. Text that became an attachment is kept here until then. */
  pending?: boolean;
  text?: string;
  /** The files that were left out of a folder. */
  skipped?: string[];
}

/** The composer's text and attachments. Each session has its own, which survives a reload. */
export class Draft {
  readonly text = signal('');
  readonly attached = signal<Attached[]>([]);
  #name = NEW_CHAT;

  open(name: string): void {
    this.#name = name;
    this.text.value = load<string>(`draft.${name}`) ?? '';
    this.attached.value = load<Attached[]>(`attached.${name}`) ?? [];
  }

  set(text: string): void {
    this.text.value = text;
    save(`draft.${this.#name}`, text || undefined);
  }

  attach(attached: Attached[]): void {
    this.attached.value = attached;
    save(`attached.${this.#name}`, attached.length > 0 ? attached : undefined);
  }

  /** Empties the draft, and returns what it held. */
  take(): { text: string; attached: Attached[] } {
    const held = { text: this.text.value, attached: this.attached.value };
    this.set('');
    this.attach([]);
    return held;
  }

  /** Puts a prompt in front of a draft, which need not be the open one. */
  prepend(name: string, text: string, attachments: Attachment[] = []): void {
    const target = name === this.#name ? this : new Draft();
    if (target !== this) target.open(name);
    target.set([text, target.text.value].filter(Boolean).join('\n\n'));
    target.attach([...attachments.map((attachment) => ({ key: uuid(), attachment })), ...target.attached.value]);
  }
}
