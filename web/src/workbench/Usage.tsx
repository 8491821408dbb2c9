import type { VNode } from 'preact';
import { codeOf } from '../net/failure';
import { Dialog } from '../panels/Dialog';
import { closePanel } from '../panels/Overlay';
import { useAction } from '../panels/useAction';
import type { Cost } from '../protocol';
import { connection, conversation } from '../state/chat';
import { Empty, Failed, Loading } from '../ui/Placeholder';
import { useRequest } from '../ui/useRequest';
import './usage.css';

const figure = (number: number): string => number.toLocaleString('en');

export function Panel(): VNode {
  return (
    <Dialog title="Usage" class="usage" onClose={closePanel}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it. */}
      <div class="dialog-body" tabIndex={0}>
        <Allowance />
        {!conversation.value.fresh.value && (
          <>
            <Context />
            <Costs />
          </>
        )}
      </div>
    </Dialog>
  );
}

function Allowance(): VNode {
  const { result, error, retry } = useRequest('quota', undefined);
  if (error)
    return codeOf(error) === 'noModel' ? <p class="muted">{error.message}</p> : <Failed error={error} retry={retry} />;
  if (!result) return <Loading />;
  const { used, allowance, unlimited, resetsOn } = result;
  const day = resetsOn && new Date(resetsOn).toLocaleDateString(undefined, { dateStyle: 'long', timeZone: 'UTC' });
  return (
    <section>
      <h3>Premium requests</h3>
      {!unlimited && <progress aria-label="Premium requests used" value={used} max={allowance} />}
      <p>
        {unlimited ? 'Unlimited' : `${figure(used)} used, ${figure(Math.max(0, allowance - used))} left`}
        {day && <span class="muted">Resets on {day}</span>}
      </p>
    </section>
  );
}

function Context(): VNode {
  const { id, session } = conversation.value;
  const { window, status } = session.value ?? {};
  const { run, busy, failure } = useAction();
  const compact = () => run(connection.request('compact', { session: id }).then(closePanel));
  return (
    <section>
      <h3>Context</h3>
      {window && <progress aria-label="Context used" value={window.used} max={window.limit} />}
      <p>
        {window ? `${figure(window.used)} of ${figure(window.limit)} tokens` : 'Measured with the next message'}
        <button type="button" class="button" disabled={busy || status !== 'idle'} onClick={compact}>
          Compact
        </button>
      </p>
      <p class="muted">
        Compacting gives the model a summary in place of the earlier turns. You still see all of them.
      </p>
      {failure}
    </section>
  );
}

function Costs(): VNode {
  const { id, session } = conversation.value;
  const { result, error, retry } = useRequest('usage', { session: id }, session.value?.status);
  if (error) return <Failed error={error} retry={retry} />;
  if (!result) return <Loading />;
  if (!result.total.inputTokens) return <Empty>This session’s log records no costs.</Empty>;
  const row = (name: string, cost: Cost) => (
    <tr>
      <th scope="row" class="clip">
        {name}
      </th>
      <td>{figure(cost.inputTokens)}</td>
      <td>{figure(cost.outputTokens)}</td>
      <td>{figure(cost.premiumRequests)}</td>
    </tr>
  );
  return (
    <table aria-label="Cost by turn, newest first">
      <thead>
        <tr>
          {['Turn', 'Tokens in', 'Out', 'Premium'].map((name) => (
            <th key={name} scope="col">
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {row('Whole session', result.total)}
        {result.turns?.toReversed().map(({ prompt, cost }) => row(prompt, cost))}
      </tbody>
    </table>
  );
}
