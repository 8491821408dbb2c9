import type { ComponentChildren, VNode } from 'preact';
import { SessionLink } from '../chat/SessionLink';
import { Dialog } from '../panels/Dialog';
import { closePanel } from '../panels/Overlay';
import { useAction } from '../panels/useAction';
import type { InboxEntry, Need } from '../protocol';
import { connection, libraryVersion } from '../state/chat';
import { age } from '../ui/format';
import { Icon, IconButton } from '../ui/Icon';
import { Empty } from '../ui/Placeholder';
import { useRequest } from '../ui/useRequest';
import { Notifications } from './Notifications';
import { inbox, waits } from './needs';
import './inbox.css';

const badges: Record<Need, [label: string, tone: string]> = {
  approval: ['Approval', 'waiting'],
  question: ['Question', 'waiting'],
  plan: ['Plan to review', 'waiting'],
  finished: ['Finished', 'live'],
  failed: ['Failed', 'failed'],
  interrupted: ['Interrupted', 'interrupted'],
};

export function Panel(): VNode {
  const { run, failure } = useAction();
  const waiting = inbox.value.filter(waits);
  const ended = inbox.value.filter((entry) => !waits(entry));
  const terminals = useTerminals();
  const dismiss = (...entries: InboxEntry[]) =>
    run(Promise.all(entries.map(({ session }) => connection.request('look', { session }))));
  return (
    <Dialog title="Inbox" onClose={closePanel}>
      <div class="dialog-body settings inbox">
        {connection.state.value !== 'open' && <p class="error">Not connected, so this may be out of date.</p>}
        {inbox.value.length + terminals.length === 0 && (
          <Empty>
            <Icon name="inbox" />
            Nothing needs you. Approvals, questions and finished runs from all your sessions gather here.
          </Empty>
        )}
        <Group title="Waiting for you" entries={waiting} />
        <Group title="Waiting in a terminal" entries={terminals} />
        <Group title="While you were away" entries={ended} dismiss={dismiss}>
          <button type="button" class="ghost" onClick={() => dismiss(...ended)}>
            Clear
          </button>
        </Group>
        {failure}
        <Notifications />
      </div>
    </Dialog>
  );
}

/** The sessions that wait and are not the worker's own. Only their terminal can answer, so they are not counted. */
function useTerminals(): InboxEntry[] {
  const { result } = useRequest('list', { search: 'is:waiting', limit: 20 }, libraryVersion.value);
  return (result?.sessions ?? [])
    .filter(({ id }) => !inbox.peek().some(({ session }) => session === id))
    .map(({ id, title, project, updatedAt }) => ({ session: id, title, project, need: 'approval', at: updatedAt }));
}

interface GroupProps {
  title: string;
  entries: InboxEntry[];
  dismiss?(entry: InboxEntry): void;
  children?: ComponentChildren;
}

function Group({ title, entries, dismiss, children }: GroupProps): VNode | null {
  if (entries.length === 0) return null;
  return (
    <section>
      <header>
        <h3 class="muted">{title}</h3>
        {children}
      </header>
      <ul>
        {entries.map((entry) => (
          <li key={entry.session}>
            <Summary entry={entry} />
            {dismiss && <IconButton icon="check" label="Mark as seen" onClick={() => dismiss(entry)} />}
          </li>
        ))}
      </ul>
    </section>
  );
}

function Summary({ entry: { session, title, project, need, detail, at } }: { entry: InboxEntry }): VNode {
  const [label, tone] = badges[need];
  return (
    <SessionLink session={{ id: session }} class="need">
      <strong class="clip">{title}</strong>
      {detail && <span class={need === 'approval' ? 'detail command' : 'detail'}>{detail}</span>}
      <span class="about muted">
        <span class={`badge ${tone}`}>{label}</span>
        <span class="clip">{project}</span>
        <span>· {age(at)}</span>
      </span>
    </SessionLink>
  );
}
