import type { ComponentChildren, VNode } from 'preact';
import { closePanel } from '../panels/Overlay';
import type { Status, Summary } from '../protocol';
import { conversation, openSession } from '../state/chat';
import { markdown } from './RichText';

interface Props {
  session: Pick<Summary, 'id' | 'match'>;
  class: string;
  children: ComponentChildren;
}

/** A real link, so that a session can also be opened in another tab. */
export function SessionLink({ session, ...rest }: Props): VNode {
  function open(event: MouseEvent): void {
    if (event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    closePanel();
    openSession(session.id, session.match?.from);
  }
  const current = session.id === conversation.value.id;
  return (
    <a
      href={`/s/${session.id}`}
      aria-current={current ? 'page' : undefined}
      onClick={open}
      onPointerEnter={markdown.load}
      {...rest}
    />
  );
}

const labels: Record<Status, string> = {
  idle: '',
  working: 'Working',
  waiting: 'Needs you',
  interrupted: 'Interrupted',
  live: 'Live',
};

export function StatusBadge({ status }: { status: Status }): VNode | null {
  return labels[status] ? <span class={`badge ${status}`}>{labels[status]}</span> : null;
}
