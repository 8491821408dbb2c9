import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { outdated } from '../away/upgrade';
import { openPanel } from '../panels/Overlay';
import type { Question, Session } from '../protocol';
import {
  attempt,
  complaint,
  connection,
  conversation,
  loadModels,
  modelsFailure,
  openSession,
  progress,
} from '../state/chat';
import { IconButton } from '../ui/Icon';
import { lazy } from '../ui/lazy';
import { ApprovalCard } from './ApprovalCard';
import { focusComposer } from './composer';

/** Everything that needs the user's attention, just above the composer. */
export function Notices(): VNode {
  const session = conversation.value.session.value;
  const approvals = session?.approvals ?? [];
  // A card that has been answered goes, and would leave the keyboard nowhere.
  useLayoutEffect(() => {
    if (document.activeElement === document.body) focusComposer();
  }, [approvals[0]?.id, session?.questions?.[0]?.id]);
  const dismiss = () => {
    complaint.value = '';
  };
  return (
    <>
      <Link />
      {outdated.value && (
        <Notice text="Hangar has been upgraded. This page reloads when you have finished here.">
          <Action label="Reload now" onClick={() => location.reload()} />
        </Notice>
      )}
      {progress.value && <Notice text={progress.value} busy />}
      {!session?.problem && <NoModel />}
      {session?.notice && <Notice text={session.notice} />}
      {session && <Storage session={session} />}
      {session && <Halt session={session} />}
      {approvals[0] && <ApprovalCard key={approvals[0].id} approval={approvals[0]} waiting={approvals.length} />}
      {!approvals[0] && session?.questions?.[0] && <Asked question={session.questions[0]} />}
      {complaint.value && (
        <Notice tone="bad" text={complaint.value}>
          <IconButton icon="close" label="Dismiss" onClick={dismiss} />
        </Notice>
      )}
    </>
  );
}

const questionCard = lazy(() => import('../workbench/QuestionCard'));

function Asked({ question }: { question: Question }): VNode {
  const Card = questionCard.value?.QuestionCard;
  if (Card) return <Card key={question.id} question={question} />;
  if (!questionCard.failed) return <Notice text="Copilot has a question…" busy />;
  return (
    <Notice tone="warn" text="Copilot has a question, which could not be shown.">
      <Action label="Reload" onClick={() => location.reload()} />
    </Notice>
  );
}

interface NoticeProps {
  text: string;
  tone?: 'warn' | 'bad';
  busy?: boolean;
  children?: ComponentChildren;
}

function Notice({ text, tone, busy, children }: NoticeProps): VNode {
  return (
    <div class={`banner ${tone ?? ''} ${busy ? 'late' : ''}`} role={tone === 'bad' ? 'alert' : 'status'}>
      {busy && <span class="spinner" />}
      <p class="plain">{text}</p>
      {children}
    </div>
  );
}

function Action({ label, onClick }: { label: string; onClick(): void }): VNode {
  return (
    <button type="button" class="button" onClick={onClick}>
      {label}
    </button>
  );
}

function Link(): VNode | null {
  const reason = connection.reason.value;
  switch (connection.state.value) {
    case 'lost':
      return (
        <Notice text={`Reconnecting… ${reason || 'What you write is kept, and sent when the server is back.'}`} busy />
      );
    case 'ended':
      return (
        <Notice tone="warn" text={reason || 'This tab was disconnected because too many others are open.'}>
          <Action label="Use this tab" onClick={() => connection.connect()} />
        </Notice>
      );
    default:
      return null;
  }
}

function NoModel(): VNode | null {
  const failure = modelsFailure.value;
  if (!failure) return null;
  return (
    <Notice tone="warn" text={failure.message}>
      <Action label="Check again" onClick={loadModels} />
    </Notice>
  );
}

function Storage({ session: { saving, workspace, fork } }: { session: Session }): VNode {
  return (
    <>
      {saving && <Notice tone="warn" text={saving} />}
      {workspace && <Notice tone="warn" text={workspace} />}
      {fork && (
        <Notice tone="warn" text="Another device continued this session too. Your turns from here are kept in a fork.">
          <Action label="Open the fork" onClick={() => openSession(fork)} />
        </Notice>
      )}
    </>
  );
}

/** Why the session is not moving, and the way on. */
function Halt({ session: { id, heldBy, problem, status, queue } }: { session: Session }): VNode | null {
  if (heldBy) {
    return (
      <Notice
        text={`This session is open in ${heldBy}. You are following it read-only, and can take over once it is closed there.`}
      />
    );
  }
  const text =
    problem?.message ??
    (status === 'interrupted'
      ? 'This turn was interrupted before it finished.'
      : status === 'idle' && queue?.length && 'Your queued messages are waiting.');
  if (!text) return null;
  const resume = () => {
    attempt(connection.request('continue', { session: id }));
    if (modelsFailure.value) loadModels();
  };
  return (
    <Notice tone="warn" text={text}>
      {problem?.code === 'noDirectory' && <Action label="Choose a directory" onClick={() => openPanel('directory')} />}
      {problem?.code === 'noDirectory' && (
        <Action label="Choose a repository" onClick={() => openPanel('repository')} />
      )}
      <Action label="Continue" onClick={resume} />
    </Notice>
  );
}
