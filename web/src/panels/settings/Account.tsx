import type { VNode } from 'preact';
import { api } from '../../net/http';
import { OwnerID } from '../../protocol';
import { boot } from '../../state/account';
import { keys, save } from '../../state/storage';
import { useAction } from '../useAction';
import { Section, Setting } from './Section';

async function signOut(): Promise<void> {
  await api('POST', 'auth/signout');
  // The next person at this browser must not find the drafts.
  for (const key of keys('')) save(key, undefined);
  location.assign('/');
}

export function Account(): VNode {
  const { user, version } = boot.value;
  const { run, busy, failure } = useAction();
  return (
    <Section title="Account">
      <Setting
        name={user?.id === OwnerID ? 'Owner of this server' : `Signed in as ${user?.login}`}
        hint="Signing out removes this browser’s drafts."
      >
        <button type="button" class="button" disabled={busy} onClick={() => run(signOut())}>
          Sign out
        </button>
      </Setting>
      {failure}
      <p class="muted">Hangar {version}. An independent project, not made or endorsed by GitHub.</p>
    </Section>
  );
}
