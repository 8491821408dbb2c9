import { commands } from '../chat/commands';
import { openPanel, panel } from '../panels/Overlay';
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

export function listenForShortcuts(): void {
  addEventListener('keydown', (event) => {
    // An open panel may hold something unsaved. AltGr, which types characters, counts as Ctrl with Alt.
    if (!(apple ? event.metaKey : event.ctrlKey) || event.altKey || panel.value) return;
    const run = shortcuts[event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase()]?.[1];
    if (!run) return;
    event.preventDefault();
    run();
  });
}
