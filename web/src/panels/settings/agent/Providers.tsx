import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Provider } from '../../../protocol';
import { EntryForm, Lines, SecretField, Select, Text, Tick, useEntry } from './Form';
import { Row, RowButton } from './Row';
import { setup } from './setup';

const types: Record<string, string> = { openai: 'OpenAI-compatible', azure: 'Azure OpenAI', anthropic: 'Anthropic' };
const examples: Record<string, string> = {
  openai: 'https://api.openai.com/v1',
  azure: 'https://NAME.openai.azure.com',
  anthropic: 'https://api.anthropic.com',
};
const blank: Provider = { name: '', type: 'openai', url: '', key: {}, models: [] };

export function Providers(): VNode {
  const [editing, setEditing] = useState<Provider>();
  const providers = setup.value.providers ?? [];
  return (
    <section>
      <p class="muted">A provider’s models appear in the model picker. Its key is sealed, and never shown again.</p>
      <ul class="parts">
        {providers.map((provider) => (
          <Row
            key={provider.name}
            name={provider.name}
            badges={<span class="badge">{types[provider.type]}</span>}
            hints={[provider.url, provider.models?.join(', ')]}
          >
            <div class="actions">
              <RowButton verb="Edit" name={provider.name} onClick={() => setEditing(provider)} />
            </div>
          </Row>
        ))}
      </ul>
      <button type="button" class="button add" onClick={() => setEditing(blank)}>
        Add provider
      </button>
      {editing && <ProviderForm saved={editing} onClose={() => setEditing(undefined)} />}
    </section>
  );
}

function ProviderForm({ saved, onClose }: { saved: Provider; onClose(): void }): VNode {
  const [provider, set] = useEntry(saved);
  const { type } = provider;
  return (
    <EntryForm noun="provider" was={{ part: 'provider', id: saved.name }} entry={{ provider }} onClose={onClose}>
      <Text label="Name" required placeholder={type} value={provider.name} onChange={set('name')} />
      <Select label="Type" of={types} value={type} onChange={set('type')} />
      <Text label="Address" required placeholder={examples[type]} value={provider.url} onChange={set('url')} />
      <SecretField label="API key" hint="A local server may need none." value={provider.key} onChange={set('key')} />
      <Lines
        label="Models"
        required
        hint={type === 'azure' ? 'Your deployments’ names, one a line.' : 'One a line, as the provider spells them.'}
        value={provider.models ?? []}
        onChange={set('models')}
      />
      {type === 'azure' && (
        <Text label="API version" placeholder="Automatic" value={provider.apiVersion} onChange={set('apiVersion')} />
      )}
      {type !== 'anthropic' && (
        <Tick label="Use the Responses API" value={provider.responses} onChange={set('responses')} />
      )}
    </EntryForm>
  );
}
