import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { api } from '../../net/http';
import type { Devices } from '../../protocol';
import { Failed, Loading } from '../../ui/Placeholder';
import { useAction } from '../useAction';
import { AddDevice } from './AddDevice';
import { Section, Setting } from './Section';

export function SignedInDevices(): VNode {
  const [list, setList] = useState<Devices | Error>();
  const { run, busy, failure } = useAction();
  const load = () => api<Devices>('GET', 'devices').then(setList, setList);
  useLayoutEffect(() => void load(), []);
  return (
    <Section title="Devices">
      {!list && <Loading />}
      {list instanceof Error ? (
        <Failed error={list} retry={load} />
      ) : (
        list?.devices?.map(({ id, name, signedInAt, current, expired }) => {
          const time = new Date(signedInAt).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
          const hint = expired ? 'Its sign-in has expired. It still gets notifications.' : `Signed in ${time}`;
          return (
            <Setting key={id} name={name} hint={current ? 'This device' : hint}>
              {!current && (
                <button
                  type="button"
                  class="button"
                  aria-label={`Revoke ${name}, signed in ${time}`}
                  disabled={busy}
                  onClick={() => run(api('DELETE', `devices/${encodeURIComponent(id)}`).then(load))}
                >
                  Revoke
                </button>
              )}
            </Setting>
          );
        })
      )}
      {failure}
      <AddDevice />
    </Section>
  );
}
