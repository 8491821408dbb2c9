import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { configure } from '../state/chat';
import { Icon, type IconName } from '../ui/Icon';
import { Empty, Failed, Loading } from '../ui/Placeholder';
import { useRequest } from '../ui/useRequest';
import { Dialog } from './Dialog';
import { closePanel } from './Overlay';
import { useAction } from './useAction';
import './directory.css';

/** Starts a session in a clone of its own: first the repository, then the branch. */
export function Panel(): VNode {
  const [repository, setRepository] = useState('');
  return (
    <Dialog title={repository || 'Repository'} onClose={closePanel}>
      {repository ? (
        <Branches repository={repository} onBack={() => setRepository('')} />
      ) : (
        <Repositories onPick={setRepository} />
      )}
    </Dialog>
  );
}

function Repositories({ onPick }: { onPick(name: string): void }): VNode {
  const { result, error, retry } = useRequest('repositories', undefined);
  return (
    <Chooser
      label="Find a repository, or type owner/name"
      icon="folder"
      entries={result?.map(({ name, description }) => ({ name, note: description }))}
      offer={(typed) => /^[\w-]+\/[\w.-]+$/.test(typed) && 'Not among your own'}
      failure={error && <Failed error={error} retry={retry} />}
      onPick={onPick}
    />
  );
}

function Branches({ repository, onBack }: { repository: string; onBack(): void }): VNode {
  const { result, error, retry } = useRequest('branches', { repository });
  const { run, failure } = useAction();
  const others = result?.others?.map((name) => ({ name })) ?? [];
  return (
    <Chooser
      label="Find a branch, or name a new one"
      icon="branch"
      entries={result && [{ name: result.default, note: 'Default' }, ...others]}
      offer={(typed) => !!result && /^\w\S*$/.test(typed) && 'New branch'}
      failure={error ? <Failed error={error} retry={retry} /> : failure}
      onPick={(branch) => run(configure({ repository, branch, cwd: '' }).then(closePanel))}
      onBack={onBack}
    />
  );
}

interface Entry {
  name: string;
  note?: string;
}

interface ChooserProps {
  label: string;
  icon: IconName;
  entries?: Entry[];
  /** What to say about a typed name that is not listed, if it can be chosen all the same. */
  offer(typed: string): string | false;
  failure?: VNode;
  onPick(name: string): void;
  onBack?(): void;
}

function Chooser({ label, icon, entries, offer, failure, onPick, onBack }: ChooserProps): VNode {
  const [text, setText] = useState('');
  const typed = text.trim();
  const shown = entries?.filter(({ name }) => name.toLowerCase().includes(typed.toLowerCase())) ?? [];
  const exact = shown.find(({ name }) => name === typed);
  const note = !exact && offer(typed);
  if (note) shown.push({ name: typed, note });

  function submit(event: Event): void {
    event.preventDefault();
    const first = exact ?? shown[0];
    if (first) onPick(first.name);
  }

  return (
    <form class="dialog-body" onSubmit={submit}>
      <input
        ref={focusOnce}
        autofocus
        class="field"
        aria-label={label}
        placeholder={label}
        autocapitalize="off"
        spellcheck={false}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <div class="folders">
        {onBack && (
          <button type="button" class="entry" onClick={onBack}>
            <Icon name="back" />
            All repositories
          </button>
        )}
        {failure}
        {!failure && !entries && <Loading />}
        {shown.map(({ name, note }) => (
          <button key={name} type="button" class="entry" onClick={() => onPick(name)}>
            <Icon name={icon} />
            <span class="clip">
              {name} <span class="muted">{note}</span>
            </span>
          </button>
        ))}
        {entries && !shown.length && <Empty>{typed ? 'Nothing has that name.' : 'There are none yet.'}</Empty>}
      </div>
    </form>
  );
}

/** A dialog heeds autofocus only as it opens, and the second step's field comes later. */
function focusOnce(input: HTMLInputElement | null): void {
  input?.focus();
}
