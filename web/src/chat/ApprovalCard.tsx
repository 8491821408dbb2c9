import type { RefObject, VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { codeOf } from '../net/failure';
import { panel } from '../panels/Overlay';
import { type Approval, type Decision, SeenIntervalSeconds, type TargetArgs } from '../protocol';
import { attempt, connection, conversation } from '../state/chat';
import { Icon } from '../ui/Icon';
import { Diff, reveal } from './exact';
import './approval.css';

export function ApprovalCard({ approval, waiting }: { approval: Approval; waiting: number }): VNode {
  const { title, warning, grant } = approval;
  const target = { session: conversation.value.id, id: approval.id };
  const card = useRef<HTMLElement>(null);
  const held = useRef(false);
  useSeen(card, target);

  function hold(): void {
    if (held.current) return;
    held.current = true;
    connection.request('hold', target).catch(() => {
      held.current = false;
    });
  }

  const answer = (decision: Decision) => (event: MouseEvent) => {
    // The second half of a double click would land on the next card, unread.
    if (event.detail > 1) return;
    const request = connection.request('answer', { ...target, decision });
    // A conflict means that another device answered first, and this card is about to go.
    attempt(request.catch((error) => codeOf(error) === 'conflict' || Promise.reject(error)));
  };

  return (
    <section class="approval" aria-label="Approval" ref={card} onPointerDown={hold} onFocusIn={hold}>
      <header>
        <Icon name="shield" />
        <h2>
          <span role="alert">{reveal(title)}</span>
        </h2>
        {waiting > 1 && <span class="badge">1 of {waiting}</span>}
      </header>
      {warning && <p class="error">{warning}</p>}
      <Exact approval={approval} />
      <div class="actions">
        <button type="button" class="button primary" onClick={answer('allow')}>
          Allow
        </button>
        <button type="button" class="button" onClick={answer('deny')}>
          Deny
        </button>
        {grant && (
          <button type="button" class="ghost" aria-describedby="grant" onClick={answer('allowSession')}>
            Always for this session
          </button>
        )}
      </div>
      <footer class="muted">
        <span id="grant">{grant && reveal(`“Always” covers ${grant}.`)}</span>
        <Countdown approval={approval} />
      </footer>
    </section>
  );
}

/** What would be done. Blank lines could push the part that matters out of sight, so it says when there is more. */
function Exact({ approval: { command, path, diff, detail } }: { approval: Approval }): VNode {
  const box = useRef<HTMLDivElement>(null);
  const [overflows, setOverflows] = useState(false);
  useLayoutEffect(() => {
    const element = box.current as HTMLElement;
    const observer = new ResizeObserver(() => setOverflows(element.scrollHeight > element.clientHeight + 1));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return (
    <div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it. */}
      <div class="exact" ref={box} tabIndex={0}>
        {[command, path, detail].map((text) => text && <pre key={text}>{reveal(text)}</pre>)}
        {diff && <Diff diff={diff} named={!!path} />}
      </div>
      {overflows && <p class="overflows">There is more than fits here. Scroll to read all of it.</p>}
    </div>
  );
}

function Countdown({ approval: { deadline, counting } }: { approval: Approval }): VNode {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick(Date.now()), 500);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.max(0, Math.ceil((deadline - Date.now() - conversation.value.clockOffset) / 1000));
  // Without a connection the worker hears nothing from this screen, and stops counting.
  const running = counting && connection.state.value === 'open';
  return <span role="timer">{running ? `Denied in ${seconds} s` : 'Waiting for you'}</span>;
}

/** Tells the worker that the card is being seen, for as long as that is true. */
function useSeen(card: RefObject<HTMLElement | null>, target: TargetArgs): void {
  useEffect(() => {
    let onScreen = false;
    const report = () => {
      const seen = onScreen && !document.hidden && !panel.value && connection.state.value === 'open';
      // A report that fails is followed by the next.
      if (seen) connection.request('seen', target).catch(() => {});
    };
    const observer = new IntersectionObserver((entries) => {
      onScreen = !!entries.at(-1)?.isIntersecting;
      report();
    });
    if (card.current) observer.observe(card.current);
    const timer = setInterval(report, SeenIntervalSeconds * 1000);
    return () => {
      observer.disconnect();
      clearInterval(timer);
    };
  }, [target.id]);
}
