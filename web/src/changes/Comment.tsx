import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { MaxPromptChars } from '../protocol';
import { conversation, draft, post } from '../state/chat';
import { Icon } from '../ui/Icon';
import type { Line } from './lines';

const MAX_QUOTE_CHARS = 500;

/** Comments that are half written, by their line. They outlast the panel, which one stray tap closes. */
export const comments = new Map<string, string>();

interface Props {
  id: string;
  path: string;
  line: Line;
  onClose(): void;
}

export function Comment({ id, path, line, onClose }: Props): VNode {
  const form = useRef<HTMLFormElement>(null);
  const [text, setText] = useState(comments.get(id) ?? '');
  const [outcome, setOutcome] = useState('');
  useLayoutEffect(() => {
    if (!text) form.current?.querySelector('textarea')?.focus();
  }, []);

  const where = `${line.kind === 'removed' ? 'removed line' : 'line'} ${line.number}`;
  const opening = `On ${where} of ${path}:\n> ${line.text.trim().slice(0, MAX_QUOTE_CHARS)}\n\n`;
  const finish = (said: string) => {
    (form.current?.previousElementSibling as HTMLElement | null)?.focus();
    comments.delete(id);
    if (said) setOutcome(said);
    else onClose();
  };
  const tell = (event: Event) => {
    event.preventDefault();
    if (!text.trim() || held) return;
    post(opening + text);
    finish('Given to Copilot');
  };
  const keep = () => {
    draft.set([draft.text.value.trimEnd(), opening + text].filter(Boolean).join('\n\n'));
    finish('Added to your draft');
  };
  const held = !!conversation.value.session.value?.heldBy;

  if (outcome) {
    return (
      <div class="comment" role="status">
        <p class="plain">{text}</p>
        <p class="muted">
          <Icon name="check" /> {outcome}
        </p>
      </div>
    );
  }
  return (
    <form class="comment" ref={form} onSubmit={tell}>
      <textarea
        class="field"
        aria-label={`Comment on ${where}`}
        placeholder="What should change here?"
        rows={2}
        maxLength={MaxPromptChars - opening.length}
        value={text}
        onInput={({ currentTarget: { value } }) => {
          setText(value);
          comments.set(id, value);
        }}
        onKeyDown={(event) => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && tell(event)}
      />
      <div class="actions">
        <button type="button" class="ghost" onClick={() => finish('')}>
          Cancel
        </button>
        <button type="button" class="button" disabled={!text.trim()} onClick={keep}>
          Add to draft
        </button>
        <button type="submit" class="button primary" disabled={!text.trim() || held}>
          Tell Copilot
        </button>
      </div>
    </form>
  );
}
