import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Item, Tool } from '../protocol';
import { attempt, connection, conversation } from '../state/chat';
import { baseName } from '../ui/format';
import { Icon } from '../ui/Icon';
import { Diff, reveal, settle } from './exact';
import './tool.css';

export function ToolCall({ item, tool }: { item: Item; tool: Tool }): VNode {
  const [chosen, setChosen] = useState<boolean>();
  // What ran and what changed is worth reading. What was only looked at is not, unless it failed.
  const open = chosen ?? (!!tool.command || !!tool.diff || item.status === 'failed');
  return (
    <details open={open} onToggle={({ currentTarget }) => currentTarget.open !== open && setChosen(!open)}>
      <summary>
        <Icon name={tool.command ? 'terminal' : tool.path ? 'file' : 'tool'} />
        <span class="clip">
          {tool.title || tool.name} {tool.path && <code title={tool.path}>{baseName(tool.path)}</code>}
        </span>
        <Outcome item={item} />
        <Icon name="chevron" />
      </summary>
      {open && <Body key={item.status} item={item} />}
    </details>
  );
}

function Outcome({ item: { status, tool } }: { item: Item }): VNode {
  switch (status) {
    case 'running':
      return <span class="spinner" role="img" aria-label="Running" />;
    case 'done':
      return (
        <span class="succeeded" role="img" aria-label="Succeeded">
          <Icon name="check" />
        </span>
      );
    case 'failed':
      return <span class="badge failed">Failed{tool?.exitCode ? ` · exit ${tool.exitCode}` : ''}</span>;
    default:
      return <span class={`badge ${status}`}>{status === 'denied' ? 'Denied' : 'Interrupted'}</span>;
  }
}

function Body({ item }: { item: Item }): VNode {
  const [whole, setWhole] = useState<Item>();
  const { text, tool, status } = whole ?? item;
  const { command, path, diff, clipped, arguments: input } = tool ?? {};
  const output = diff && status === 'done' ? '' : settle(text);
  const showAll = () =>
    attempt(connection.request('output', { session: conversation.value.id, id: item.id }).then(setWhole));
  return (
    <>
      {command && <pre class="command">{reveal(command)}</pre>}
      {!diff && [path, input].map((detail) => detail && <pre key={detail}>{reveal(detail)}</pre>)}
      {(diff || output) && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
        <div class={diff ? 'result' : 'result tail'} tabIndex={0}>
          {diff && <Diff diff={diff} named={!!path} />}
          {output && <pre>{output}</pre>}
        </div>
      )}
      {clipped && whole && <p class="muted">This is past the limit of 2 MB. Export the session to get all of it.</p>}
      {clipped && !whole && status !== 'running' && (
        <button type="button" class="ghost" onClick={showAll}>
          Show all
        </button>
      )}
    </>
  );
}
