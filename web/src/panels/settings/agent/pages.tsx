import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Failed, Loading } from '../../../ui/Placeholder';
import type { PageName, Pages } from '../Agent';
import { Approvals } from './Approvals';
import { Files, Instructions, Tools } from './Found';
import { Providers } from './Providers';
import { Servers } from './Servers';
import { loadSetup } from './setup';
import { Webhooks } from './Webhooks';
import './agent.css';

const pages: Pages = {
  'MCP servers': Servers,
  'Webhook tools': Webhooks,
  'Model keys': Providers,
  'Agents, skills and prompts': Files,
  Instructions,
  'Built-in tools': Tools,
  Approvals,
};

/** Loads the setup afresh for each page, since another device may have changed it. */
export function Page({ name }: { name: PageName }): VNode {
  const [state, setState] = useState<Error | 'loading' | 'loaded'>('loading');
  const load = () => void loadSetup().then(() => setState('loaded'), setState);
  useEffect(load, []);
  if (state === 'loading') return <Loading />;
  const Content = pages[name];
  return state === 'loaded' ? <Content /> : <Failed error={state} retry={load} />;
}
