import type { ComponentChildren, VNode } from 'preact';
import type { Choice } from '../../chat/choices';

export function Section({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <section>
      <h3 class="muted">{title}</h3>
      {children}
    </section>
  );
}

/** A name and a hint on the left, and its controls on the right. */
export function Setting({
  name,
  hint,
  children,
}: {
  name: string;
  hint?: string;
  children?: ComponentChildren;
}): VNode {
  return (
    <div class="setting">
      <div>
        {name}
        {hint && <p class="muted">{hint}</p>}
      </div>
      {children}
    </div>
  );
}

interface SelectProps {
  name: string;
  value: string;
  choices: Choice[];
  onPick(value: string): void;
}

export function SelectSetting({ name, value, choices, onPick }: SelectProps): VNode {
  const all = choices.some((choice) => choice.value === value) ? choices : [...choices, { value, name: value }];
  return (
    <Setting name={name}>
      <select class="field" aria-label={name} value={value} onChange={(event) => onPick(event.currentTarget.value)}>
        {all.map((choice) => (
          <option key={choice.value} value={choice.value}>
            {choice.name}
          </option>
        ))}
      </select>
    </Setting>
  );
}
