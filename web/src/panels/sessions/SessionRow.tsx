import { h, type VNode } from 'preact';
import { SessionLink, StatusBadge } from '../../chat/SessionLink';
import type { Summary } from '../../protocol';
import { age, count } from '../../ui/format';
import { Icon } from '../../ui/Icon';

interface Props {
  session: Summary;
  grouped: boolean;
  onSelect(session: Summary): void;
}

export function SessionRow({ session, grouped, onSelect }: Props): VNode {
  const titleId = `title-${session.id}`;
  const snippet = session.match?.snippet?.map((part, index) => (index % 2 ? h('mark', null, part) : part));
  return (
    <>
      <SessionLink session={session} class="session-link">
        <span class="line">
          <strong class="clip" id={titleId}>
            {session.title}
          </strong>
          {session.pinned && (
            <span role="img" aria-label="Pinned">
              <Icon name="pin" />
            </span>
          )}
          <span class="muted">{age(session.updatedAt)}</span>
        </span>
        {snippet && <span class="muted clip">{snippet}</span>}
        <Badges session={session} place={!grouped} />
      </SessionLink>
      <button
        type="button"
        class="ghost"
        aria-label="Details"
        title="Details"
        aria-describedby={titleId}
        onClick={() => onSelect(session)}
      >
        <Icon name="info" />
      </button>
    </>
  );
}

export function Badges({ session, place }: { session: Summary; place: boolean }): VNode {
  const { status, repository, project, branch, turns, checkpoints, hasPlan, tags, remote } = session;
  return (
    <span class="badges">
      <StatusBadge status={status} />
      <span class="muted">{[place && (repository || project), count(turns, 'turn')].filter(Boolean).join(' · ')}</span>
      {branch && (
        <span class="badge">
          <Icon name="branch" />
          <span class="clip">{branch}</span>
        </span>
      )}
      {checkpoints > 0 && <span class="badge">{count(checkpoints, 'checkpoint')}</span>}
      {hasPlan && <span class="badge">Plan</span>}
      {remote && <span class="badge">Synced</span>}
      {tags?.map((tag) => (
        <span key={tag} class="badge">
          #{tag}
        </span>
      ))}
    </span>
  );
}
