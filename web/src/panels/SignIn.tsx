import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Refusal } from '../net/failure';
import { api } from '../net/http';
import type { DeviceCode, DevicePoll } from '../protocol';
import { boot, signedOut } from '../state/account';
import { CopyButton } from '../ui/CopyButton';
import { Icon } from '../ui/Icon';
import { useAction } from './useAction';
import './signin.css';

export function Panel(): VNode {
  const { deviceFlow, webFlow, team } = boot.value;
  return (
    <main class="sign-in">
      <Icon name="hangar" />
      <h1>Sign in to Hangar</h1>
      <p>Every Copilot session, on any device, on your own server.</p>
      {signedOut.value && (
        <p class="error" role="alert">
          {signedOut.value}
        </p>
      )}
      {webFlow && (
        <button
          type="button"
          class="button primary"
          onClick={() => location.assign(`/auth/github?return=${encodeURIComponent(location.pathname)}`)}
        >
          Sign in with GitHub
        </button>
      )}
      {deviceFlow && <DeviceFlow secondary={!!webFlow} />}
      {!team && matchMedia('(display-mode: standalone)').matches && <PastedLink />}
      {!team && (
        <ul>
          <li>
            <strong>On the computer that runs Hangar,</strong> open the link that <code>hangar serve</code> printed. A
            link works once, and a restart prints a new one.
          </li>
          <li>
            <strong>On a phone,</strong> scan the code under “Add a device” in the settings of a browser that is signed
            in.
          </li>
        </ul>
      )}
    </main>
  );
}

/** An installed app has no address bar, and a phone opens a scanned link in its browser instead. */
function PastedLink(): VNode {
  function open(event: SubmitEvent): void {
    event.preventDefault();
    const link = new FormData(event.currentTarget as HTMLFormElement).get('link');
    location.hash = new URL(String(link)).hash;
  }
  const label = 'Paste a sign-in link';
  return (
    <form onSubmit={open}>
      <input
        class="field"
        name="link"
        type="url"
        pattern=".+#link=.+"
        aria-label={label}
        placeholder={label}
        required
      />
      <button type="submit" class="button">
        Open
      </button>
    </form>
  );
}

async function waitForGitHub({ interval, expiresIn }: DeviceCode): Promise<void> {
  let seconds = interval;
  for (const end = Date.now() + expiresIn * 1000; Date.now() < end;) {
    await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
    try {
      const poll = await api<DevicePoll>('POST', 'auth/device/poll');
      if (poll.boot) return;
      seconds = poll.interval || seconds;
    } catch (error) {
      // A phone often loses its connection while its user is away entering the code.
      if (error instanceof Refusal && error.code !== 'unavailable') throw error;
    }
  }
  throw new Error('The code has expired. Start again for a new one.');
}

function DeviceFlow({ secondary }: { secondary: boolean }): VNode {
  const [code, setCode] = useState<DeviceCode>();
  const { run, busy, failure } = useAction();

  async function signIn(): Promise<void> {
    const code = await api<DeviceCode>('POST', 'auth/device');
    setCode(code);
    await waitForGitHub(code).catch((error) => {
      setCode(undefined);
      throw error;
    });
    // It may be another user than before, so nothing in memory is kept.
    location.reload();
  }

  if (!code) {
    return (
      <>
        {failure}
        <button
          type="button"
          class={secondary ? 'ghost' : 'button primary'}
          disabled={busy}
          onClick={() => run(signIn())}
        >
          {secondary ? 'Use a code instead' : 'Sign in with GitHub'}
        </button>
      </>
    );
  }
  return (
    <>
      <p>Enter this code on GitHub:</p>
      <div class="user-code">
        <code>{code.userCode}</code>
        <CopyButton label="Copy code" text={code.userCode} />
      </div>
      <a class="button primary" href={code.verificationUrl} target="_blank" rel="noopener noreferrer">
        Open GitHub
      </a>
      <p class="actions muted" role="status">
        <span class="spinner" />
        Waiting for GitHub…
      </p>
    </>
  );
}
