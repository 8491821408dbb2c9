import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { MaxToolSeconds, type Secret, type SetupChange, type Switch } from '../../../protocol';
import { IconButton } from '../../../ui/Icon';
import { Dialog } from '../../Dialog';
import { useAction } from '../../useAction';
import { change } from './setup';

/** An entry being edited, and a setter for each of its fields. */
export function useEntry<T>(initial: T): [T, <K extends keyof T>(key: K) => (value: T[K]) => void] {
  const [entry, setEntry] = useState(initial);
  return [entry, (key) => (value) => setEntry((last) => ({ ...last, [key]: value }))];
}

interface FormProps {
  noun: string;
  /** The entry that is being edited. Its id is empty for a new one. */
  was: Switch;
  entry: SetupChange;
  onClose(): void;
  children: ComponentChildren;
}

export function EntryForm({ noun, was, entry, onClose, children }: FormProps): VNode {
  const { run, busy, failure } = useAction();
  const [removing, setRemoving] = useState(false);
  const remove = was.id ? was : undefined;
  const save = (request: SetupChange) => busy || run(change(request).then(onClose));
  function submit(event: Event): void {
    event.preventDefault();
    save({ ...entry, remove });
  }
  return (
    <Dialog title={`${remove ? 'Edit' : 'Add'} ${noun}`} class="entry-form" onClose={onClose}>
      <form onSubmit={submit}>
        <div class="dialog-body">{children}</div>
        <footer class="actions">
          {failure}
          {remove && (
            <button
              type="button"
              class="button danger"
              onClick={() => (removing ? save({ remove }) : setRemoving(true))}
            >
              {removing ? 'Remove for good' : 'Remove'}
            </button>
          )}
          <button type="submit" class="button primary">
            Save
          </button>
        </footer>
      </form>
    </Dialog>
  );
}

/** Names, addresses and keys must reach the server as they were typed. */
const verbatim = { autocomplete: 'off', autocapitalize: 'off', autocorrect: 'off', spellcheck: false } as const;

interface FieldProps<T> {
  label: string;
  hint?: string;
  placeholder?: string;
  required?: boolean;
  value: T | undefined;
  onChange(value: T): void;
}

interface LabelledProps {
  label: string;
  hint?: string;
  children(control: { id: string; class: string; 'aria-describedby'?: string }): VNode;
}

export function Labelled({ label, hint, children }: LabelledProps): VNode {
  const id = useId();
  return (
    <div class="form-field">
      <label for={id}>{label}</label>
      {children({ id, class: 'field', 'aria-describedby': hint && `${id}-hint` })}
      {hint && (
        <p id={`${id}-hint`} class="muted">
          {hint}
        </p>
      )}
    </div>
  );
}

export function Text({ label, hint, value = '', onChange, ...rest }: FieldProps<string>): VNode {
  return (
    <Labelled label={label} hint={hint}>
      {(control) => (
        <input {...control} {...verbatim} {...rest} value={value} onInput={(e) => onChange(e.currentTarget.value)} />
      )}
    </Labelled>
  );
}

/** A list of words, one a line. */
export function Lines({ label, hint, value = [], onChange, ...rest }: FieldProps<string[]>): VNode {
  const [text, setText] = useState(value.join('\n'));
  function edit(text: string): void {
    setText(text);
    onChange(text.split('\n').flatMap((line) => line.trim() || []));
  }
  return (
    <Labelled label={label} hint={hint}>
      {(control) => (
        <textarea {...control} {...verbatim} {...rest} value={text} onInput={(e) => edit(e.currentTarget.value)} />
      )}
    </Labelled>
  );
}

export function Timeout({ value, onChange, placeholder }: Omit<FieldProps<number>, 'label'>): VNode {
  return (
    <Labelled label="Timeout in seconds">
      {(control) => (
        <input
          {...control}
          type="number"
          min={1}
          max={MaxToolSeconds}
          placeholder={placeholder}
          value={value || ''}
          onInput={(e) => onChange(Number(e.currentTarget.value))}
        />
      )}
    </Labelled>
  );
}

export function Select({ label, value, onChange, of }: FieldProps<string> & { of: Record<string, string> }): VNode {
  return (
    <Labelled label={label}>
      {(control) => (
        <select {...control} value={value} onChange={(e) => onChange(e.currentTarget.value)}>
          {Object.entries(of).map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </select>
      )}
    </Labelled>
  );
}

export function Tick({ label, value, onChange }: FieldProps<boolean>): VNode {
  return (
    <label class="tick">
      <input type="checkbox" checked={!!value} onChange={(e) => onChange(e.currentTarget.checked)} />
      {label}
    </label>
  );
}

export function SecretField({ label, hint, value, onChange }: FieldProps<Secret>): VNode {
  return (
    <Labelled label={label} hint={hint}>
      {(control) => (
        <input
          {...control}
          type="password"
          // Anything else lets a browser fill in a password that it has stored.
          autocomplete="new-password"
          placeholder={value?.saved ? 'Saved' : ''}
          value={value?.value ?? ''}
          onInput={(e) => onChange({ ...value, value: e.currentTarget.value })}
        />
      )}
    </Labelled>
  );
}

interface ListProps<T> {
  /** In the singular, with a capital. */
  noun: string;
  blank: T;
  value: T[] | undefined;
  onChange(value: T[]): void;
  children(item: T, set: (item: T) => void): ComponentChildren;
}

/** Groups of fields that the user adds and removes. */
export function List<T>({ noun, blank, value = [], onChange, children }: ListProps<T>): VNode {
  const adder = useRef<HTMLButtonElement>(null);
  const small = noun.toLowerCase();
  const drawn = useRef(value.length);
  // A frame later, the user may be typing in another field.
  useLayoutEffect(() => {
    if (value.length > drawn.current) adder.current?.previousElementSibling?.querySelector('input')?.focus();
    drawn.current = value.length;
  }, [value.length]);
  function remove(at: number): void {
    onChange(value.filter((_, index) => index !== at));
    adder.current?.focus();
  }
  return (
    <>
      {value.map((item, at) => (
        <fieldset key={at} aria-label={`${noun} ${at + 1}`}>
          {children(item, (next) => onChange(value.map((old, index) => (index === at ? next : old))))}
          <IconButton icon="close" label={`Remove ${small} ${at + 1}`} onClick={() => remove(at)} />
        </fieldset>
      ))}
      <button ref={adder} type="button" class="button add" onClick={() => onChange([...value, blank])}>
        Add {small}
      </button>
    </>
  );
}

export function Secrets(props: Omit<ListProps<Secret>, 'blank' | 'children'>): VNode {
  return (
    <List<Secret> {...props} blank={{}}>
      {(secret, set) => (
        <>
          <Text label={props.noun} required value={secret.name} onChange={(name) => set({ ...secret, name })} />
          <SecretField label="Secret value" value={secret} onChange={set} />
        </>
      )}
    </List>
  );
}
