import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Args, Op, Result } from '../net/ops';
import { connection } from '../state/chat';

export interface Reply<O extends Op> {
  /** The last result and the arguments that it answers. They stay while a newer request is under way. */
  result?: Result<O>;
  args?: Args<O>;
  error?: Error;
}

/** Asks the worker, and asks again whenever the arguments or the version change. */
export function useRequest<O extends Op>(op: O, args: Args<O>, version?: unknown): Reply<O> & { retry(): void } {
  const [reply, setReply] = useState<Reply<O>>({});
  const order = useRef({ asked: 0, shown: 0 }).current;

  function ask(): void {
    const turn = ++order.asked;
    const show = (next: Reply<O>) => {
      if (turn < order.shown) return;
      order.shown = turn;
      setReply((last) => ({ ...last, ...next }));
    };
    connection.request(op, args).then(
      (result) => show({ result, args, error: undefined }),
      (error) => show({ error }),
    );
  }

  useLayoutEffect(ask, [op, JSON.stringify(args), version]);
  return { ...reply, retry: ask };
}
