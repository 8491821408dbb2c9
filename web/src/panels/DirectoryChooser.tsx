import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { connection } from '../state/chat';
import { baseName } from '../ui/format';
import { Icon, type IconName } from '../ui/Icon';
import { Empty, Failed, Loading } from '../ui/Placeholder';
import { useRequest } from '../ui/useRequest';
import { Dialog } from './Dialog';
import { useAction } from './useAction';
import './directory.css';

interface Props {
  start: string;
  onChoose(path: string): Promise<unknown>;
  onClose(): void;
}

/** Browses the worker's directories. A path can also be typed. */
export function DirectoryChooser({ start, onChoose, onClose }: Props): VNode {
  const [path, setPath] = useState(start);
  const [typed, setTyped] = useState<string>();
  const { result, args, error, retry } = useRequest('directories', { path });
  const { run, busy, failure } = useAction();
  const shown = typed ?? (args?.path === path && !error ? (result?.path ?? path) : path);

  function go(to: string): void {
    setPath(to);
    setTyped(undefined);
  }

  function submit(event: Event): void {
    event.preventDefault();
    go(shown);
  }

  async function choose(): Promise<void> {
    const absolute = await connection.request('directories', { path: shown });
    await onChoose(absolute.path);
    onClose();
  }

  const entry = (icon: IconName, name: string, to: string) => (
    <button key={to} type="button" class="entry" onClick={() => go(to)}>
      <Icon name={icon} />
      <span class="clip">{name}</span>
    </button>
  );

  return (
    <Dialog title="Working directory" onClose={onClose}>
      <form class="dialog-body" onSubmit={submit}>
        <input
          class="field"
          aria-label="Path"
          autocapitalize="off"
          spellcheck={false}
          value={shown}
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
        <div class="folders">
          {error && <Failed error={error} retry={retry} />}
          {!error && !result && <Loading />}
          {!error && result && (
            <>
              {result.parent && entry('back', 'Up one level', result.parent)}
              {result.children?.map((child) => entry('folder', baseName(child), child))}
              {!result.children?.length && <Empty>There are no folders inside.</Empty>}
            </>
          )}
        </div>
        {failure}
        <div class="actions">
          <button type="button" class="button primary" disabled={busy} onClick={() => run(choose())}>
            Use this directory
          </button>
        </div>
      </form>
    </Dialog>
  );
}
