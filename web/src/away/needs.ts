import { computed, effect } from '@preact/signals';
import { closePanel } from '../panels/Overlay';
import { type InboxEntry, SeenIntervalSeconds } from '../protocol';
import { connection, conversation, needs, openSession } from '../state/chat';

export function waits({ need }: InboxEntry): boolean {
  return need === 'approval' || need === 'question' || need === 'plan';
}

/** The run on the screen is left out once it has ended, or it would flash by at the end of every turn. */
export const inbox = computed(() =>
  needs.value.filter((entry) => waits(entry) || entry.session !== conversation.value.id),
);

/** Opens the session of a notification that was tapped. The service worker names its page. */
export function followTaps(): void {
  navigator.serviceWorker?.addEventListener('message', ({ data }: MessageEvent<string>) => {
    if (!data.startsWith('/s/')) return;
    closePanel();
    openSession(data.slice('/s/'.length));
  });
}

/** Tells the worker, for as long as it is true, that a session which needs the user is being looked at. */
export function reportLooks(): void {
  const look = (session: string) => {
    // A report that fails is followed by the next.
    if (!document.hidden && connection.state.peek() === 'open') connection.request('look', { session }).catch(() => {});
  };
  const report = () => {
    const { id } = conversation.value;
    if (needs.value.some((entry) => entry.session === id)) look(id);
  };
  effect(report);
  // The user may see a turn end, and leave, before the inbox lists it. A short turn is never painted as working, so
  // every state at rest counts. Those change too seldom to matter to the limit on requests.
  effect(() => {
    const { id, session, untouched } = conversation.value;
    const status = session.value?.status;
    if ((status === 'idle' || status === 'interrupted') && !untouched.peek()) look(id);
  });
  setInterval(report, SeenIntervalSeconds * 1000);
}
