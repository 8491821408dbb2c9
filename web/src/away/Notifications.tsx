import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { api } from '../net/http';
import { Section, Setting } from '../panels/settings/Section';
import { useAction } from '../panels/useAction';
import { obstacle, pushing, renewPush, turnOff, turnOn, wanted } from './push';
import '../panels/settings/settings.css';

export function Notifications(): VNode {
  const { run, busy, failure } = useAction();
  const [tried, setTried] = useState(false);
  useEffect(() => void (wanted() && !pushing.value && run(renewPush())), []);
  const blocked = obstacle();
  const on = pushing.value && !blocked;
  const hint = blocked ?? 'Hear when Copilot needs you or has finished.';
  // A disabled button would lose the keyboard's focus.
  const act = (work: () => Promise<unknown>) => () => busy || run(work());
  return (
    <Section title="Notifications">
      <Setting name={on ? 'On for this device' : 'Off for this device'} hint={hint}>
        {on && (
          <button
            type="button"
            class="ghost"
            aria-disabled={busy}
            onClick={act(() => api('POST', 'push/test').then(() => setTried(true)))}
          >
            Try it
          </button>
        )}
        {!blocked && (
          <button type="button" class="button" aria-disabled={busy} onClick={act(on ? turnOff : turnOn)}>
            {on ? 'Turn off' : 'Turn on'}
          </button>
        )}
      </Setting>
      {failure ??
        (on && tried && (
          <p class="muted" role="status">
            One is on its way.
          </p>
        ))}
    </Section>
  );
}
