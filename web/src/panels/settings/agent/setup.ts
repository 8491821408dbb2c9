import { signal } from '@preact/signals';
import { api } from '../../../net/http';
import type { Setup, SetupChange, Switch } from '../../../protocol';
import { connection, conversation, loadModels } from '../../../state/chat';

/** What the functions last said. No page is drawn before they have answered. */
export const setup = signal<Setup>({ revision: 0 });

export async function loadSetup(): Promise<void> {
  setup.value = await api<Setup>('GET', 'setup');
}

export async function change(request: SetupChange): Promise<void> {
  const saved = await api<Setup>('PATCH', 'setup', request);
  if (saved.revision > setup.value.revision) setup.value = saved;
  // The change is saved whether or not the worker can be told: it also asks before every prompt.
  const told = connection.request('reloadSetup', undefined).catch(() => {});
  if (request.provider || request.remove?.part === 'provider') told.then(loadModels);
}

export function isOn({ part, id }: Switch): boolean {
  return !setup.value.off?.some((off) => off.part === part && off.id === id);
}

/** The working directory of the chat behind the dialog. */
export function directory(): string {
  return conversation.value.options.value.cwd ?? '';
}
