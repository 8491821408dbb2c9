import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { api } from '../../net/http';
import type { Link } from '../../protocol';
import { boot } from '../../state/account';
import { CopyButton } from '../../ui/CopyButton';
import { lazy } from '../../ui/lazy';
import { useAction } from '../useAction';
import { Setting } from './Section';

const qr = lazy(() => import('./QrCode'));

export function AddDevice(): VNode | null {
  const { canAddDevice, team } = boot.value;
  const [link, setLink] = useState<Link>();
  const { run, busy, failure } = useAction();
  if (team) return null;
  const QrCode = link && qr.value?.QrCode;
  const hint = canAddDevice
    ? 'Scan a code to sign your phone in.'
    : 'Only this computer can reach the server. Set HOST and BASE_URL to an address that your phone can reach.';
  return (
    <>
      <Setting name="Add a device" hint={hint}>
        {canAddDevice && (
          <button
            type="button"
            class="button"
            disabled={busy}
            onClick={() => run(api<Link>('POST', 'auth/link').then(setLink))}
          >
            {link ? 'New code' : 'Show QR code'}
          </button>
        )}
      </Setting>
      {failure}
      {link && (
        <div class="qr">
          {QrCode && <QrCode text={link.url} />}
          <p class="muted">It works once. Whoever uses it can run commands as you.</p>
          <CopyButton label="Copy link" text={link.url} />
        </div>
      )}
    </>
  );
}
