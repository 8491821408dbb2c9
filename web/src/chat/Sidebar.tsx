import type { VNode } from 'preact';
import { InboxButton } from '../away/InboxButton';
import { Icon } from '../ui/Icon';
import { wide } from '../ui/viewport';
import { type Command, commands } from './commands';
import { Recent } from './Recent';

function Entry({ icon, label, onClick }: Command): VNode {
  return (
    <button type="button" class="entry" onClick={onClick}>
      <Icon name={icon} />
      {label}
    </button>
  );
}

export function Sidebar(): VNode | null {
  if (!wide.value) return null;
  return (
    <nav class="sidebar" aria-label="Main">
      <div class="brand">
        <Icon name="hangar" />
        Hangar
      </div>
      <Entry {...commands.newChat} />
      <Entry {...commands.sessions} />
      <InboxButton />
      <Recent limit={30} />
      <Entry {...commands.settings} />
    </nav>
  );
}
