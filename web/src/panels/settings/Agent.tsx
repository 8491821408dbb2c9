import type { ComponentType, VNode } from 'preact';
import { Icon } from '../../ui/Icon';
import { lazy } from '../../ui/lazy';
import { Failed, Loading } from '../../ui/Placeholder';
import { Section } from './Section';

const module = lazy(() => import('./agent/pages'));

const hints = {
  'MCP servers': 'GitHub’s tools, and any others that you connect',
  'Webhook tools': 'HTTP requests that the agent may make',
  'Model keys': 'Your own OpenAI-compatible, Azure or Anthropic models',
  'Agents, skills and prompts': 'Found in your Copilot home and the repository',
  Instructions: 'What the agent is told in every chat',
  'Built-in tools': 'The shell, editing, search and the rest',
  Approvals: 'What may run without asking you',
};

export type PageName = keyof typeof hints;
export type Pages = Record<PageName, ComponentType>;

/** The list of pages. The one that the user has just left takes the focus back. */
export function Agent({ left, onOpen }: { left?: PageName; onOpen(page: PageName): void }): VNode {
  return (
    <Section title="Agent">
      {(Object.keys(hints) as PageName[]).map((name) => (
        <button key={name} type="button" class="setting link" autofocus={name === left} onClick={() => onOpen(name)}>
          <div>
            {name}
            <p class="muted">{hints[name]}</p>
          </div>
          <Icon name="chevron" />
        </button>
      ))}
    </Section>
  );
}

export function AgentPage({ name }: { name: PageName }): VNode {
  const Page = module.value?.Page;
  if (Page) return <Page name={name} />;
  const error = new Error('This part of the app could not be loaded. Check your connection.');
  return module.failed ? <Failed error={error} retry={() => location.reload()} /> : <Loading />;
}
