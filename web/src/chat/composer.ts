// The text area is in the page before this code runs, and is never replaced: that would lose the focus,
// the on-screen keyboard and a half-composed word.
import { effect } from '@preact/signals';
import type { Early } from '../early';
import { listenForInput } from '../input/hooks';
import { conversation, draft, send } from '../state/chat';
import { sends, touchOnly } from './keys';
import { markdown } from './RichText';

const form = document.getElementById('composer') as HTMLFormElement;
const field = document.getElementById('message') as HTMLTextAreaElement;

export function focusComposer(): void {
  if (!touchOnly()) field.focus();
}

export function attachComposer({ sent, handOver }: Early): void {
  handOver.abort();
  takeOver(sent);
  listenForInput(field);

  effect(() => {
    if (field.value !== draft.text.value) field.value = draft.text.value;
    // Whoever writes will soon have an answer to read.
    if (draft.text.value) markdown.load();
    if (!CSS.supports('field-sizing', 'content')) {
      field.style.height = 'auto';
      field.style.height = `${field.scrollHeight}px`;
    }
  });
  effect(() => {
    const session = conversation.value.session.value;
    const busy = session?.status === 'working' || session?.status === 'waiting';
    field.readOnly = !!session?.heldBy;
    field.placeholder = session?.heldBy ? 'Read-only for now' : busy ? 'Queue a follow-up' : 'Ask Copilot anything';
  });

  const submit = (event: Event) => {
    event.preventDefault();
    send(field.value);
  };
  field.oninput = () => draft.set(field.value);
  field.onkeydown = (event) => void (sends(event) && submit(event));
  form.onsubmit = submit;
}

/** Keeps what was typed, and sends what was sent, before the app had loaded. */
function takeOver(sent: string): void {
  const saved = draft.text.value;
  let typed = field.value;
  if (sent && typed.startsWith(sent) && send(sent)) typed = typed.slice(sent.length);
  // Some browsers put the text back themselves after a reload.
  draft.set(typed.startsWith(saved) ? typed : [saved, typed].filter(Boolean).join('\n'));
}
