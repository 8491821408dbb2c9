import type { VNode } from 'preact';
import { touchOnly } from '../chat/keys';
import { Dialog } from '../panels/Dialog';
import { closePanel, openPanel } from '../panels/Overlay';
import { draft } from '../state/chat';
import { field, replaceText } from './field';
import { Glyph, type GlyphName } from './Glyph';
import { pickFiles, Recognition, withSpeech } from './hooks';
import './add.css';

/** Types the character that opens a list. */
function begin(sign: string): void {
  const at = sign === '/' ? 0 : field.selectionEnd;
  const [before, after] = [draft.text.value[at - 1], draft.text.value[at]].map((next) => (next?.trim() ? ' ' : ''));
  replaceText(at, at, before + sign + after, after?.length);
}

export function Panel(): VNode {
  const touch = touchOnly();
  return (
    <Dialog title="Add to this chat" class="add" onClose={closePanel}>
      <div>
        <Choice icon="file" label="Files or photos" run={() => pickFiles()} />
        {touch && <Choice icon="camera" label="Camera" run={() => pickFiles('camera')} />}
        <Choice icon="folder" label="Folder" run={() => pickFiles('folder')} />
        <p class="muted">Up to 5 at a time, of 10 MB each. You can also drop or paste them.</p>
        <Choice icon="at" label="File in the workspace" run={() => begin('@')} />
        <Choice icon="issue" label="Issue or pull request" run={() => begin('#')} />
        <Choice icon="slash" label="Command or prompt file" run={() => begin('/')} />
        {Recognition && (
          <Choice icon="microphone" label="Dictation" run={() => withSpeech((speech) => speech.toggleDictation())} />
        )}
        {!touch && <Choice icon="keyboard" label="Keyboard shortcuts" run={() => openPanel('keys')} />}
      </div>
    </Dialog>
  );
}

function Choice({ icon, label, run }: { icon: GlyphName; label: string; run(): void }): VNode {
  const choose = (event: Event) => {
    // Nothing else can take the focus while the dialog is open, and its removal comes only with the next render.
    (event.currentTarget as Element).closest('dialog')?.close();
    closePanel();
    run();
  };
  return (
    <button type="button" class="entry" onClick={choose}>
      <Glyph name={icon} />
      {label}
    </button>
  );
}
