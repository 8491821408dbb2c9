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
  const report = () => {
    const session = conversation.value.id;
    const needed = needs.value.some((entry) => entry.session === session);
    // A report that fails is followed by the next.
    if (needed && !document.hidden && connection.state.peek() === 'open') {
      connection.request('look', { session }).catch(() => {});
    }
  };
  effect(report);
  setInterval(report, SeenIntervalSeconds * 1000);
}
