import type { VNode } from 'preact';
import { libraryVersion } from '../state/chat';
import { age } from '../ui/format';
import { Icon } from '../ui/Icon';
import { Empty, Failed, Loading } from '../ui/Placeholder';
import { useRequest } from '../ui/useRequest';
import { SessionLink, StatusBadge } from './SessionLink';

export function Recent({ limit }: { limit: number }): VNode {
  const { result, error, retry } = useRequest('list', { limit }, libraryVersion.value);
  return (
    <section class="recent">
      <h2 class="muted">Recent</h2>
      {!result && (error ? <Failed error={error} retry={retry} /> : <Loading />)}
      {result?.total === 0 && <Empty>Your chats will be listed here.</Empty>}
      {result?.sessions?.map((session) => (
        <SessionLink key={session.id} session={session} class="entry">
          <span class="clip">{session.title}</span>
          {session.pinned && <Icon name="pin" />}
          {session.status === 'idle' ? (
            <span class="muted">{age(session.updatedAt)}</span>
          ) : (
            <StatusBadge status={session.status} />
          )}
        </SessionLink>
      ))}
    </section>
  );
}
