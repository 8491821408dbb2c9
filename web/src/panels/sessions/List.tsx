import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Query, Summary } from '../../protocol';
import { libraryVersion } from '../../state/chat';
import { count } from '../../ui/format';
import { Empty, Failed, Loading } from '../../ui/Placeholder';
import { useRequest } from '../../ui/useRequest';
import { HEADING_HEIGHT, Layout } from './layout';
import { SessionRow } from './SessionRow';

const ROW_HEIGHT = 60;
const SNIPPET_HEIGHT = 22;
/** The list holds three pages: the one at the top of the screen and its neighbours. */
const PAGE = 30;
/** Rows drawn beyond each edge of the screen, so that the keyboard always has a next one to go to. */
const OVERSCAN = 4;

interface Props {
  query: Query;
  selected?: Summary;
  onSelect(session: Summary): void;
  /** Controls for the bar above the list. */
  children: ComponentChildren;
}

/** A list that fetches and draws only the sessions near the screen, however many there are. */
export function List({ query, selected, onSelect, children }: Props): VNode {
  const scroller = useRef<HTMLDivElement>(null);
  const queryKey = JSON.stringify(query);
  const [position, setPosition] = useState({ queryKey, index: 0 });
  const first = position.queryKey === queryKey ? position.index : 0;
  useLayoutEffect(() => {
    scroller.current?.scrollTo(0, 0);
    setPosition({ queryKey, index: 0 });
  }, [queryKey]);

  const range = { offset: Math.max(0, Math.floor(first / PAGE) - 1) * PAGE, limit: 3 * PAGE };
  const { result, args, error, retry } = useRequest('list', { ...query, ...range }, libraryVersion.value);
  const layout = useMemo(
    () => new Layout(result?.total ?? 0, result?.groups ?? [], ROW_HEIGHT + (args?.search ? SNIPPET_HEIGHT : 0)),
    [result],
  );

  const rows: VNode[] = [];
  const last = first + Math.ceil(innerHeight / layout.rowHeight) + OVERSCAN;
  for (let index = Math.max(0, first - OVERSCAN); index <= last; index++) {
    const session = result?.sessions?.[index - (args?.offset ?? 0)];
    if (!session) continue;
    const top = layout.topOf(index);
    const group = layout.groupStartingAt(index);
    if (group) {
      rows.push(
        <h3 key={`group ${group.name}`} style={{ top: `${top - HEADING_HEIGHT}px`, height: `${HEADING_HEIGHT}px` }}>
          <span class="clip">{group.name || 'No project'}</span> <span class="muted">{group.count}</span>
        </h3>,
      );
    }
    rows.push(
      <div
        key={session.id}
        class={session.id === selected?.id ? 'session selected' : 'session'}
        style={{ top: `${top}px`, height: `${layout.rowHeight}px` }}
      >
        <SessionRow session={session} grouped={!!args?.grouped} onSelect={onSelect} />
      </div>,
    );
  }

  return (
    <>
      <div class="list-bar">
        <span class="muted clip" role="status">
          {result && count(result.total, 'session')}
          {!!result?.indexing && ` · indexing ${result.indexing.toLocaleString('en')}`}
        </span>
        {children}
      </div>
      {error && <Failed error={error} retry={retry} />}
      {!error && !result && <Loading />}
      {!error && result?.total === 0 && (
        <Empty>
          {args?.search ? `Nothing matches “${args.search}”.` : 'There are no sessions yet. Start a chat to make one.'}
        </Empty>
      )}
      <div
        class="session-list"
        ref={scroller}
        onScroll={({ currentTarget }) => setPosition({ queryKey, index: layout.indexAt(currentTarget.scrollTop) })}
      >
        <div style={{ height: `${layout.height}px` }}>{rows}</div>
      </div>
    </>
  );
}
