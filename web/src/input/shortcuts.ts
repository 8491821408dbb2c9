import { commands } from '../chat/commands';
import { closePanel, openPanel, panel, typedAhead } from '../panels/Overlay';
import { stop } from '../state/chat';
import { pickFiles } from './hooks';

export const apple = /Mac|iP/.test(navigator.platform);

/** Each is pressed with Ctrl, or Command on Apple's devices. A capital means Shift too. */
export const shortcuts: Record<string, [description: string, run: () => void]> = {
  k: ['Find a session', () => openPanel('sessions')],
  O: ['Start a new chat', () => commands.newChat.onClick()],
  i: ['Go to the composer', () => document.getElementById('message')?.focus()],
  u: ['Attach files', () => pickFiles()],
  g: ['Review changes', () => openPanel('changes')],
  '.': ['End the turn', () => stop()],
  ',': ['Open the settings', () => openPanel('settings')],
  '/': ['Show this list', () => openPanel('keys')],
};

/** Until the sessions' panel has loaded, the composer has the focus, and would take a search for a prompt. */
function typeAhead(event: KeyboardEvent): void {
  if (panel.value !== 'sessions' || document.querySelector('dialog[open]') || event.ctrlKey || event.metaKey) return;
  if (event.key === 'Backspace') typedAhead.value = typedAhead.value.slice(0, -1);
  else if (event.key.length === 1) typedAhead.value += event.key;
  else if (event.key === 'Escape') closePanel();
  else if (event.key !== 'Enter' || (event.target as Element).id !== 'message') return;
  event.preventDefault();
  event.stopPropagation();
}

export function listenForShortcuts(): void {
  addEventListener('keydown', typeAhead, { capture: true });
  addEventListener('keydown', (event) => {
    // An open panel may hold something unsaved. AltGr, which types characters, counts as Ctrl with Alt.
    if (!(apple ? event.metaKey : event.ctrlKey) || event.altKey || panel.value) return;
    const run = shortcuts[event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase()]?.[1];
    if (!run) return;
    event.preventDefault();
    run();
  });
}
