import type { ComponentChildren, VNode } from 'preact';
import { Dialog } from './Dialog';
import { useAction } from './useAction';

interface AskProps {
  title: string;
  verb: string;
  danger?: boolean;
  act(form: FormData): Promise<void>;
  onClose(): void;
  children: ComponentChildren;
}

/** A small form that closes once its action has worked, and otherwise says why it did not. */
export function Ask({ title, verb, danger, act, onClose, children }: AskProps): VNode {
  const { run, busy, failure } = useAction();
  function submit(event: Event): void {
    event.preventDefault();
    run(act(new FormData(event.target as HTMLFormElement)).then(onClose));
  }
  return (
    <Dialog title={title} onClose={onClose}>
      <form class="dialog-body" onSubmit={submit}>
        {children}
        {failure}
        <div class="actions">
          <button type="button" class="button" onClick={onClose}>
            Cancel
          </button>
          <button type="submit" class={danger ? 'button danger' : 'button primary'} disabled={busy}>
            {verb}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
