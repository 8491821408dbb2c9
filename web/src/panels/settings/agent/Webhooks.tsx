import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { type Parameter, type Webhook, type WebhookReply, WebhookSeconds } from '../../../protocol';
import { connection } from '../../../state/chat';
import { Dialog } from '../../Dialog';
import { useAction } from '../../useAction';
import { EntryForm, List, Secrets, Select, Text, Tick, Timeout, useEntry } from './Form';
import { Row, RowButton, toggleOf } from './Row';
import { setup } from './setup';

const methods = { POST: 'POST, with a JSON body', GET: 'GET, with a query' };
const types = { string: 'Text', number: 'Number', integer: 'Whole number', boolean: 'Yes or no' };
const blank: Webhook = { name: '', description: '', url: '', method: 'POST' };

export function Webhooks(): VNode {
  const [editing, setEditing] = useState<Webhook>();
  const [testing, setTesting] = useState<Webhook>();
  const hooks = setup.value.webhooks ?? [];
  return (
    <section>
      {hooks.length === 0 && <p class="muted">None yet. A webhook is a tool that makes one request to your address.</p>}
      <ul class="parts">
        {hooks.map((hook) => (
          <Row
            key={hook.name}
            name={hook.name}
            badges={hook.skipApproval && <span class="badge waiting">Runs without asking</span>}
            hints={[hook.description, `${hook.method} ${hook.url}`]}
            toggle={toggleOf({ part: 'webhook', id: hook.name })}
          >
            <div class="actions">
              <RowButton verb="Test" name={hook.name} onClick={() => setTesting(hook)} />
              <RowButton verb="Edit" name={hook.name} onClick={() => setEditing(hook)} />
            </div>
          </Row>
        ))}
      </ul>
      <button type="button" class="button add" onClick={() => setEditing(blank)}>
        Add webhook
      </button>
      {editing && <WebhookForm saved={editing} onClose={() => setEditing(undefined)} />}
      {testing && <Trial hook={testing} onClose={() => setTesting(undefined)} />}
    </section>
  );
}

function WebhookForm({ saved, onClose }: { saved: Webhook; onClose(): void }): VNode {
  const [webhook, set] = useEntry(saved);
  return (
    <EntryForm noun="webhook" was={{ part: 'webhook', id: saved.name }} entry={{ webhook }} onClose={onClose}>
      <Text label="Name" required placeholder="deploy_preview" value={webhook.name} onChange={set('name')} />
      <Text
        label="Description"
        required
        hint="The agent reads this to decide when to use it."
        value={webhook.description}
        onChange={set('description')}
      />
      <Text
        label="Address"
        required
        hint="The address is not kept secret. Put a token in a header."
        placeholder="https://example.com/hook"
        value={webhook.url}
        onChange={set('url')}
      />
      <Select label="Method" of={methods} value={webhook.method} onChange={set('method')} />
      <Secrets noun="Header" value={webhook.headers} onChange={set('headers')} />
      <List<Parameter>
        noun="Parameter"
        blank={{ name: '', type: 'string' }}
        value={webhook.parameters}
        onChange={set('parameters')}
      >
        {(p, put) => (
          <>
            <Text label="Parameter" required value={p.name} onChange={(name) => put({ ...p, name })} />
            <Select label="Type" of={types} value={p.type} onChange={(type) => put({ ...p, type })} />
            <Text label="Meaning" value={p.description} onChange={(description) => put({ ...p, description })} />
            <Tick label="Required" value={p.required} onChange={(required) => put({ ...p, required })} />
          </>
        )}
      </List>
      <Timeout placeholder={String(WebhookSeconds)} value={webhook.timeout} onChange={set('timeout')} />
      <Tick label="Run without asking me" value={webhook.skipApproval} onChange={set('skipApproval')} />
    </EntryForm>
  );
}

/** What is not of its type stays text, and the worker says so. */
function typed(text: string, type: string): unknown {
  if (type === 'boolean') return text === 'true';
  return type === 'string' || !Number.isFinite(Number(text)) ? text : Number(text);
}

function Trial({ hook, onClose }: { hook: Webhook; onClose(): void }): VNode {
  const [values, set] = useEntry<Record<string, string>>(Object.create(null));
  const [reply, setReply] = useState<WebhookReply>();
  const { run, busy, failure } = useAction();
  const parameters = hook.parameters ?? [];
  function submit(event: Event): void {
    event.preventDefault();
    if (busy) return;
    const given = parameters.flatMap(({ name, type }) => (values[name] ? [[name, typed(values[name], type)]] : []));
    setReply(undefined);
    run(connection.request('testWebhook', { name: hook.name, arguments: Object.fromEntries(given) }).then(setReply));
  }
  return (
    <Dialog title={`Test ${hook.name}`} class="entry-form" onClose={onClose}>
      <form onSubmit={submit}>
        <div class="dialog-body">
          <p class="muted plain">
            This makes a real {hook.method} request to {hook.url}
          </p>
          {parameters.map(({ name, type, description, required }) => {
            const field = { label: name, hint: description, required, value: values[name] ?? '', onChange: set(name) };
            return type === 'boolean' ? (
              <Select key={name} {...field} of={{ '': 'Not given', true: 'Yes', false: 'No' }} />
            ) : (
              <Text key={name} {...field} />
            );
          })}
          <div role="status" class="reply">
            {reply && <span class={`badge ${reply.status < 300 ? 'live' : 'failed'}`}>HTTP {reply.status}</span>}
            {reply?.body && (
              // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it.
              <pre class="plain" tabIndex={0}>
                {reply.body}
              </pre>
            )}
          </div>
        </div>
        <footer class="actions">
          {failure}
          <button type="submit" class="button primary">
            {busy && <span class="spinner" />}
            Call it
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
