import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { Attachments } from '../input/hooks';
import type { Prompt } from '../protocol';
import { attempt, connection, outbox } from '../state/chat';
import type { Conversation } from '../state/conversation';
import { Icon, IconButton } from '../ui/Icon';
import { Rows } from './Rows';
import { useScroll } from './useScroll';
import './log.css';

export function Log({ conversation, children }: { conversation: Conversation; children: ComponentChildren }): VNode {
  const { rows, before, after } = conversation.transcript.shown.value;
  const working = conversation.session.value?.status === 'working';
  const { scroller, atEnd } = useScroll(rows[0]?.id, conversation.destination.value, !after);
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it. */}
      <div class="scroller" ref={scroller} tabIndex={0}>
        <div class="column">
          {before && <More key={before} label="Show earlier turns" load={() => conversation.loadEarlier(before)} />}
          <div class="log" role="log" aria-label="Conversation" aria-busy={working}>
            <Rows rows={rows} />
            {!after && working && <div class="pulse" role="img" aria-label="Copilot is working" />}
            {!after && <Waiting conversation={conversation} />}
          </div>
          {after && <More key={after} label="Show later turns" load={() => conversation.loadLater(after)} />}
          {children}
        </div>
      </div>
      {(after || !atEnd) && (
        <button
          type="button"
          class="round latest"
          aria-label="Jump to latest"
          onClick={() => conversation.jumpToLatest()}
        >
          <Icon name="down" />
        </button>
      )}
    </>
  );
}

/** Loads the next page when it comes near the screen, or when it is pressed after that failed. */
function More({ label, load }: { label: string; load(): Promise<void> }): VNode {
  const button = useRef<HTMLButtonElement>(null);
  const [error, setError] = useState<Error>();
  const start = () => load().catch(setError);
  useEffect(() => {
    const element = button.current as HTMLElement;
    const observer = new IntersectionObserver(
      (entries) => {
        if (!entries.at(-1)?.isIntersecting) return;
        observer.disconnect();
        void start();
      },
      { root: element.closest('.scroller'), rootMargin: '800px 0px' },
    );
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return (
    <div class="more">
      {error && <p class="error">{error.message}</p>}
      <button type="button" class="ghost" ref={button} onClick={start}>
        {label}
      </button>
    </div>
  );
}

/** The prompts that are not items yet: those that the worker has queued, then those that it has not had. */
function Waiting({ conversation }: { conversation: Conversation }): VNode {
  const session = conversation.id;
  const queued = conversation.session.value?.queue ?? [];
  const unsent = outbox.letters.value.flatMap(({ args }) => (args.session === session ? args.prompt : []));
  const unsentLabel =
    connection.state.value === 'open' ? outbox.delay.value || 'Sending…' : 'Waiting for the connection';
  const remove = ({ id }: Prompt) => attempt(connection.request('unqueue', { session, id }));
  return (
    <>
      {[...queued, ...unsent.filter(({ id }) => !queued.some((prompt) => prompt.id === id))].map((prompt, index) => (
        <div key={prompt.id} class="item user waiting">
          <Attachments key={String(index < queued.length)} list={prompt.attachments} />
          {prompt.text && <p class="plain">{prompt.text}</p>}
          <div class="muted late">
            {index < queued.length ? 'Queued' : unsentLabel}
            {index < queued.length && (
              <IconButton icon="close" label="Remove from queue" onClick={() => remove(prompt)} />
            )}
          </div>
        </div>
      ))}
    </>
  );
}
