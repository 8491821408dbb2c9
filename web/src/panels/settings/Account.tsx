import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { api } from '../../net/http';
import { OwnerID } from '../../protocol';
import { boot } from '../../state/account';
import { keys, save } from '../../state/storage';
import { Ask } from '../Ask';
import { useAction } from '../useAction';
import { Section, Setting } from './Section';

/** Makes a request that ends this browser's sign-in. */
async function leave(method: string, path: string): Promise<void> {
  await api(method, path);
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
        <button type="button" class="button" disabled={busy} onClick={() => run(leave('POST', 'auth/signout'))}>
          Sign out
        </button>
      </Setting>
      {failure}
      <YourData />
      <p class="muted">Hangar {version}. An independent project, not made or endorsed by GitHub.</p>
    </Section>
  );
}

function YourData(): VNode {
  const { team } = boot.value;
  const [asking, setAsking] = useState(false);
  return (
    <Setting name="Your data" hint="The settings and sessions in this server’s storage.">
      <a class="button" href="/api/account/export" download>
        Export
      </a>
      <button type="button" class="button" onClick={() => setAsking(true)}>
        Delete…
      </button>
      {asking && (
        <Ask
          title="Delete all your data?"
          verb="Delete for good"
          danger
          act={() => leave('DELETE', 'account')}
          onClose={() => setAsking(false)}
        >
          <p class="plain">
            {team
              ? 'Your agents stop, and your sessions, settings and files on this server are deleted, with any work that was not pushed. What is on your own computers stays.'
              : 'Your settings and the synced copies of your sessions are deleted. The Copilot home stays as it is. Restart Hangar for a new sign-in link.'}
          </p>
          <p class="plain">Every device is signed out. This cannot be undone.</p>
        </Ask>
      )}
    </Setting>
  );
}
