import type { VNode } from 'preact';
import { reveal } from '../chat/exact';
import { RichText } from '../chat/RichText';
import { codeOf } from '../net/failure';
import { openPanel } from '../panels/Overlay';
import type { Question, Reply } from '../protocol';
import { attempt, connection, conversation } from '../state/chat';
import { Icon } from '../ui/Icon';
import { FormField } from './FormField';
import './question.css';

interface Props {
  question: Question;
  answer(reply: Reply): void;
}

export function QuestionCard({ question }: { question: Question }): VNode {
  const { id, kind, text, source } = question;

  function answer(reply: Reply): void {
    const request = connection.request('reply', { session: conversation.value.id, id, reply });
    // A conflict means that another device answered first, and this card is about to go.
    attempt(request.catch((error) => codeOf(error) === 'conflict' || Promise.reject(error)));
  }

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget as HTMLFormElement);
    if (kind !== 'form') answer({ text: String(form.get('text')) });
    else answer({ values: Object.fromEntries([...form.keys()].map((name) => [name, form.getAll(name).map(String)])) });
  }

  const title = kind === 'plan' ? 'The plan is ready' : source ? `${reveal(source)} asks` : 'Copilot asks';
  const Answers = kind === 'plan' ? PlanAnswers : kind === 'form' ? FormAnswers : TextAnswers;
  return (
    <section class="approval question" aria-label="Question">
      <header>
        <Icon name={kind === 'plan' ? 'checklist' : 'info'} />
        <h2>
          <span role="alert">{title}</span>
        </h2>
        <button type="button" class="ghost" onClick={() => answer({ declined: true })}>
          Skip
        </button>
      </header>
      {kind === 'form' ? <p class="plain">{text}</p> : <RichText text={text} />}
      <form onSubmit={submit}>
        <Answers question={question} answer={answer} />
      </form>
    </section>
  );
}

function OwnWords({ label, action }: { label: string; action: string }): VNode {
  return (
    <div class="own-words">
      <input class="field" name="text" aria-label={label} placeholder={label} required autocomplete="off" />
      <button type="submit" class="button">
        {action}
      </button>
    </div>
  );
}

function TextAnswers({ question: { choices = [], freeform }, answer }: Props): VNode {
  return (
    <>
      {choices.map((text) => (
        <button key={text} type="button" class="button choice" onClick={() => answer({ text })}>
          {text}
        </button>
      ))}
      {freeform && <OwnWords label="Your answer" action="Answer" />}
    </>
  );
}

function PlanAnswers({ answer }: Props): VNode {
  return (
    <>
      <div class="actions">
        <button type="button" class="button primary" onClick={() => answer({ mode: 'ask' })}>
          Approve plan
        </button>
        <button type="button" class="button" onClick={() => answer({ mode: 'autopilot' })}>
          Run on autopilot
        </button>
        <button type="button" class="button" onClick={() => openPanel('plan')}>
          Review and edit
        </button>
      </div>
      <OwnWords label="What should change?" action="Ask for changes" />
    </>
  );
}

function FormAnswers({ question: { fields = [], url } }: Props): VNode {
  return (
    <>
      {url && /^https?:\/\//i.test(url) && (
        <a class="plain" href={url} target="_blank" rel="noreferrer noopener">
          {reveal(url)}
        </a>
      )}
      {fields.map((field) => (
        <FormField key={field.name} field={field} />
      ))}
      <div class="actions">
        <button type="submit" class="button primary">
          Submit
        </button>
      </div>
    </>
  );
}
