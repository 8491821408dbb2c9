import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Attachments, ReadAloud } from '../input/hooks';
import type { Item } from '../protocol';
import type { Row } from '../state/transcript';
import { CopyButton } from '../ui/CopyButton';
import { Icon, IconButton } from '../ui/Icon';
import { revisit } from '../workbench/turn';
import { RichText } from './RichText';
import { ToolCall } from './ToolCall';

/** The rows of each sub-agent, by the id of the tool call that started it. */
type Nests = Map<string | undefined, Row[]>;

export function Rows({ rows }: { rows: Row[] }): VNode {
  const nests: Nests = new Map();
  const earlier = new Set<string | undefined>();
  for (const row of rows) {
    // A parent may be on a page that has not been loaded.
    const parent = earlier.has(row.parent) ? row.parent : undefined;
    if (!nests.get(parent)?.push(row)) nests.set(parent, [row]);
    earlier.add(row.id);
  }
  return <Nest nests={nests} />;
}

function Nest({ nests, parent }: { nests: Nests; parent?: string }): VNode {
  // A row without a sub-agent gets the same props each time, and so is not drawn again.
  const views = nests.get(parent)?.map((row) => <RowView key={row.id} row={row} nests={nests.has(row.id) && nests} />);
  return <>{views}</>;
}

function RowView({ row, nests }: { row: Row; nests: Nests | false }): VNode {
  const item = row.item.value;
  return (
    <div class={`item ${item.kind} ${item.status}`} data-item={item.id}>
      <Content item={item} />
      {item.status === 'interrupted' && item.kind === 'assistant' && <span class="badge interrupted">Interrupted</span>}
      {nests && (
        <div class="nest">
          <Nest nests={nests} parent={row.id} />
        </div>
      )}
    </div>
  );
}

function Content({ item }: { item: Item }): VNode {
  const running = item.status === 'running';
  if (item.tool) return <ToolCall item={item} tool={item.tool} />;
  if (item.kind === 'reasoning') return <Thinking item={item} />;
  if (item.kind === 'user') {
    return (
      <>
        <Attachments list={item.attachments} />
        {item.text && <p class="plain">{item.text}</p>}
        <IconButton icon="rewind" label="Try this turn again" onClick={() => revisit(item)} />
      </>
    );
  }
  if (item.kind !== 'assistant') return <p class="plain">{item.text}</p>;
  return (
    <>
      <RichText text={item.text} streaming={running} />
      {!running && <CopyButton label="Copy answer" text={item.text} />}
      {!running && <ReadAloud id={item.id} />}
    </>
  );
}

/** It is open while the thought streams and closed afterwards, unless the reader has chosen. */
function Thinking({ item: { text, status } }: { item: Item }): VNode {
  const [chosen, setChosen] = useState<boolean>();
  const running = status === 'running';
  const open = chosen ?? running;
  return (
    <details open={open} onToggle={({ currentTarget }) => currentTarget.open !== open && setChosen(!open)}>
      <summary>
        Thinking
        <Icon name="chevron" />
        {status === 'interrupted' && <span class="badge interrupted">Interrupted</span>}
      </summary>
      <RichText text={text} streaming={running} />
    </details>
  );
}
