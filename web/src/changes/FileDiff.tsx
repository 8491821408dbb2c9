import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { reveal } from '../chat/exact';
import type { ChangedFile, Where } from '../protocol';
import { Empty, Failed, Loading } from '../ui/Placeholder';
import { useRequest } from '../ui/useRequest';
import { Comment, comments } from './Comment';
import { type Line, parseDiff } from './lines';

const PAGE = 400;
/** A minified file is one line, which nobody reads and a phone cannot lay out. */
const MAX_LINE_CHARS = 2000;

/** What the files are compared with. The version changes when they may have. */
export interface Scope {
  where: Where;
  base: string;
  version: string;
}

export function FileDiff({ file, scope: { where, base, version } }: { file: ChangedFile; scope: Scope }): VNode {
  const { result, error, retry } = useRequest('diff', { ...where, base, file }, version);
  const lines = useMemo(() => parseDiff(result?.text ?? ''), [result?.text]);
  const [shown, setShown] = useState(PAGE);
  if (!result) return error ? <Failed error={error} retry={retry} /> : <Loading />;
  if (lines.length === 0) return <Empty>There are no lines to show.</Empty>;
  const first = lines.findIndex(({ number }) => number);
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keys come from the lines, which are buttons.
    <div class="lines" onKeyDown={moveFocus}>
      {lines.slice(0, shown).map((line, index) => (
        <Row key={index} dir={where.dir} path={file.path} line={line} first={index === first} />
      ))}
      {lines.length > shown ? (
        <button type="button" class="ghost more" onClick={() => setShown(shown + 2 * PAGE)}>
          Show more lines
        </button>
      ) : (
        result.clipped && <p class="line remark">The rest is past the limit of 1 MB.</p>
      )}
    </div>
  );
}

/** A file is one stop for Tab, and the arrows move among its lines. */
function moveFocus(event: KeyboardEvent): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const rows = step ? [...(event.currentTarget as Element).querySelectorAll<HTMLElement>('button.line')] : [];
  const at = rows.indexOf(event.target as HTMLElement);
  if (!step || at < 0) return;
  event.preventDefault();
  rows[at + step]?.focus();
}

const signs: Partial<Record<Line['kind'], string>> = { added: '+', removed: '−' };

function Row({ dir, path, line, first }: { dir: string; path: string; line: Line; first: boolean }): VNode {
  const { kind, number } = line;
  const key = JSON.stringify([dir, path, kind === 'removed', number]);
  const [writing, setWriting] = useState(() => comments.has(key));
  const text = line.text.length > MAX_LINE_CHARS ? `${line.text.slice(0, MAX_LINE_CHARS)}…` : line.text;
  if (!number) return <p class={`line ${kind}`}>{text}</p>;
  return (
    <>
      <button
        type="button"
        class={`line ${kind}`}
        tabIndex={first ? 0 : -1}
        aria-expanded={writing}
        onClick={() => getSelection()?.isCollapsed !== false && setWriting(!writing)}
      >
        <span>{number}</span> <span>{signs[kind]}</span> <code>{reveal(text)}</code>
      </button>
      {writing && <Comment id={key} path={path} line={line} onClose={() => setWriting(false)} />}
    </>
  );
}
