import { signal } from '@preact/signals';
import type { ComponentType, VNode } from 'preact';
import { signedOut } from '../state/account';
import { type Lazy, lazy } from '../ui/lazy';
import { Failed, Loading } from '../ui/Placeholder';
import './overlay.css';

type Screen = Lazy<{ Panel: ComponentType }>;

/** A panel is a module that exports a Panel, usually a Dialog. It is downloaded when it is first opened. */
const panels = {
  sessions: lazy(() => import('./sessions/Sessions')),
  settings: lazy(() => import('./settings/Settings')),
  inbox: lazy(() => import('../away/Inbox')),
  directory: lazy(() => import('./Directory')),
  repository: lazy(() => import('./Repository')),
  plan: lazy(() => import('../workbench/Plan')),
  usage: lazy(() => import('../workbench/Usage')),
  rewind: lazy(() => import('../workbench/Rewind')),
  add: lazy(() => import('../input/Add')),
  keys: lazy(() => import('../input/Keys')),
  changes: lazy(() => import('../changes/Changes')),
} satisfies Record<string, Screen>;

const signIn: Screen = lazy(() => import('./SignIn'));

export type PanelName = keyof typeof panels;

export const panel = signal<PanelName | undefined>(undefined);
/** What was typed while the panel was loading. */
export const typedAhead = signal('');

export function openPanel(name: PanelName): void {
  typedAhead.value = '';
  panel.value = name;
}

export function closePanel(): void {
  panel.value = undefined;
}

export function Overlay(): VNode | null {
  const screen = signedOut.value === undefined ? panel.value && panels[panel.value] : signIn;
  if (!screen) return null;
  const Panel = screen.value?.Panel;
  if (Panel) return <Panel />;
  const error = new Error('This part of the app could not be loaded. Check your connection.');
  return (
    // biome-ignore lint/a11y: Escape is not needed, since nothing here takes the focus.
    <div class="curtain" onClick={closePanel}>
      {screen.failed ? <Failed error={error} retry={() => location.reload()} /> : <Loading />}
    </div>
  );
}
