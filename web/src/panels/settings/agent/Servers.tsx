import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { GitHubServer, type MCPServer, type ServerStatus } from '../../../protocol';
import { connection, conversation } from '../../../state/chat';
import { useRequest } from '../../../ui/useRequest';
import { useAction } from '../../useAction';
import { Section } from '../Section';
import { EntryForm, Lines, Secrets, Select, Text, Timeout, useEntry } from './Form';
import { Problems, placeOf, WithInventory } from './Found';
import { Row, RowButton, toggleOf } from './Row';
import { directory, setup } from './setup';

const POLL_MS = 1500;
const types = { http: 'HTTP', sse: 'Server-sent events', stdio: 'A command (stdio)' };
/** Each status in words, and the class that colours its badge. */
const statuses: Record<string, [string, string]> = {
  connected: ['Connected', 'live'],
  pending: ['Connecting', 'waiting'],
  'needs-auth': ['Needs a sign-in', 'waiting'],
  failed: ['Failed', 'failed'],
};

/** The state of the servers in the chat behind the dialog. */
function useStatuses(): Record<string, ServerStatus | undefined> {
  const [beat, setBeat] = useState(0);
  const { result, error } = useRequest('serverStatus', { session: conversation.value.id }, beat);
  // The next request waits for the last reply, so that none pile up while the connection is down.
  useEffect(() => {
    const timer = setTimeout(() => setBeat((last) => last + 1), POLL_MS);
    return () => clearTimeout(timer);
  }, [result, error]);
  return result?.servers ?? {};
}

export function Servers(): VNode {
  const [editing, setEditing] = useState<MCPServer>();
  const live = useStatuses();
  const own = setup.value.servers ?? [];
  return (
    <>
      <Section title="Yours">
        {own.length === 0 && <p class="muted">None yet. A server gives the agent more tools.</p>}
        <ul class="parts">
          {own.map((server) => (
            <ServerRow
              key={server.name}
              name={server.name}
              hints={[server.url ?? [server.command, ...(server.args ?? [])].join(' ')]}
              status={live[server.name]}
              onEdit={() => setEditing(server)}
            />
          ))}
        </ul>
        <button type="button" class="button add" onClick={() => setEditing({ name: '', type: 'http' })}>
          Add server
        </button>
      </Section>
      <Section title="Built in, and found in files">
        <WithInventory>
          {(inventory) => (
            <>
              <ul class="parts">
                {inventory.found
                  ?.filter(({ part }) => part === 'server')
                  .map((found) => (
                    <ServerRow
                      key={found.id}
                      {...found}
                      hints={[found.description, placeOf(found, inventory), found.blocked]}
                      status={live[found.name]}
                    />
                  ))}
              </ul>
              <Problems inventory={inventory} part="server" />
            </>
          )}
        </WithInventory>
      </Section>
      {editing && <ServerForm saved={editing} onClose={() => setEditing(undefined)} />}
    </>
  );
}

interface RowProps {
  name: string;
  source?: string;
  blocked?: string;
  hints: (string | undefined)[];
  status: ServerStatus | undefined;
  onEdit?(): void;
}

function ServerRow({ name, source, blocked, hints, status, onEdit }: RowProps): VNode {
  const [tested, setTested] = useState<ServerStatus>();
  const { run, busy, failure } = useAction();
  const toggle = toggleOf({ part: 'server', id: name });
  const [words, colour] = (toggle.on && statuses[status?.status ?? '']) || [];
  const error = (tested ?? status)?.error;
  useEffect(() => setTested(undefined), [setup.value.revision]);
  function test(): void {
    setTested(undefined);
    run(connection.request('testServer', { name, path: directory() }).then(setTested));
  }
  const badges = (
    <>
      {source && <span class="badge">{source}</span>}
      {words && <span class={`badge ${colour}`}>{words}</span>}
    </>
  );
  return (
    <Row name={name} badges={badges} hints={hints} toggle={blocked ? undefined : toggle}>
      {!blocked && name !== GitHubServer && (
        <div class="actions">
          <RowButton verb="Test" name={name} busy={busy} onClick={test} />
          {onEdit && <RowButton verb="Edit" name={name} onClick={onEdit} />}
        </div>
      )}
      <p role="status" class={error ? 'error plain' : 'muted plain'}>
        {error || (tested && describe(tested))}
      </p>
      {failure}
    </Row>
  );
}

function describe({ status, tools }: ServerStatus): string {
  if (status === 'connected') return `It works. Its tools: ${tools?.join(', ') ?? 'none'}.`;
  if (status !== 'needs-auth') return `Its status is “${status}”.`;
  return 'It asks for a sign-in. Give it a token in a header or, on your own machine, sign in with /mcp in the Copilot CLI.';
}

function ServerForm({ saved, onClose }: { saved: MCPServer; onClose(): void }): VNode {
  const [server, set] = useEntry(saved);
  return (
    <EntryForm noun="server" was={{ part: 'server', id: saved.name }} entry={{ server }} onClose={onClose}>
      <Text label="Name" required placeholder="docs" value={server.name} onChange={set('name')} />
      <Select label="Type" of={types} value={server.type} onChange={set('type')} />
      {server.type === 'stdio' ? (
        <>
          <Text label="Command" required placeholder="npx" value={server.command} onChange={set('command')} />
          <Lines label="Arguments" hint="One a line, without quotes." value={server.args} onChange={set('args')} />
          <Secrets noun="Variable" value={server.env} onChange={set('env')} />
        </>
      ) : (
        <>
          <Text
            label="Address"
            required
            hint="The address is not kept secret. Put a token in a header."
            placeholder="https://example.com/mcp"
            value={server.url}
            onChange={set('url')}
          />
          <Secrets noun="Header" value={server.headers} onChange={set('headers')} />
        </>
      )}
      <Lines label="Tools" hint="One a line. Empty means all of them." value={server.tools} onChange={set('tools')} />
      <Timeout placeholder="Automatic" value={server.timeout} onChange={set('timeout')} />
    </EntryForm>
  );
}
