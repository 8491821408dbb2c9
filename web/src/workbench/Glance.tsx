import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { openPanel } from '../panels/Overlay';
import type { Quota } from '../protocol';
import { connection, conversation, models } from '../state/chat';
import { IconButton } from '../ui/Icon';
import { wide } from '../ui/viewport';

/** The header's way to the session's plan, and its meter of context and allowance. */
export function Glance(): VNode {
  const { plan, window, status } = conversation.value.session.value ?? {};
  const [quota, setQuota] = useState<Quota>();
  // After the models, so that it is not in the way of a first token. The panel reports a failure.
  const due = !!models.value && status === 'idle' && wide.value;
  useEffect(() => {
    if (due) connection.request('quota', undefined).then(setQuota, () => setQuota(undefined));
  }, [due]);
  const percent = window ? Math.min(100, Math.round((100 * window.used) / window.limit)) : 0;
  const left = quota && !quota.unlimited && wide.value && `${Math.max(0, quota.allowance - quota.used)} premium left`;
  const label = ['Usage', left, window && `context ${percent}% full`].filter(Boolean).join(', ');
  return (
    <>
      {plan && <IconButton icon="checklist" label="Plan" onClick={() => openPanel('plan')} />}
      <button type="button" class="ghost gauge" aria-label={label} title={label} onClick={() => openPanel('usage')}>
        {left}
        <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
          <circle cx="12" cy="12" r="8" />
          <circle cx="12" cy="12" r="8" pathLength="100" stroke-dasharray={`${percent} 100`} />
        </svg>
      </button>
    </>
  );
}
