import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Glyph } from '../input/Glyph';
import { codeOf } from '../net/failure';
import { Dialog } from '../panels/Dialog';
import { closePanel } from '../panels/Overlay';
import type { ChangedFile, ChangedFiles } from '../protocol';
import { connection, conversation } from '../state/chat';
import { baseName, count } from '../ui/format';
import { Icon } from '../ui/Icon';
import { Empty, Failed, Loading } from '../ui/Placeholder';
import { useRequest } from '../ui/useRequest';
import { FileDiff, type Scope } from './FileDiff';
import './changes.css';

/** How many files are drawn at a time, and up to how many they start open. */
const PAGE = 100;
const FEW = 5;

export function Panel(): VNode {
  const { session } = conversation.value;
  const where = conversation.value.where();
  const [uncommitted, setUncommitted] = useState(false);
  const [filter, setFilter] = useState('');
  const [refreshes, setRefreshes] = useState(0);
  // The files may have changed whenever a turn has ended, or the connection was away.
  const version = `${refreshes} ${session.value?.status} ${connection.state.value === 'open'}`;
  const { result, error, retry } = useRequest('changes', { ...where, uncommitted }, version);
  return (
    <Dialog title="Changes" class="changes" onClose={closePanel}>
      {result && (
        <div class="toolbar">
          <input
            type="search"
            class="field"
            aria-label="Filter files"
            placeholder="Filter files"
            onInput={(event) => setFilter(event.currentTarget.value)}
          />
          {result.trunk && (
            <select
              class="field"
              aria-label="Compare with"
              onChange={(event) => setUncommitted(event.currentTarget.selectedIndex > 0)}
            >
              <option>Since {result.trunk}</option>
              <option selected={uncommitted}>Uncommitted</option>
            </select>
          )}
          <button type="button" class="ghost" aria-label="Refresh" onClick={() => setRefreshes(refreshes + 1)}>
            <Glyph name="refresh" />
          </button>
        </div>
      )}
      {error &&
        (codeOf(error) === 'notFound' ? <Empty>{error.message}</Empty> : <Failed error={error} retry={retry} />)}
      {!error && !result && <Loading />}
      {result && <Files changes={result} filter={filter} scope={{ where, base: result.base, version }} />}
    </Dialog>
  );
}

function Files({ changes, filter, scope }: { changes: ChangedFiles; filter: string; scope: Scope }): VNode {
  const [shown, setShown] = useState(PAGE);
  const all = changes.files ?? [];
  const wanted = filter.trim().toLowerCase();
  const files = all.filter(({ path }) => path.toLowerCase().includes(wanted));
  if (all.length === 0) return <Empty>Nothing has changed.</Empty>;
  return (
    <div class="files">
      <p class="muted" role="status">
        {wanted && `${files.length.toLocaleString('en')} of `}
        {count(all.length, 'file')}
        {changes.more ? `, and ${changes.more.toLocaleString('en')} more that are not listed.` : '.'} Choose a line to
        comment on it.
      </p>
      {files.slice(0, shown).map((file) => (
        <File key={`${file.status === 'untracked'} ${file.path}`} file={file} scope={scope} few={all.length <= FEW} />
      ))}
      {files.length > shown && (
        <button type="button" class="ghost more" onClick={() => setShown(shown + PAGE)}>
          Show more files
        </button>
      )}
    </div>
  );
}

const badges = { added: 'New', untracked: 'New', deleted: 'Deleted', renamed: 'Renamed', modified: '' };

function File({ file, scope, few }: { file: ChangedFile; scope: Scope; few: boolean }): VNode {
  const [open, setOpen] = useState(few);
  const { path, from, status, added, removed } = file;
  const name = baseName(path);
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary title={path}>
        <Icon name="chevron" />
        <span class="path">
          <b class="clip">{name}</b>{' '}
          <span class="muted clip">
            {path.slice(0, path.lastIndexOf(name))}
            {from && ` from ${from}`}
          </span>
        </span>
        {badges[status] && <span class="badge">{badges[status]}</span>}
        {added && <span class="plus">+{added}</span>}
        {removed && <span class="error">−{removed}</span>}
      </summary>
      {open && <FileDiff file={file} scope={scope} />}
    </details>
  );
}
