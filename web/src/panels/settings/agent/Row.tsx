import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { SetupChange, Switch } from '../../../protocol';
import { useAction } from '../../useAction';
import { change, isOn } from './setup';

export interface Toggle {
  on: boolean;
  to(on: boolean): SetupChange;
}

export function toggleOf({ part, id }: Switch): Toggle {
  return { on: isOn({ part, id }), to: (on) => ({ [on ? 'on' : 'off']: { part, id } }) };
}

interface Props {
  name: string;
  badges?: ComponentChildren;
  hints: (string | undefined)[];
  /** Without one, the row has no switch. */
  toggle?: Toggle;
  children?: ComponentChildren;
}

/** One thing in a list: its name and switch, and under them its buttons and their results. */
export function Row({ name, badges, hints, toggle, children }: Props): VNode {
  const { run, busy, failure } = useAction();
  const [wanted, setWanted] = useState(false);
  // The switch moves at once, and moves back if the change is refused.
  const on = busy ? wanted : !!toggle?.on;
  function flip(): void {
    if (!toggle || busy) return;
    setWanted(!on);
    run(change(toggle.to(!on)));
  }
  return (
    <li class="part" aria-label={name}>
      <div class="setting">
        <div>
          <span class="actions">
            {name}
            {badges}
          </span>
          {hints.filter(Boolean).map((hint) => (
            <p key={hint} class="muted">
              {hint}
            </p>
          ))}
        </div>
        {toggle && (
          <button type="button" role="switch" aria-checked={on} aria-busy={busy} aria-label={name} onClick={flip} />
        )}
      </div>
      {failure}
      {children}
    </li>
  );
}

interface ButtonProps {
  verb: string;
  name: string;
  busy?: boolean;
  onClick(): void;
}

/** It is never disabled, which would take the keyboard's focus away. */
export function RowButton({ verb, name, busy, onClick }: ButtonProps): VNode {
  return (
    <button type="button" class="button" aria-label={`${verb} ${name}`} onClick={() => busy || onClick()}>
      {busy && <span class="spinner" />}
      {verb}
    </button>
  );
}
