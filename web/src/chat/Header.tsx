import type { VNode } from 'preact';
import { InboxButton } from '../away/InboxButton';
import { conversation } from '../state/chat';
import { IconButton } from '../ui/Icon';
import { wide } from '../ui/viewport';
import { Glance } from '../workbench/Glance';
import { commands } from './commands';
import './frame.css';

export function Header(): VNode {
  const { session, untouched } = conversation.value;
  const { title, repository, branch } = (!untouched.value && session.value) || {};
  const place = [repository, branch].filter(Boolean).join(' · ');
  return (
    <>
      {!wide.value && <IconButton {...commands.sessions} />}
      <div class="heading">
        <h1 class="clip">{title || (wide.value && untouched.value ? 'New chat' : 'Hangar')}</h1>
        {place && <span class="muted clip">{place}</span>}
      </div>
      <Glance />
      {!wide.value && (
        <>
          <InboxButton />
          <IconButton {...commands.newChat} />
          <IconButton {...commands.settings} />
        </>
      )}
    </>
  );
}
