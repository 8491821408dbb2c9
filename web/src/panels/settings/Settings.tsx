import type { VNode } from 'preact';
import { Dialog } from '../Dialog';
import { closePanel } from '../Overlay';
import { Account } from './Account';
import { SignedInDevices } from './Devices';
import { Appearance, Defaults } from './Preferences';
import './settings.css';

/** A new section is one more component here, made of a Section and its Settings. */
export function Panel(): VNode {
  return (
    <Dialog title="Settings" onClose={closePanel}>
      <div class="dialog-body settings">
        <Appearance />
        <Defaults />
        <SignedInDevices />
        <Account />
      </div>
    </Dialog>
  );
}
