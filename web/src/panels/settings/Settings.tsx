import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Notifications } from '../../away/Notifications';
import { Dialog } from '../Dialog';
import { closePanel } from '../Overlay';
import { Account } from './Account';
import { Agent, AgentPage, type PageName } from './Agent';
import { SignedInDevices } from './Devices';
import { Appearance, Defaults } from './Preferences';
import './settings.css';

/** A new section is one more component here, made of a Section and its Settings. */
export function Panel(): VNode {
  const [{ page, left }, go] = useState<{ page?: PageName; left?: PageName }>({});
  if (page) {
    return (
      <Dialog key={page} title={page} onClose={closePanel} onBack={() => go({ left: page })}>
        <div class="dialog-body settings">
          <AgentPage name={page} />
        </div>
      </Dialog>
    );
  }
  return (
    <Dialog title="Settings" onClose={closePanel}>
      <div class="dialog-body settings">
        <Appearance />
        <Defaults />
        <Agent left={left} onOpen={(page) => go({ page })} />
        <Notifications />
        <SignedInDevices />
        <Account />
      </div>
    </Dialog>
  );
}
