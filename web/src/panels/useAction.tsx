import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

interface Action {
  run(work: Promise<unknown>): void;
  busy: boolean;
  /** The last failure, to be shown near what caused it. */
  failure: VNode | undefined;
}

/** Tracks what a user does inside a panel, where the notices above the composer cannot be seen. */
export function useAction(): Action {
  const [state, setState] = useState<{ busy?: boolean; error?: Error }>({});
  return {
    run(work) {
      setState({ busy: true });
      work.then(
        () => setState({}),
        (error) => setState({ error }),
      );
    },
    busy: !!state.busy,
    failure: state.error && (
      <p class="error" role="alert">
        {state.error.message}
      </p>
    ),
  };
}
