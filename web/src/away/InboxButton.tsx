import type { VNode } from 'preact';
import { openPanel } from '../panels/Overlay';
import { conversation } from '../state/chat';
import { Icon } from '../ui/Icon';
import { wide } from '../ui/viewport';
import { inbox, waits } from './needs';
import './count.css';

/** A phone's header has room for it only while another session is in it. */
export function InboxButton(): VNode | null {
  const { length } = inbox.value;
  if (!wide.value && inbox.value.every(({ session }) => session === conversation.value.id)) return null;
  return (
    <button
      type="button"
      class={wide.value ? 'entry' : 'ghost'}
      aria-label={length ? `Inbox ${length}` : undefined}
      onClick={() => openPanel('inbox')}
    >
      <Icon name="inbox" />
      {wide.value && 'Inbox '}
      {length > 0 && <span class={inbox.value.some(waits) ? 'count urgent' : 'count'}>{length}</span>}
    </button>
  );
}
