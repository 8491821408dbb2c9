import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Dialog } from '../panels/Dialog';
import { closePanel } from '../panels/Overlay';
import { useAction } from '../panels/useAction';
import { connection, conversation, draft, openSession } from '../state/chat';
import { chosenTurn } from './turn';
import './rewind.css';

export function Panel(): VNode {
  const session = conversation.value.id;
  const { id = '', text = '', attachments } = chosenTurn.value ?? {};
  // A file that was attached in a terminal is not the browser's to send again.
  const again = attachments?.filter(({ upload, url }) => upload || url);
  const [files, setFiles] = useState(false);
  const { run, busy, failure } = useAction();

  async function rewind(): Promise<void> {
    await connection.request('rewind', { session, id, files });
    conversation.value.jumpToLatest();
    draft.prepend(session, text, again);
    closePanel();
  }

  async function fork(before: string): Promise<void> {
    const copy = await connection.request('fork', { session, id: before });
    openSession(copy.session);
    if (before) draft.prepend(copy.session, text, again);
    closePanel();
  }

  return (
    <Dialog title="Try this turn again" class="rewind" onClose={closePanel}>
      <div class="dialog-body">
        <blockquote class="plain">{text}</blockquote>
        <section>
          <p>Fork makes a copy, and leaves this session as it is.</p>
          <div class="actions">
            <button type="button" class="button primary" disabled={busy} onClick={() => run(fork(id))}>
              Fork before this turn
            </button>
            <button type="button" class="button" disabled={busy} onClick={() => run(fork(''))}>
              Fork everything
            </button>
          </div>
        </section>
        <section>
          <p>Rewind removes this turn and all after it, for good. Your prompt goes back to the composer.</p>
          <label class="tick">
            <input type="checkbox" checked={files} onChange={() => setFiles(!files)} />
            Also undo the agent’s edits to files
          </label>
          <div class="actions">
            <button type="button" class="button danger" disabled={busy} onClick={() => run(rewind())}>
              Rewind to here
            </button>
          </div>
        </section>
        {failure}
      </div>
    </Dialog>
  );
}
