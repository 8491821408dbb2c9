import type { VNode } from 'preact';
import type { Refusal } from '../net/failure';
import { openPanel } from '../panels/Overlay';
import { conversation, watch } from '../state/chat';
import { Icon } from '../ui/Icon';
import { Failed, Loading } from '../ui/Placeholder';
import { wide } from '../ui/viewport';
import { Log } from './Log';
import { Recent } from './Recent';
import { markdown } from './RichText';

export function Stage(): VNode {
  const current = conversation.value;
  const failure = current.failure.value;
  if (!current.untouched.value) markdown.load();
  return (
    <Log key={current.id} conversation={current}>
      {failure && <Unavailable failure={failure} />}
      {!failure && current.untouched.value && <Welcome />}
      {!failure && !current.session.value && !current.fresh.value && <Loading />}
    </Log>
  );
}

function Welcome(): VNode {
  return (
    <div class="welcome">
      <Icon name="hangar" />
      <h2>What shall we work on?</h2>
      <p>Copilot keeps working when you close this page. Pick it up again on any device.</p>
      {!wide.value && <Recent limit={4} />}
    </div>
  );
}

function Unavailable({ failure }: { failure: Refusal }): VNode {
  if (failure.code !== 'notFound' && failure.code !== 'noDirectory') return <Failed error={failure} retry={watch} />;
  return (
    <div class="welcome" role="alert">
      <h2>{failure.code === 'notFound' ? 'Session not found' : 'Directory not found'}</h2>
      <p>{failure.message}</p>
      {failure.code === 'noDirectory' && (
        <button type="button" class="button" onClick={() => openPanel('directory')}>
          Choose a directory
        </button>
      )}
    </div>
  );
}
