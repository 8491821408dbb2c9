// The three states of anything that is fetched, apart from having arrived.
import type { ComponentChildren, VNode } from 'preact';

export function Loading(): VNode {
  return (
    <div class="placeholder late" role="status">
      <span class="spinner" />
      Loading…
    </div>
  );
}

export function Empty({ children }: { children: ComponentChildren }): VNode {
  return <p class="placeholder">{children}</p>;
}

export function Failed({ error, retry }: { error: Error; retry(): void }): VNode {
  return (
    <div class="placeholder" role="status">
      {error.message}
      <button type="button" class="button" onClick={retry}>
        Try again
      </button>
    </div>
  );
}
