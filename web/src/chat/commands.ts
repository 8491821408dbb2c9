import { openPanel } from '../panels/Overlay';
import { newChat } from '../state/chat';
import type { IconName } from '../ui/Icon';
import { focusComposer } from './composer';

export interface Command {
  icon: IconName;
  label: string;
  onClick(): void;
}

/** What the sidebar offers, or the header on a narrow screen. */
export const commands = {
  newChat: {
    icon: 'compose',
    label: 'New chat',
    onClick() {
      newChat();
      focusComposer();
    },
  },
  sessions: { icon: 'list', label: 'Sessions', onClick: () => openPanel('sessions') },
  settings: { icon: 'settings', label: 'Settings', onClick: () => openPanel('settings') },
} satisfies Record<string, Command>;
