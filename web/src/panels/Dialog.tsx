import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { IconButton } from '../ui/Icon';
import './dialog.css';

interface Props {
  title: string;
  class?: string;
  onClose(): void;
  /** For a dialog that is one page of several. */
  onBack?(): void;
  children: ComponentChildren;
}

/** A modal dialog, and a sheet on a phone. The browser keeps the focus inside it and closes it on Escape. */
export function Dialog({ title, class: kind, onClose, onBack, children }: Props): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing it, unlike removing it, gives the focus back to where it was.
    return () => element?.close();
  }, []);
  const closeOnBackdrop = (event: MouseEvent) => event.target === dialog.current && onClose();
  return (
    <dialog ref={dialog} class={kind} aria-label={title} onCancel={onClose} onMouseDown={closeOnBackdrop}>
      <header>
        {onBack && <IconButton icon="back" label="Back" onClick={onBack} />}
        <h2>{title}</h2>
        <IconButton icon="close" label="Close" onClick={onClose} />
      </header>
      {children}
    </dialog>
  );
}
