import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { SessionLink } from '../../chat/SessionLink';
import type { Summary } from '../../protocol';
import { connection, conversation, libraryVersion, newChat } from '../../state/chat';
import { Ask } from '../Ask';
import { useAction } from '../useAction';

const formats = { md: 'Markdown', html: 'Web page', json: 'JSON' };

interface Props {
  session: Summary;
  onDeleted(): void;
}

export function Actions({ session, onDeleted }: Props): VNode {
  const [asking, setAsking] = useState<'Rename' | 'Export' | 'Delete'>();
  const { run, failure } = useAction();
  const target = { session: session.id };
  const close = () => setAsking(undefined);

  async function pin(): Promise<void> {
    await connection.request('mark', { ...target, pinned: !session.pinned });
    libraryVersion.value++;
  }

  async function rename(form: FormData): Promise<void> {
    await connection.request('rename', { ...target, name: String(form.get('name')) });
    libraryVersion.value++;
  }

  async function download(form: FormData): Promise<void> {
    const { path } = await connection.request('export', { ...target, format: String(form.get('format')) });
    connection.save({ path });
  }

  async function remove(): Promise<void> {
    await connection.request('delete', target);
    if (conversation.value.id === session.id) newChat();
    onDeleted();
    libraryVersion.value++;
  }

  return (
    <>
      <div class="actions">
        <SessionLink session={session} class="button primary">
          Resume
        </SessionLink>
        <button type="button" class="ghost" onClick={() => run(pin())}>
          {session.pinned ? 'Unpin' : 'Pin'}
        </button>
        {(['Rename', 'Export', 'Delete'] as const).map((action) => (
          <button key={action} type="button" class="ghost" onClick={() => setAsking(action)}>
            {action}
          </button>
        ))}
      </div>
      {failure}
      {asking === 'Rename' && (
        <Ask title="Rename this session" verb="Save" act={rename} onClose={close}>
          <input class="field" name="name" aria-label="Name" defaultValue={session.title} required autofocus />
        </Ask>
      )}
      {asking === 'Export' && (
        <Ask title="Export this session" verb="Download" act={download} onClose={close}>
          <select class="field" name="format" aria-label="Format">
            {Object.entries(formats).map(([value, name]) => (
              <option key={value} value={value}>
                {name}
              </option>
            ))}
          </select>
        </Ask>
      )}
      {asking === 'Delete' && (
        <Ask title="Delete this session?" verb="Delete for good" danger act={remove} onClose={close}>
          <p class="plain">“{session.title}” and its whole conversation will be deleted. This cannot be undone.</p>
        </Ask>
      )}
    </>
  );
}
